//! The root file system under a toolchain in an image or a sandbox: glibc, a shell, and the tools of a build.

use super::{Content, Tree};
use crate::base::error::Result;
use crate::fetch::Fetcher;
use crate::fetch::recipe::Recipe;
use crate::spec::lock::System;
use crate::store::archive::{Contents, LICENCES};

pub const SYSTEM_ROOT: &str = "/usr";
/// Apart from the other libraries, so that the host can start a program of this tree.
pub const GLIBC: &str = "usr/lib64";

const LINKS: [(&str, &str); 11] = [
    ("bin", "usr/bin"),
    ("lib", GLIBC),
    ("lib64", GLIBC),
    ("sbin", "usr/bin"),
    ("usr/bin/sh", "bash"),
    ("usr/lib64/libgcc_s.so.1", "../lib/libgcc_s.so.1"),
    // For the Node.js that GitHub brings into a job's container.
    ("usr/lib64/libstdc++.so.6", "../lib/libstdc++.so.6"),
    ("usr/sbin", "bin"),
    ("etc/pki/tls/certs/ca-bundle.crt", "../../../../usr/ssl/cacert.pem"),
    ("etc/ssl/cert.pem", "../../usr/ssl/cacert.pem"),
    ("etc/ssl/certs/ca-certificates.crt", "../../../usr/ssl/cacert.pem"),
];

const TEXTS: [(&str, &str); 5] = [
    ("etc/group", "root:x:0:\nuser:x:1000:\nnobody:x:65534:\n"),
    // The NVIDIA Container Toolkit lists the driver's folder there.
    ("etc/ld.so.conf", "include /etc/ld.so.conf.d/*.conf\n"),
    ("etc/nsswitch.conf", "passwd: files\ngroup: files\nhosts: files dns\n"),
    ("etc/os-release", "NAME=cuclang\nID=cuclang\n"),
    (
        "etc/passwd",
        "root:x:0:0::/root:/bin/bash\nuser:x:1000:1000::/home/user:/bin/bash\nnobody:x:65534:65534::/tmp:/bin/bash\n",
    ),
];

impl<'a> Tree<'a> {
    pub fn system(fetcher: Fetcher, system: &'a System) -> Result<Self> {
        let recipes = system.archives.iter().map(|archive| (archive, Recipe::of_system(archive)));
        let sysroot = format!("{}/sysroot/", system.platform.triple());
        let prefixed = format!("bin/{}-", system.platform.triple());
        let mut tree = Self::default();
        for package in fetcher.unpack_all(recipes.collect())? {
            let name = &*package.archive.name;
            for entry in Contents::read(&package.dir)?.entries {
                let licence = LICENCES.iter().find_map(|dir| entry.path.strip_prefix(dir));
                let path = match licence {
                    Some(file) => format!("usr/share/licenses/{name}/{file}"),
                    None if entry.path.starts_with("info/") => continue,
                    None => {
                        format!("usr/{}", entry.path.trim_start_matches(&sysroot).replace(&prefixed, "bin/"))
                    }
                };
                tree.add(&path, name, Content::of(&package.dir, entry.kind))?;
            }
        }
        LINKS.iter().try_for_each(|(path, target)| tree.add_own(path, Content::Link((*target).into())))?;
        if tree.contains("usr/bin/pkgconf") {
            tree.add_own("usr/bin/pkg-config", Content::Link("pkgconf".into()))?;
        }
        TEXTS.iter().try_for_each(|(path, text)| tree.add_own(path, Content::text(*text)))?;
        tree.finish()
    }
}
