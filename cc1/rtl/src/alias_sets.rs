//! Type-based aliasing: which accesses C allows to touch the same memory.

use crate::id;

id! {
    /// The type of an access, with the record that it is a member of.
    AliasSet, "set"
}

impl AliasSet {
    /// Conflicts with every set.
    pub const ANY: Self = Self(0);
}

#[derive(Default)]
pub struct AliasSets {}

impl AliasSets {
    /// Whether accesses of the two sets may overlap.
    pub fn conflict(&self, _first: AliasSet, _second: AliasSet) -> bool {
        true
    }
}
