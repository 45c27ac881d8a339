//! Leads the edges that bring a join the same constants through one block, so that those are set in one place.

use crate::edit::{Values, edge_args, is_floating, push_edge_args, redirect};
use rucc_rtl::{Builder, Code, Function, Globals, Predecessor};
use rucc_tokens::Loc;

pub fn run(function: &mut Function, _globals: &Globals) {
    for join in function.block_ids() {
        if function[join].phis.is_empty() || function[join].preds.len() < 3 {
            continue;
        }
        let is_constant = |&arg: &_| is_floating(function, arg) && function.code(arg) != Code::Undefined;
        let with_args = |&edge: &Predecessor| {
            (edge_args(function, function[edge.block].succs[edge.index as usize]).collect(), edge)
        };
        let branches = function[join].preds.iter().filter(|edge| function[edge.block].succs.len() > 1);
        let mut edges: Vec<(Values, Predecessor)> = branches.map(with_args).collect();
        edges.retain(|(args, _)| args.iter().any(is_constant));
        edges.sort_by(|first, second| first.0.cmp(&second.0));
        for group in edges.chunk_by(|first, second| first.0 == second.0).filter(|group| group.len() > 1) {
            let shared = function.new_block();
            group.iter().for_each(|&(_, edge)| redirect(function, edge, shared, &[]));
            Builder::new(function, shared, Loc::UNKNOWN).jump(join);
            push_edge_args(function, join, &group[0].0);
        }
    }
}
