//! The syntax of `asm` statements. The expander checks their constraints.

use crate::prelude::*;

/// The most operands and labels that a statement may have, as in gcc.
const MOST_OPERANDS: usize = 30;

impl Parser<'_> {
    pub(super) fn asm_statement(&mut self) -> Syntax<StmtKind> {
        let loc = self.advance().loc;
        let qualifiers = self.asm_qualifiers();
        let (is_volatile, is_goto) =
            (qualifiers.contains(&Keyword::Qualifier(Qualifiers::VOLATILE)), qualifiers.contains(&Keyword::Goto));
        self.expect(TokenKind::LeftParen)?;
        let template = self.narrow_string()?;
        let is_basic = self.at(TokenKind::RightParen) && !is_goto;
        let mut asm = Asm {
            template,
            is_basic,
            is_volatile,
            outputs: Vec::new(),
            inputs: Vec::new(),
            clobbers: Vec::new(),
            labels: Vec::new(),
        };
        let mut section = 0;
        while matches!(self.token.kind, TokenKind::Colon | TokenKind::ColonColon) {
            section += if self.at(TokenKind::Colon) { 1 } else { 2 };
            if section > 3 + u8::from(is_goto) {
                return self.expected("')'");
            }
            self.advance();
            if section < 4
                && matches!(self.token.kind, TokenKind::Colon | TokenKind::ColonColon | TokenKind::RightParen)
            {
                continue;
            }
            self.comma_separated(|parser| {
                match section {
                    1 => asm.outputs.push(parser.asm_operand(true)?),
                    2 => asm.inputs.push(parser.asm_operand(false)?),
                    3 => asm.clobbers.push(parser.narrow_string()?),
                    _ => asm.labels.push(parser.jump_target()?),
                }
                Ok(())
            })?;
        }
        if is_goto && section < 4 {
            return self.expected("':'");
        }
        self.expect(TokenKind::RightParen)?;
        if asm.outputs.len() + asm.inputs.len() + asm.labels.len() > MOST_OPERANDS {
            error!(self, loc, "more than {MOST_OPERANDS} operands in 'asm'");
        }
        asm.is_volatile |= is_goto || asm.outputs.is_empty();
        Ok(StmtKind::Asm(Box::new(asm)))
    }

    fn asm_qualifiers(&mut self) -> SmallVec<[Keyword; 3]> {
        let mut qualifiers = SmallVec::new();
        while let Some(keyword @ (Keyword::Qualifier(_) | Keyword::Inline | Keyword::Goto)) = self.keyword() {
            let Token { name, loc, .. } = self.advance();
            if matches!(keyword, Keyword::Qualifier(qualifier) if qualifier != Qualifiers::VOLATILE) {
                error!(self, loc, "'{}' is not a valid 'asm' qualifier", self.text(name));
            } else if qualifiers.contains(&keyword) {
                error!(self, loc, "duplicate 'asm' qualifier '{}'", self.text(name));
            }
            qualifiers.push(keyword);
        }
        qualifiers
    }

    fn asm_operand(&mut self, is_output: bool) -> Syntax<AsmOperand> {
        let mut name = None;
        if self.eat(TokenKind::LeftBracket) {
            name = Some(self.identifier()?.name);
            self.expect(TokenKind::RightBracket)?;
        }
        let constraint = self.narrow_string()?;
        let mut value = self.parenthesized(|parser| parser.nested(Self::expression))?;
        let text = self.unit.text(constraint);
        let is_memory =
            text.iter().any(|letter| b"moV".contains(letter)) && !text.iter().any(|letter| b"rgqi".contains(letter));
        // gcc takes an output under a cast that changes no bits.
        while let ExprKind::Convert(inner) = self.expr_kind(value)
            && (is_output || is_memory)
            && self.types().mode(self.type_of(inner)) == self.types().mode(self.type_of(value))
            && self.has_traits(inner, Traits::LVALUE)
        {
            value = inner;
        }
        let ExprData { ty, loc, .. } = self.unit.exprs[value];
        let is_object = self.has_traits(value, Traits::LVALUE);
        let is_block =
            self.types().is_array(ty) || self.types().is_void(ty) || is_memory && !self.types().is_complete(ty);
        if is_memory && is_object && self.register_variable(value).is_some() {
            value = self.address_operator(value, loc);
        } else if is_output && !(is_object && is_block) {
            self.check_modifiable(value, "'asm' output", loc);
        } else if !is_object || !is_memory && !is_output && (self.types().is_array(ty) || self.is_bit_field(value)) {
            value = self.rvalue(value);
        }
        if !is_output && !is_memory && !self.types().is_complete(self.type_of(value)) {
            value = invalid!(self, loc, "'asm' input has incomplete type {}", self.quoted(ty));
        }
        Ok(AsmOperand { name, constraint, value })
    }
}
