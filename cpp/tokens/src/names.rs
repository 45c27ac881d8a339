//! Interned spellings.

/// A spelling. Equal spellings have equal names, and the numbers are dense, so side tables can be arrays.
#[derive(Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Name(u32);
cranelift_entity::entity_impl!(Name, "name");

#[derive(Default)]
pub struct Names {}

impl Names {
    pub fn intern(&mut self, _spelling: &[u8]) -> Name {
        unimplemented!()
    }

    pub fn bytes(&self, _name: Name) -> &[u8] {
        unimplemented!()
    }

    /// The spelling for a message or a dump.
    pub fn text(&self, name: Name) -> std::borrow::Cow<'_, str> {
        String::from_utf8_lossy(self.bytes(name))
    }
}
