//! `-fprofile-use`: turns counts into the probabilities of edges and the heat of functions. Neither can make code wrong.

use crate::graph::{ENTRY, Graph, Site};
use crate::{Subject, data};
use rucc_options::{Flag, Warning};
use rucc_rtl::{Behavior, Function, Module};
use rucc_tokens::{Loc, Message, Severity};
use std::path::Path;

/// Code is hot if it runs at least once for this many runs of the program's hottest.
const HOT_FRACTION: f32 = 10_000.0;
/// What an edge that was never taken counts as.
const UNSEEN: f32 = 0.05;

pub fn apply(module: &mut Module, subjects: &[Subject], path: &Path) -> Vec<Message> {
    let warning = |warning, loc, text: String| Message::new(Severity::Warning(Some(warning)), loc, text);
    let Some(first) = subjects.first().map(|subject| module.functions[subject.index].loc) else { return Vec::new() };
    let unusable =
        |kind, problem: &str| vec![warning(kind, first, format!("the profile '{}' {problem}", path.display()))];
    let profile = match std::fs::read(path).map(|bytes| data::read(&bytes)) {
        Ok(Some(profile)) => profile,
        Ok(None) => return unusable(Warning::CoverageMismatch, "is damaged, or was not written by rucc"),
        Err(error) => return unusable(Warning::MissingProfile, &format!("cannot be read: {}", error.kind())),
    };
    let hot_count = (profile.largest_count as f32 / HOT_FRACTION).max(2.0);
    let mut stale: Vec<(Loc, String)> = Vec::new();
    for Subject { index, ident, graph } in subjects {
        let function = &mut module.functions[*index];
        let symbol = &mut module.globals.symbols[function.symbol];
        let fits = |(checksum, counters): &&(u32, Vec<u64>)| {
            *checksum == graph.checksum() && counters.len() == graph.counted_arcs().count()
        };
        let Some((_, counters)) = profile.functions.get(ident).filter(fits) else {
            stale.push((function.loc, symbol.text().into_owned()));
            continue;
        };
        if counters.iter().any(|&count| count > 0) {
            function.heat = Some(set_probabilities(function, graph, &graph.solve(counters)).max(1.0) / hot_count);
        } else if !function.options.has(Flag::ProfilePartialTraining) {
            (function.heat, function.options.for_size) = (Some(0.0), true);
            symbol.behavior |= Behavior::COLD;
        }
    }
    let report = |(loc, name)| {
        warning(
            Warning::CoverageMismatch,
            loc,
            format!("the profile '{}' is out of date for '{name}', and not used for it", path.display()),
        )
    };
    stale.into_iter().map(report).collect()
}

/// Gives the count of calls.
fn set_probabilities(function: &mut Function, graph: &Graph, counts: &[i64]) -> f32 {
    let arcs: Vec<_> = graph.arcs.iter().zip(counts).map(|(arc, &count)| (arc, count.max(0) as f32)).collect();
    for arcs in arcs.chunk_by(|first, second| first.0.from == second.0.from) {
        if arcs.len() == 1 || arcs.iter().all(|&(_, count)| count == 0.0) {
            continue;
        }
        let total: f32 = arcs.iter().map(|&(_, count)| count.max(UNSEEN)).sum();
        for &(arc, count) in arcs {
            if let Site::Edge(block, index) = arc.site {
                function[block].succs[index].probability = Some(count.max(UNSEEN) / total);
            }
        }
    }
    arcs.iter().filter(|(arc, _)| arc.from == ENTRY && !matches!(arc.site, Site::Fake)).map(|&(_, count)| count).sum()
}
