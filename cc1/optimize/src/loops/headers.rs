//! Copies the test at the top of a loop to its entry, so that the loop tests at the bottom.
//!
//! Each iteration then takes one branch, and the body is known to run whenever the preheader does.

use super::nest::{Nest, Shape};
use crate::duplicate::{Duplicator, can_duplicate};
use crate::edit::branch_condition;
use crate::{cleanup, cost};
use rucc_rtl::{Function, Globals};

const MAX_SIZE: u32 = 20;
const MAX_SIZE_FOR_SIZE: u32 = 2;
/// That a loop runs at all, unless the source says otherwise.
const ENTRY_PROBABILITY: f32 = 0.9;

pub fn run(function: &mut Function, _globals: &Globals) {
    let Some(nest) = Nest::new(function) else { return };
    let shapes = nest.shapes(function);
    let chosen: Vec<_> = shapes.iter().filter_map(|shape| Some((shape, exit_to_copy(function, shape)?))).collect();
    let mut duplicator = Duplicator::default();
    for (shape, exit) in chosen {
        let replica = duplicator.duplicate(function, &[shape.header]);
        replica.take_edge(function, shape.entry());
        let (guard, body) = (replica.block(shape.header), function[shape.header].succs[1 - exit].block);
        function[guard].succs[exit].probability.get_or_insert(1.0 - ENTRY_PROBABILITY);
        function[guard].succs[1 - exit].probability.get_or_insert(ENTRY_PROBABILITY);
        function[guard].unroll = None;
        function[body].unroll = function[shape.header].unroll.take();
    }
    duplicator.finish(function);
    cleanup::tidy(function);
}

/// The index of the edge by which the header leaves the loop, if the header is worth copying.
fn exit_to_copy(function: &Function, shape: &Shape) -> Option<usize> {
    branch_condition(function, shape.header)?;
    let exit = shape.exits_from(function, shape.header).next()?;
    let tests_at_bottom = shape.latches.iter().all(|&latch| shape.exits_from(function, latch).next().is_some());
    let limit = if function.options.for_size { MAX_SIZE_FOR_SIZE } else { MAX_SIZE };
    let is_cheap = cost::block_size(function, shape.header) <= limit && can_duplicate(function, shape.header);
    let loops_on_itself = shape.latches.contains(&shape.header);
    (is_cheap && !tests_at_bottom && !loops_on_itself).then_some(exit.index as usize)
}
