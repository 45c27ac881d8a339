//! The syntax of operators, by precedence climbing.

use crate::declarations::AfterType;
use crate::prelude::*;

#[derive(Clone, Copy)]
enum Infix {
    Plain(BinaryOp),
    AndAlso,
    OrElse,
}

/// An infix operator, and how tightly it binds.
fn infix(kind: TokenKind) -> Option<(Infix, u8)> {
    use {BinaryOp as Op, Infix::Plain, TokenKind::*};
    Some(match kind {
        PipePipe => (Infix::OrElse, 1),
        AmpAmp => (Infix::AndAlso, 2),
        Pipe => (Plain(Op::Or), 3),
        Caret => (Plain(Op::Xor), 4),
        Amp => (Plain(Op::And), 5),
        EqualEqual => (Plain(Op::Equal), 6),
        BangEqual => (Plain(Op::NotEqual), 6),
        Less => (Plain(Op::Less), 7),
        Greater => (Plain(Op::Greater), 7),
        LessEqual => (Plain(Op::LessEqual), 7),
        GreaterEqual => (Plain(Op::GreaterEqual), 7),
        ShiftLeft => (Plain(Op::ShiftLeft), 8),
        ShiftRight => (Plain(Op::ShiftRight), 8),
        Plus => (Plain(Op::Add), 9),
        Minus => (Plain(Op::Subtract), 9),
        Star => (Plain(Op::Multiply), 10),
        Slash => (Plain(Op::Divide), 10),
        Percent => (Plain(Op::Remainder), 10),
        _ => return None,
    })
}

fn compound_assignment(kind: TokenKind) -> Option<BinaryOp> {
    use {BinaryOp::*, TokenKind as Kind};
    Some(match kind {
        Kind::PlusAssign => Add,
        Kind::MinusAssign => Subtract,
        Kind::StarAssign => Multiply,
        Kind::SlashAssign => Divide,
        Kind::PercentAssign => Remainder,
        Kind::AmpAssign => And,
        Kind::PipeAssign => Or,
        Kind::CaretAssign => Xor,
        Kind::ShiftLeftAssign => ShiftLeft,
        Kind::ShiftRightAssign => ShiftRight,
        _ => return None,
    })
}

