//! The one scan that every function gets. It finds the blocks that need lowering and what the frame must provide.

use crate::arguments::has_stack_parts;
use crate::capabilities::{Answer, Capabilities};
use crate::operation::has_rows;
use rucc_modes::Mode;
use rucc_options::Warning;
use rucc_rtl::{Block, Code, FrameNeeds, Function, Globals, Value};
use rucc_tokens::{Message, Severity};

#[derive(Default)]
pub struct Survey {
    /// Those with something to lower, in the order of their ids.
    pub blocks: Vec<Block>,
    pub has_alloca: bool,
    pub has_sibcall: bool,
    frame: FrameNeeds,
    messages: Vec<Message>,
}

impl Survey {
    pub fn take(function: &mut Function, globals: &Globals, capabilities: &Capabilities) -> Self {
        let mut survey = Self { frame: function.frame, ..Self::default() };
        for block in function.live_blocks() {
            let mut needs_lowering = block == Block::ENTRY && has_stack_parts(&function.signature);
            for value in function[block].all_insns() {
                needs_lowering |= match has_rows(function.code(value)) {
                    true => !matches!(capabilities.answer(function, value), Answer::Pattern),
                    false => survey.note(function, globals, value),
                };
            }
            if needs_lowering {
                survey.blocks.push(block);
            }
        }
        function.frame = survey.frame;
        function.messages.append(&mut survey.messages);
        survey
    }

    /// Notes an instruction that is outside the capability table, and says whether it needs lowering.
    fn note(&mut self, function: &Function, globals: &Globals, value: Value) -> bool {
        match function.code(value) {
            Code::Phi => return function.mode(value) == Mode::TI,
            Code::Switch => return true,
            code @ (Code::Call | Code::Sibcall) => {
                let signature = &function.call_data(value).signature;
                match code {
                    Code::Call => crate::frame::reserve_outgoing(&mut self.frame, signature),
                    _ => self.has_sibcall = true,
                }
                self.report_call(function, globals, value);
                return has_stack_parts(signature);
            }
            Code::Alloca => (self.has_alloca, self.frame.is_dynamic) = (true, true),
            Code::StackRestore => self.frame.is_dynamic = true,
            Code::FrameAddress | Code::Receiver => self.frame.exposes_frame_pointer = true,
            _ => {}
        }
        false
    }

    /// Reports a call to a function with the `error` or `warning` attribute.
    fn report_call(&mut self, function: &Function, globals: &Globals, call: Value) {
        let Some(callee) = function.direct_callee(call).map(|callee| &globals.symbols[callee]) else { return };
        let Some(extras) = &callee.extras else { return };
        let warning = Severity::Warning(Some(Warning::AttributeWarning));
        for (attribute, severity, text) in
            [("error", Severity::Error, &extras.call_error), ("warning", warning, &extras.call_warning)]
        {
            let Some(text) = text else { continue };
            let name = String::from_utf8_lossy(&callee.name);
            let text = format!("call to '{name}' declared with attribute {attribute}: {text}");
            self.messages.push(Message::new(severity, function.loc_of(call), text));
        }
    }
}
