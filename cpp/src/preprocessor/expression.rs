//! Evaluates the expressions of `#if` (C17 6.10.1), in which every integer is `intmax_t` or `uintmax_t`.

use super::Preprocessor;
use crate::token::{Token, word};
use rucc_options::{Standard, Warning};
use rucc_tokens::literal::{self, Encoding, NumberKind};
use rucc_tokens::{Origin, Severity, TokenKind};

const DEEPEST_NESTING: u32 = 1000;
const CONDITIONAL_PRECEDENCE: u8 = 2;

#[derive(Clone, Copy)]
pub struct Value {
    bits: u64,
    is_unsigned: bool,
}

impl Value {
    fn truth(is_true: bool) -> Self {
        Self { bits: is_true.into(), is_unsigned: false }
    }

    pub fn exact(self) -> i128 {
        if self.is_unsigned { self.bits.into() } else { (self.bits as i64).into() }
    }
}

fn precedence(kind: TokenKind) -> Option<u8> {
    use TokenKind::*;
    Some(match kind {
        Comma => 1,
        Question => CONDITIONAL_PRECEDENCE,
        PipePipe => 3,
        AmpAmp => 4,
        Pipe => 5,
        Caret => 6,
        Amp => 7,
        EqualEqual | BangEqual => 8,
        Less | Greater | LessEqual | GreaterEqual => 9,
        ShiftLeft | ShiftRight => 10,
        Plus | Minus => 11,
        Star | Slash | Percent => 12,
        _ => return None,
    })
}

impl Preprocessor<'_> {
    /// An expression with an error in it is false.
    pub(super) fn evaluate_line(&mut self, directive: Token) -> bool {
        self.evaluate(directive).is_some_and(|value| value.bits != 0)
    }

    /// Evaluates the tokens up to the next `Eof`.
    pub(super) fn evaluate(&mut self, directive: Token) -> Option<Value> {
        let token = self.next_expanded();
        if token.is(TokenKind::Eof) {
            return self.fail(token, format!("#{} with no expression", self.text(directive)));
        }
        let mut parser = Parser { preprocessor: self, token, previous: directive, depth: 0 };
        let value = parser.binary(0, true)?;
        parser.expect(TokenKind::Eof, directive)?;
        Some(value)
    }
}

/// `is_live` is false in operands that `&&`, `||` and `?:` do not evaluate.
struct Parser<'a, 'b> {
    preprocessor: &'a mut Preprocessor<'b>,
    token: Token,
    previous: Token,
    depth: u32,
}

impl Parser<'_, '_> {
    fn advance(&mut self) -> Token {
        self.previous = std::mem::replace(&mut self.token, self.preprocessor.next_expanded());
        self.previous
    }

    /// Checks the token after a complete operand, which closes what `opener` began.
    fn expect(&mut self, kind: TokenKind, opener: Token) -> Option<()> {
        use TokenKind::*;
        let text = match (self.token.kind, kind) {
            (found, _) if found == kind => return Some(()),
            (Eof, RightParen) => return self.preprocessor.fail(opener, "missing ')' in expression"),
            (Eof | RightParen, Colon) => "'?' without following ':'".into(),
            (RightParen, _) => "missing '(' in expression".into(),
            (Colon, _) => "':' without preceding '?'".into(),
            (Identifier | Number | Character | LeftParen | Bang | Tilde, _) => {
                format!("missing binary operator before token \"{}\"", self.preprocessor.text(self.token))
            }
            _ => return self.invalid_token(),
        };
        self.preprocessor.fail(self.token, text)
    }

    fn invalid_token<T>(&mut self) -> Option<T> {
        let text = format!("token \"{}\" is not valid in preprocessor expressions", self.preprocessor.text(self.token));
        self.preprocessor.fail(self.token, text)
    }

    fn nested(&mut self, parse: impl FnOnce(&mut Self) -> Option<Value>) -> Option<Value> {
        if self.depth == DEEPEST_NESTING {
            return self.preprocessor.fail(self.token, format!("expression nested more than {DEEPEST_NESTING} deep"));
        }
        self.depth += 1;
        let value = parse(self);
        self.depth -= 1;
        value
    }

