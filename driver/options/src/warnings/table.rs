//! The warnings that the compiler gives: one row each.

macro_rules! warnings {
    ($($warning:ident $name:literal [$($group:literal),*];)*) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        pub enum Warning { $($warning),* }

        impl Warning {
            pub const ALL: &[Warning] = &[$(Warning::$warning),*];

            /// The option's name without `-W`.
            pub fn name(self) -> &'static str {
                [$($name),*][self as usize]
            }

            /// The `-W` options that turn it on; `default` stands for an empty command line.
            pub fn groups(self) -> &'static [&'static str] {
                const GROUPS: &[&[&str]] = &[$(&[$($group),*]),*];
                GROUPS[self as usize]
            }
        }
    };
}

warnings! {
    Attributes "attributes" ["default"];
    BuiltinMacroRedefined "builtin-macro-redefined" ["default"];
    Comment "comment" ["all"];
    Cpp "cpp" ["default"];
    DateTime "date-time" [];
    Deprecated "deprecated" ["default"];
    EndifLabels "endif-labels" ["default"];
    LongLong "long-long" [];
    Multichar "multichar" ["default"];
    Pedantic "pedantic" [];
    Pragmas "pragmas" ["default"];
    Trigraphs "trigraphs" ["default"];
    Undef "undef" [];
    UnknownPragmas "unknown-pragmas" ["all"];
    UnusedMacros "unused-macros" [];
    VariadicMacros "variadic-macros" ["default"];
}
