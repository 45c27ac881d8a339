//! `__builtin_object_size`: answered here where the expression shows the object, and else left to the optimizer.

use crate::function::Expander;
use rucc_modes::Mode;
use rucc_rtl::{Code, Insn, Value};
use rucc_tree::{BinaryOp, Expr, ExprKind};

/// The bits of types 1 and 3.
const MEMBER_QUESTIONS: u8 = 0b1010;
const LEAST_MEMBER_QUESTION: u8 = 0b1000;

impl Expander<'_, '_> {
    pub fn object_size(&mut self, pointer: Expr, kind: u32, is_dynamic: bool) -> Value {
        if let Some(size) = self.bytes_ahead(pointer, kind) {
            return self.long(size as i64);
        }
        if !self.is_optimizing() {
            return self.long(if kind & 2 != 0 { 0 } else { -1 });
        }
        let address = self.scalar(pointer);
        self.cx.globals.asks_object_sizes = true;
        self.rtl.emit(Insn::new(Code::ObjectSize, Mode::DI, &[address]).with_aux(kind + 4 * u32::from(is_dynamic)))
    }

    /// The value of `&object`. That of a member carries its size, if anything in the unit may ask for it.
    pub fn address_of(&mut self, object: Expr) -> Value {
        let is_sized = self.is_optimizing() && self.cx.size_questions() & MEMBER_QUESTIONS != 0;
        let data = self.unit.exprs[object];
        if let (ExprKind::Deref(pointer), true) = (data.kind, is_sized) {
            return self.scalar(pointer);
        }
        let place = self.object(object);
        let address = self.address(place);
        let ExprKind::Member(whole, index) = data.kind else { return address };
        let is_least = is_sized && !self.is_bounded(object, whole, index);
        let is_wanted = is_sized && (!is_least || self.cx.size_questions() & LEAST_MEMBER_QUESTION != 0);
        let Some(size) = self.types.size(data.ty).filter(|_| is_wanted) else { return address };
        let size = self.long(size as i64);
        self.cx.globals.asks_object_sizes = true;
        self.rtl.emit(Insn::new(Code::Member, Mode::POINTER, &[address, size]).with_aux(is_least.into()))
    }

    /// An aggregate at the end of its record may be used past its own end.
    fn is_bounded(&self, member: Expr, whole: Expr, index: u32) -> bool {
        let record = self.types.record(self.type_of(whole));
        self.types.is_scalar(self.type_of(member))
            || record.is_some_and(|record| !record.is_union && index as usize + 1 < record.fields.len())
    }

    /// The bytes from where a pointer plainly points to the end of its variable, or of its member.
    fn bytes_ahead(&self, pointer: Expr, kind: u32) -> Option<u64> {
        match self.unit.exprs[pointer].kind {
            ExprKind::Convert(inner) => self.bytes_ahead(inner, kind),
            ExprKind::Binary(BinaryOp::PointerAdd, start, index) => {
                let step = u64::try_from(self.literal(index)?)
                    .ok()?
                    .checked_mul(self.types.size(self.inner_type(self.type_of(start)))?)?;
                Some(self.bytes_ahead(start, kind)?.saturating_sub(step))
            }
            ExprKind::AddressOf(object) => self.bytes_from(object, kind),
            _ => None,
        }
    }

    fn bytes_from(&self, object: Expr, kind: u32) -> Option<u64> {
        let data = self.unit.exprs[object];
        match data.kind {
            ExprKind::Name(_) if self.types.is_function(data.ty) => None,
            ExprKind::Name(decl) => crate::linkage::variable_size(self.unit, &self.unit.decls[decl]),
            ExprKind::String(_) | ExprKind::CompoundLiteral(_) => self.types.size(data.ty),
            ExprKind::Deref(pointer) => self.bytes_ahead(pointer, kind),
            ExprKind::Member(whole, index) => {
                let record =
                    self.types.record(self.type_of(whole)).filter(|record| record.variable_layout.is_none())?;

                let rest =
                    self.bytes_from(whole, kind).map(|size| size.saturating_sub(record.fields[index as usize].offset));
                match self
                    .types
                    .size(data.ty)
                    .filter(|_| kind == 3 || kind == 1 && self.is_bounded(object, whole, index))
                {
                    Some(size) => Some(rest.map_or(size, |rest| rest.min(size))),
                    None => rest,
                }
            }
            _ => None,
        }
    }
}
