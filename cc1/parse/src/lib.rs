//! Parses and checks a translation unit in one pass.

use rucc_diagnostics::Diagnostics;
use rucc_options::Options;
use rucc_tokens::{Names, Places};
use rucc_tree::Unit;
use std::io::Read;

pub struct Parsed {
    pub unit: Unit,
    pub names: Names,
    pub places: Places,
}

/// Reads the preprocessor's stream. The unit is fit to expand only if `diagnostics` has no errors afterwards.
pub fn parse(_stream: Box<dyn Read + Send>, _options: &Options, _diagnostics: &mut Diagnostics) -> Parsed {
    unimplemented!()
}