    /// An expression whose operators have at least the precedence `lowest`.
    fn binary(&mut self, lowest: u8, is_live: bool) -> Option<Value> {
        let mut left = self.unary(is_live)?;
        while let Some(precedence) = precedence(self.token.kind).filter(|&precedence| precedence >= lowest) {
            let operator = self.advance();
            let is_true = left.bits != 0;
            left = match operator.kind {
                TokenKind::Question => self.nested(|this| this.conditional(operator, is_true, is_live))?,
                TokenKind::AmpAmp => {
                    Value::truth(self.binary(precedence + 1, is_live && is_true)?.bits != 0 && is_true)
                }
                TokenKind::PipePipe => {
                    Value::truth(self.binary(precedence + 1, is_live && !is_true)?.bits != 0 || is_true)
                }
                _ => {
                    let right = self.binary(precedence + 1, is_live)?;
                    self.apply(operator, left, right, is_live)
                }
            };
        }
        Some(left)
    }

    fn conditional(&mut self, question: Token, is_true: bool, is_live: bool) -> Option<Value> {
        let first = self.binary(0, is_live && is_true)?;
        self.expect(TokenKind::Colon, question)?;
        self.advance();
        let second = self.binary(CONDITIONAL_PRECEDENCE, is_live && !is_true)?;
        let bits = if is_true { first.bits } else { second.bits };
        Some(Value { bits, is_unsigned: first.is_unsigned || second.is_unsigned })
    }

    fn apply(&mut self, operator: Token, left: Value, right: Value, is_live: bool) -> Value {
        use TokenKind::*;
        let is_shift = matches!(operator.kind, ShiftLeft | ShiftRight);
        let is_unsigned = left.is_unsigned || right.is_unsigned && !is_shift;
        let a = Value { is_unsigned, ..left }.exact();
        let b = if is_shift { right.exact() } else { Value { is_unsigned, ..right }.exact() };
        let exact = match operator.kind {
            Comma => {
                if is_live || self.preprocessor.options.standard < Standard::C99 {
                    self.preprocessor.pedantic(operator, "comma operator in operand of #if");
                }
                return right;
            }
            EqualEqual => return Value::truth(a == b),
            BangEqual => return Value::truth(a != b),
            Less => return Value::truth(a < b),
            Greater => return Value::truth(a > b),
            LessEqual => return Value::truth(a <= b),
            GreaterEqual => return Value::truth(a >= b),
            Slash | Percent if b == 0 => {
                if is_live {
                    self.preprocessor.error(operator, "division by zero in #if");
                }
                a
            }
            Slash => a / b,
            Percent => a % b,
            Star => a.wrapping_mul(b),
            Plus => a + b,
            Minus => a - b,
            Amp => a & b,
            Pipe => a | b,
            Caret => a ^ b,
            // A negative count shifts the other way.
            _ if (operator.kind == ShiftLeft) == (b >= 0) => a << b.abs().min(64),
            _ => a >> b.abs().min(64),
        };
        self.wrap(exact, is_unsigned, operator, is_live)
    }

    fn wrap(&mut self, exact: i128, is_unsigned: bool, operator: Token, is_live: bool) -> Value {
        if is_live && !is_unsigned && i64::try_from(exact).is_err() {
            self.preprocessor.required(operator, "integer overflow in preprocessor expression");
        }
        Value { bits: exact as u64, is_unsigned }
    }

    fn unary(&mut self, is_live: bool) -> Option<Value> {
        use TokenKind::*;
        let token = self.token;
        let value = match token.kind {
            Plus | Minus | Tilde | Bang => {
                self.advance();
                let operand = self.nested(|this| this.unary(is_live))?;
                return Some(match token.kind {
                    Minus => self.wrap(-operand.exact(), operand.is_unsigned, token, is_live),
                    Tilde => Value { bits: !operand.bits, ..operand },
                    Bang => Value::truth(operand.bits == 0),
                    _ => operand,
                });
            }
            LeftParen => {
                self.advance();
                let value = self.nested(|this| this.binary(0, is_live))?;
                self.expect(RightParen, token)?;
                value
            }
            Number => self.number(token),
            Character => self.character(token),
            Identifier if token.name == word::DEFINED => self.defined(token)?,
            Identifier => self.identifier(token, is_live),
            _ => return self.missing_operand(),
        };
        self.advance();
        Some(value)
    }

