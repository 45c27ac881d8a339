//! Writes the builtins' `define_insn` patterns, and the table by which the selector finds them.
//!
//! The operands are the result, if there is one, then the arguments, and then the scratch operands. Some builtins
//! have a second pattern, for an `Occasion`. Builtins whose patterns come out alike share them.

use crate::row::Scratch;
use crate::{Body, Constant, Description, Intrinsic, Operand};
use rucc_description::Source;
use std::collections::HashMap;
use std::fmt::Write;

const CONSTRAINTS: &str = "(define_register_constraint \"z\" {RegSet::of(&[xmm(0)])})\n\
                           (define_register_constraint \"D\" {RegSet::of(&[RDI])})\n";

/// How a template that ends in `set<condition>` goes on.
const TO_INTEGER: &str = " %b0; movzbl %b0,%0";

/// The extensions whose instructions exist only with a VEX prefix.
const VEX_ONLY: [&str; 4] = ["avx", "avx2", "fma", "f16c"];

pub struct Patterns {
    pub machine_description: Source,
    /// Rust for `INTRINSICS`, each builtin's usual pattern and its `Alternative`, and for a module `intrinsic` that
    /// names the usual pattern of each vector intrinsic.
    pub tables: String,
}

/// When a builtin's second pattern serves. The selector's `Alternative` has the same variants.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Occasion<'a> {
    VariableCount,
    /// AVX frees an operand from xmm0.
    Avx,
    /// A fused multiplication had better overwrite a factor than the addend.
    DyingFactor,
    /// The result is only tested, so it can stay in the flags as the condition with this suffix.
    Tested(&'a str),
}

impl<'a> Occasion<'a> {
    fn of(builtin: &'a Intrinsic) -> Option<Self> {
        let Body::Instruction(written) = &builtin.body else { return None };
        let setter = written.strip_suffix(TO_INTEGER).and_then(|rest| rest.rsplit_once("; set"));
        match setter {
            Some((_, suffix)) if !builtin.is_volatile => Some(Self::Tested(suffix)),
            _ if builtin.constant() == Some(Constant::Count) => Some(Self::VariableCount),
            _ if builtin.params.iter().any(|param| param.register == Some('Z')) => Some(Self::Avx),
            _ => written.contains("231").then_some(Self::DyingFactor),
        }
    }
}

pub fn derive(description: &Description) -> Patterns {
    let (mut text, mut rows, mut constants) = (String::from(CONSTRAINTS), String::new(), String::new());
    let mut names = HashMap::<String, String>::new();
    for builtin in description.builtins() {
        let mut id = |occasion: Option<Occasion>| {
            let name = names.entry(Pattern::new(builtin, occasion).definition()).or_insert_with_key(|definition| {
                let name = builtin.builtin_name().to_owned() + if occasion.is_some() { "_second" } else { "" };
                _ = writeln!(text, "(define_insn \"@{name}\" {definition})");
                name
            });
            format!("id::{}", name.to_uppercase())
        };
        let usual = id(None);
        let second =
            Occasion::of(builtin).map(|occasion| format!("Some((Alternative::{occasion:?}, {}))", id(Some(occasion))));
        _ = writeln!(rows, "({usual}, {}),", second.as_deref().unwrap_or("None"));
        if builtin.name.starts_with("_mm") {
            _ = writeln!(constants, "pub const {}: u16 = super::{usual};", builtin.name[1..].to_uppercase());
        }
    }
    let tables = format!(
        "pub static INTRINSICS: &[(u16, Option<(Alternative, u16)>)] = &[\n{rows}];\npub mod intrinsic {{\n{constants}}}\n"
    );
    Patterns { machine_description: Source::new("the intrinsics' patterns", &text), tables }
}

struct Pattern<'a> {
    builtin: Intrinsic,
    occasion: Option<Occasion<'a>>,
}

impl<'a> Pattern<'a> {
    fn new(builtin: &Intrinsic, occasion: Option<Occasion<'a>>) -> Self {
        let mut builtin = builtin.clone();
        if let Body::Instruction(written) = &mut builtin.body {
            match occasion {
                Some(Occasion::Tested(suffix)) => *written = written.replace(&format!("set{suffix}{TO_INTEGER}"), ""),
                Some(Occasion::DyingFactor) => {
                    *written = written.replace("231", "213");
                    (builtin.params[0].mark, builtin.params[2].mark) = (Some('='), None);
                }
                _ => {}
            }
        }
        Self { builtin, occasion }
    }

