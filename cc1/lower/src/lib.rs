//! The capability table, and the lowering of generic RTL to what the machine description can select.

use rucc_modes::Mode;
use rucc_options::Isa;
use rucc_rtl::{Code, Function, Globals};

pub fn lower(_function: &mut Function, _globals: &Globals) {
    unimplemented!()
}

/// Whether the machine description has a pattern for the operation; see `rucc_x86::NamedPattern`.
pub fn has_pattern(_code: Code, _mode: Mode, _operand_mode: Mode, _isa: Isa) -> bool {
    unimplemented!()
}

/// The text of `--print-capabilities`.
pub fn describe_capabilities() -> String {
    unimplemented!()
}
