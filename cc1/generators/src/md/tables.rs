//! Writes the tables that the allocator, the selector, the printer and the capability table read.

use super::description::{Definition, Description, Naming, Predicate};
use super::matcher::{Entry, Matcher};
use super::pattern::{Expr, Flags, Operand, Role, Root};
use super::{conjunction, listed};
use crate::Result;
use std::fmt::Write;

/// The letters that may come between `%` and an operand's number in a template.
const MODIFIERS: &str = "bwkqxtcdACHLN";
/// Those that need no operand.
const DIRECTIVES: &str = "%v!lE";

pub fn instructions(description: &Description) -> Result<String> {
    let (mut ids, mut patterns, mut infos) = (String::new(), Vec::new(), Vec::new());
    for insn in description.insns() {
        check_template(insn)?;
        _ = writeln!(ids, "pub const {}: u16 = {};", insn.constant(), insn.id);
        for is_vex in [false, true].into_iter().filter(|&is_vex| !is_vex || insn.pattern.has_vex_form()) {
            patterns.push(format!(
                "\nPattern {{ name: {:?}, shape: {} }}",
                insn.name,
                shape(insn, is_vex, description)?
            ));
            infos.push(info(insn, is_vex));
        }
    }
    let (count, patterns, infos) = (patterns.len(), listed(patterns), listed(infos));
    Ok(format!(
        "pub mod id {{\n{ids}}}\npub static PATTERNS: [Pattern; {count}] = [{patterns}];\n\
         pub static INFO: [Info; {count}] = [{infos}];\n"
    ))
}

fn check_template(insn: &Definition) -> Result<()> {
    let mut rest = insn.template().unwrap_or_default().chars();
    while rest.any(|character| character == '%') {
        let number = match rest.next() {
            Some(letter) if DIRECTIVES.contains(letter) => continue,
            Some(letter) if MODIFIERS.contains(letter) => rest.next(),
            other => other,
        };
        if number.and_then(|digit| digit.to_digit(10)).is_none_or(|it| it as usize >= insn.pattern.operands.len()) {
            return Err(insn.line.error(format!("a `%` in the template of `{}` names no operand", insn.name)));
        }
    }
    Ok(())
}

/// The output whose place an input must share.
fn tie(operand: &Operand, is_vex: bool) -> Option<usize> {
    let digit = operand.constraint.chars().find_map(|letter| letter.to_digit(10));
    digit.map(|digit| digit as usize).or((operand.constraint.contains('V') && !is_vex).then_some(0))
}

fn shape(insn: &Definition, is_vex: bool, description: &Description) -> Result<String> {
    let operands = &insn.pattern.operands;
    let constraints = (0..operands.len()).map(|number| constraint(insn, number, is_vex, description));
    let constraints = listed(constraints.collect::<Result<Vec<_>>>()?);
    let commutative =
        operands.iter().position(|operand| operand.constraint.contains('%')).map(|first| (first, first + 1));
    let clobbers = insn.pattern.clobbers.as_deref().unwrap_or("RegSet::EMPTY");
    Ok(format!(
        "Shape {{ constraints: Cow::Borrowed(&[{constraints}]), clobbers: {clobbers}, clobbers_early: false, \
         commutative: {commutative:?}, flow: Flow::{} }}",
        insn.flow
    ))
}

fn constraint(insn: &Definition, number: usize, is_vex: bool, description: &Description) -> Result<String> {
    let operands = &insn.pattern.operands;
    let operand = &operands[number];
    let error = |text: &str| insn.line.error(format!("operand {number} of `{}` {text}", insn.name));
    let is_written = operand.role != Role::Input && !is_scratch_memory(operand);
    if is_written != operand.constraint.starts_with('=') {
        return Err(error(if is_written { "is written, so it needs `=`" } else { "is not written, but has `=`" }));
    }
    if operand.constraint.is_empty() && operand.predicate.forms.iter().any(|form| form == "register") {
        return Err(error("needs a constraint"));
    }
    let letters = match tie(operand, false).map(|output| operands.get(output)) {
        None => &operand.constraint,
        Some(Some(output)) if output.role != Role::Input => &output.constraint,
        Some(_) => return Err(error("is tied to no output")),
    };
    let mut regs = String::from("RegSet::EMPTY");
    for letter in letters.chars().filter(|&letter| !"=&%m".contains(letter)) {
        let class = description.register_classes.iter().find(|(known, _)| *known == letter);
        regs = class.ok_or_else(|| error(&format!("has the unknown constraint `{letter}`")))?.1.clone();
    }
    let role = match is_written {
        true if operand.constraint.contains('&') => "EarlyDef",
        true => "Def",
        false => "Use",
    };
    let tied = operands.iter().position(|input| tie(input, is_vex) == Some(number));
    let (mode, allows_memory) = (&operand.mode, letters.contains('m'));
    Ok(format!(
        "Constraint {{ role: Role::{role}, mode: Mode::{mode}, regs: {regs}, tied: {tied:?}, allows_memory: {allows_memory} }}"
    ))
}

