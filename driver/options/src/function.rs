//! The `-O`, `-m` and `-f` options that may differ from one function to the next.
//!
//! The command line and the `target` and `optimize` attributes share this code. What is asked for by name wins over
//! what `-O` or `-march=` implies, whichever comes first.

use crate::rejection::Rejection;
use crate::{Flag, Flags, Isa, OptLevel, StackProtector, known};

/// The options that `target` and `optimize` attributes can change for one function.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct FunctionOptions {
    pub level: OptLevel,
    /// `-Os`, whose `level` is `O2`.
    pub for_size: bool,
    pub isa: Isa,
    /// The extensions that were turned on or off by name, which `-march=` leaves alone.
    pub chosen_isa: Isa,
    pub flags: Flags,
    pub stack_protector: StackProtector,
}

impl Default for FunctionOptions {
    fn default() -> Self {
        Self {
            level: OptLevel::O0,
            for_size: false,
            isa: Isa::BASELINE,
            chosen_isa: Isa::empty(),
            flags: Flags::defaults(OptLevel::O0),
            stack_protector: StackProtector::None,
        }
    }
}

/// The values that `-funsafe-math-optimizations` gives; its `-fno-` form gives the opposite.
const UNSAFE_MATH: [(Flag, bool); 4] = [
    (Flag::AssociativeMath, true),
    (Flag::ReciprocalMath, true),
    (Flag::SignedZeros, false),
    (Flag::TrappingMath, false),
];

/// What `-ffast-math` adds to those.
const FAST_MATH: [(Flag, bool); 3] =
    [(Flag::FiniteMathOnly, true), (Flag::MathErrno, false), (Flag::CxLimitedRange, true)];

/// Splits `no-NAME` into the name and whether it is turned on.
pub(crate) fn polarity(option: &str) -> (&str, bool) {
    option.strip_prefix("no-").map_or((option, true), |name| (name, false))
}

impl FunctionOptions {
    pub fn has(&self, flag: Flag) -> bool {
        self.flags.has(flag)
    }

    /// Whether `__FAST_MATH__` is defined.
    pub fn fast_math(&self) -> bool {
        self.unsafe_math() && self.has(Flag::FiniteMathOnly) && !self.has(Flag::MathErrno)
    }

    /// Whether all of `-funsafe-math-optimizations` is in force.
    pub fn unsafe_math(&self) -> bool {
        UNSAFE_MATH.iter().all(|&(flag, on)| self.has(flag) == on)
    }

    /// Applies one comma-separated item of a `target` attribute, such as `avx2`, `no-sse4` or `arch=haswell`.
    pub fn apply_target(&mut self, item: &str) -> Result<(), String> {
        if item == "default" {
            return Ok(());
        }
        self.apply_machine_option(item).map_err(|rejection| match rejection {
            Rejection::Unsupported => format!("target '{item}' is not supported"),
            Rejection::Unknown | Rejection::BadValue => format!("attribute 'target' argument '{item}' is unknown"),
        })
    }

    /// Applies one item of an `optimize` attribute, such as `O2`, `3` or `no-strict-aliasing`.
    pub fn apply_optimize(&mut self, item: &str) -> Result<(), String> {
        let result = match item.strip_prefix("-O").or_else(|| item.strip_prefix('O')) {
            Some(level) => self.apply_level(level),
            None if item == "s" || item.starts_with(|c: char| c.is_ascii_digit()) => self.apply_level(item),
            None => self.apply_flag(item.strip_prefix("-f").unwrap_or(item)),
        };
        result.map_err(|rejection| match rejection {
            Rejection::Unsupported => format!("option '{item}' to attribute 'optimize' is not supported"),
            Rejection::Unknown | Rejection::BadValue => format!("bad option '{item}' to attribute 'optimize'"),
        })
    }

    /// `-O<level>`.
    pub(crate) fn apply_level(&mut self, level: &str) -> Result<(), Rejection> {
        self.level = match level {
            "" | "g" => OptLevel::O1,
            "s" | "z" => OptLevel::O2,
            "fast" => OptLevel::O3,
            number => match number.parse::<u64>().map_err(|_| Rejection::BadValue)? {
                0 => OptLevel::O0,
                1 => OptLevel::O1,
                2 => OptLevel::O2,
                _ => OptLevel::O3,
            },
        };
        self.for_size = matches!(level, "s" | "z");
        // `-Og` leaves the variables in memory and the statements in order.
        self.flags.follow_level(if level == "g" { OptLevel::O0 } else { self.level });
        if self.for_size {
            self.flags.set_default(Flag::AlignFunctions, false);
            self.flags.set_default(Flag::AlignLoops, false);
        }
        let fast = level == "fast";
        self.flags.set_default(Flag::SemanticInterposition, !fast);
        for &(flag, on) in UNSAFE_MATH.iter().chain(&FAST_MATH) {
            self.flags.set_default(flag, on == fast);
        }
        Ok(())
    }

