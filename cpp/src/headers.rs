//! The compiler's own headers, from `cpp/include` and from the description of the intrinsics.

use crate::source::Text;

/// The name by which the command line can refer to the built-in headers, as `-print-file-name=include` gives it.
pub const DIRECTORY: &[u8] = b"/rucc-builtin/include";

macro_rules! headers {
    ($($name:literal)*) => {
        /// Each text ends with `source::TERMINATOR`.
        const HEADERS: &[(&str, &str)] = &[$(($name, concat!(include_str!(concat!("../include/", $name)), "\n\0\0\0"))),*];
    };
}

headers! {
    "cet.h" "cpuid.h" "float.h" "iso646.h" "limits.h" "mm_malloc.h" "stdalign.h" "stdarg.h" "stdatomic.h" "stdbool.h"
    "stdckdint.h" "stddef.h" "stdint.h" "stdnoreturn.h" "unwind.h" "varargs.h"
}

pub fn built_in(name: &[u8]) -> Option<Text> {
    HEADERS
        .iter()
        .chain(rucc_intrinsics::HEADERS)
        .find(|(known, _)| known.as_bytes() == name)
        .map(|(_, text)| text.as_bytes())
}
