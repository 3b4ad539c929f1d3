//! The list of what was unpacked from one archive.

use std::path::{Path, PathBuf};

use fs_err as fs;
use serde::{Deserialize, Serialize};

use crate::base::error::{Error, Result};
use crate::base::inventory::{Inventory, Item, Stamp};
use crate::base::rel_path::RelPath;

const FILE_NAME: &str = "contents.json";

#[derive(Default, Serialize, Deserialize)]
pub struct Contents {
    pub entries: Vec<Entry>,
    /// The commands of a pure Python package, each as `name = module:function`.
    pub python_commands: Vec<String>,
}

#[derive(Serialize, Deserialize)]
pub struct Entry {
    pub path: RelPath,
    pub kind: Kind,
}

#[derive(Clone, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Kind {
    File {
        blob: usize,
        stamp: Stamp,
        #[serde(skip_serializing_if = "Option::is_none")]
        placeholder: Option<Placeholder>,
    },
    Link(String),
}

/// The folder that a package was built in, which must become the folder it is installed in.
#[derive(Clone, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Placeholder {
    pub prefix: String,
    pub binary: bool,
}

impl Contents {
    pub fn read(dir: &Path) -> Result<Self> {
        serde_json::from_slice(&fs::read(dir.join(FILE_NAME))?)
            .map_err(|error| Error::damaged_entry(dir).because(error))
    }

    /// Returns the inventory of the folder, which is then complete.
    pub fn write(&self, dir: &Path) -> Result<Inventory> {
        let json = serde_json::to_vec(self).expect("the list is plain data");
        fs::write(dir.join(FILE_NAME), &json)?;
        let blobs = self.entries.iter().filter_map(|entry| match entry.kind {
            Kind::File { blob, stamp, .. } => Some((blob.to_string(), stamp)),
            Kind::Link(_) => None,
        });
        let files = blobs.chain([(FILE_NAME.to_owned(), Stamp::of(&json[..], false)?)]);
        Ok(Inventory(files.map(|(name, stamp)| (name, Item::File(stamp))).collect()))
    }

    pub fn blob(dir: &Path, number: usize) -> PathBuf {
        dir.join(number.to_string())
    }
}
