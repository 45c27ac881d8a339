//! Carries what one iteration stores to the load of it in the next, in a register: `a[i] = f(a[i - 1])`.

use super::evolution::{Evolution, Evolutions};
use super::invariants::Entry;
use super::linear::Extension;
use super::nest::Shape;
use crate::alias::Aliases;
use crate::edit::{Values, access_mode, access_size};
use rucc_modes::Mode;
use rucc_rtl::{Code, Function, Value};

/// `writers` is all that has an effect in the loop.
pub fn forward(function: &mut Function, aliases: &Aliases, shape: &Shape, entry: &Entry, writers: &[Value]) {
    let is_steady = |&store: &Value| {
        function.code(store) == Code::Store
            && function[store].facts.is_plain()
            && shape.always_runs(function.block_of(store))
    };
    let stores: Values = writers.iter().copied().filter(is_steady).collect();
    let is_load = |&insn: &Value| function.code(insn) == Code::Mem && shape.defines(function, insn);
    let loads: Values = entry.certain.iter().copied().filter(is_load).collect();
    let has_pair = !stores.is_empty() && !loads.is_empty();
    let Some(mut evolutions) = has_pair.then(|| Evolutions::new(function, shape)).flatten() else { return };
    for store in stores {
        let Some(Evolution { start, step }) = evolutions.of(function, function.arg(store, 0), Extension::Any) else {
            continue;
        };
        let mode = access_mode(function, store);
        if step.as_constant().is_none_or(|step| step.unsigned_abs() < access_size(mode)) {
            continue;
        }
        let previous = Evolution { start: start.plus(&step, -1), step };
        for &load in &loads {
            if function.code(load) == Code::Mem
                && function.mode(load) == mode
                && evolutions.of(function, function.arg(load, 0), Extension::Any).as_ref() == Some(&previous)
                && writers
                    .iter()
                    .all(|&it| it == store || !aliases.may_write(function, it, &aliases.swept(function, load)))
            {
                carry(function, shape, store, load, &previous);
            }
        }
    }
}

fn carry(function: &mut Function, shape: &Shape, store: Value, load: Value, address: &Evolution) {
    let (insn, stored) = (function[load], function.arg(store, 1));
    let builder = &mut shape.before(function);
    let address = address.start.emit(builder, Mode::POINTER);
    let first = builder.load(insn.mode, address, insn.access());
    let operands: Values =
        function[shape.header].pred_blocks().map(|pred| if pred == shape.preheader { first } else { stored }).collect();
    let phi = function.new_phi(shape.header, insn.mode, &operands);
    function.replace(load, phi);
}
