//! Compiles patterns into the selector's decision trees, one for each code and one for comparisons.
//!
//! The pattern that saves most goes first: it saves the operations that it covers, less its cost. Ties go to the
//! earlier definition. The selector puts a constant or a load second among commutative operands; the trees try the
//! other order too wherever it could matter.

use super::description::{Body, Definition, Description, Naming, Predicate};
use super::pattern::{Expr, Pattern, Root};
use super::{conjunction, expansion, listed};
use crate::Result;
use crate::codes::Code;
use crate::decision::{self, Case, Step};
use std::collections::BTreeMap;
use std::fmt::Write;

/// The key of the tree for patterns that set the flags.
const COMPARE: &str = "";

/// One way for one root of a definition to match.
pub struct Entry<'a> {
    pub definition: &'a Definition,
    pub root: &'a Root,
    case: Case,
}

pub struct Matcher<'a> {
    description: &'a Description<'a>,
    /// By the variant of the root's code.
    trees: BTreeMap<String, Vec<Entry<'a>>>,
}

impl<'a> Matcher<'a> {
    pub fn new(description: &'a Description<'a>) -> Result<Self> {
        let mut matcher = Self { description, trees: BTreeMap::new() };
        let mut definitions: Vec<_> =
            description.definitions.iter().filter(|it| it.naming != Naming::Unmatched).collect();
        definitions.sort_by_key(|definition| definition.cost - covered_operations(&definition.pattern));
        for definition in definitions {
            let mut can_match = false;
            for root in &definition.pattern.roots {
                can_match |= matcher.add(definition, root)?;
            }
            if !can_match {
                return Err(definition.line.error(format!("`{}` can never match", definition.name)));
            }
        }
        Ok(matcher)
    }

    pub fn entries(&self) -> impl Iterator<Item = &Entry<'a>> {
        self.trees.values().flatten()
    }

    /// Returns whether the root can match anything that the trees do not take already.
    fn add(&mut self, definition: &'a Definition, root: &'a Root) -> Result<bool> {
        let walker = Walker { pattern: &definition.pattern, description: self.description };
        let (keys, attempts) = walker.root(root);
        let mut can_match = false;
        for attempt in attempts {
            for key in &keys {
                let case = self.case(definition, root, attempt.clone())?;
                let tree = self.trees.entry(key.clone()).or_default();
                if !tree.iter().any(|earlier| earlier.case.steps.iter().all(|step| implies(&case, step))) {
                    tree.push(Entry { definition, root, case });
                    can_match = true;
                }
            }
        }
        Ok(can_match)
    }

    fn case(&self, definition: &Definition, root: &Root, Attempt { mut steps, values }: Attempt) -> Result<Case> {
        let unmatched = |number| definition.line.error(format!("operand {number} is not part of what is matched"));
        let inputs = definition.pattern.inputs().map(|number| values.get(&number).ok_or_else(|| unmatched(number)));
        let inputs = listed(inputs.map(|value| value.cloned()).collect::<Result<Vec<_>>>()?);
        let bindings = |code: &str| -> String {
            let used = values.iter().filter(|(number, _)| code.contains(&format!("op{number}")));
            used.map(|(number, value)| format!("let op{number} = {value}; ")).collect()
        };
        steps.extend(definition.conditions.iter().map(|test| Step::Test(format!("{{ {}{test} }}", bindings(test)))));
        let id = definition.constant();
        let action = match (&definition.body, root) {
            (Body::Template(_), Root::Insn { output, .. }) => {
                let outputs = if *output == 0 { "outputs" } else { "[outputs[1], outputs[0]]" };
                format!("s.emit(id::{id}, {outputs}, &[{inputs}]); return true;")
            }
            (Body::Template(_), Root::Flags { mode, .. }) => {
                steps.push(Step::Test(format!("let Some(condition) = Condition::after(Mode::{mode}, code)")));
                format!("s.emit(id::{id}, outputs, &[{inputs}]); return Some(condition);")
            }
            (Body::Replacement(replacement), Root::Insn { .. }) => {
                let code = expansion::to_rust(definition, replacement, self.description)?;
                format!("{}{code} s.replace(root, op0, &[{inputs}], outputs); return true;", bindings(&code))
            }
            (Body::Replacement(_), _) => return Err(definition.line.error("an expansion cannot set the flags")),
        };
        Ok(Case { steps, action })
    }

    pub fn into_rust(self) -> String {
        let mut out: String = self.description.predicates.iter().map(predicate_function).collect();
        let (mut dispatch, mut compare) = (String::new(), String::new());
        for (code, tree) in self.trees {
            let tree = decision::to_rust(&tree.into_iter().map(|entry| entry.case).collect::<Vec<_>>());
            if code == COMPARE {
                compare = tree;
                continue;
            }
            let name = code.to_lowercase();
            _ = writeln!(dispatch, "Code::{code} => select_{name}(s, root, outputs),");
            _ = writeln!(out, "fn select_{name}(s: &mut Selector, root: Value, outputs: Outputs) -> bool {{");
            _ = writeln!(out, "let isa = s.isa;\n{tree} false }}");
        }
        _ = writeln!(out, "pub fn select(s: &mut Selector, root: Value, outputs: Outputs) -> bool {{");
        _ = writeln!(out, "match s.code(root) {{\n{dispatch} _ => false }} }}");
        out += "pub fn compare(s: &mut Selector, code: Code, [left, right]: [Value; 2], outputs: Outputs) \
                -> Option<Condition> {\n\
                let (isa, operation) = (s.isa, Some(code).filter(|code| !code.is(Properties::COMPARISON)));\n";
        out + &compare + "None }\n"
    }
}

