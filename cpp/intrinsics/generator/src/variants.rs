//! Expands one line into its variants.
//!
//! `{a|b}` offers a choice, and all such groups on a line choose in step. `[a|b]` groups do likewise, and vary
//! independently of the braces. Brackets that hold no `|` or start with a space are plain text.

use crate::Parsed;

pub fn expand(line: &str) -> Parsed<Vec<String>> {
    let variants = along(line, ['{', '}'])?.into_iter().map(|line| along(&line, ['[', ']']));
    Ok(variants.collect::<Parsed<Vec<_>>>()?.concat())
}

/// A row with `_mm*_` in it stands for one of 128 bits and one of 256. `si*` follows suit.
pub fn widths(row: &str) -> Vec<String> {
    let with = |prefix, suffix| row.replace("_mm*_", prefix).replace("si*", suffix);
    if row.contains("_mm*_") { vec![with("_mm_", "si128"), with("_mm256_", "si256")] } else { vec![row.into()] }
}

fn along(line: &str, [opener, closer]: [char; 2]) -> Parsed<Vec<String>> {
    // Plain text is a piece with one choice.
    let mut pieces: Vec<Vec<&str>> = Vec::new();
    for piece in line.split_inclusive(closer) {
        match piece.strip_suffix(closer).and_then(|piece| piece.rsplit_once(opener)) {
            Some((plain, group)) if group.contains('|') && !group.starts_with(' ') => {
                pieces.extend([vec![plain], group.split('|').collect()])
            }
            _ => pieces.push(vec![piece]),
        }
    }
    let count = pieces.iter().map(Vec::len).max().unwrap_or(1);
    if let Some(short) = pieces.iter().find(|choices| ![1, count].contains(&choices.len())) {
        return Err(format!("`{opener}{}{closer}` needs {count} choices, like the others", short.join("|")));
    }
    Ok((0..count).map(|index| pieces.iter().map(|choices| choices[index % choices.len()]).collect()).collect())
}
