use rucc_rtl::{Function, Globals};
pub fn build_frame(_: &mut Function, _: &Globals) {}
pub fn lay_out_blocks(_: &mut Function, _: &Globals) {}
pub struct UnitWriter;
impl UnitWriter {
    pub fn new(_: &Globals, _: &rucc_tokens::Places) -> Self {
        Self
    }
    pub fn opening(&self) -> Vec<u8> {
        unimplemented!()
    }
    pub fn function(&self, _: &Function, _: u32) -> Vec<u8> {
        unimplemented!()
    }
    pub fn closing(&self) -> Vec<u8> {
        unimplemented!()
    }
}