fn covered_operations(pattern: &Pattern) -> i32 {
    match pattern.roots.first() {
        Some(Root::Insn { expr, .. }) => expr.operation_count().max(1),
        Some(Root::Flags { args, .. }) => 1 + args.iter().map(Expr::operation_count).sum::<i32>(),
        None => 0,
    }
}

/// Whether `step` passes whenever all of `case` does.
fn implies(case: &Case, step: &Step) -> bool {
    matches!(step, Step::Bind(_)) || case.steps.contains(step)
}

fn predicate_function(predicate: &Predicate) -> String {
    let codes: Vec<_> = predicate.codes.iter().map(|code| format!("Code::{code}")).collect();
    let tests = [
        (!codes.is_empty()).then(|| format!("matches!(s.code(op), {})", codes.join(" | "))),
        (!predicate.has_universal_form()).then(|| format!("s.takes_form(op, {})", super::tables::forms(predicate))),
        predicate.condition.clone(),
    ];
    let test = conjunction(&tests.into_iter().flatten().collect::<Vec<_>>());
    match predicate.accepts_anything() {
        true => String::new(),
        false => format!("#[inline] fn accepts_{}(s: &Selector, op: Value) -> bool {{ {test} }}\n", predicate.name),
    }
}

/// The steps so far, and the variable that holds each operand.
#[derive(Clone, Default)]
struct Attempt {
    steps: Vec<Step>,
    values: BTreeMap<usize, String>,
}

impl Attempt {
    fn then(mut self, step: Step) -> Self {
        self.steps.push(step);
        self
    }

    fn with_mode(self, value: &str, mode: Option<&str>) -> Self {
        match mode {
            Some(mode) => self.then(Step::Switch(format!("s.mode({value})"), format!("Mode::{mode}"))),
            None => self,
        }
    }
}

struct Walker<'a> {
    pattern: &'a Pattern,
    description: &'a Description<'a>,
}

