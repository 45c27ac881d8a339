//! The predefined macros: gcc 12's, less those of features that rucc lacks (decimal floats, MMX, address spaces).

use crate::command_line::CommandLine;
use rucc_options::{Flag, FunctionOptions, Isa, OptLevel, Options, Position, StackProtector, Standard};

const FIXED: &str = include_str!("predefined.h");

struct Directives(String);

impl Directives {
    fn define(&mut self, name: &str, value: &str) {
        self.0.extend(["#define ", name, " ", value, "\n"]);
    }

    fn number(&mut self, name: &str, value: u8) {
        self.define(name, itoa::Buffer::new().format(value));
    }

    /// Defines as 1 those that are true.
    fn switches(&mut self, switches: &[(&str, bool)]) {
        switches.iter().filter(|(_, is_on)| *is_on).for_each(|(name, _)| self.define(name, "1"));
    }
}

/// The definitions, as source text.
pub fn directives(options: &Options, command_line: &CommandLine) -> String {
    let mut directives = Directives(String::with_capacity(FIXED.len() + 2048));
    standard(&mut directives, options, command_line.assembly);
    if !command_line.undef {
        directives.0.push_str(FIXED);
        language(&mut directives, options);
        floating_point(&mut directives, options);
        code_generation(&mut directives, options);
        instruction_set_macros(&options.function).for_each(|name| directives.define(name, "1"));
    }
    directives.0
}

fn standard(directives: &mut Directives, options: &Options, assembly: bool) {
    let version = match options.standard {
        _ if assembly => None,
        Standard::C89 => None,
        Standard::C94 => Some("199409L"),
        Standard::C99 => Some("199901L"),
        Standard::C11 => Some("201112L"),
        Standard::C17 => Some("201710L"),
        Standard::C23 => Some("202311L"),
    };
    if let Some(version) = version {
        directives.define("__STDC_VERSION__", version);
    }
    let has_unicode = crate::scan::Dialect::new(options, assembly).unicode_literals;
    directives.switches(&[
        ("__STDC__", true),
        ("__ASSEMBLER__", assembly),
        ("__STDC_UTF_16__", has_unicode),
        ("__STDC_UTF_32__", has_unicode),
    ]);
    directives.number("__STDC_HOSTED__", (!options.has(Flag::Freestanding)).into());
    directives.number("__STDC_EMBED_NOT_FOUND__", 0);
    directives.number("__STDC_EMBED_FOUND__", 1);
    directives.number("__STDC_EMBED_EMPTY__", 2);
}

fn language(directives: &mut Directives, options: &Options) {
    let has_gnu_inline = options.has(Flag::Gnu89Inline) || options.standard < Standard::C99;
    directives.switches(&[
        ("linux", options.gnu),
        ("unix", options.gnu),
        ("__STRICT_ANSI__", !options.gnu),
        ("__GNUC_GNU_INLINE__", has_gnu_inline),
        ("__GNUC_STDC_INLINE__", !has_gnu_inline),
        ("__CHAR_UNSIGNED__", options.has(Flag::UnsignedChar)),
        ("__EXCEPTIONS", options.has(Flag::Exceptions)),
    ]);
    let wide = [
        ("__WCHAR_TYPE__", "int", "short unsigned int"),
        ("__WCHAR_MAX__", "0x7fffffff", "0xffff"),
        ("__WCHAR_MIN__", "(-__WCHAR_MAX__ - 1)", "0"),
        ("__WCHAR_WIDTH__", "32", "16"),
        ("__SIZEOF_WCHAR_T__", "4", "2"),
        ("__GNUC_WIDE_EXECUTION_CHARSET_NAME", "\"UTF-32LE\"", "\"UTF-16LE\""),
    ];
    for (name, usual, short) in wide {
        directives.define(name, if options.has(Flag::ShortWchar) { short } else { usual });
    }
}

fn floating_point(directives: &mut Directives, options: &Options) {
    let has = |flag| options.has(flag);
    directives.switches(&[
        ("__FAST_MATH__", options.function.fast_math()),
        ("__ASSOCIATIVE_MATH__", has(Flag::AssociativeMath)),
        ("__RECIPROCAL_MATH__", has(Flag::ReciprocalMath)),
        ("__NO_MATH_ERRNO__", !has(Flag::MathErrno)),
        ("__NO_SIGNED_ZEROS__", !has(Flag::SignedZeros)),
        ("__NO_TRAPPING_MATH__", !has(Flag::TrappingMath)),
        ("__ROUNDING_MATH__", has(Flag::RoundingMath)),
        ("__SUPPORT_SNAN__", has(Flag::SignalingNans)),
    ]);
    directives.number("__FINITE_MATH_ONLY__", has(Flag::FiniteMathOnly).into());
    let is_lax = [Flag::AssociativeMath, Flag::ReciprocalMath, Flag::FiniteMathOnly].into_iter().any(has);
    let conformance = if is_lax || !has(Flag::SignedZeros) { 0 } else { 2 };
    directives.number("__GCC_IEC_559", conformance);
    directives.number("__GCC_IEC_559_COMPLEX", if has(Flag::CxLimitedRange) { 0 } else { conformance });
}

fn code_generation(directives: &mut Directives, options: &Options) {
    let function = &options.function;
    directives.switches(&[
        ("__OPTIMIZE__", function.level > OptLevel::O0),
        ("__OPTIMIZE_SIZE__", function.for_size),
        ("__NO_INLINE__", function.level == OptLevel::O0 || !options.has(Flag::Inline)),
        ("__GCC_HAVE_DWARF2_CFI_ASM", options.has(Flag::AsynchronousUnwindTables) || options.debug_level > 0),
    ]);
    directives.number("__BIGGEST_ALIGNMENT__", if function.isa.contains(Isa::AVX) { 32 } else { 16 });
    let position: &[&str] = match options.position {
        Position::Fixed => &[],
        Position::Pic => &["__PIC__", "__pic__"],
        Position::Pie => &["__PIC__", "__pic__", "__PIE__", "__pie__"],
    };
    position.iter().for_each(|name| directives.number(name, options.pic_level));
    match function.stack_protector {
        StackProtector::None => {}
        StackProtector::Arrays => directives.number("__SSP__", 1),
        StackProtector::All => directives.number("__SSP_ALL__", 2),
        StackProtector::Strong => directives.number("__SSP_STRONG__", 3),
        StackProtector::Explicit => directives.number("__SSP_EXPLICIT__", 4),
    }
    if options.cf_protection != 0 {
        directives.number("__CET__", options.cf_protection);
    }
}

/// The macros, each 1, that `#pragma GCC target` can change.
pub fn instruction_set_macros(options: &FunctionOptions) -> impl Iterator<Item = &'static str> {
    const IMPLIED: &[(Isa, &[&str])] = &[
        (Isa::SSE, &["__SSE_MATH__", "__FXSR__"]),
        (Isa::SSE2, &["__SSE2_MATH__"]),
        (Isa::FMA, &["__FP_FAST_FMA", "__FP_FAST_FMAF", "__FP_FAST_FMAF32", "__FP_FAST_FMAF32x", "__FP_FAST_FMAF64"]),
    ];
    let implied = IMPLIED.iter().filter(|(isa, _)| options.isa.contains(*isa));
    options.isa.macro_names().chain(implied.flat_map(|(_, names)| names.iter().copied()))
}
