//! Interned spellings.

use hashbrown::HashTable;
use std::hash::Hasher;

/// A spelling. Equal spellings have equal names, and the numbers are dense, so side tables can be arrays.
#[derive(Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Name(u32);
cranelift_entity::entity_impl!(Name, "name");

impl Name {
    /// The name of the spelling that is added to a table after `index` others.
    pub const fn nth(index: u32) -> Self {
        Self(index)
    }
}

#[derive(Default)]
pub struct Names {
    spellings: Spellings,
    /// Each name with the hash of its spelling, so that growing reads no spellings.
    table: HashTable<(u32, Name)>,
}

#[derive(Default)]
struct Spellings {
    bytes: Vec<u8>,
    bounds: Vec<(u32, u32)>,
}

impl Spellings {
    #[inline]
    fn get(&self, name: Name) -> &[u8] {
        let (start, end) = self.bounds[name.0 as usize];
        &self.bytes[start as usize..end as usize]
    }

    fn push(&mut self, spelling: &[u8]) -> Name {
        let start = self.bytes.len() as u32;
        self.bytes.extend_from_slice(spelling);
        self.bounds.push((start, self.bytes.len() as u32));
        Name(self.bounds.len() as u32 - 1)
    }
}

/// The table takes its bucket from the low bits of a hash and its tag from the high ones.
fn widen(hash: u32) -> u64 {
    u64::from(hash) << 32 | u64::from(hash)
}

impl Names {
    pub fn with_capacity(count: usize) -> Self {
        let spellings = Spellings { bytes: Vec::with_capacity(count * 16), bounds: Vec::with_capacity(count) };
        Self { spellings, table: HashTable::with_capacity(count) }
    }

    #[inline]
    pub fn intern(&mut self, spelling: &[u8]) -> Name {
        let mut hasher = rustc_hash::FxHasher::default();
        hasher.write(spelling);
        let hash = hasher.finish() as u32;
        match self.table.find(widen(hash), |&(other, name)| other == hash && self.spellings.get(name) == spelling) {
            Some(&(_, name)) => name,
            None => self.insert(hash, spelling),
        }
    }

    #[inline(never)]
    fn insert(&mut self, hash: u32, spelling: &[u8]) -> Name {
        let name = self.spellings.push(spelling);
        self.table.insert_unique(widen(hash), (hash, name), |&(hash, _)| widen(hash));
        name
    }

    /// Adds a spelling that the caller knows to be new, and that `intern` will not find.
    pub fn add_unique(&mut self, spelling: &[u8]) -> Name {
        self.spellings.push(spelling)
    }

    #[inline]
    pub fn bytes(&self, name: Name) -> &[u8] {
        self.spellings.get(name)
    }

    /// The spelling for a message or a dump.
    pub fn text(&self, name: Name) -> std::borrow::Cow<'_, str> {
        String::from_utf8_lossy(self.bytes(name))
    }

    /// One more than the greatest name's number.
    pub fn count(&self) -> usize {
        self.spellings.bounds.len()
    }
}
