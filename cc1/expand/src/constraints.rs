//! Reads the constraints and templates of extended asm, for x86.

use rucc_abi::{GENERAL, RAX, RBP, RBX, RCX, RDI, RDX, RSI, ST0, ST1, VECTOR, xmm};
use rucc_rtl::{AsmPiece, Immediates, RegSet};

pub(crate) const X87: RegSet = RegSet::of(&[ST0, ST1]);

/// The conditions that `=@cc` can name, each also with `n` in front.
const CONDITIONS: [&str; 14] = ["a", "ae", "b", "be", "c", "e", "g", "ge", "l", "le", "o", "p", "s", "z"];

/// What one alternative of a constraint allows.
#[derive(Clone, Copy)]
pub(crate) struct Choice {
    pub regs: RegSet,
    pub immediates: Immediates,
    pub allows_memory: bool,
    pub is_early: bool,
    /// The output whose place it must share.
    pub tied: Option<usize>,
}

impl Choice {
    const NOTHING: Self =
        Self { regs: RegSet::EMPTY, immediates: Immediates::None, allows_memory: false, is_early: false, tied: None };

    fn allow_immediates(&mut self, more: Immediates) {
        self.immediates = match (self.immediates, more) {
            (Immediates::Range(low, high), Immediates::Range(from, to)) if from <= high && low <= to => {
                Immediates::Range(low.min(from), high.max(to))
            }
            (Immediates::None, _) | (_, Immediates::Any) => more,
            (kept, _) => kept,
        };
    }
}

pub(crate) struct Constraint<'a> {
    /// `+`.
    pub is_also_input: bool,
    /// For a flag output, what follows `set` in the instruction that reads it.
    pub condition: Option<&'a [u8]>,
    pub alternatives: Vec<Choice>,
}

fn registers_of(letter: u8) -> Option<RegSet> {
    let with_high_bytes = RegSet::of(&[RAX, RBX, RCX, RDX]);
    Some(match letter {
        b'r' | b'q' | b'l' | b'p' => GENERAL,
        b'R' => with_high_bytes.with(RSI).with(RDI).with(RBP),
        b'Q' => with_high_bytes,
        b'U' => GENERAL.intersection(rucc_abi::Convention::SystemV.clobbers()),
        b'a' => RegSet::of(&[RAX]),
        b'b' => RegSet::of(&[RBX]),
        b'c' => RegSet::of(&[RCX]),
        b'd' => RegSet::of(&[RDX]),
        b'S' => RegSet::of(&[RSI]),
        b'D' => RegSet::of(&[RDI]),
        b'A' => RegSet::of(&[RAX, RDX]),
        b'x' | b'v' => VECTOR,
        b't' => RegSet::of(&[ST0]),
        b'u' => RegSet::of(&[ST1]),
        b'f' => X87,
        _ => return None,
    })
}

fn immediates_of(letter: u8) -> Option<Immediates> {
    Some(match letter {
        b'i' | b's' | b'E' | b'F' => Immediates::Any,
        b'n' => Immediates::Range(i64::MIN, i64::MAX),
        b'I' => Immediates::Range(0, 31),
        b'J' => Immediates::Range(0, 63),
        b'K' => Immediates::Range(-128, 127),
        b'M' => Immediates::Range(0, 3),
        b'N' => Immediates::Range(0, 255),
        b'O' => Immediates::Range(0, 127),
        b'e' => Immediates::Range(i32::MIN.into(), i32::MAX.into()),
        b'L' | b'Z' => Immediates::Range(0, u32::MAX.into()),
        _ => return None,
    })
}

/// Reads an operand's number, or its name in brackets, from the start of `text`.
fn take_operand(text: &mut &[u8], names: &[Option<&[u8]>]) -> Result<usize, String> {
    if let Some(rest) = text.strip_prefix(b"[") {
        let end = rest.iter().position(|&byte| byte == b']').ok_or("missing close brace for named operand")?;
        *text = &rest[end + 1..];
        let index = names.iter().position(|&name| name == Some(&rest[..end]));
        return index.ok_or_else(|| format!("undefined named operand '{}'", String::from_utf8_lossy(&rest[..end])));
    }
    let (digits, rest) = text.split_at(text.iter().take_while(|byte| byte.is_ascii_digit()).count());
    *text = rest;
    let number =
        String::from_utf8_lossy(digits).parse().map_err(|_| "invalid 'asm': operand number missing after %-letter")?;
    if number < names.len() { Ok(number) } else { Err("invalid 'asm': operand number out of range".into()) }
}

