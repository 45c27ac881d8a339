//! The attributes that the compiler knows.

/// The value of `__has_attribute(name)`, with or without surrounding underscores.
pub fn has_attribute(_name: &[u8]) -> u32 {
    unimplemented!()
}

/// The value of `__has_c_attribute(name)` or `__has_c_attribute(scope::name)`.
pub fn has_c_attribute(_scope: Option<&[u8]>, _name: &[u8]) -> u32 {
    unimplemented!()
}
