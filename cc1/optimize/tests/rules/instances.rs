//! Random functions that return an instance of a pattern.

use fastrand::Rng;
use rucc_generators::rules::{Operation, Pattern};
use rucc_modes::Mode::{self, *};
use rucc_rtl::{
    Block, Builder, Code, Facts, Function, Globals, Insn, Part, Place, Properties, Signature, Symbol, Value, verify,
};
use rucc_tokens::Loc;
use std::collections::HashMap;

const MODES: [Mode; 9] = [BI, QI, HI, SI, DI, TI, SF, DF, XF];
const PARAMS_PER_MODE: usize = 2;
/// How often the modes are chosen anew, until they fit together.
const ATTEMPTS: usize = 60;

/// Mostly the numbers at which rules go wrong.
pub fn bits(random: &mut Rng, mode: Mode) -> u128 {
    let reals = [0.0, 1.0, 2.0, 0.5, 3.0, 0.1, 1e30, f64::INFINITY, f64::NAN, random.f64() * 1000.0];
    let real = random.choice(reals).unwrap() * if random.bool() { 1.0 } else { -1.0 };
    let power = 1u128 << random.u32(..mode.bits());
    let (width, top) = (u128::from(mode.bits()), mode.mask() ^ mode.mask() >> 1);
    let integer = match (mode, random.u8(..9)) {
        (SF | DF | XF, _) => return DF.format().convert(real.to_bits().into(), mode.format()).bits,
        (_, 0 | 1) => random.u128(..4),
        (_, 2) => random.choice([7, 8, 15, 16, 24, 31, 32, 63, 64, width - 1]).unwrap(),
        (_, 3) => power,
        (_, 4) => power - 1,
        (_, 5) => top + random.u128(..3) - 1,
        (_, 6) => random.u128(..64),
        (_, 7) => random.u128(..) % power,
        _ => random.u128(..),
    };
    (if random.u8(..5) == 0 { integer.wrapping_neg() } else { integer }) & mode.mask()
}

pub struct Instance<'a> {
    out: Builder<'a>,
    random: &'a mut Rng,
    params: Vec<Value>,
    names: HashMap<String, Value>,
}

