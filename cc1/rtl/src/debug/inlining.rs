//! Carries a callee's points and homes into the function that it is inlined in.

use super::{Binding, Bindings, DebugInfo, Home, Inlining, InliningData, Point, Variable};
use crate::{Code, Function, Value};
use cranelift_entity::EntityRef;
use cranelift_entity::packed_option::PackedOption;
use rustc_hash::FxHashMap;

/// Imports only what the copied code refers to, so that the tables grow no faster than it does.
struct Import<'a> {
    info: &'a mut DebugInfo,
    callee: &'a Function,
    own: &'a DebugInfo,
    copies: &'a [Option<Value>],
    arguments: &'a [Value],
    call: Point,
    inlinings: FxHashMap<Option<Inlining>, Inlining>,
    lists: FxHashMap<Bindings, Bindings>,
}

impl Function {
    /// `copies` has this function's counterpart of each value of `callee` that has one.
    pub fn note_inlining(&mut self, call: Value, callee: &Function, copies: &[Option<Value>], arguments: &[Value]) {
        let Some(own) = &callee.debug else {
            return;
        };
        let Some(mut info) = self.debug.take() else { return };
        let (call, inlinings, lists) = (info.point(self.loc_of(call)), Default::default(), Default::default());
        let mut import = Import { info: &mut info, callee, own, copies, arguments, call, inlinings, lists };
        let mut slots = FxHashMap::default();
        for (index, &copy) in copies.iter().enumerate() {
            let (original, Some(copy)) = (Value::new(index), copy) else { continue };
            if let Some(slot) = callee.slot_value(original) {
                slots.insert(slot, self.slot_value(copy));
            } else if callee.code(original) != Code::Param && callee.loc_of(original) != rucc_tokens::Loc::UNKNOWN {
                let point = import.point(own.point(callee.loc_of(original)));
                self.set_loc_of(copy, import.info.add_point(point));
            }
        }
        for home in &own.homes {
            if let Some(&slot @ Some(_)) = home.slot.and_then(|slot| slots.get(&slot)) {
                let variable = import.variable(home.variable);
                import.info.homes.push(Home { variable, slot, ..*home });
            }
        }
        self.debug = Some(info);
    }
}

impl Import<'_> {
    fn inlining(&mut self, own: Option<Inlining>) -> PackedOption<Inlining> {
        if let Some(&known) = self.inlinings.get(&own) {
            return known.into();
        }
        let data = match own.map(|own| self.own.inlinings[own]) {
            Some(data) => InliningData { parent: self.inlining(data.parent).expand(), ..data },
            None => InliningData { callee: self.own.entity, call: self.call.loc, parent: self.call.inlining.expand() },
        };
        (*self.inlinings.entry(own).or_insert(self.info.inlinings.push(data))).into()
    }

    fn variable(&mut self, own: Variable) -> Variable {
        Variable { inlining: self.inlining(own.inlining.expand()), ..own }
    }

    fn point(&mut self, own: Point) -> Point {
        Point { loc: own.loc, inlining: self.inlining(own.inlining.expand()), bindings: self.bindings(own.bindings) }
    }

    fn bindings(&mut self, own: Bindings) -> Bindings {
        if let Some(&known) = self.lists.get(&own) {
            return known;
        }
        let mut list = self.info.bindings(self.call.bindings).to_vec();
        list.extend(self.own.bindings(own).iter().filter_map(|&binding| self.binding(binding)));
        *self.lists.entry(own).or_insert(self.info.add_bindings(&list))
    }

    fn binding(&mut self, own: Binding) -> Option<Binding> {
        let counterpart = |it: Binding| {
            let value = match it.value.expand() {
                None => return Some(it),
                Some(param) if self.callee.code(param) == Code::Param => {
                    self.arguments[self.callee[param].aux() as usize]
                }
                Some(value) => self.copies[value.index()]?,
            };
            Some(Binding { value: value.into(), ..it })
        };
        let found = self.callee.restatements(own).find_map(counterpart)?;
        Some(Binding { variable: self.variable(own.variable), ..found })
    }
}