    fn missing_operand(&mut self) -> Option<Value> {
        use TokenKind::*;
        let (previous, token) = (self.previous, self.token);
        let text = match (previous.kind, token.kind) {
            (_, kind) if precedence(kind).is_none() && !matches!(kind, Eof | RightParen | Colon) => {
                return self.invalid_token();
            }
            (LeftParen, RightParen) => "missing expression between '(' and ')'".into(),
            (LeftParen, Eof) => "missing ')' in expression".into(),
            (Identifier, RightParen) => "missing '(' in expression".into(),
            (Identifier | LeftParen, _) => format!("operator '{}' has no left operand", self.preprocessor.text(token)),
            _ => format!("operator '{}' has no right operand", self.preprocessor.text(previous)),
        };
        self.preprocessor.fail(token, text)
    }

    fn number(&mut self, token: Token) -> Value {
        let this = &mut *self.preprocessor;
        let mut complaints = Vec::new();
        let number = literal::number(this.names.bytes(token.name), &this.options, &mut complaints);
        this.report_complaints(token, complaints);
        let Some(number) = number else { return Value::truth(false) };
        match number.kind {
            NumberKind::Float { .. } => this.error(token, "floating constant in preprocessor expression"),
            _ if number.imaginary => this.error(token, "imaginary number in preprocessor expression"),
            NumberKind::Integer { value, radix, unsigned, .. } => {
                let value = value.unwrap_or(u128::MAX);
                let is_large = value > i64::MAX as u128;
                if value > u64::MAX.into() {
                    this.required(token, "integer constant is too large for its type");
                } else if is_large && !unsigned && radix == 10 {
                    this.required(token, "integer constant is so large that it is unsigned");
                }
                return Value { bits: value as u64, is_unsigned: unsigned || is_large };
            }
        }
        Value::truth(false)
    }

    fn character(&mut self, token: Token) -> Value {
        let this = &mut *self.preprocessor;
        let (spelling, mut complaints) = (this.names.bytes(token.name), Vec::new());
        let value = literal::character(spelling, &this.options, &mut complaints);
        let is_unsigned = Encoding::of(spelling).is_unsigned(&this.options) && value >= 0;
        this.report_complaints(token, complaints);
        Value { bits: value as u64, is_unsigned }
    }

    fn identifier(&mut self, token: Token, is_live: bool) -> Value {
        let this = &mut *self.preprocessor;
        if this.options.standard >= Standard::C23 && matches!(token.name, word::TRUE | word::FALSE) {
            return Value::truth(token.name == word::TRUE);
        }
        if is_live && this.warns_of(Warning::Undef) {
            let text = format!("\"{}\" is not defined, evaluates to 0", this.text(token));
            this.report(Severity::Warning(Some(Warning::Undef)), token, text);
        }
        Value::truth(false)
    }

    fn defined(&mut self, operator: Token) -> Option<Value> {
        let this = &mut *self.preprocessor;
        let first = this.next_unexpanded();
        let name = if first.is(TokenKind::LeftParen) { this.next_unexpanded() } else { first };
        if !name.is(TokenKind::Identifier) {
            return this.fail(name, "operator \"defined\" requires an identifier");
        }
        if first.is(TokenKind::LeftParen) {
            let closer = this.next_unexpanded();
            if !closer.is(TokenKind::RightParen) {
                return this.fail(closer, "missing ')' after \"defined\"");
            }
        }
        if operator.origin != Origin::SOURCE {
            this.pedantic(operator, "this use of \"defined\" may not be portable");
        }
        Some(Value::truth(this.macros.test(name.name)))
    }
}
