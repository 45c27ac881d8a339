//! What a machine operand is made of.

use crate::{Address, Base, Operand, Reg};

impl Operand {
    #[inline]
    pub fn address(&self) -> Option<&Address> {
        if let Self::Mem(address) | Self::Addr(address) = self { Some(address) } else { None }
    }

    /// The register itself, or those of its address.
    #[inline]
    pub fn registers(&self) -> impl Iterator<Item = Reg> + use<> {
        let regs = match (*self, self.address()) {
            (Self::Reg(reg), _) => [Some(reg), None],
            (_, Some(&Address { base: Base::Reg(base), index, .. })) => [Some(base), index],
            (_, address) => [None, address.and_then(|address| address.index)],
        };
        regs.into_iter().flatten()
    }
}
