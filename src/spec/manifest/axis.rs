//! The versions of LLVM or of CUDA: that of its own table, and those of the matrix.

use std::collections::BTreeSet;
use std::path::Path;

use itertools::Itertools;

use super::Origin;
use super::document::Node;
use crate::base::error::{Error, Result};
use crate::base::version::Version;

pub struct Axis<'a> {
    pub name: &'a str,
    pub table: Node<'a>,
    pub origin: &'a Origin,
}

pub struct Versions {
    stated: Option<Version>,
    pub all: BTreeSet<Version>,
}

impl Axis<'_> {
    pub fn read(
        self,
        [version, matrix]: [Node; 2],
        parse: &dyn Fn(&str) -> Result<Version>,
        versions_in: fn(&Path) -> Vec<Version>,
    ) -> Result<Versions> {
        let Self { name, table, origin } = self;
        let at_fault = if version.is_present() { version } else { table };
        let stated = origin
            .settle(name, version.scalar(parse)?, versions_in)
            .map_err(|error| at_fault.locate(error))?;
        let all: BTreeSet<_> = matrix.list(parse)?.into_iter().chain(stated.clone()).collect();
        if all.is_empty() {
            let missing = Error::bad_request(format!("the manifest gives no {name} version"))
                .hint(format!("add `version = \"...\"` under [{}]", name.to_lowercase()));
            return Err(table.locate(missing));
        }
        if all.len() > 1 && origin.is_one_build() {
            let reason = format!("a `path` or `sha256` names one {name}, so the matrix cannot have others");
            return Err(matrix.locate(Error::bad_request(reason)));
        }
        Ok(Versions { stated, all })
    }
}

impl Versions {
    pub fn default(&self) -> Option<&Version> {
        self.stated.as_ref().or(self.all.iter().exactly_one().ok())
    }
}

pub fn cuda_version(text: &str, origin: &Origin) -> Result<Version> {
    let version: Version = text.parse()?;
    match (version.precision(), origin) {
        (1, Origin::Url { .. }) => {
            Err(Error::bad_request(format!("an archive holds one release of CUDA {version}"))
                .hint("write its major and minor version, such as \"12.9\""))
        }
        (3, Origin::Upstream { .. }) | (1 | 2, _) => Ok(version),
        _ => Err(Error::bad_request(format!("CUDA {version} names a patch release")).hint(format!(
            "write \"{}\": the lock then pins the exact build of every component",
            Version::from(version.series())
        ))),
    }
}