impl Parser<'_> {
    pub(crate) fn expression(&mut self) -> Syntax<Expr> {
        let mut left = self.assignment_expression()?;
        while self.at(TokenKind::Comma) {
            let loc = self.advance().loc;
            let right = self.assignment_expression()?;
            left = self.comma(left, right, loc);
        }
        Ok(left)
    }

    pub(crate) fn assignment_expression(&mut self) -> Syntax<Expr> {
        let target = self.conditional_expression()?;
        let op = compound_assignment(self.token.kind);
        if op.is_none() && !self.at(TokenKind::Assign) {
            return Ok(target);
        }
        let loc = self.advance().loc;
        let value = self.nested(Self::assignment_expression)?;
        Ok(match op {
            Some(op) => self.compound_assign(op, target, value, loc),
            None => {
                self.check_sequence_points(target, value, loc);
                let assignment = self.assign(target, value, loc);
                self.written_with(assignment, TokenKind::Assign)
            }
        })
    }

    pub(super) fn conditional_expression(&mut self) -> Syntax<Expr> {
        let test = self.binary_expression(1)?;
        if !self.at(TokenKind::Question) {
            return Ok(test);
        }
        let loc = self.advance().loc;
        let mut test = self.condition(test);

        let (truth, mut effects) = (self.literal_truth(test), None);
        let first = if self.at(TokenKind::Colon) {
            pedantic!(self, self.token.loc, "ISO C forbids omitting the middle term of a '?:' expression");
            (test, effects) = self.stabilized(test);
            test
        } else {
            self.skipped_if(truth == Some(false), |parser| parser.nested(Self::expression))?
        };
        let colon = self.expect(TokenKind::Colon)?.loc;
        let second = self.skipped_if(truth == Some(true), |parser| parser.nested(Self::conditional_expression))?;
        let value = self.conditional(test, [first, second], loc, colon);
        Ok(self.after(effects, value))
    }

    pub(crate) fn skipped_if<T>(&mut self, is_skipped: bool, parse: impl FnOnce(&mut Self) -> T) -> T {
        self.within(|context| context.is_skipped |= is_skipped, parse)
    }

    pub(crate) fn unevaluated<T>(&mut self, parse: impl FnOnce(&mut Self) -> T) -> T {
        self.within(|context| (context.is_unevaluated, context.needs_constant) = (true, false), parse)
    }

    fn binary_expression(&mut self, loosest: u8) -> Syntax<Expr> {
        let mut left = self.cast_expression()?;
        while let Some((operator, precedence)) = infix(self.token.kind).filter(|&(_, precedence)| precedence >= loosest)
        {
            let Token { kind, loc, .. } = self.advance();
            let operand = |parser: &mut Self| {
                parser.binary_expression(precedence + 1).inspect(|&right| parser.check_grouping(kind, left, right, loc))
            };
            let result = if let Infix::Plain(op) = operator {
                let right = operand(self)?;
                self.binary(op, left, right, loc)
            } else {
                let is_or = matches!(operator, Infix::OrElse);
                let test = self.condition(left);
                let right = self.skipped_if(self.literal_truth(test) == Some(is_or), operand)?;
                self.logical(is_or, test, right, loc)
            };
            left = self.written_with(result, kind);
        }
        Ok(left)
    }

    fn cast_expression(&mut self) -> Syntax<Expr> {
        if !self.at_parenthesized_type() {
            return self.unary_expression();
        }
        let loc = self.token.loc;
        match self.nested(Self::parenthesized_type)? {
            AfterType::Literal(literal) => self.postfix_operators(literal),
            AfterType::Type(ty, effects) => {
                let operand = self.nested(Self::cast_expression)?;
                let value = self.cast(operand, ty, loc);
                // A static initializer may cast to a variably modified type, whose lengths are then saved before it.
                let is_inert =
                    |effects| !self.has_traits(effects, Traits::MODIFIES | Traits::NOT_CONSTANT_IF_EVALUATED);
                if self.context.needs_constant && effects.is_some_and(is_inert) {
                    self.push_effects(effects);
                    return Ok(value);
                }
                Ok(self.after(effects, value))
            }
        }
    }

    pub(super) fn unary_expression(&mut self) -> Syntax<Expr> {
        use TokenKind::*;
        let loc = self.token.loc;
        let build: fn(&mut Self, Expr, Loc) -> Expr = match (self.token.kind, self.keyword()) {
            (PlusPlus, _) => |parser, operand, loc| parser.step(BinaryOp::Add, operand, false, loc),
            (MinusMinus, _) => |parser, operand, loc| parser.step(BinaryOp::Subtract, operand, false, loc),
            (Amp, _) => Self::address_operator,
            (Star, _) => Self::dereference,
            (Plus, _) => Self::unary_plus,
            (Minus, _) => |parser, operand, loc| parser.unary(UnaryOp::Negate, operand, loc),
            (Tilde, _) => |parser, operand, loc| parser.unary(UnaryOp::Complement, operand, loc),
            (Bang, _) => |parser, operand, loc| parser.unary(UnaryOp::Not, operand, loc),
            (_, Some(Keyword::Real)) => |parser, operand, loc| parser.complex_part(operand, false, loc),
            (_, Some(Keyword::Imaginary)) => |parser, operand, loc| parser.complex_part(operand, true, loc),
            (AmpAmp, _) => return self.label_address(),
            (_, Some(Keyword::Sizeof)) => return self.nested(Self::sizeof_expression),
            (_, Some(Keyword::Alignof { is_gnu })) => return self.nested(|parser| parser.alignof_expression(is_gnu)),
            (_, Some(Keyword::Extension)) => {
                self.advance();
                return self
                    .within(|context| context.is_extension = true, |parser| parser.nested(Self::cast_expression));
            }
            _ => {
                let primary = self.primary_expression()?;
                return self.postfix_operators(primary);
            }
        };
        let operator = self.advance().kind;
        let operand = self
            .within(|context| context.is_addressed = operator == Amp, |parser| parser.nested(Self::cast_expression))?;
        let result = build(self, operand, loc);
        Ok(if operator == Bang { self.written_with(result, Bang) } else { result })
    }

    pub(super) fn postfix_operators(&mut self, mut operand: Expr) -> Syntax<Expr> {
        loop {
            let Token { kind, loc, .. } = self.token;
            operand = match kind {
                TokenKind::LeftBracket => {
                    self.advance();
                    let index = self.nested(Self::expression)?;
                    self.expect(TokenKind::RightBracket)?;
                    self.subscript(operand, index, loc)
                }
                TokenKind::LeftParen => {
                    let mut arguments = self.arguments()?;
                    self.call(operand, &mut arguments, self.loc_of(operand))
                }
                TokenKind::Dot | TokenKind::Arrow => {
                    self.advance();
                    let name = self.identifier()?.name;
                    let record = if kind == TokenKind::Arrow { self.pointed_record(operand, loc) } else { operand };
                    self.member(record, name, loc)
                }
                TokenKind::PlusPlus | TokenKind::MinusMinus => {
                    self.advance();
                    self.step(
                        if kind == TokenKind::PlusPlus { BinaryOp::Add } else { BinaryOp::Subtract },
                        operand,
                        true,
                        loc,
                    )
                }
                _ => return Ok(operand),
            };
        }
    }

    pub(crate) fn arguments(&mut self) -> Syntax<SmallVec<[Expr; 8]>> {
        let mut arguments = SmallVec::new();
        self.parenthesized(|parser| {
            if parser.at(TokenKind::RightParen) {
                return Ok(());
            }
            parser.comma_separated(|parser| {
                parser.nested(Self::assignment_expression).map(|argument| arguments.push(argument))
            })
        })?;
        Ok(arguments)
    }
}
