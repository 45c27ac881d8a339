//! What settings mean, alone and together. The expected values are gcc 12's.

use rucc_options::{
    CpuFeature, CpuModel, Flag, Isa, OptLevel, Options, PathPurpose, Position, Standard, Warning, WarningLevel,
};

fn try_parse(settings: &str) -> Result<Options, String> {
    Options::parse(&settings.split_whitespace().collect::<Vec<_>>())
}

fn parse(settings: &str) -> Options {
    try_parse(settings).unwrap()
}

#[test]
fn flags_follow_levels_standards_and_composite_options() {
    for (settings, flag, on) in [
        ("-O2", Flag::StrictAliasing, true),
        ("-O2 -O1", Flag::StrictAliasing, false),
        ("-fno-strict-aliasing -O2", Flag::StrictAliasing, false),
        ("-Os", Flag::AlignLoops, false),
        ("-Ofast", Flag::MathErrno, false),
        ("-Ofast -O2", Flag::MathErrno, true),
        ("-fno-fast-math -Ofast", Flag::FiniteMathOnly, false),
        ("-ffast-math -O2", Flag::SignedZeros, false),
        ("-ffast-math -fsigned-zeros", Flag::SignedZeros, true),
        ("-fno-strict-overflow", Flag::WrapvPointer, true),
        ("-ftrapv -fwrapv", Flag::Trapv, false),
        ("-funsigned-char -fsigned-char", Flag::UnsignedChar, false),
        ("-ffreestanding", Flag::Builtin, false),
        ("-ffreestanding -fbuiltin", Flag::Builtin, true),
        ("-ffreestanding -fhosted", Flag::Freestanding, false),
        ("-std=gnu89", Flag::Gnu89Inline, true),
        ("-std=c99", Flag::Asm, false),
        ("-fasm -std=c99", Flag::Asm, true),
        ("-fcf-protection=return", Flag::CfProtection, false),
        ("-fexceptions -fno-asynchronous-unwind-tables", Flag::AsynchronousUnwindTables, true),
    ] {
        assert_eq!(parse(settings).has(flag), on, "{flag:?} after {settings}");
    }
}

#[test]
fn the_last_value_wins() {
    let options = parse("-ansi -std=gnu2x -fPIC -fpie -g3 -g -gdwarf-4 -O7");
    assert_eq!((options.standard, options.gnu), (Standard::C23, true));
    assert_eq!((options.position, options.pic_level), (Position::Pie, 1));
    assert_eq!((options.debug_level, options.dwarf_version, options.function.level), (3, 4, OptLevel::O3));
}

#[test]
fn the_optimize_attribute_keeps_what_was_asked_for_by_name() {
    let mut function = parse("-fno-strict-aliasing").function;
    function.apply_optimize("2").unwrap();
    function.apply_optimize("wrapv").unwrap();
    assert!(function.has(Flag::TreePre) && function.has(Flag::Wrapv) && !function.has(Flag::StrictAliasing));
    assert!(function.apply_optimize("nonsense").is_err());
}

#[test]
fn extensions_bring_what_they_need_and_take_their_dependents() {
    for (settings, expected) in [
        ("", "sse sse2"),
        ("-msse4.2", "sse sse2 sse3 ssse3 sse4.1 sse4.2 popcnt crc32"),
        ("-mno-popcnt -msse4", "sse sse2 sse3 ssse3 sse4.1 sse4.2 crc32"),
        ("-mno-ssse3 -march=x86-64-v2", "sse sse2 sse3 popcnt cx16 crc32"),
        ("-maes -march=haswell -march=x86-64", "sse sse2 aes"),
    ] {
        assert_eq!(parse(settings).function.isa.option_names().collect::<Vec<_>>().join(" "), expected, "{settings}");
    }
    let mut function = parse("-mno-red-zone").function;
    function.apply_target("arch=haswell").unwrap();
    assert!(function.isa.macro_names().any(|name| name == "__AVX2__") && !function.isa.contains(Isa::RED_ZONE));
    assert_eq!(function.apply_target("avx512f").unwrap_err(), "target 'avx512f' is not supported");
}

#[test]
fn native_follows_the_processor() {
    assert_eq!(parse("-march=native").function.isa.contains(Isa::AVX2), is_x86_feature_detected!("avx2"));
}

#[test]
fn cpu_features_are_libgccs_bits() {
    assert_eq!(CpuFeature::named("avx2"), Some(CpuFeature { symbol: "__cpu_model", offset: 12, mask: 1 << 10 }));
    assert_eq!(CpuModel::named("slm"), Some(CpuModel { offset: 4, value: 6 }));
    assert_eq!(CpuModel::named("znver3"), Some(CpuModel { offset: 8, value: 26 }));
    assert_eq!(CpuFeature::named("sha"), Some(CpuFeature { symbol: "__cpu_features2", offset: 4, mask: 1 << 10 }));
}

#[test]
fn the_most_specific_warning_option_decides() {
    for (settings, level) in [
        ("", WarningLevel::Ignored),
        ("-Wall", WarningLevel::Warning),
        ("-Wno-unused-variable -Wall", WarningLevel::Ignored),
        ("-Wno-unused -Wall", WarningLevel::Ignored),
        ("-Wunused-variable -Wno-unused", WarningLevel::Warning),
        ("-Wall -Werror", WarningLevel::Error),
        ("-Wno-error=unused-variable -Wall -Werror", WarningLevel::Warning),
        ("-Wno-error=unused-variable", WarningLevel::Ignored),
        ("-Werror=unused -Wno-error", WarningLevel::Error),
        ("-Werror=unused-variable -w", WarningLevel::Ignored),
    ] {
        assert_eq!(parse(settings).warnings.level(Warning::UnusedVariable), level, "{settings}");
    }
}

#[test]
fn warning_names_give_their_members() {
    assert!(Warning::named("unused").unwrap().contains(&Warning::UnusedLabel));
    assert_eq!(Warning::named("analyzer-double-free"), Some(Vec::new()));
    assert_eq!(Warning::named("nonsense"), None);
}

#[test]
fn the_last_prefix_map_that_fits_applies() {
    let options = parse("-ffile-prefix-map=/src=. -fdebug-prefix-map=/src/lib=/lib");
    assert_eq!(options.remap_path(b"/src/lib/a.c", PathPurpose::Debug), b"/lib/a.c");
    assert_eq!(options.remap_path(b"/src/lib/a.c", PathPurpose::Macro), b"./lib/a.c");
    assert_eq!(options.remap_path(b"/other/a.c", PathPurpose::Macro), b"/other/a.c");
}

#[test]
fn options_without_effect_are_accepted_silently() {
    let options = parse("-flto=auto -fno-gcse -finline-limit=0 -mtune=znver2 -Wlogical-op -Wno-nonsense -fno-openmp");
    assert_eq!((options.function, options.notices.len()), (Options::default().function, 0));
}

#[test]
fn rejections_name_the_option() {
    for (setting, message) in [
        ("-fwrap", "unrecognized command-line option '-fwrap'; did you mean '-fwrapv'?"),
        ("-std=gnu98", "unrecognized command-line option '-std=gnu98'; did you mean '-std=gnu89'?"),
        ("-march=haswel", "bad value in command-line option '-march=haswel'; did you mean '-march=haswell'?"),
        ("-fpack-struct=3", "bad value in command-line option '-fpack-struct=3'"),
        ("-mcmodel=large", "command-line option '-mcmodel=large' is not supported"),
        ("-fé", "unrecognized command-line option '-fé'"),
    ] {
        assert_eq!(try_parse(setting).unwrap_err(), message);
    }
}
