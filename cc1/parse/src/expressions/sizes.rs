//! `sizeof` and `_Alignof` (C17 6.5.3.4).

use crate::declarations::AfterType;
use crate::prelude::*;

impl Parser<'_> {
    /// A type in parentheses, or else an expression.
    fn measured_operand(&mut self) -> Syntax<AfterType> {
        self.unevaluated(|parser| {
            if !parser.at_parenthesized_type() {
                return parser.unary_expression().map(AfterType::Literal);
            }
            match parser.parenthesized_type()? {
                AfterType::Literal(literal) => parser.postfix_operators(literal).map(AfterType::Literal),
                ty => Ok(ty),
            }
        })
    }

    pub(super) fn sizeof_expression(&mut self) -> Syntax<Expr> {
        let loc = self.advance().loc;
        let (first_use, mut measured) = (self.unevaluated_uses.len(), None);
        let (ty, effects) = match self.measured_operand()? {
            AfterType::Type(ty, effects) => (ty, effects),
            AfterType::Literal(operand) if self.is_bit_field(operand) => {
                return Ok(invalid!(self, loc, "'sizeof' applied to a bit-field"));
            }
            AfterType::Literal(operand) => {
                measured = Some(operand);
                (self.type_of(operand), self.evaluation_for_type(operand))
            }
        };
        if !self.types().has_variable_size(ty) {
            self.unevaluated_uses.truncate(first_use);
        } else if !self.context.is_unevaluated {
            for decl in self.unevaluated_uses.drain(first_use..) {
                self.unit.decls[decl].flags |= DeclFlags::EVALUATED;
            }
        }
        if !self.check_measurable(ty, "sizeof", loc) {
            return Ok(self.error_node(loc));
        }
        let size = self.size_of(ty, loc);
        if let Some(operand) = measured {
            self.check_measured(operand, size, loc);
        }
        Ok(self.after(effects.filter(|_| self.types().has_variable_size(ty)), size))
    }

    /// What must be evaluated of an operand that is there for its type, if that is variably modified.
    pub(crate) fn evaluation_for_type(&mut self, operand: Expr) -> Option<Expr> {
        let ExprData { kind, ty, loc } = self.unit.exprs[operand];
        if !self.types().is_variably_modified(ty) || !self.has_traits(operand, Traits::EFFECTS) {
            return None;
        }
        Some(if kind.designates_object() { self.address_of(operand, loc) } else { operand })
    }

    fn check_measurable(&mut self, ty: Type, operator: &str, loc: Loc) -> bool {
        match self.kind_of(ty) {
            TypeKind::Error => return false,
            TypeKind::Void => {
                self.report_unit_size(loc, &format!("invalid application of '{operator}' to a void type"))
            }
            TypeKind::Function(_) => {
                self.report_unit_size(loc, &format!("invalid application of '{operator}' to a function type"))
            }
            _ if self.types().is_complete(ty) => {}
            _ => {
                error!(self, loc, "invalid application of '{operator}' to incomplete type {}", self.quoted(ty));
                return false;
            }
        }
        true
    }

    /// The size of a complete type.
    pub(crate) fn size_of(&mut self, ty: Type, loc: Loc) -> Expr {
        match self.types().size(ty) {
            Some(size) => self.size_constant(size, loc),
            None => {
                let size = self.node(ExprKind::VariableSize(ty), Type::SIZE, loc);
                self.with_traits(size, Traits::VARIABLE)
            }
        }
    }

    pub(super) fn alignof_expression(&mut self, is_gnu: bool) -> Syntax<Expr> {
        let loc = self.advance().loc;
        if !is_gnu {
            pedantic!(self, before C11, loc, "{} does not support '_Alignof'", self.older_standard());
        }
        let operand = match self.measured_operand()? {
            AfterType::Type(ty, _) => return Ok(self.alignment_of_type(ty, is_gnu, loc)),
            AfterType::Literal(operand) => operand,
        };
        if !is_gnu {
            pedantic!(self, loc, "ISO C does not allow '_Alignof (expression)'");
        }
        let natural = self.types().align(self.type_of(operand));
        let align = match (self.expr_kind(operand), self.field_of(operand)) {
            (_, Some(Field { bits: Some(_), .. })) => {
                return Ok(invalid!(self, loc, "'__alignof' applied to a bit-field"));
            }
            (_, Some(field)) => field.align,
            (ExprKind::Name(decl), _) => {
                self.unit.decls[decl].attributes.as_ref().and_then(|attributes| attributes.align).unwrap_or(natural)
            }
            _ => return Ok(self.alignment_of_type(self.type_of(operand), true, loc)),
        };
        Ok(self.size_constant(align.into(), loc))
    }

    pub(crate) fn alignment_of_type(&mut self, ty: Type, is_gnu: bool, loc: Loc) -> Expr {
        if !self.check_measurable(ty, "__alignof__", loc) {
            return self.error_node(loc);
        }
        let align = if is_gnu { self.types().align(ty) } else { self.minimum_alignment(ty) };
        self.size_constant(align.into(), loc)
    }

    /// What `_Alignof` gives: gcc promises no more for a vector than its widest register needs.
    pub(crate) fn minimum_alignment(&self, ty: Type) -> u32 {
        let types = self.types();
        if !types.is_vector(types.innermost_element(ty)) || types.has_explicit_alignment(ty) {
            return types.align(ty);
        }
        types.align(ty).min(if self.function_options().isa.contains(rucc_options::Isa::AVX) { 32 } else { 16 })
    }
}
