//! Where tokens came from.

/// The position of a token in the stream; later tokens have greater ones. `Places` resolves it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Loc(pub u32);

impl Loc {
    pub const UNKNOWN: Self = Self(0);
}

/// A file name. Equal names have equal ids, and the main file is the first.
#[derive(Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct FileId(u32);
cranelift_entity::entity_impl!(FileId, "file");

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Place {
    pub file: FileId,
    pub line: u32,
    /// In bytes, from 1.
    pub column: u32,
}

#[derive(Default)]
pub struct Places {}

impl Places {
    /// Where the token stands, or the outermost macro call that it came from: the place for `-g` and `__builtin_LINE`.
    pub fn expansion_place(&self, _loc: Loc) -> Place {
        unimplemented!()
    }

    pub fn file_name(&self, _file: FileId) -> &[u8] {
        unimplemented!()
    }

    pub fn file_count(&self) -> usize {
        unimplemented!()
    }

    pub fn in_system_header(&self, _loc: Loc) -> bool {
        unimplemented!()
    }

    pub fn is_from_macro(&self, _loc: Loc) -> bool {
        unimplemented!()
    }
}