impl Walker<'_> {
    /// The trees that a root belongs in, and its attempts.
    fn root(&self, root: &Root) -> (Vec<String>, Vec<Attempt>) {
        let start = Attempt::default();
        match root {
            Root::Flags { code, args, .. } => {
                let operation = code.as_ref().map_or("None".into(), |code| format!("Some(Code::{})", code.variant));
                let mode = args.first().and_then(|first| self.pattern.mode_of(first));
                let start = start.then(Step::Switch("operation".into(), operation)).with_mode("left", mode);
                let values = ["left".into(), "right".into()];
                (vec![COMPARE.into()], self.all(args.iter().zip(&values), mode, start))
            }
            Root::Insn { expr: Expr::Operation { code, mode, args }, .. } => {
                let sized = if code.name == "store" { "s.arg(root, 1)" } else { "root" };
                let start = start.with_mode(sized, mode.as_deref());
                (vec![code.variant.clone()], self.args(code, mode.as_deref(), args, "root", start))
            }
            Root::Insn { expr: expr @ Expr::Operand(number), .. } => {
                (self.pattern.operands[*number].predicate.codes.clone(), self.expr(expr, "root", None, start))
            }
            Root::Insn { .. } => (Vec::new(), Vec::new()),
        }
    }

    /// `known` is the mode that the value is known to have.
    fn expr(&self, expr: &Expr, value: &str, known: Option<&str>, mut attempt: Attempt) -> Vec<Attempt> {
        let mode = self.pattern.mode_of(expr);
        let unknown_mode = mode.filter(|_| mode != known);
        match expr {
            Expr::Int(int) => vec![attempt.then(Step::Test(format!("s.int({value}) == Some({int})")))],
            Expr::Operand(number) => {
                if let Some(first) = attempt.values.get(number) {
                    let test = Step::Test(format!("{value} == {first}"));
                    return vec![attempt.then(test)];
                }
                attempt.values.insert(*number, value.into());
                let (attempt, predicate) =
                    (attempt.with_mode(value, unknown_mode), &self.pattern.operands[*number].predicate);
                match predicate.accepts_anything() {
                    true => vec![attempt],
                    false => vec![attempt.then(Step::Test(format!("accepts_{}(s, {value})", predicate.name)))],
                }
            }
            Expr::Operation { code, args, .. } => {
                let is_it = Step::Switch(format!("s.foldable_code({value})"), format!("Some(Code::{})", code.variant));
                self.args(code, mode, args, value, attempt.then(is_it).with_mode(value, unknown_mode))
            }
        }
    }

    fn args(&self, code: &Code, mode: Option<&str>, args: &[Expr], value: &str, attempt: Attempt) -> Vec<Attempt> {
        let values: Vec<String> = (0..args.len()).map(|index| format!("{value}_{index}")).collect();
        let commutes = self.commutes(code, mode);
        let source = if commutes { "ordered_args" } else { "args" };
        let binding = format!("let [{}] = s.{source}::<{}>({value});", listed(values.clone()), args.len());
        let attempt = attempt.then(Step::Bind(binding));
        let has_own_modes = ["CONVERSION", "COMPARISON"].iter().any(|property| code.is(property))
            || ["ashift", "ashiftrt", "lshiftrt", "if_then_else"].contains(&code.name.as_str());
        let known = mode.filter(|_| !has_own_modes);
        let mut attempts = self.all(args.iter().zip(&values), known, attempt.clone());
        if commutes && !self.is_constant(&args[1]) {
            attempts.extend(self.all(args.iter().zip(values.iter().rev()), known, attempt));
        }
        attempts
    }

    fn all<'e>(
        &self,
        pairs: impl Iterator<Item = (&'e Expr, &'e String)>,
        known: Option<&str>,
        attempt: Attempt,
    ) -> Vec<Attempt> {
        pairs.fold(vec![attempt], |attempts, (expr, value)| {
            attempts.into_iter().flat_map(|attempt| self.expr(expr, value, known, attempt)).collect()
        })
    }

    fn commutes(&self, code: &Code, mode: Option<&str>) -> bool {
        use crate::modes::Class::{Float, VectorFloat};
        let class = mode.and_then(|mode| self.description.modes.get(mode)).map(|mode| mode.class);
        code.is("COMMUTATIVE")
            && !(matches!(&*code.name, "smin" | "smax") && matches!(class, Some(Float | VectorFloat)))
    }

    fn is_constant(&self, expr: &Expr) -> bool {
        match expr {
            Expr::Int(_) => true,
            Expr::Operand(number) => self.pattern.operands[*number].predicate.is_constant(),
            Expr::Operation { .. } => false,
        }
    }
}