    /// `-f<option>`.
    pub(crate) fn apply_flag(&mut self, option: &str) -> Result<(), Rejection> {
        let (name, on) = polarity(option);
        if let Some(flag) = Flag::named(name) {
            self.set_flag(flag, on);
            return Ok(());
        }
        let protector = |kind| if on { kind } else { StackProtector::None };
        match name {
            "fast-math" => {
                self.set_all(&UNSAFE_MATH, on);
                self.set_all(&FAST_MATH, on);
                if on {
                    self.set_all(&[(Flag::RoundingMath, false), (Flag::SignalingNans, false)], true);
                }
            }
            "unsafe-math-optimizations" => self.set_all(&UNSAFE_MATH, on),
            "strict-overflow" => self.set_all(&[(Flag::Wrapv, false), (Flag::WrapvPointer, false)], on),
            "tree-loop-im" => self.set_flag(Flag::MoveLoopInvariants, on),
            "tree-loop-vectorize" => self.set_flag(Flag::TreeVectorize, on),
            "hosted" => self.set_flag(Flag::Freestanding, !on),
            "signed-char" => self.set_flag(Flag::UnsignedChar, !on),
            "unsigned-bitfields" => self.set_flag(Flag::SignedBitfields, !on),
            "stack-protector" => self.stack_protector = protector(StackProtector::Arrays),
            "stack-protector-all" => self.stack_protector = protector(StackProtector::All),
            "stack-protector-explicit" => self.stack_protector = protector(StackProtector::Explicit),
            "stack-protector-strong" => self.stack_protector = protector(StackProtector::Strong),
            _ => return self.apply_other_flag(name, on),
        }
        Ok(())
    }

    fn apply_other_flag(&mut self, name: &str, on: bool) -> Result<(), Rejection> {
        match name.split_once('=') {
            Some(("align-functions", bytes)) => self.set_flag(Flag::AlignFunctions, bytes != "1"),
            Some(("align-loops", bytes)) => self.set_flag(Flag::AlignLoops, bytes != "1"),
            Some(("checking", level)) => self.set_flag(Flag::Checking, level != "0"),
            _ if known::TUNING_FLAGS.contains(name) || known::DEFAULT_FLAGS.contains(name) => {}
            _ if !known::UNSUPPORTED_FLAGS.contains(name) => return Err(Rejection::Unknown),
            _ if on => return Err(Rejection::Unsupported),
            _ => {}
        }
        Ok(())
    }

    fn set_flag(&mut self, flag: Flag, on: bool) {
        self.flags.set(flag, on);
        match flag {
            Flag::Freestanding => self.flags.set(Flag::Builtin, !on),
            Flag::Wrapv if on => self.flags.set(Flag::Trapv, false),
            Flag::Trapv if on => self.flags.set(Flag::Wrapv, false),
            _ => {}
        }
    }

    /// Gives each flag its listed value if `on`, and otherwise the opposite.
    fn set_all(&mut self, values: &[(Flag, bool)], on: bool) {
        for &(flag, value) in values {
            self.set_flag(flag, value == on);
        }
    }

    /// `-m<option>`.
    pub(crate) fn apply_machine_option(&mut self, option: &str) -> Result<(), Rejection> {
        if let Some(processor) = option.strip_prefix("arch=") {
            let isa = Isa::of_processor(processor).ok_or(Rejection::BadValue)?;
            self.isa = (self.isa & self.chosen_isa) | (isa - self.chosen_isa);
        } else if let Some(processor) = option.strip_prefix("tune=") {
            let known = Isa::processor_names().chain(["generic", "intel"]).any(|name| name == processor);
            return if known { Ok(()) } else { Err(Rejection::BadValue) };
        } else if !matches!(option, "no-sse" | "no-sse2")
            && let (name, on) = polarity(option)
            && let Some(named) = Isa::named(name, on)
        {
            let affected = if on { named.with_needs() } else { named.with_dependents() };
            self.isa.set(affected, on);
            self.chosen_isa |= affected;
        } else {
            return check_other_machine_option(option);
        }
        self.isa |= self.isa.companions() - self.chosen_isa;
        Ok(())
    }
}

fn check_other_machine_option(option: &str) -> Result<(), Rejection> {
    let (name, on) = polarity(option);
    if known::TUNING_MACHINE_OPTIONS.contains(option) || known::TUNING_MACHINE_SWITCHES.contains(name) {
        Ok(())
    } else if known::UNSUPPORTED_EXTENSIONS.contains(name) {
        if on { Err(Rejection::Unsupported) } else { Ok(()) }
    } else if known::UNSUPPORTED_MACHINE_OPTIONS.contains(option) {
        Err(Rejection::Unsupported)
    } else {
        Err(Rejection::Unknown)
    }
}
