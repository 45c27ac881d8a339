//! Prints the tree for `-fdump-tree-original` and `-fdump-translation-unit`.

use crate::constant::{Constant, evaluate};
use crate::*;
use cranelift_entity::EntityList;
use rucc_tokens::Names;

/// Indentation stops growing here, so that a dump stays linear in the size of the tree.
const DEEPEST_INDENT: usize = 40;

/// The body of each function, in C's notation with every conversion shown.
pub fn dump_original(unit: &Unit, names: &Names) -> String {
    let mut printer = Printer::new(unit, names);
    for (decl, data) in &unit.decls {
        if let DeclKind::Function(Some(function)) = &data.kind {
            let params: Vec<_> = function.params.iter().map(|param| printer.declaration(param.decl)).collect();
            printer.line(format!(";; Function {} ({})", printer.name(decl), params.join(", ")));
            printer.statement(function.body);
            printer.line("");
        }
    }
    printer.text
}

/// The records and enumerations with their layout, then the declarations of the file scope.
pub fn dump_translation_unit(unit: &Unit, names: &Names) -> String {
    let mut printer = Printer::new(unit, names);
    for record in unit.types.records.values().filter(|record| record.is_complete) {
        printer.record(record);
    }
    for data in unit.types.enums.values() {
        let Some(underlying) = data.underlying else { continue };
        let enumerators: Vec<_> = data.enumerators.iter().map(|&decl| printer.definition(decl)).collect();
        let tag = data.tag.map_or("<anonymous>".into(), |tag| names.text(tag));
        printer.line(format!("enum {tag} : {} {{ {} }};", printer.types.spell(underlying), enumerators.join(", ")));
    }
    for &decl in unit.globals.iter().filter(|&&decl| !matches!(unit.decls[decl].kind, DeclKind::Enumerator(_))) {
        let text = printer.definition(decl);
        printer.line(text + ";");
    }
    printer.text
}

struct Printer<'a> {
    unit: &'a Unit,
    names: &'a Names,
    types: TypeNames<'a>,
    text: String,
    indent: usize,
}

impl<'a> Printer<'a> {
    fn new(unit: &'a Unit, names: &'a Names) -> Self {
        Self { unit, names, types: TypeNames::new(unit, names), text: String::new(), indent: 0 }
    }

    fn line(&mut self, text: impl AsRef<str>) {
        self.text += &format!("{:1$}{2}\n", "", 2 * self.indent.min(DEEPEST_INDENT), text.as_ref());
    }

    fn name(&self, decl: Decl) -> String {
        self.unit.decls[decl].name.map_or_else(|| format!("D.{}", decl.as_u32()), |name| self.names.text(name).into())
    }

    fn label(&self, label: Label) -> String {
        self.unit.labels[label]
            .name
            .map_or_else(|| format!("L.{}", label.as_u32()), |name| self.names.text(name).into())
    }

    fn declaration(&self, decl: Decl) -> String {
        self.types.declaration(self.unit.decls[decl].ty, &self.name(decl))
    }

    fn record(&mut self, record: &RecordData) {
        let tag = record.tag.map_or("<anonymous>".into(), |tag| self.names.text(tag));
        let keyword = if record.is_union { "union" } else { "struct" };
        self.line(format!("{keyword} {tag} {{  // size {}, alignment {}", record.size, record.align));
        for field in &record.fields {
            let declaration =
                self.types.declaration(field.ty, &field.name.map_or("".into(), |name| self.names.text(name)));
            self.line(match field.bits {
                Some(BitField { shift, width }) => {
                    format!("  {declaration} : {width};  // at {}, bit {shift}", field.offset)
                }
                None => format!("  {declaration};  // at {}", field.offset),
            });
        }
        self.line("};");
    }

    fn definition(&self, decl: Decl) -> String {
        let data = &self.unit.decls[decl];
        let storage = match data.kind {
            DeclKind::Enumerator(value) => return format!("{} = {value}", self.name(decl)),
            DeclKind::Typedef => {
                return format!("typedef {}", self.types.without_typedefs().declaration(data.ty, &self.name(decl)));
            }
            DeclKind::Local(_) => "",
            _ if data.linkage != Linkage::External => "static ",
            _ if data.flags.contains(DeclFlags::DEFINED) => "",
            _ => "extern ",
        };
        let initializer = data.initializer().map(|initializer| format!(" = {}", self.initializer(initializer)));
        format!("{storage}{}{}", self.declaration(decl), initializer.unwrap_or_default())
    }

