//! `@FILE` arguments: reading the user's, and writing one for a link too long for a command line.

use std::ffi::{OsStr, OsString};
use std::fs;
use std::os::unix::ffi::{OsStrExt, OsStringExt};

use crate::error::{Result, fail};

const MAX_NESTING: usize = 64;

/// Replaces each `@FILE` by the words in the file. As in gcc, one that cannot be read stays as an input's name.
pub fn expand(arguments: impl IntoIterator<Item = OsString>) -> Result<Vec<OsString>> {
    let mut expanded = Vec::new();
    for argument in arguments {
        expand_into(&mut expanded, argument, 0)?;
    }
    Ok(expanded)
}

fn expand_into(expanded: &mut Vec<OsString>, argument: OsString, depth: usize) -> Result<()> {
    let Some(text) = argument.as_bytes().strip_prefix(b"@").and_then(|name| fs::read(OsStr::from_bytes(name)).ok())
    else {
        expanded.push(argument);
        return Ok(());
    };
    if depth == MAX_NESTING {
        fail!("response file '{}' includes itself, or is nested more than {MAX_NESTING} deep", argument.display());
    }
    split(&text).into_iter().try_for_each(|word| expand_into(expanded, word, depth + 1))
}

/// The GNU tools' rules differ from the shell's: a backslash escapes any byte, even in quotes, and `#` is ordinary.
fn split(text: &[u8]) -> Vec<OsString> {
    let mut words = Vec::new();
    let mut word: Option<Vec<u8>> = None;
    let mut quote = None;
    let mut bytes = text.strip_prefix("\u{feff}".as_bytes()).unwrap_or(text).iter().copied();
    while let Some(byte) = bytes.next() {
        if quote.is_none() && byte.is_ascii_whitespace() {
            words.extend(word.take());
            continue;
        }
        let word = word.get_or_insert_default();
        match byte {
            b'\\' => word.extend(bytes.next()),
            b'\'' | b'"' if quote.is_none() => quote = Some(byte),
            _ if quote == Some(byte) => quote = None,
            _ => word.push(byte),
        }
    }
    words.into_iter().chain(word).map(OsString::from_vec).collect()
}

/// The text of a response file that holds `words`.
pub fn join(words: &[OsString]) -> Vec<u8> {
    let mut text = Vec::new();
    for word in words {
        text.push(b'"');
        for &byte in word.as_bytes() {
            text.extend(matches!(byte, b'"' | b'\\').then_some(b'\\'));
            text.push(byte);
        }
        text.extend(b"\"\n");
    }
    text
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn quotes_and_backslashes_group_words() {
        assert_eq!(split(b"a\\ b 'c \"d' \"\" #e\r\n-Df='g\\'h'"), ["a b", "c \"d", "", "#e", "-Df=g'h"]);
    }

    #[test]
    fn joined_words_split_back() {
        let words = ["plain", "", "two words", "\"'\\", "line\nbreak"].map(OsString::from);
        assert_eq!(split(&join(&words)), words);
    }
}
