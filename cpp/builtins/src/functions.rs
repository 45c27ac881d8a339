//! The builtin functions.

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Builtin {
    Expect,
}

/// The value of `__has_builtin(name)`.
pub fn has_builtin(_name: &[u8], _options: &rucc_options::Options) -> bool {
    unimplemented!()
}