fn is_scratch_memory(operand: &Operand) -> bool {
    operand.role == Role::Scratch && operand.constraint.is_empty()
}

pub fn forms(predicate: &Predicate) -> String {
    let names = predicate.forms.iter().map(|form| format!("Forms::{}", form.to_uppercase()));
    names.reduce(|all, form| format!("{all}.union({form})")).unwrap_or("Forms::REGISTER".into())
}

fn info(insn: &Definition, is_vex: bool) -> String {
    let pattern = &insn.pattern;
    let sources = listed(pattern.operands.iter().map(|operand| match operand.role {
        Role::Input => format!("Source::Input({})", forms(&operand.predicate)),
        Role::Output(number) => format!("Source::Output({number})"),
        Role::Scratch if is_scratch_memory(operand) => "Source::ScratchMemory".into(),
        Role::Scratch => "Source::Scratch".into(),
    }));
    let flags = match (pattern.roots.first(), &pattern.flags) {
        (Some(Root::Flags { code: None, .. }), _) => "Compared".into(),
        (Some(Root::Flags { .. }), _) | (_, Flags::Clobbered) => "Clobbered".into(),
        (_, Flags::OfResult(mode)) => format!("OfResult(Mode::{mode})"),
        (_, Flags::Kept) => "Kept".to_string(),
    };
    format!(
        "\nInfo {{ template: {:?}, sources: &[{sources}], flags: Flags::{flags}, has_vex_form: {}, is_rematerializable: {} }}",
        insn.template().unwrap_or_default().split(';').map(str::trim).collect::<Vec<_>>().join(";"),
        pattern.has_vex_form() && !is_vex,
        insn.is_rematerializable
    )
}

pub fn named_patterns(matcher: &Matcher) -> Result<String> {
    let standard = matcher.entries().filter(|entry| entry.definition.naming == Naming::Standard);
    let mut rows = standard.map(named_pattern).collect::<Result<Vec<_>>>()?;
    rows.dedup();
    Ok(format!("pub static NAMED_PATTERNS: &[NamedPattern] = &[{}];\n", listed(rows)))
}

fn named_pattern(&Entry { definition, root, .. }: &Entry) -> Result<String> {
    let Definition { name, pattern, conditions, cost, .. } = definition;
    let is_unrestricted =
        |arg: &Expr| matches!(arg, Expr::Operand(number) if pattern.operands[*number].predicate.accepts_anything());
    let (code, mode, args) = match root {
        Root::Insn { expr: Expr::Operation { code, mode: Some(mode), args }, .. }
            if args.iter().all(is_unrestricted) =>
        {
            (code, mode, args)
        }
        _ => {
            let text = format!("`{name}` is a standard name, so it must do one operation on any operands");
            return Err(definition.line.error(text));
        }
    };
    let has_count = ["ashift", "ashiftrt", "lshiftrt", "rotate", "rotatert"].contains(&code.name.as_str());
    let leads = code.name == "if_then_else" || ["CONVERSION", "COMPARISON", "OVERFLOW"].iter().any(|it| code.is(it));
    let own = args.get(usize::from(has_count)).filter(|_| has_count || leads).and_then(|arg| pattern.mode_of(arg));
    let operand_mode = own.unwrap_or(mode);
    Ok(format!(
        "\nNamedPattern {{ name: {name:?}, code: Code::{}, mode: Mode::{mode}, operand_mode: Mode::{operand_mode}, \
         cost: {cost}, is_enabled: |isa| {} }}",
        code.variant,
        conjunction(conditions)
    ))
}