fn read_choice(mut text: &[u8], outputs: &[Option<&[u8]>]) -> Result<Choice, String> {
    let mut choice = Choice::NOTHING;
    while let [letter, rest @ ..] = text {
        if letter.is_ascii_digit() || *letter == b'[' {
            let tied = take_operand(&mut text, outputs)
                .map_err(|_| "matching constraint references invalid operand number")?;
            choice.tied = Some(tied);
            continue;
        }
        text = rest;
        match letter {
            b'=' | b'+' | b'%' | b'?' | b'!' | b'*' | b'^' | b'$' | b' ' | b'\t' => {}
            b'#' => break,
            b'&' => choice.is_early = true,
            b'm' | b'o' | b'V' | b'<' | b'>' => choice.allows_memory = true,
            b'g' | b'X' => {
                (choice.regs, choice.allows_memory) = (choice.regs.union(GENERAL), true);
                choice.allow_immediates(if *letter == b'X' {
                    Immediates::Any
                } else {
                    Immediates::Range(i32::MIN.into(), i32::MAX.into())
                });
            }
            b'Y' if let [b'z', rest @ ..] = text => (choice.regs, text) = (choice.regs.with(xmm(0)), rest),
            _ if let Some(regs) = registers_of(*letter) => choice.regs = choice.regs.union(regs),
            _ if let Some(immediates) = immediates_of(*letter) => choice.allow_immediates(immediates),
            // A letter that nothing here satisfies leaves the others to choose from.
            _ if letter.is_ascii_alphabetic() => {}
            _ => return Err(format!("invalid punctuation '{}' in constraint", letter.escape_ascii())),
        }
    }
    Ok(choice)
}

/// `outputs` has the name of each output that the operand may be tied to.
pub(crate) fn read_constraint<'a>(
    text: &'a [u8],
    is_output: bool,
    outputs: &[Option<&[u8]>],
) -> Result<Constraint<'a>, String> {
    match (is_output, text.iter().find(|byte| b"=+".contains(byte))) {
        (true, None) => return Err("output operand constraint lacks '='".into()),
        (false, Some(mark)) => return Err(format!("input operand constraint contains '{}'", char::from(*mark))),
        _ => {}
    }
    if let Some(condition) = text.strip_prefix(b"=@cc") {
        if !CONDITIONS.iter().any(|known| known.as_bytes() == condition.strip_prefix(b"n").unwrap_or(condition)) {
            return Err(format!("unknown 'asm' flag output '{}'", text.escape_ascii()));
        }
        let alternatives = vec![Choice { regs: GENERAL, ..Choice::NOTHING }];
        return Ok(Constraint { is_also_input: false, condition: Some(condition), alternatives });
    }
    let alternatives =
        text.split(|&byte| byte == b',').map(|text| read_choice(text, outputs)).collect::<Result<_, _>>()?;
    Ok(Constraint { is_also_input: text.contains(&b'+'), condition: None, alternatives })
}

pub(crate) fn push_text(pieces: &mut Vec<AsmPiece>, text: &[u8]) {
    match pieces.last_mut() {
        Some(AsmPiece::Text(last)) => last.extend_from_slice(text),
        _ => pieces.push(AsmPiece::Text(text.to_vec())),
    }
}

/// Splits a template, keeping the AT&T one of each choice of dialects. `names` has an entry for each operand and
/// label, and `operand` adds the pieces for one, given its index and modifier.
pub(crate) fn read_template(
    mut text: &[u8],
    names: &[Option<&[u8]>],
    mut operand: impl FnMut(&mut Vec<AsmPiece>, usize, Option<u8>),
) -> Result<Vec<AsmPiece>, String> {
    let (mut pieces, mut skipped) = (Vec::new(), Vec::new());
    let (mut is_in_braces, mut is_skipping) = (false, false);
    while let [byte, rest @ ..] = text {
        text = rest;
        let out = if is_skipping { &mut skipped } else { &mut pieces };
        match (byte, rest) {
            (b'{', _) if is_in_braces => return Err("invalid 'asm': nested assembly dialect alternatives".into()),
            (b'{', _) => is_in_braces = true,
            (b'|', _) if is_in_braces => is_skipping = true,
            (b'}', _) if is_in_braces => (is_in_braces, is_skipping) = (false, false),
            (b'%', [mark @ (b'%' | b'{' | b'|' | b'}' | b'*' | b'=' | b';'), rest @ ..]) => {
                text = rest;
                match mark {
                    b'=' => out.push(AsmPiece::Unique),
                    b';' => {}
                    _ => push_text(out, &[*mark]),
                }
            }
            (b'%', [modifier, rest @ ..]) if modifier.is_ascii_alphabetic() => {
                text = rest;
                operand(out, take_operand(&mut text, names)?, Some(*modifier));
            }
            (b'%', [b'0'..=b'9' | b'[', ..]) => operand(out, take_operand(&mut text, names)?, None),
            (b'%', _) => return Err("invalid 'asm': invalid %-code".into()),
            _ => push_text(out, &[*byte]),
        }
    }
    if is_in_braces { Err("invalid 'asm': unterminated assembly dialect alternative".into()) } else { Ok(pieces) }
}
