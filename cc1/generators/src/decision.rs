//! Compiles lists of tests into a decision tree, as Rust source. The machine description and the rules share it.
//!
//! Cases are tried in the order given. Neighbours share the steps that they begin with, and a case moves up past
//! others that cannot match together with it, so that one `match` tells them apart.

use std::fmt::Write;

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Step {
    /// A statement without effects, such as `let x = ...;`.
    Bind(String),
    /// An expression, and the Rust pattern that it must fit. Different patterns must exclude each other.
    Switch(String, String),
    /// The condition of an `if`, which may be a `let`.
    Test(String),
}

pub struct Case {
    pub steps: Vec<Step>,
    /// Statements that run if every step passes. Unless they return, the later cases are tried.
    pub action: String,
}

pub fn to_rust(cases: &[Case]) -> String {
    let mut out = String::new();
    write_cases(&mut out, cases.iter().collect(), 0);
    out
}

/// The cases agree in their first `depth` steps.
fn write_cases(out: &mut String, mut cases: Vec<&Case>, depth: usize) {
    while let Some(first) = cases.first() {
        let Some(step) = first.steps.get(depth) else {
            _ = writeln!(out, "{{ {} }}", cases.remove(0).action);
            continue;
        };
        let joins = |case: &&&Case| match (step, case.steps.get(depth)) {
            (Step::Switch(subject, _), Some(Step::Switch(other, _))) => subject == other,
            (_, other) => Some(step) == other,
        };
        let rest = cases.split_off(cases.iter().take_while(joins).count());
        let group = std::mem::replace(&mut cases, rest);
        match step {
            Step::Switch(subject, _) => write_switch(out, subject, group, depth),
            Step::Bind(statement) => write_block(out, &format!("{{ {statement}"), group, depth),
            Step::Test(condition) => write_block(out, &format!("if {condition} {{"), group, depth),
        }
    }
}

fn write_block(out: &mut String, opening: &str, cases: Vec<&Case>, depth: usize) {
    _ = writeln!(out, "{opening}");
    write_cases(out, cases, depth + 1);
    out.push_str("}\n");
}

fn write_switch(out: &mut String, subject: &str, mut cases: Vec<&Case>, depth: usize) {
    _ = writeln!(out, "match {subject} {{");
    while let Some(step @ Step::Switch(_, pattern)) = cases.first().map(|case| &case.steps[depth]) {
        let arm;
        (arm, cases) = cases.into_iter().partition(|case| case.steps[depth] == *step);
        write_block(out, &format!("{pattern} => {{"), arm, depth);
    }
    out.push_str("_ => {}\n}\n");
}
