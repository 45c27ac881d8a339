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
    AttributeWarning "attribute-warning" ["default"];
    Attributes "attributes" ["default"];
    BuiltinDeclarationMismatch "builtin-declaration-mismatch" ["default"];
    BuiltinMacroRedefined "builtin-macro-redefined" ["default"];
    Comment "comment" ["all"];
    Cpp "cpp" ["default"];
    DateTime "date-time" [];
    DeclarationAfterStatement "declaration-after-statement" [];
    Deprecated "deprecated" ["default"];
    DeprecatedDeclarations "deprecated-declarations" ["default"];
    DiscardedArrayQualifiers "discarded-array-qualifiers" ["default"];
    DiscardedQualifiers "discarded-qualifiers" ["default"];
    DivByZero "div-by-zero" ["default"];
    EndifLabels "endif-labels" ["default"];
    ImplicitFunctionDeclaration "implicit-function-declaration" ["default", "implicit", "all"];
    ImplicitInt "implicit-int" ["default", "implicit", "all"];
    IncompatiblePointerTypes "incompatible-pointer-types" ["default"];
    IntConversion "int-conversion" ["default"];
    IntToPointerCast "int-to-pointer-cast" ["default"];
    LongLong "long-long" [];
    Main "main" ["all", "pedantic"];
    Multichar "multichar" ["default"];
    Overflow "overflow" ["default"];
    Pedantic "pedantic" [];
    PointerArith "pointer-arith" ["pedantic"];
    PointerSign "pointer-sign" ["all", "pedantic"];
    PointerToIntCast "pointer-to-int-cast" ["default"];
    Pragmas "pragmas" ["default"];
    ReturnType "return-type" ["all"];
    ShiftCountNegative "shift-count-negative" ["default"];
    ShiftCountOverflow "shift-count-overflow" ["default"];
    SizeofArrayArgument "sizeof-array-argument" ["default"];
    Trigraphs "trigraphs" ["default"];
    Undef "undef" [];
    UnknownPragmas "unknown-pragmas" ["all"];
    UnusedFunction "unused-function" ["unused", "all"];
    UnusedLabel "unused-label" ["unused", "all"];
    UnusedMacros "unused-macros" [];
    UnusedResult "unused-result" ["default"];
    UnusedVariable "unused-variable" ["unused", "all"];
    Varargs "varargs" ["default"];
    VariadicMacros "variadic-macros" ["default"];
    Vla "vla" [];
}