impl Instance<'_> {
    pub fn of(pattern: &Operation, symbol: Symbol, globals: &Globals, random: &mut Rng) -> Option<Function> {
        let part = |mode| Part { mode, place: Place::Stack(0), is_unaliased: false };
        let attempt = |_| {
            let params = MODES.iter().flat_map(|&mode| [part(mode); PARAMS_PER_MODE]).collect();
            let signature = Signature { params, ..Signature::default() };
            let mut function = Function::new(symbol, signature, globals.options.function, Loc::UNKNOWN);
            let out = Builder::new(&mut function, Block::ENTRY, Loc::UNKNOWN);
            let mode = Instance { out, random, params: Vec::new(), names: HashMap::new() }.build(pattern)?;
            function.signature.results.push(part(mode));
            verify::verify(&function, globals).is_ok().then_some(function)
        };
        (0..ATTEMPTS).find_map(attempt)
    }

    fn build(&mut self, pattern: &Operation) -> Option<Mode> {
        for (part, index) in self.out.signature.params.clone().into_iter().zip(0..) {
            self.params.push(self.out.emit(Insn::new(Code::Param, part.mode, &[]).with_aux(index)));
        }
        let is_test = pattern.code.is("COMPARISON") || pattern.code.is("OVERFLOW");
        let mode = if is_test { BI } else { self.mode_for(pattern) };
        while self.random.u8(..3) == 0 {
            self.guard(mode);
        }
        let value = self.operation(pattern, mode)?;
        self.give(value);
        Some(mode)
    }

    fn give(&mut self, value: Value) {
        let insn = self.out.variadic(Code::Return, VOID, &[value]);
        self.out.end(insn, &[]);
    }

    /// Goes on only where a random comparison holds.
    fn guard(&mut self, returned: Mode) {
        use Code::*;
        let mode = self.random.choice([QI, HI, SI, DI]).unwrap();
        let (left, right) = (self.leaf(mode), if self.random.bool() { self.leaf(mode) } else { self.constant(mode) });
        let condition =
            self.out.compare(self.random.choice([Eq, Ne, Lt, Le, Gt, Ge, Ltu, Leu, Gtu, Geu]).unwrap(), left, right);
        let (rest, other) = (self.out.new_block(), self.out.new_block());
        self.out.branch(condition, rest, other, None);
        self.out.block = other;
        let constant = self.constant(returned);
        self.give(constant);
        self.out.block = rest;
    }

    fn mode_for(&mut self, operation: &Operation) -> Mode {
        let has = |word: &str| operation.qualifiers.iter().any(|qualifier| qualifier == word);
        let modes = match MODES.iter().position(|mode| has(&mode.to_string())) {
            Some(index) => &MODES[index..=index],
            None if has("float") => &MODES[6..],
            None if has("int") => &MODES[..6],
            None if has("any") => &MODES[..],
            None => &MODES[1..5],
        };
        *self.random.choice(modes).unwrap()
    }

    fn operation(&mut self, operation: &Operation, mode: Mode) -> Option<Value> {
        use Code::*;
        let code = Code::named(&operation.code.name)?;
        let operand_mode = match &operation.operands[0] {
            _ if code.is(Properties::COMPARISON | Properties::OVERFLOW) => self.mode_for(operation),
            _ if !code.is(Properties::CONVERSION) => mode,
            Pattern::Operation(inner) if inner.code.is("COMPARISON") => BI,
            Pattern::Operation(inner) => self.mode_for(inner),
            _ => self.random.choice(MODES)?,
        };
        let is_logic = matches!(code, And | Ior | Xor | Not | Eq | Ne | IfThenElse | ZeroExtend | SignExtend);
        if operand_mode == BI && !is_logic {
            return None;
        }
        let mut operands = Vec::new();
        for (index, pattern) in operation.operands.iter().enumerate() {
            let mode = match (code, index) {
                (Ashift | Ashiftrt | Lshiftrt | Rotate | Rotatert, 1) => QI,
                (IfThenElse, 0) => BI,
                _ => operand_mode,
            };
            operands.push(self.operand(pattern, mode)?);
        }
        let mut facts = Facts::empty();
        let may_overflow = matches!(code, Plus | Minus | Mult | Neg | Abs | Ashift) && mode.is_int();
        let has = |word: &str| operation.qualifiers.iter().any(|qualifier| qualifier == word);
        facts.set(Facts::NO_OVERFLOW, has("nsw") || (may_overflow && self.random.u8(..3) == 0));
        facts.set(Facts::EXACT, has("exact"));
        Some(self.out.emit(Insn::new(code, mode, &operands).with_facts(facts)))
    }

    fn operand(&mut self, pattern: &Pattern, mode: Mode) -> Option<Value> {
        let (name, fresh) = match pattern {
            Pattern::Operation(inner) => return self.operation(inner, mode),
            Pattern::Literal(number) => return mode.is_int().then(|| self.out.int(mode, *number)),
            Pattern::Any(name) | Pattern::Constant(name) if self.names.contains_key(name) => {
                return Some(self.names[name]);
            }
            Pattern::Any(name) if self.random.u8(..5) > 0 => (name, self.leaf(mode)),
            Pattern::Any(name) | Pattern::Constant(name) => (name, self.constant(mode)),
        };
        self.names.insert(name.clone(), fresh);
        Some(fresh)
    }

    /// Often one that is near an earlier one.
    fn constant(&mut self, mode: Mode) -> Value {
        let earlier = (0..self.out.value_count() as u32).filter_map(|value| self.out.int_value(Value::from_u32(value)));
        let near =
            self.random.choice(earlier.collect::<Vec<_>>()).filter(|_| mode.is_int() && self.random.u8(..3) == 0);
        let bits = near.map(|near| near.wrapping_add(self.random.i64(-1..=1)) as u128);
        self.out.constant(mode, bits.unwrap_or_else(|| self::bits(self.random, mode)))
    }

    /// A parameter, or an operation on one, of which something may be known.
    fn leaf(&mut self, mode: Mode) -> Value {
        use Code::*;
        let first = MODES.iter().position(|&other| other == mode).unwrap() * PARAMS_PER_MODE;
        let param = self.params[first + self.random.usize(..PARAMS_PER_MODE)];
        match (mode, self.random.u8(..8)) {
            (BI, 2..) => {
                let (left, right) =
                    (self.leaf(QI), if self.random.u8(..4) == 0 { self.leaf(QI) } else { self.constant(QI) });
                self.out.compare(self.random.choice([Eq, Ne, Lt, Gt, Ltu, Gtu]).unwrap(), left, right)
            }
            (_, 0..4) | (SF | DF | XF, _) => param,
            (_, 4) => {
                let (other, signed) = (self.random.choice([QI, HI, SI, DI]).unwrap(), self.random.bool());
                let other = self.leaf(other);
                self.out.resize(other, mode, signed)
            }
            (_, 5) => {
                let (operand, code) = (self.leaf(mode), self.random.choice([Ashift, Ashiftrt, Lshiftrt]).unwrap());
                self.out.binary_int(code, operand, self.random.i64(0..mode.bits().into()))
            }
            _ => {
                let codes = [And, And, Ior, Xor, Plus, Plus, Minus, Mult, Udiv, Div, Umod, Mod, Smin, Umin, Smax, Umax];
                let (operand, constant) = (self.leaf(mode), self.constant(mode));
                self.out.binary(self.random.choice(codes).unwrap(), operand, constant)
            }
        }
    }
}
