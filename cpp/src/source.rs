//! Prepares source text for the lexer: no byte order mark, `\n` for every line end, and trigraphs replaced on request.

use std::io::{self, Read};

/// Follows every text, so that the lexer can look ahead without testing for the end.
pub const TERMINATOR: &[u8] = b"\n\0\0\0";
/// Offsets in a text are 32 bits wide.
const LARGEST_SOURCE: u64 = 1 << 30;

/// Text that ends with `TERMINATOR`. It lives as long as the process, since macros point into it.
pub type Text = &'static [u8];

pub fn read(input: impl Read, expected_size: u64, trigraphs: bool) -> io::Result<Text> {
    let too_large = || io::Error::other("a source file may not be larger than 1 GiB");
    if expected_size >= LARGEST_SOURCE {
        return Err(too_large());
    }
    let mut bytes = Vec::with_capacity(expected_size as usize + TERMINATOR.len());
    // A file with a size needs no further read to find its end.
    input.take(if expected_size == 0 { LARGEST_SOURCE } else { expected_size }).read_to_end(&mut bytes)?;
    if bytes.len() as u64 == LARGEST_SOURCE {
        return Err(too_large());
    }
    if bytes.starts_with("\u{feff}".as_bytes()) {
        bytes.drain(..3);
    }
    if memchr::memchr(b'\r', &bytes).is_some() {
        bytes = with_plain_newlines(&bytes);
    }
    if trigraphs && memchr::memmem::find(&bytes, b"??").is_some() {
        bytes = without_trigraphs(&bytes);
    }
    Ok(terminated(bytes))
}

pub fn terminated(mut bytes: Vec<u8>) -> Text {
    bytes.extend_from_slice(TERMINATOR);
    bytes.leak()
}

fn with_plain_newlines(bytes: &[u8]) -> Vec<u8> {
    let mut plain = Vec::with_capacity(bytes.len() + TERMINATOR.len());
    let mut start = 0;
    for index in memchr::memchr_iter(b'\r', bytes) {
        plain.extend_from_slice(&bytes[start..index]);
        if bytes.get(index + 1) != Some(&b'\n') {
            plain.push(b'\n');
        }
        start = index + 1;
    }
    plain.extend_from_slice(&bytes[start..]);
    plain
}

/// The character that a trigraph at the start of `text` stands for.
pub fn trigraph(text: &[u8]) -> Option<u8> {
    let [b'?', b'?', third, ..] = text else { return None };
    memchr::memchr(*third, b"=(/)'<!>-").map(|index| b"#[\\]^{|}~"[index])
}

fn without_trigraphs(mut bytes: &[u8]) -> Vec<u8> {
    let mut plain = Vec::with_capacity(bytes.len() + TERMINATOR.len());
    while let Some(&first) = bytes.first() {
        let (byte, length) = trigraph(bytes).map_or((first, 1), |byte| (byte, 3));
        plain.push(byte);
        bytes = &bytes[length..];
    }
    plain
}
