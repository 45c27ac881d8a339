//! Appends assembly text without the cost of `fmt`.

use rucc_rtl::SymbolData;

pub trait Text {
    fn append_to(self, out: &mut Vec<u8>);
}

/// Appends each piece in turn.
#[macro_export]
macro_rules! put {
    ($out:expr, $($piece:expr),+ $(,)?) => {{
        $($crate::text::Text::append_to($piece, $out);)+
    }};
}
pub(crate) use put;

impl Text for &str {
    fn append_to(self, out: &mut Vec<u8>) {
        out.extend_from_slice(self.as_bytes());
    }
}

impl Text for &SymbolData {
    fn append_to(self, out: &mut Vec<u8>) {
        rucc_x86::write_symbol_name(out, &self.name);
    }
}

macro_rules! integer_text {
    ($($integer:ty),*) => {$(
        impl Text for $integer {
            fn append_to(self, out: &mut Vec<u8>) {
                itoa::Buffer::new().format(self).append_to(out);
            }
        }
    )*};
}
integer_text!(u8, u32, u64, i64, usize);

/// Any bytes, as a string of the assembler's.
pub struct Quoted<'a>(pub &'a [u8]);

impl Text for Quoted<'_> {
    fn append_to(self, out: &mut Vec<u8>) {
        out.push(b'"');
        for &byte in self.0 {
            match byte {
                b'"' | b'\\' => out.extend([b'\\', byte]),
                b' '..=b'~' => out.push(byte),
                b'\n' => out.extend(b"\\n"),
                _ => out.extend([b'\\', b'0' + (byte >> 6), b'0' + (byte >> 3 & 7), b'0' + (byte & 7)]),
            }
        }
        out.push(b'"');
    }
}

/// A number with its sign, after a symbol; nothing for zero.
pub struct Addend(pub i64);

impl Text for Addend {
    fn append_to(self, out: &mut Vec<u8>) {
        match self.0 {
            0 => {}
            1.. => put!(out, "+", self.0),
            _ => put!(out, self.0),
        }
    }
}

/// The directive that aligns to so many bytes, if one is needed.
pub struct Align(pub u32);

impl Text for Align {
    fn append_to(self, out: &mut Vec<u8>) {
        if self.0 > 1 {
            put!(out, "\t.p2align ", self.0.trailing_zeros(), "\n");
        }
    }
}
