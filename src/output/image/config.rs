//! An image's configuration: its base's, with the toolchain's environment and the manifest's wishes.

use std::collections::BTreeMap;

use itertools::Itertools;
use serde_json::{Value, json};

use crate::base::error::{Error, Result};
use crate::oci::descriptor::Machine;
use crate::output::artifact::Packed;
use crate::output::contained::{self, WORKSPACE};
use crate::spec::manifest::ImageSettings;
use crate::toolchain::tree::Plan;

/// GKE mounts the driver here, and refreshes no loader cache.
const MOUNTED_DRIVER: &str = "/usr/local/nvidia";
const DEFAULT_PATH: &str = "/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin";

pub fn config(
    base: Option<Value>,
    plan: &Plan,
    settings: &ImageSettings,
    layers: &[Packed],
    created: &str,
) -> Result<Value> {
    let Machine { architecture, os } = plan.locked.platform.into();
    let mut image = base.unwrap_or_else(|| {
        json!({"architecture": architecture, "os": os, "config": {"Cmd": ["/bin/bash"], "WorkingDir": WORKSPACE}})
    });
    let is_table = |value: &Value| value.is_object() || value.is_null();
    if ![&image["config"], &image["config"]["Labels"], &image["rootfs"]].into_iter().all(is_table) {
        return Err(Error::new("the base image's configuration is malformed"));
    }
    image["created"] = created.into();
    image["rootfs"]["type"] = "layers".into();
    append(&mut image["rootfs"]["diff_ids"], layers.iter().map(|layer| json!(layer.diff_id)));
    let steps = layers
        .iter()
        .map(|layer| json!({"created": created, "created_by": format!("cuclang: {}", layer.blob.name)}));
    // A history must cover every layer, or be absent.
    if image["history"].is_array() || settings.base.is_none() {
        append(&mut image["history"], steps);
    }

    let runtime = &mut image["config"];
    let inherited =
        runtime["Env"].as_array().into_iter().flatten().filter_map(|pair| pair.as_str()?.split_once('='));
    let mut variables =
        environment(inherited.map(|(name, value)| (name.into(), value.into())).collect(), plan)?;
    variables.extend(settings.env.clone());
    runtime["Env"] = variables.iter().map(|(name, value)| format!("{name}={value}")).collect();
    runtime["Labels"]["org.opencontainers.image.title"] = format!("cuclang {}", plan.locked.name).into();
    for (name, value) in &settings.labels {
        runtime["Labels"][name] = value.as_str().into();
    }
    for (key, value) in [("User", &settings.user), ("WorkingDir", &settings.workdir)] {
        if let Some(value) = value {
            runtime[key] = value.as_str().into();
        }
    }
    image.sort_all_objects();
    Ok(image)
}

fn environment(mut variables: BTreeMap<String, String>, plan: &Plan) -> Result<BTreeMap<String, String>> {
    variables.entry("PATH".into()).or_insert(DEFAULT_PATH.into());
    for (list, folder) in [("PATH", "bin"), ("LD_LIBRARY_PATH", "lib64")] {
        let folders = variables.remove(list).into_iter().filter(|folders| !folders.is_empty());
        variables.insert(list.into(), folders.chain([format!("{MOUNTED_DRIVER}/{folder}")]).join(":"));
    }
    let mut variables = contained::environment(&plan.describe(), variables)?;
    for (name, value) in [
        ("NVIDIA_VISIBLE_DEVICES", "all".into()),
        ("NVIDIA_DRIVER_CAPABILITIES", "compute,utility".into()),
        // Machine code runs on any driver of the same major release.
        ("NVIDIA_REQUIRE_CUDA", format!("cuda>={}.0", plan.locked.cuda.major())),
    ] {
        variables.entry(name.into()).or_insert(value);
    }
    Ok(variables)
}

fn append(list: &mut Value, more: impl Iterator<Item = Value>) {
    *list = list.as_array().into_iter().flatten().cloned().chain(more).collect();
}
