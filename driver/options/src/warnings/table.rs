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
    AbsoluteValue "absolute-value" ["extra"];
    Address "address" ["all"];
    ArrayBounds "array-bounds" ["all"];
    ArrayParameter "array-parameter" ["all"];
    AttributeWarning "attribute-warning" ["default"];
    Attributes "attributes" ["default"];
    BuiltinDeclarationMismatch "builtin-declaration-mismatch" ["default"];
    BuiltinMacroRedefined "builtin-macro-redefined" ["default"];
    CastQual "cast-qual" [];
    CharSubscripts "char-subscripts" ["all"];
    Comment "comment" ["all"];
    Conversion "conversion" [];
    CoverageMismatch "coverage-mismatch" ["default"];
    Cpp "cpp" ["default"];
    DanglingElse "dangling-else" ["parentheses", "all"];
    DateTime "date-time" [];
    DeclarationAfterStatement "declaration-after-statement" [];
    Deprecated "deprecated" ["default"];
    DeprecatedDeclarations "deprecated-declarations" ["default"];
    DiscardedArrayQualifiers "discarded-array-qualifiers" ["default"];
    DiscardedQualifiers "discarded-qualifiers" ["default"];
    DivByZero "div-by-zero" ["default"];
    EmptyBody "empty-body" ["extra"];
    EndifLabels "endif-labels" ["default"];
    EnumCompare "enum-compare" ["all"];
    EnumConversion "enum-conversion" ["extra"];
    Extra "extra" [];
    FloatConversion "float-conversion" ["conversion"];
    FloatEqual "float-equal" [];
    Format "format" ["all"];
    FormatExtraArgs "format-extra-args" ["format", "all"];
    FormatNonliteral "format-nonliteral" ["format=2"];
    FormatSecurity "format-security" ["format=2"];
    FormatZeroLength "format-zero-length" ["format", "all"];
    IgnoredQualifiers "ignored-qualifiers" ["extra"];
    ImplicitFallthrough "implicit-fallthrough" ["extra"];
    ImplicitFunctionDeclaration "implicit-function-declaration" ["default", "implicit", "all"];
    ImplicitInt "implicit-int" ["default", "implicit", "all"];
    IncompatiblePointerTypes "incompatible-pointer-types" ["default"];
    IntConversion "int-conversion" ["default"];
    IntToPointerCast "int-to-pointer-cast" ["default"];
    LogicalNotParentheses "logical-not-parentheses" ["all"];
    LongLong "long-long" [];
    Main "main" ["all", "pedantic"];
    MemsetTransposedArgs "memset-transposed-args" ["all"];
    MisleadingIndentation "misleading-indentation" ["all"];
    MissingBraces "missing-braces" ["all"];
    MissingDeclarations "missing-declarations" [];
    MissingFieldInitializers "missing-field-initializers" ["extra"];
    MissingProfile "missing-profile" ["default"];
    MissingPrototypes "missing-prototypes" [];
    Multichar "multichar" ["default"];
    NestedExterns "nested-externs" [];
    Nonnull "nonnull" ["format", "all"];
    OldStyleDeclaration "old-style-declaration" ["extra"];
    OldStyleDefinition "old-style-definition" [];
    Overflow "overflow" ["default"];
    OverrideInit "override-init" ["extra"];
    Parentheses "parentheses" ["all"];
    Pedantic "pedantic" [];
    PointerArith "pointer-arith" ["pedantic"];
    PointerSign "pointer-sign" ["all", "pedantic"];
    PointerToIntCast "pointer-to-int-cast" ["default"];
    Pragmas "pragmas" ["default"];
    RedundantDecls "redundant-decls" [];
    ReturnLocalAddr "return-local-addr" ["default"];
    ReturnType "return-type" ["all"];
    SequencePoint "sequence-point" ["all"];
    Shadow "shadow" [];
    ShiftCountNegative "shift-count-negative" ["default"];
    ShiftCountOverflow "shift-count-overflow" ["default"];
    ShiftNegativeValue "shift-negative-value" ["extra"];
    SignCompare "sign-compare" ["extra"];
    SignConversion "sign-conversion" ["conversion"];
    SizeofArrayArgument "sizeof-array-argument" ["default"];
    SizeofPointerDiv "sizeof-pointer-div" ["all"];
    SizeofPointerMemaccess "sizeof-pointer-memaccess" ["all"];
    StrictPrototypes "strict-prototypes" [];
    Switch "switch" ["all"];
    SwitchDefault "switch-default" [];
    SwitchEnum "switch-enum" [];
    TautologicalCompare "tautological-compare" ["all"];
    Trigraphs "trigraphs" ["default"];
    TypeLimits "type-limits" ["extra"];
    Undef "undef" [];
    Uninitialized "uninitialized" ["all", "extra"];
    UnknownPragmas "unknown-pragmas" ["all"];
    UnusedButSetParameter "unused-but-set-parameter" ["unused+extra"];
    UnusedButSetVariable "unused-but-set-variable" ["unused", "all"];
    UnusedConstVariable "unused-const-variable" ["unused-variable", "unused", "all"];
    UnusedFunction "unused-function" ["unused", "all"];
    UnusedLabel "unused-label" ["unused", "all"];
    UnusedLocalTypedefs "unused-local-typedefs" ["unused", "all"];
    UnusedMacros "unused-macros" [];
    UnusedParameter "unused-parameter" ["unused+extra"];
    UnusedResult "unused-result" ["default"];
    UnusedValue "unused-value" ["unused", "all"];
    UnusedVariable "unused-variable" ["unused", "all"];
    Varargs "varargs" ["default"];
    VariadicMacros "variadic-macros" ["default"];
    Vla "vla" [];
    WriteStrings "write-strings" [];
}
