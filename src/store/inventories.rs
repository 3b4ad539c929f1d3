//! The inventory of each entry, filed by whether a power cut could have harmed the entry.
//!
//! Flushing an install to disk would take longer than the install. Instead its inventory is filed
//! under the boot that wrote it. The first use in another boot compares the two, and what is read
//! then has come from the disk, so one comparison is enough.

use std::io;
use std::path::PathBuf;
use std::sync::LazyLock;

use fs_err as fs;

use super::paths_in;
use crate::base::inventory::Inventory;

const ON_DISK: &str = "on-disk";

static THIS_BOOT: LazyLock<String> = LazyLock::new(|| {
    format!("boot-{}", std::fs::read_to_string("/proc/sys/kernel/random/boot_id").unwrap_or_default().trim())
});

pub struct Inventories(pub PathBuf);

impl Inventories {
    pub fn add(&self, key: &str, inventory: &Inventory) -> io::Result<()> {
        self.remove(key)?;
        fs::create_dir_all(self.0.join(&*THIS_BOOT))?;
        inventory.write(&self.0.join(&*THIS_BOOT).join(key))
    }

    pub fn remove(&self, key: &str) -> io::Result<()> {
        self.files(key).try_for_each(fs::remove_file)
    }

    /// Whether the entry can be used unread.
    pub fn vouch_for(&self, key: &str) -> bool {
        [ON_DISK, &THIS_BOOT].iter().any(|folder| self.0.join(folder).join(key).exists())
    }

    pub fn read(&self, key: &str) -> Option<Inventory> {
        self.files(key).find_map(|file| Inventory::read(&file).ok())
    }

    pub fn note_on_disk(&self, key: &str) -> io::Result<()> {
        fs::create_dir_all(self.0.join(ON_DISK))?;
        self.files(key).try_for_each(|file| fs::rename(file, self.0.join(ON_DISK).join(key)))
    }

    fn files(&self, key: &str) -> impl Iterator<Item = PathBuf> {
        paths_in(&self.0).into_iter().map(move |folder| folder.join(key)).filter(|file| file.exists())
    }
}
