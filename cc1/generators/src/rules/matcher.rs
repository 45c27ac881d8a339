//! Flattens patterns into the steps of a decision tree, with one function for each operation at the root.

use super::{Operation, Pattern, Rule, fact, results};
use crate::Result;
use crate::codes::Codes;
use crate::decision::{self, Case, Step};
use crate::modes::Modes;
use std::collections::BTreeMap;
use std::fmt::Write;

pub fn to_rust(rules: &[Rule], modes: &Modes, codes: &Codes) -> Result<String> {
    let mut cases = BTreeMap::<_, Vec<Case>>::new();
    for rule in rules {
        let root = &rule.pattern;
        let mut names = Vec::new();
        collect_names(root, &mut names);
        for order in orders(root, &names) {
            let mut flat = Flattener { modes, rule, steps: Vec::new(), guards: Vec::new(), bound: Vec::new() };
            flat.operation(&order, "root")?;
            cases.entry((&root.code.variant, &root.code.name)).or_default().push(flat.finish(codes)?);
        }
    }
    let signature = "(s: &mut Simplifier, root: Value) -> Option<Value>";
    let (mut dispatch, mut functions) = (String::new(), String::new());
    for ((variant, name), cases) in cases {
        _ = writeln!(dispatch, "Code::{variant} => rules_for_{name}(s, root),");
        let body = decision::to_rust(&cases);
        _ = writeln!(functions, "fn rules_for_{name}{signature} {{\nlet mode = s.mode(root);\n{body}None\n}}");
    }
    Ok(format!(
        "pub(super) fn apply_rules{signature} {{\nmatch s.code(root) {{\n{dispatch}_ => None,\n}}\n}}\n{functions}"
    ))
}

fn collect_names<'p>(operation: &'p Operation, names: &mut Vec<&'p str>) {
    for operand in &operation.operands {
        match operand {
            Pattern::Any(name) => names.push(name),
            Pattern::Operation(inner) => collect_names(inner, names),
            Pattern::Constant(_) | Pattern::Literal(_) => {}
        }
    }
}

/// The pattern with its commutative operations in every order that matters. Constants are always on the right.
fn orders(operation: &Operation, names: &[&str]) -> Vec<Operation> {
    let mut all = vec![operation.clone()];
    for (index, operand) in operation.operands.iter().enumerate() {
        let Pattern::Operation(inner) = operand else { continue };
        let with = |outer: &Operation, inner: &Operation| {
            let mut outer = outer.clone();
            outer.operands[index] = Pattern::Operation(inner.clone());
            outer
        };
        let inner = orders(inner, names);
        all = all.iter().flat_map(|outer| inner.iter().map(move |inner| with(outer, inner))).collect();
    }
    let is_free = |name: &str| names.iter().filter(|&&other| other == name).count() == 1;
    let order_matters = match &operation.operands[..] {
        [_, Pattern::Constant(_) | Pattern::Literal(_)] => false,
        [Pattern::Any(left), Pattern::Any(right)] => left != right && !(is_free(left) && is_free(right)),
        _ => true,
    };
    if order_matters && operation.code.is("COMMUTATIVE") && !operation.qualifiers.iter().any(|word| word == "ordered") {
        let swapped = all.clone().into_iter().map(|mut order| {
            order.operands.swap(0, 1);
            order
        });
        all.extend(swapped);
    }
    all
}

struct Flattener<'a> {
    modes: &'a Modes,
    rule: &'a Rule,
    /// The tests of shape, which cases share, come before all others.
    steps: Vec<Step>,
    guards: Vec<String>,
    /// Each name, and the Rust for it.
    bound: Vec<(String, String)>,
}

impl Flattener<'_> {
    fn operation(&mut self, operation: &Operation, value: &str) -> Result<()> {
        let operand = |index| format!("{value}_{index}");
        let bindings =
            (0..operation.operands.len()).map(|index| format!("let {} = s.arg({value}, {index});", operand(index)));
        self.steps.push(Step::Bind(bindings.collect()));
        self.qualifiers(operation, value)?;
        for (index, pattern) in operation.operands.iter().enumerate() {
            let operand = operand(index);
            let has_code = |variant: &str| Step::Switch(format!("s.code({operand})"), format!("Code::{variant}"));
            match pattern {
                Pattern::Any(name) => self.bind(name, operand),
                Pattern::Literal(number) => self.guards.push(format!("s.is_int({operand}, {number})")),
                Pattern::Constant(name) => {
                    self.steps.push(has_code("ConstInt"));
                    self.bind(name, format!("s.int_value({operand})?"));
                }
                Pattern::Operation(inner) => {
                    self.steps.push(has_code(&inner.code.variant));
                    self.operation(inner, &operand)?;
                }
            }
        }
        Ok(())
    }

    fn qualifiers(&mut self, operation: &Operation, value: &str) -> Result<()> {
        let compares = operation.code.is("COMPARISON") || operation.code.is("OVERFLOW");
        let mode = if compares { format!("s.mode({value}_0)") } else { format!("s.mode({value})") };
        let mut mode_test = Some(format!("is_word({mode})"));
        for qualifier in &operation.qualifiers {
            match qualifier.as_str() {
                "any" => mode_test = None,
                "int" | "float" => mode_test = Some(format!("{mode}.is_{qualifier}()")),
                "once" => self.guards.push(format!("s.is_used_once({value})")),
                "ordered" => {}
                name if self.modes.get(name).is_some() => mode_test = Some(format!("{mode} == Mode::{name}")),
                other => match (fact(other), other.strip_prefix('@')) {
                    (Some(fact), _) => self.guards.push(format!("s[{value}].facts.contains({fact})")),
                    (_, Some(name)) => self.bind(name, value.into()),
                    _ => return Err(self.rule.line.error(format!("unknown qualifier `{other}`"))),
                },
            }
        }
        self.guards.extend(mode_test);
        Ok(())
    }

    fn bind(&mut self, name: &str, rust: String) {
        match self.bound.iter().find(|(known, _)| known == name) {
            Some((_, first)) => self.guards.insert(0, format!("{first} == {rust}")),
            None => self.bound.push((name.into(), rust)),
        }
    }

    fn finish(mut self, codes: &Codes) -> Result<Case> {
        let names: Vec<&str> = self.bound.iter().map(|(name, _)| name.as_str()).collect();
        let result = results::compile(self.rule, &names, self.modes, codes)?;

        if !self.guards.is_empty() {
            self.steps.push(Step::Test(self.guards.join(" && ")));
        }
        self.steps.push(Step::Bind(self.bound.iter().map(|(name, rust)| format!("let {name} = {rust};")).collect()));
        self.steps.extend(self.rule.condition.clone().map(Step::Test));
        let action = format!("/* {}:{} */ {result}", self.rule.line.file, self.rule.line.number);
        Ok(Case { steps: self.steps, action })
    }
}
