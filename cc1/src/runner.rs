//! Takes a module through the pass table, and writes its assembly.

use crate::dumps::Dumps;
use crate::passes::{Action, PIPELINE, When};
use crate::threads;
use crate::timers::Timers;
use rucc_debug::{DebugWriter, Source};
use rucc_emit::UnitWriter;
use rucc_optimize::unit::Inliner;
use rucc_options::Flag;
use rucc_rtl::{Form, Function, FunctionFlags, Globals, Module};
use rucc_tokens::{Message, Severity};
use std::collections::BTreeMap;
use std::fs::File;
use std::io::{self, BufWriter, Write};
use std::ops::Range;
use std::sync::Mutex;

pub struct Runner<'a> {
    pub dumps: &'a Dumps<'a>,
    pub timers: &'a Timers,
    pub source: Source<'a>,
}

impl Runner<'_> {
    /// Returns what the passes have to tell the user.
    pub fn run(&self, mut module: Module, output: &mut File) -> io::Result<Vec<Message>> {
        let mut start = 0;
        loop {
            let group = start..group_end(start);
            match PIPELINE[start].action {
                Action::Function(_) if group.end == PIPELINE.len() => return self.finish(group, module, output),
                Action::Function(_) => {
                    let (size, globals) = (insn_count(&module), &module.globals);
                    let each = |function| self.function_passes(group.clone(), function, globals);
                    threads::for_each(module.functions.iter_mut(), size, each);
                }
                Action::Inline => self.bottom_up(group.clone(), &mut module),
                Action::Module(run) if PIPELINE[start].when.holds(&module.globals.options.function) => {
                    self.timers.stage(PIPELINE[start].name, None, || run(&mut module));
                    module.functions.iter().for_each(|function| self.inspect(start, function, &module.globals));
                }
                Action::Module(_) => {}
            }
            start = group.end;
        }
    }

    /// `passes` starts with the inliner's row.
    fn bottom_up(&self, passes: Range<usize>, module: &mut Module) {
        let name = PIPELINE[passes.start].name;
        let mut inliner = self.timers.stage(name, None, || Inliner::new(module));
        for index in self.timers.stage(name, None, || inliner.order(module)) {
            let symbol = module.globals.symbols[module.functions[index].symbol].name.clone();
            for round in 0.. {
                self.early_passes(passes.clone(), &mut module.functions[index], &module.globals, round > 0);
                if !self.timers.stage(name, Some(&symbol), || inliner.inline_calls(module, index)) {
                    break;
                }
                self.inspect(passes.start, &module.functions[index], &module.globals);
            }
            self.timers.stage(name, Some(&symbol), || inliner.finish(module, index));
        }
        inliner.close(module);
    }

    fn early_passes(&self, passes: Range<usize>, function: &mut Function, globals: &Globals, has_inlined: bool) {
        let is_template = function.flags.contains(FunctionFlags::ALWAYS_INLINE)
            && !When::With(Flag::TreeSra).holds(&function.options);
        for number in passes {
            let when = PIPELINE[number].when;
            if is_template || when.holds(&function.options) || (has_inlined && matches!(when, When::Folding)) {
                self.function_pass(number, function, globals);
            }
        }
    }

    fn function_passes(&self, passes: Range<usize>, function: &mut Function, globals: &Globals) {
        for number in passes {
            if PIPELINE[number].when.holds(&function.options) {
                self.function_pass(number, function, globals);
            }
        }
    }

    fn function_pass(&self, number: usize, function: &mut Function, globals: &Globals) {
        let pass = &PIPELINE[number];
        let (Action::Function(run), false) = (pass.action, has_failed(function)) else { return };
        let selected = (function.form == Form::Selected && is_checking(globals)).then(|| function.clone());
        self.timers.stage(pass.name, Some(&globals.symbols[function.symbol].name), || run(function, globals));
        self.inspect(number, function, globals);
        if let Some(selected) = selected.filter(|_| function.form == Form::Allocated && !has_failed(function)) {
            rucc_allocate::check(&selected, function).unwrap_or_else(|fault| panic!("bad allocation: {fault}"));
        }
    }

    /// Dumps and verifies what a pass left.
    fn inspect(&self, number: usize, function: &Function, globals: &Globals) {
        self.dumps.record(number, function, globals);
        if is_checking(globals) && !has_failed(function) {
            crate::crash::enter(PIPELINE[number].name, Some(&globals.symbols[function.symbol].name));
            if let Err(fault) = rucc_rtl::verify::verify(function, globals) {
                _ = self.dumps.write_rtl();
                panic!("invalid RTL: {fault}");
            }
        }
    }

    /// Runs the last passes, and writes each function as soon as those before it are written.
    fn finish(&self, passes: Range<usize>, module: Module, output: &mut File) -> io::Result<Vec<Message>> {
        let size = insn_count(&module);
        let globals = &*Box::leak(Box::new(module.globals));
        let writer = UnitWriter::new(globals, self.source.places);
        let debug = DebugWriter::new(self.source, globals);
        let mut opening = writer.opening();
        debug.iter().for_each(|debug| debug.opening(&mut opening));
        let queue = Mutex::new(OrderedOutput::new(output));
        queue.lock().unwrap().put(0, opening, Vec::new());
        let count = module.functions.len();
        threads::for_each(module.functions.into_iter().zip(1..), size, |(mut function, position)| {
            self.function_passes(passes.clone(), &mut function, globals);
            let name = Some(&*globals.symbols[function.symbol].name);
            let number = position as u32;
            let write = || self.timers.stage("final", name, || writer.function(&function, number));
            let text = match ((!has_failed(&function)).then(write), &debug) {
                (Some(listing), Some(debug)) => {
                    self.timers.stage("debug", name, || debug.annotate(&function, number, listing))
                }
                (listing, _) => listing.map(|listing| listing.text).unwrap_or_default(),
            };
            queue.lock().unwrap().put(position, text, located_messages(&mut function));
        });
        let mut closing = self.timers.stage("data", None, || writer.closing());
        if let Some(debug) = debug {
            self.timers.stage("dwarf", None, || debug.closing(&mut closing));
        }
        let mut queue = queue.into_inner().unwrap();
        queue.put(count + 1, closing, Vec::new());
        queue.written.and_then(|()| queue.output.flush()).map(|()| queue.messages)
    }
}

