//! Reads settings in gcc's spelling into `Options`.

use crate::function::polarity;
use crate::known::{self, Names};
use crate::rejection::Rejection;
use crate::{Flag, Options, PathPurpose, Position, PrefixMap, Standard, TlsModel, Visibility};

/// What follows `-std=c` or `-std=gnu`.
pub(crate) const STANDARDS: &[(Names, Standard)] = &[
    (Names("89 90"), Standard::C89),
    (Names("99 9x"), Standard::C99),
    (Names("11 1x"), Standard::C11),
    (Names("17 18"), Standard::C17),
    (Names("23 2x"), Standard::C23),
];

/// What follows `-std=iso9899:`.
const ISO_STANDARDS: &[(Names, Standard)] = &[
    (Names("1990"), Standard::C89),
    (Names("199409"), Standard::C94),
    (Names("1999 199x"), Standard::C99),
    (Names("2011"), Standard::C11),
    (Names("2017 2018"), Standard::C17),
    (Names("2024"), Standard::C23),
];

pub(crate) const VISIBILITIES: &[(&str, Visibility)] = &[
    ("default", Visibility::Default),
    ("protected", Visibility::Protected),
    ("hidden", Visibility::Hidden),
    ("internal", Visibility::Internal),
];

pub(crate) const TLS_MODELS: &[(&str, TlsModel)] = &[
    ("global-dynamic", TlsModel::GlobalDynamic),
    ("local-dynamic", TlsModel::LocalDynamic),
    ("initial-exec", TlsModel::InitialExec),
    ("local-exec", TlsModel::LocalExec),
];

const CF_PROTECTIONS: &[(&str, u8)] = &[("none", 0), ("check", 0), ("branch", 1), ("return", 2), ("full", 3)];
const BYTE_ORDERS: &[(&str, bool)] = &[("big-endian", true), ("little-endian", false), ("native", false)];
const FILLS: &[(&str, Option<u8>)] = &[("uninitialized", None), ("zero", Some(0)), ("pattern", Some(0xfe))];
const PROFILE_UPDATES: &[(&str, bool)] = &[("single", false), ("atomic", true), ("prefer-atomic", true)];
const STACK_REUSES: &[(&str, bool)] = &[("all", true), ("named_vars", true), ("none", false)];
const COLOURS: &[(&str, Option<bool>)] = &[("never", Some(false)), ("always", Some(true)), ("auto", None)];

fn choose<T: Copy>(choices: &[(&str, T)], value: &str) -> Result<T, Rejection> {
    choices.iter().find(|choice| choice.0 == value).map(|choice| choice.1).ok_or(Rejection::BadValue)
}

fn number<T: std::str::FromStr>(text: &str) -> Result<T, Rejection> {
    text.parse().map_err(|_| Rejection::BadValue)
}

impl Options {
    /// Reads settings in gcc's spelling (`-std=`, `-ansi`, `-pedantic*`, `-w`, `-O*`, `-f*`, `-m*`, `-W*`, `-g*`).
    /// The error is a whole message that names the option.
    pub fn parse<S: AsRef<str>>(settings: &[S]) -> Result<Self, String> {
        let mut parser = Parser { options: Options::default(), unwind_tables: false };
        for setting in settings {
            let setting = setting.as_ref();
            parser.apply(setting).map_err(|rejection| rejection.message(setting))?;
        }
        parser.finish()
    }
}

struct Parser {
    options: Options,
    /// `-funwind-tables`.
    unwind_tables: bool,
}

impl Parser {
    fn apply(&mut self, setting: &str) -> Result<(), Rejection> {
        if is_for_cxx(setting) {
            self.options.notices.push(format!("command-line option '{setting}' is valid for C++/ObjC++ but not for C"));
            return Ok(());
        }
        if let Some(standard) = setting.strip_prefix("-std=") {
            return self.standard(standard);
        }
        let warnings = &mut self.options.warnings;
        match setting.split_at_checked(2).ok_or(Rejection::Unknown)? {
            ("-O", level) => self.options.function.apply_level(level),
            ("-f", flag) => self.flag(flag),
            ("-m", option @ ("ms-bitfields" | "no-ms-bitfields")) => {
                self.options.microsoft_layout = option == "ms-bitfields";
                Ok(())
            }
            ("-m", option) => self.options.function.apply_machine_option(option),
            ("-g", option) => self.debug(option),
            ("-W", option) => warnings.apply(option),
            _ => match setting {
                "-ansi" => self.standard("c90"),
                "-coverage" => self.flag("profile-arcs").and(self.flag("test-coverage")),
                "-p" | "-pg" => self.flag("profile"),
                "-da" => self.flag("dump-rtl-all"),
                "-pedantic" => warnings.apply("pedantic"),
                "-pedantic-errors" => {
                    warnings.pedantic_errors = true;
                    warnings.apply("pedantic")
                }
                "-w" => {
                    warnings.silent = true;
                    Ok(())
                }
                _ => Err(Rejection::Unknown),
            },
        }
    }

    fn standard(&mut self, name: &str) -> Result<(), Rejection> {
        let spellings = [("gnu", STANDARDS), ("c", STANDARDS), ("iso9899:", ISO_STANDARDS)];
        let found = spellings.into_iter().find_map(|(prefix, standards)| {
            let version = name.strip_prefix(prefix)?;
            standards.iter().find(|(versions, _)| versions.contains(version))
        });
        self.options.standard = found.ok_or(Rejection::Unknown)?.1;
        self.options.gnu = name.starts_with("gnu");
        Ok(())
    }

