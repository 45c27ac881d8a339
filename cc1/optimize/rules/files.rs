/// The rule files, in the order that their rules are tried.
const RULE_FILES: [&str; 7] = [
    "rules/iterators.rules",
    "rules/arithmetic.rules",
    "rules/bits.rules",
    "rules/conversions.rules",
    "rules/comparisons.rules",
    "rules/selects.rules",
    "rules/floats.rules",
];