    fn initializer(&self, initializer: Initializer) -> String {
        let pieces = self.unit.initializers[initializer].pieces.iter().map(|piece| {
            let value = match piece.value {
                PieceValue::Expr(value) => self.expression(value),
                PieceValue::BitField(value, bits) => {
                    format!("bits {}+{} {}", bits.shift, bits.width, self.expression(value))
                }
                PieceValue::Bytes(string, size) => {
                    format!("\"{}\"", self.unit.strings[string][..size as usize].escape_ascii())
                }
                PieceValue::Zero(size) => format!("{size} zero bytes"),
                PieceValue::Repeat { size, count } => format!("{size} bytes {count} more times"),
            };
            format!("@{}: {value}", piece.offset)
        });
        format!("{{{}}}", pieces.collect::<Vec<_>>().join(", "))
    }

    fn nested(&mut self, heading: impl AsRef<str>, body: Stmt) {
        self.line(heading);
        self.indent += 1;
        self.statement(body);
        self.indent -= 1;
    }

    fn statement(&mut self, stmt: Stmt) {
        let optional = |expr: Option<Expr>| expr.map(|expr| format!(" {}", self.expression(expr))).unwrap_or_default();
        match &self.unit.stmts[stmt].kind {
            StmtKind::Empty => self.line(";"),
            StmtKind::Expr(expr) => self.line(self.expression(*expr) + ";"),
            StmtKind::Block { items, .. } => {
                self.line("{");
                self.indent += 1;
                items.as_slice(&self.unit.stmt_lists).iter().for_each(|&item| self.statement(item));
                self.indent -= 1;
                self.line("}");
            }
            StmtKind::Declare(decl) => self.line(self.definition(*decl) + ";"),
            StmtKind::If(condition, then, otherwise) => {
                self.nested(format!("if ({})", self.expression(*condition)), *then);
                otherwise.iter().for_each(|&otherwise| self.nested("else", otherwise));
            }
            StmtKind::Loop { condition, step, body, tests_first: true, .. } => {
                self.nested(format!("for (;{};{})", optional(*condition), optional(*step)), *body);
            }
            StmtKind::Loop { condition, body, .. } => {
                let closing = format!("while{};", optional(*condition));
                self.nested("do", *body);
                self.line(closing);
            }
            StmtKind::Switch(switch) => {
                let cases = switch.cases.iter().map(|case| match case.low == case.high {
                    true => format!("{}: {}", case.low, self.label(case.label)),
                    false => format!("{} ... {}: {}", case.low, case.high, self.label(case.label)),
                });
                let cases: Vec<_> =
                    cases.chain(switch.default.map(|label| format!("default: {}", self.label(label)))).collect();
                self.nested(format!("switch ({}) <{}>", self.expression(switch.value), cases.join(", ")), switch.body);
            }
            StmtKind::Label(label) => self.line(self.label(*label) + ":"),
            StmtKind::Goto(label) => self.line(format!("goto {};", self.label(*label))),
            StmtKind::ComputedGoto(target) => self.line(format!("goto *{};", self.expression(*target))),
            StmtKind::Break => self.line("break;"),
            StmtKind::Continue => self.line("continue;"),
            StmtKind::Return(value) => self.line(format!("return{};", optional(*value))),
            StmtKind::Asm(asm) => {
                let operands = |operands: &[AsmOperand]| {
                    let each = |operand: &AsmOperand| {
                        format!("{} ({})", self.string(operand.constraint), self.expression(operand.value))
                    };
                    operands.iter().map(each).collect::<Vec<_>>().join(", ")
                };
                self.line(format!(
                    "asm ({} : {} : {});",
                    self.string(asm.template),
                    operands(&asm.outputs),
                    operands(&asm.inputs)
                ));
            }
        }
    }

