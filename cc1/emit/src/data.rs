//! Writes the contents of objects.

use crate::text::{Addend, Quoted, put};
use rucc_rtl::{Datum, DatumValue, Globals};

/// A shorter run of zeros is cheaper inside a string than as a directive of its own.
const MIN_ZERO_RUN: usize = 8;
const MAX_LINE_BYTES: usize = 1024;

pub fn write_object(out: &mut Vec<u8>, data: &[Datum], size: u64, globals: &Globals) {
    let mut written = 0;
    for Datum { offset, value } in data {
        let length = match value {
            DatumValue::Bytes(bytes) => bytes.iter().rposition(|&byte| byte != 0).map_or(0, |last| last + 1),
            DatumValue::Address(..) => 8,
            DatumValue::Difference { size, .. } => usize::from(*size),
        };
        if length == 0 {
            continue;
        }
        write_zeros(out, offset - written);
        written = offset + length as u64;
        match *value {
            DatumValue::Bytes(ref bytes) if written + 1 == size && length < MAX_LINE_BYTES => {
                return put!(out, "\t.string ", Quoted(&bytes[..length]), "\n");
            }
            DatumValue::Bytes(ref bytes) => write_bytes(out, &bytes[..length]),
            DatumValue::Address(symbol, addend) => {
                put!(out, "\t.quad ", &globals.symbols[symbol], Addend(addend), "\n")
            }
            DatumValue::Difference { left, right, addend, .. } => {
                let directive = ["\t.byte ", "\t.short ", "\t.long ", "\t.quad "][length.ilog2() as usize];
                put!(out, directive, &globals.symbols[left], "-", &globals.symbols[right], Addend(addend), "\n");
            }
        }
    }
    write_zeros(out, size.saturating_sub(written));
}

pub fn write_bytes(out: &mut Vec<u8>, mut bytes: &[u8]) {
    while !bytes.is_empty() {
        let zeros = bytes.iter().take_while(|&&byte| byte == 0).count();
        if zeros >= MIN_ZERO_RUN {
            write_zeros(out, zeros as u64);
            bytes = &bytes[zeros..];
            continue;
        }
        let line = &bytes[..bytes.len().min(MAX_LINE_BYTES)];
        let length = line.windows(MIN_ZERO_RUN).position(|run| run == [0; MIN_ZERO_RUN]).unwrap_or(line.len());
        put!(out, "\t.ascii ", Quoted(&line[..length]), "\n");
        bytes = &bytes[length..];
    }
}

fn write_zeros(out: &mut Vec<u8>, count: u64) {
    if count > 0 {
        put!(out, "\t.zero ", count, "\n");
    }
}