    fn definition(&self) -> String {
        let Intrinsic { result, params, scratches, .. } = &self.builtin;
        let inputs: String = (0..params.len()).map(|index| self.input(index)).collect();
        let mut rtl = format!("(unspec{inputs})");
        if !result.ty.is_void() {
            let early = if result.mark.is_some() { "&" } else { "" };
            rtl = format!("(set (match_operand:{} 0 \"reg\" \"={early}{}\") {rtl})", result.ty.mode(), class(result));
        }
        for (number, scratch) in (self.number(params.len())..).zip(scratches) {
            rtl += &match scratch {
                Scratch::Register(it) => {
                    format!(" (clobber (match_scratch:{} {number} \"=&{}\"))", it.ty.mode(), class(it))
                }
                Scratch::Slot => format!(" (clobber (match_scratch:SI {number}))"),
                Scratch::AllVectors => " (clobber {VECTOR})".into(),
            };
        }
        if self.has_variable_count() {
            _ = write!(rtl, " (clobber (match_scratch:V4SI {} \"=&x\"))", self.number(params.len()));
        }
        format!("[{rtl} (clobber (reg:CC flags))] \"\" \"{}\"", self.template())
    }

    /// The operand number of a parameter.
    fn number(&self, index: usize) -> usize {
        index + usize::from(!self.builtin.result.ty.is_void())
    }

    fn is_vex_only(&self) -> bool {
        self.builtin.home.isa.as_deref().is_some_and(|isa| VEX_ONLY.contains(&isa))
    }

    fn has_variable_count(&self) -> bool {
        self.occasion == Some(Occasion::VariableCount)
    }

    /// The one parameter that may be in memory: the last with nothing else asked of it, unless one is an address.
    fn memory_parameter(&self) -> Option<usize> {
        let params = &self.builtin.params;
        let is_free = |param: &Operand| param.mark.is_none() && param.register.is_none() && param.constant.is_none();
        params.iter().rposition(is_free).filter(|_| params.iter().all(|param| !param.ty.is_pointer))
    }

    fn input(&self, index: usize) -> String {
        let param = &self.builtin.params[index];
        let destroyed = if self.is_vex_only() { "x" } else { "V" };
        let (predicate, constraint) = match (param.mark, param.register) {
            _ if param.constant.is_some() && !self.has_variable_count() => ("immediate", String::new()),
            (_, None) if param.ty.is_pointer => ("location", String::new()),
            (Some('='), _) => ("reg", "0".into()),
            (Some('+'), _) => ("reg", destroyed.into()),
            (Some('%'), _) => ("reg", format!("%{destroyed}")),
            (_, Some('Z')) => ("reg", if self.occasion.is_some() || self.is_vex_only() { "x" } else { "z" }.into()),
            _ if self.memory_parameter() == Some(index) => ("reg_or_mem", format!("{}m", class(param))),
            _ => ("reg", class(param).into()),
        };
        format!(" (match_operand:{} {} \"{predicate}\" \"{constraint}\")", param.ty.mode(), self.number(index))
    }

    /// In an extension older than AVX, the `v` that starts a mnemonic is printed only with AVX.
    fn template(&self) -> String {
        let Body::Instruction(written) = &self.builtin.body else { return String::new() };
        let template = match written.contains([' ', ';']) {
            true => written.clone(),
            false if self.has_variable_count() => format!("vmovd %2,%3; {written} %3,%d1%0"),
            false => format!("{written} {}", self.usual_operands()),
        };
        let line =
            |line: &str| format!("{}{line}", if line.starts_with('v') && !self.is_vex_only() { "%" } else { "" });
        template.split(';').map(str::trim).filter(|line| !line.is_empty()).map(line).collect::<Vec<_>>().join("; ")
    }

    /// The parameters from last to first, and then the result.
    fn usual_operands(&self) -> String {
        let params = self.builtin.params.iter().enumerate().rev();
        let each = params.map(|(index, param)| match param.mark {
            Some('=') => String::new(),
            Some('+' | '%') => format!("%d{}", self.number(index)),
            _ => format!("%{},", self.number(index)),
        });
        let result = if self.builtin.result.ty.is_void() { "" } else { "%0" };
        (each.collect::<String>() + result).trim_end_matches(',').into()
    }
}

fn class(operand: &Operand) -> char {
    operand.register.unwrap_or(if operand.ty.is_vector() { 'x' } else { 'r' })
}
