//! What a directory of the search list holds, read once it has failed a few searches.

use rustc_hash::{FxBuildHasher, FxHashSet};
use std::hash::BuildHasher;
use std::os::unix::ffi::OsStrExt;
use std::path::Path;

/// Reading a small directory costs about as much as this many failed searches.
const MISSES_BEFORE_READING: u32 = 4;
const LARGEST_LISTING: usize = 512;

/// Stands for the first component of a name, in any case, since the file system may ignore case.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Key(u64);

impl Key {
    /// `None` for a name that a listing may lack although it exists.
    pub fn of(name: &[u8]) -> Option<Self> {
        let first = name.split(|&byte| byte == b'/').next()?;
        (first.is_ascii() && !first.starts_with(b".")).then(|| Self(FxBuildHasher.hash_one(first.to_ascii_lowercase())))
    }
}

#[derive(Default)]
pub struct Listing {
    misses: u32,
    entries: Option<FxHashSet<Key>>,
}

impl Listing {
    pub fn rules_out(&self, key: Option<Key>) -> bool {
        self.entries.as_ref().zip(key).is_some_and(|(entries, key)| !entries.contains(&key))
    }

    pub fn note_miss(&mut self, directory: &Path) {
        self.misses += 1;
        if self.misses == MISSES_BEFORE_READING {
            self.entries = read(directory);
        }
    }
}

fn read(directory: &Path) -> Option<FxHashSet<Key>> {
    let mut keys = FxHashSet::default();
    for (count, entry) in directory.read_dir().ok()?.enumerate() {
        keys.extend(Key::of(entry.ok().filter(|_| count < LARGEST_LISTING)?.file_name().as_bytes()));
    }
    Some(keys)
}