    fn flag(&mut self, option: &str) -> Result<(), Rejection> {
        if let Some((name, value)) = option.split_once('=') {
            return self.flag_with_value(option, name, value);
        }
        let options = &mut self.options;
        if let Some(name) = option.strip_prefix("no-builtin-") {
            options.disabled_builtins.push(name.to_owned());
            return Ok(());
        }
        if let Some(pass) = option.strip_prefix("dump-rtl-") {
            options.rtl_dumps.push(pass.to_owned());
            return Ok(());
        }
        match polarity(option) {
            ("pic" | "PIC" | "pie" | "PIE", false) => options.position = Position::Fixed,
            ("pic", _) => (options.position, options.pic_level) = (Position::Pic, 1),
            ("PIC", _) => (options.position, options.pic_level) = (Position::Pic, 2),
            ("pie", _) => (options.position, options.pic_level) = (Position::Pie, 1),
            ("PIE", _) => (options.position, options.pic_level) = (Position::Pie, 2),
            ("cf-protection", on) => options.cf_protection = if on { 3 } else { 0 },
            ("diagnostics-color", on) => options.warnings.colour = Some(on),
            ("pack-struct", on) => options.pack_struct = on.then_some(1),
            ("profile-generate", on) => options.function.flags.set(Flag::ProfileArcs, on),
            ("profile-use", on) => options.function.flags.set(Flag::BranchProbabilities, on),
            ("unwind-tables", on) => self.unwind_tables = on,
            _ => return options.function.apply_flag(option),
        }
        Ok(())
    }

    fn flag_with_value(&mut self, option: &str, name: &str, value: &str) -> Result<(), Rejection> {
        let options = &mut self.options;
        match name {
            "visibility" => options.visibility = choose(VISIBILITIES, value)?,
            "tls-model" => options.tls_model = choose(TLS_MODELS, value)?,
            "cf-protection" => options.cf_protection = choose(CF_PROTECTIONS, value)?,
            "diagnostics-color" => options.warnings.colour = choose(COLOURS, value)?,
            "diagnostics-format" => options.warnings.as_json = choose(&[("text", false), ("json", true)], value)?,
            "max-errors" => options.warnings.max_errors = Some(number(value)?).filter(|&count| count != 0),
            "stack-reuse" => options.reuses_stack = choose(STACK_REUSES, value)?,
            "sso-struct" => options.big_endian_records = choose(BYTE_ORDERS, value)?,
            "trivial-auto-var-init" => options.automatic_fill = choose(FILLS, value)?,
            "pack-struct" => match number(value)? {
                bytes @ (1 | 2 | 4 | 8 | 16) => options.pack_struct = Some(bytes),
                _ => return Err(Rejection::BadValue),
            },
            "profile-dir" => options.profile_path = Some(value.to_owned()),
            "profile-generate" | "profile-use" => {
                options.profile_path = Some(value.to_owned());
                return self.flag(name);
            }
            "profile-update" => options.function.flags.set(Flag::ProfileAtomically, choose(PROFILE_UPDATES, value)?),
            "file-prefix-map" => return self.prefix_map(None, value),
            "macro-prefix-map" => return self.prefix_map(Some(PathPurpose::Macro), value),
            "debug-prefix-map" => return self.prefix_map(Some(PathPurpose::Debug), value),
            _ => return options.function.apply_flag(option),
        }
        Ok(())
    }

    fn prefix_map(&mut self, only_for: Option<PathPurpose>, map: &str) -> Result<(), Rejection> {
        let (old, new) = map.rsplit_once('=').ok_or(Rejection::BadValue)?;
        self.options.prefix_maps.push(PrefixMap { only_for, old: old.to_owned(), new: new.to_owned() });
        Ok(())
    }

    fn debug(&mut self, option: &str) -> Result<(), Rejection> {
        let options = &mut self.options;
        match option.strip_prefix("gdb").unwrap_or(option) {
            "" | "dwarf" => options.debug_level = options.debug_level.max(2),
            level @ ("0" | "1" | "2" | "3") => options.debug_level = number(level)?,
            version @ ("dwarf-2" | "dwarf-3" | "dwarf-4" | "dwarf-5") => {
                options.dwarf_version = number(&version["dwarf-".len()..])?;
                options.debug_level = options.debug_level.max(2);
            }
            "no-split-dwarf" => {}
            "btf" | "ctf" | "dwarf64" | "split-dwarf" | "stabs" | "stabs+" | "toggle" => {
                return Err(Rejection::Unsupported);
            }
            detail if known::DEBUG_DETAILS.contains(polarity(detail).0) => {}
            _ => return Err(Rejection::Unknown),
        }
        Ok(())
    }

    /// Settles what depends on several options.
    fn finish(self) -> Result<Options, String> {
        let mut options = self.options;
        let flags = &mut options.function.flags;
        flags.set_default(Flag::Asm, options.gnu);
        flags.set_default(Flag::Gnu89Inline, options.standard < Standard::C99);
        flags.set(Flag::CfProtection, options.cf_protection & 1 != 0);
        if self.unwind_tables || flags.has(Flag::Exceptions) {
            flags.set(Flag::AsynchronousUnwindTables, true);
        }
        if options.standard < Standard::C99 && !flags.has(Flag::Gnu89Inline) {
            return Err("'-fno-gnu89-inline' is only supported in GNU99 or C99 mode".to_owned());
        }
        options.warnings.settle();
        Ok(options)
    }
}

fn is_for_cxx(setting: &str) -> bool {
    match setting.split_at_checked(2) {
        Some(("-f", flag)) => known::CXX_FLAGS.contains(polarity(flag).0),
        Some(("-W", warning)) => known::CXX_WARNINGS.contains(polarity(warning).0),
        _ => setting.starts_with("-std=c++") || setting.starts_with("-std=gnu++"),
    }
}
