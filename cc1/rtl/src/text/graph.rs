//! Prints a function's control-flow graph as a cluster of a Graphviz file.

use super::print::block_text;
use crate::{Function, Globals};
use std::fmt::Write;

/// A quoted string whose lines are set flush left.
fn label(text: &str) -> String {
    format!("\"{}\\l\"", text.replace('\\', "\\\\").replace('"', "\\\"").replace('&', "&amp;").replace('\n', "\\l"))
}

pub fn graph(function: &Function, globals: &Globals) -> String {
    let number = function.symbol.as_u32();
    let mut out =
        format!("subgraph cluster_{number} {{\n  label={};\n", label(&globals.symbols[function.symbol].text()));
    for block in function.live_blocks() {
        _ = writeln!(out, "  f{number}_{block} [label={}];", label(block_text(function, globals, block).trim_start()));
        for edge in &function[block].succs {
            let chance = edge
                .probability
                .filter(|&chance| chance < 1.0)
                .map(|chance| format!(" [label=\"{:.0}%\"]", 100.0 * chance));
            _ = writeln!(out, "  f{number}_{block} -> f{number}_{}{};", edge.block, chance.unwrap_or_default());
        }
    }
    out + "}\n"
}
