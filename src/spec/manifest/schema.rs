//! The manifest's JSON Schema, by which editors complete and check it.

use itertools::Itertools;
use serde_json::{Value, json};

use crate::spec::catalog::{Component, LIBRARIES, TOOLS};

/// A new manifest names this file, which `init` writes beside it.
pub const FILE_NAME: &str = ".cuclang.schema.json";

pub fn schema() -> Value {
    let table = |properties: Value| json!({"type": "object", "additionalProperties": false, "properties": properties});
    let about = |mut schema: Value, description: &str| {
        schema["description"] = description.into();
        schema
    };
    let scalar = || json!({"type": ["string", "number"]});
    let text = |description| about(scalar(), description);
    let flag = |description| about(json!({"type": "boolean"}), description);
    let choice = |names: &[&str], description| about(json!({"enum": names}), description);
    let list = |item: Value, description| {
        about(json!({"anyOf": [{"type": "array", "items": item}, item]}), description)
    };
    let names = |table: &[Component]| json!({"enum": table.iter().map(|it| it.name).collect_vec()});
    let pairs = |description| {
        about(
            json!({"type": "object", "additionalProperties": {"type": ["string", "number", "boolean"]}}),
            description,
        )
    };
    let compiler = |mut own: Value| {
        own["source"] = choice(&["conda-forge", "upstream"], "Where it comes from");
        own["path"] = text("A folder that holds it");
        own["url"] = text("An archive that holds it");
        own["sha256"] = text("That archive's digest");
        table(own)
    };
    let mut schema = table(json!({
        "llvm": compiler(json!({
            "version": text("LLVM's version, such as 22 or 22.1.0"),
            "tools": list(names(TOOLS), "Optional programs and runtimes"),
        })),
        "cuda": compiler(json!({
            "version": text("CUDA's version, such as 12.9"),
            "archs": list(scalar(), "The GPU architectures, such as sm_90"),
            "libraries": list(names(LIBRARIES), "Optional libraries and programs"),
            "cudnn": text("The release of NVIDIA's own cuDNN archives"),
            "dialect": choice(&["nvcc", "clang"], "Whose dialect of CUDA is taken"),
            "nvcc": flag("Also lock NVIDIA's compiler, for `run --compiler nvidia`"),
        })),
        "host": table(json!({
            "glibc": text("The oldest glibc that built programs run on"),
            "libstdcxx": text("The version of the C++ library"),
            "platforms": list(json!({"enum": ["linux-64", "linux-aarch64"]}), "The machines that use the lock"),
            "sysroot": choice(&["locked", "system"], "Whose C and C++ libraries to build against"),
        })),
        "conda": table(json!({"channels": list(scalar(), "Private channels, searched before conda-forge")})),
        "packages": pairs("Other packages of the channels, each with its version"),
        "env": pairs("Variables that run, shell, env, the sandbox and images set"),
        "matrix": table(json!({"llvm": list(scalar(), "LLVM's versions"), "cuda": list(scalar(), "CUDA's versions")})),
        "image": table(json!({
            "base": text("The image to build on; without one, the image is self-contained"),
            "env": pairs("Variables of the image alone"),
            "exclude": list(scalar(), "Tools and packages to keep out of images"),
            "labels": pairs("The image's labels"),
            "user": text("The user that its commands run as"),
            "workdir": text("The folder that they start in"),
        })),
        "sandbox": table(json!({
            "network": flag("Let the sandbox use the network"),
            "env": list(scalar(), "The variables to pass in"),
        })),
    }));
    schema["$schema"] = "http://json-schema.org/draft-07/schema#".into();
    schema["title"] = super::FILE_NAME.into();
    schema
}