    fn string(&self, string: StringId) -> String {
        format!("\"{}\"", self.unit.text(string).escape_ascii())
    }

    fn arguments(&self, arguments: EntityList<Expr>) -> String {
        let arguments = arguments.as_slice(&self.unit.expr_lists).iter().map(|&argument| self.expression(argument));
        arguments.collect::<Vec<_>>().join(", ")
    }

    fn expression(&self, expr: Expr) -> String {
        let ExprData { kind, ty, .. } = self.unit.exprs[expr];
        let show = |operand| self.expression(operand);
        let infix = |left, op: &str, right| format!("({} {op} {})", show(left), show(right));
        match kind {
            ExprKind::Error => "<error>".to_owned(),
            ExprKind::Integer(_) | ExprKind::Bytes(_) => match evaluate(self.unit, expr) {
                Some(Constant::Integer(value)) => value.to_string(),
                Some(Constant::Float(bits)) => self.unit.types.mode(ty).format().text(bits),
                other => format!(
                    "({}) {:02x?}",
                    self.types.spell(ty),
                    other.and_then(|value| value.to_bytes(&self.unit.types, ty)).unwrap_or_default()
                ),
            },
            ExprKind::Name(decl) => self.name(decl),
            ExprKind::String(string) => self.string(string),
            ExprKind::Deref(pointer) => format!("(*{})", show(pointer)),
            ExprKind::Member(whole, index) => {
                let name = self
                    .unit
                    .types
                    .record(self.unit.exprs[whole].ty)
                    .and_then(|record| record.fields[index as usize].name);
                format!("{}.{}", show(whole), name.map_or(index.to_string().into(), |name| self.names.text(name)))
            }
            ExprKind::CompoundLiteral(decl) => format!("<<{}>>", self.definition(decl)),
            ExprKind::Real(whole) => format!("(__real__ {})", show(whole)),
            ExprKind::Imaginary(whole) => format!("(__imag__ {})", show(whole)),
            ExprKind::Lane(vector, index) => format!("{}[{}]", show(vector), show(index)),
            ExprKind::AddressOf(place) => format!("&{}", show(place)),
            ExprKind::LabelAddress(label) => format!("&&{}", self.label(label)),
            ExprKind::Convert(operand) => format!("({}) {}", self.types.spell(ty), show(operand)),
            ExprKind::Splat(lane) => format!("splat({})", show(lane)),
            ExprKind::MakeComplex(real, imaginary) => format!("complex({}, {})", show(real), show(imaginary)),
            ExprKind::Unary(op, operand) => format!("{}{}", ["-", "~", "!"][op as usize], show(operand)),
            ExprKind::Binary(op, left, right) => infix(left, op.spelling(), right),
            ExprKind::AndAlso(left, right) => infix(left, "&&", right),
            ExprKind::OrElse(left, right) => infix(left, "||", right),
            ExprKind::Conditional(condition, then, otherwise) => {
                format!("({} ? {} : {})", show(condition), show(then), show(otherwise))
            }
            ExprKind::Comma(left, right) => infix(left, ",", right),
            ExprKind::Assign(target, value) => infix(target, "=", value),
            ExprKind::Update { op, target, yields_old_value: true, .. } => {
                format!("{}{}", show(target), op.spelling().repeat(2))
            }
            ExprKind::Update { op, target, operand, .. } => infix(target, &format!("{}=", op.spelling()), operand),
            ExprKind::Call(callee, arguments) => {
                format!("{}({})", show(callee).trim_start_matches('&'), self.arguments(arguments))
            }
            ExprKind::Builtin(builtin, arguments) => format!("<{builtin:?}>({})", self.arguments(arguments)),
            ExprKind::VaArg(list) => format!("va_arg({}, {})", show(list), self.types.spell(ty)),
            ExprKind::VariableSize(of) => format!("sizeof({})", self.types.spell(of)),
            ExprKind::Statements(block, value) => {
                let mut inner = Printer { indent: self.indent + 1, ..Printer::new(self.unit, self.names) };
                inner.statement(block);
                format!("({} {})", inner.text.trim(), value.map(show).unwrap_or_default())
            }
        }
    }
}