/// The end of the run of passes that are scheduled together with the one at `start`.
fn group_end(start: usize) -> usize {
    if matches!(PIPELINE[start].action, Action::Module(_)) {
        return start + 1;
    }
    let others = start + 1..PIPELINE.len();
    others.clone().find(|&number| !matches!(PIPELINE[number].action, Action::Function(_))).unwrap_or(others.end)
}

fn insn_count(module: &Module) -> usize {
    module.functions.iter().map(Function::value_count).sum()
}

/// Takes the function's messages, with their places as the source knows them.
fn located_messages(function: &mut Function) -> Vec<Message> {
    let mut messages = std::mem::take(&mut function.messages);
    for Message { loc, notes, .. } in &mut messages {
        for loc in notes.iter_mut().map(|note| &mut note.loc).chain([loc]) {
            *loc = function.source_loc(*loc);
        }
    }
    messages
}

fn has_failed(function: &Function) -> bool {
    function.messages.iter().any(|message| matches!(message.severity, Severity::Error | Severity::Fatal))
}

fn is_checking(globals: &Globals) -> bool {
    cfg!(debug_assertions) || globals.options.has(Flag::Checking)
}

/// Writes numbered pieces in their order, whatever order they are finished in.
struct OrderedOutput<'a> {
    output: BufWriter<&'a mut File>,
    written: io::Result<()>,
    messages: Vec<Message>,
    next: usize,
    waiting: BTreeMap<usize, (Vec<u8>, Vec<Message>)>,
}

impl<'a> OrderedOutput<'a> {
    fn new(output: &'a mut File) -> Self {
        let output = BufWriter::with_capacity(64 << 10, output);
        Self { output, written: Ok(()), messages: Vec::new(), next: 0, waiting: BTreeMap::new() }
    }

    fn put(&mut self, position: usize, text: Vec<u8>, messages: Vec<Message>) {
        self.waiting.insert(position, (text, messages));
        while let Some((text, messages)) = self.waiting.remove(&self.next) {
            if self.written.is_ok() {
                self.written = self.output.write_all(&text);
            }
            self.messages.extend(messages);
            self.next += 1;
        }
    }
}
