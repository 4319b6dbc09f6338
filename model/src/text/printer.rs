//! Expressions in C's notation.
//!
//! Nodes have no signedness, so each is given the one that a reader would infer from the variables below it, and a
//! cast is printed only where an operation needs another. Literals have none of their own and take their neighbour's.

use rustc_hash::{FxHashMap, FxHashSet};

use super::{Dialect, names};
use crate::expr::{mask, signed};
use crate::{BinaryOp, Expr, Kind, Mark, Model, Notation, OFFSET_BITS, POINTER_BITS, Sort, Variable};

/// Prints expressions and formulas over a table of variables.
pub struct Printer<'a> {
    variables: &'a [Variable],
    marks: &'a [Mark],
    files: &'a [String],
    /// Replace the variables' own names in the exact dialect.
    spellings: Vec<String>,
    dialect: Dialect,
}

impl<'a> Printer<'a> {
    /// For the variables of a model or of a system.
    pub fn new(variables: &'a [Variable]) -> Printer<'a> {
        Printer { variables, marks: &[], files: &[], spellings: Vec::new(), dialect: Dialect::C }
    }

    /// Also names the places that atoms mention.
    pub fn of_model(model: &'a Model) -> Printer<'a> {
        Printer { marks: &model.marks, files: &model.files, ..Printer::new(&model.variables) }
    }

    pub(super) fn exact(model: &'a Model) -> Printer<'a> {
        Printer { spellings: names::variable_names(model), dialect: Dialect::Exact, ..Printer::of_model(model) }
    }

    /// The text grows with the number of distinct subexpressions: large shared ones are named by a `let`.
    pub fn expression(&self, expr: Expr) -> String {
        self.value(expr, Notation::Signed)
    }

    /// An expression whose literals are read in this notation, such as one that is assigned to a variable.
    pub fn value(&self, expr: Expr, notation: Notation) -> String {
        self.text(expr, notation).text
    }

    /// An expression that shows its own width.
    pub(super) fn typed(&self, expr: Expr) -> String {
        self.whole(expr, |layout| layout.convert(expr, layout.natural(expr).unwrap_or(Notation::Pointer))).text
    }

    pub(super) fn text(&self, expr: Expr, notation: Notation) -> Text {
        self.whole(expr, |layout| layout.print(expr, notation))
    }

    pub(super) fn variable(&self, id: crate::VarId) -> &str {
        self.spellings.get(id.index()).unwrap_or(&self.variables[id].name)
    }

    pub(super) fn mark(&self, mark: &Mark) -> String {
        match mark {
            Mark::Line(file, line) if file.index() == 0 => format!("reach({line})"),
            Mark::Line(file, line) => format!("reach({}:{line})", names::string(&self.files[*file])),
            Mark::Label(label) => format!("reach({})", names::spell(label)),
            Mark::Call(function) => format!("call({})", names::spell(function)),
            Mark::Return(function) => format!("return({})", names::spell(function)),
        }
    }

    fn whole(&self, root: Expr, body: impl Fn(&Layout) -> Text) -> Text {
        let mut layout = Layout { printer: self, notations: FxHashMap::default(), bound: FxHashMap::default() };
        let definitions = layout.prepare(root);
        if definitions.is_empty() {
            return body(&layout);
        }
        Text::new(POSTFIX, format!("(let {} in {})", definitions.join(", "), body(&layout).text))
    }
}

const CHOICE: u8 = 1;
pub const OR: u8 = 4;
pub const AND: u8 = 5;
const BITWISE: u8 = 7;
const COMPARISON: u8 = 8;
const SHIFT: u8 = 9;
const SUM: u8 = 10;
const PRODUCT: u8 = 11;
pub const PREFIX: u8 = 12;
const POSTFIX: u8 = 13;

/// Text with the precedence of its outermost operator.
pub struct Text {
    pub level: u8,
    pub text: String,
}

impl Text {
    pub fn new(level: u8, text: impl Into<String>) -> Text {
        Text { level, text: text.into() }
    }

    /// As the operand of something that needs at least this precedence.
    pub fn at(self, level: u8) -> String {
        if self.level >= level { self.text } else { format!("({})", self.text) }
    }
}

/// Up to this size an expression is written out as a tree.
const PLAIN_SIZE: u32 = 120;
/// Deeper subexpressions get names, so that neither printing nor reading recurses far.
const MAX_DEPTH: u32 = 40;

/// What is known about the nodes of one expression.
struct Layout<'a> {
    printer: &'a Printer<'a>,
    notations: FxHashMap<Expr, Notation>,
    bound: FxHashMap<Expr, usize>,
}

impl Layout<'_> {
    /// Infers notations from the leaves up, and returns the definitions of the nodes that get names.
    fn prepare(&mut self, root: Expr) -> Vec<String> {
        let (order, shared) = operands_first(root);
        let mut depths: FxHashMap<Expr, u32> = FxHashMap::default();
        let mut definitions = Vec::new();
        for expr in order {
            self.notations.extend(self.infer(expr).map(|notation| (expr, notation)));
            let continues_stores = |position: usize| position == 0 && matches!(expr.kind(), Kind::Store(..));
            let below = expr.kind().operands().enumerate();
            let depth = below.map(|(at, operand)| depths[&operand] + u32::from(!continues_stores(at))).max();
            let mut depth = depth.unwrap_or(0);
            let is_repeated = root.size() > PLAIN_SIZE && expr.size() > 5 && shared.contains(&expr);
            if expr != root && (is_repeated || depth > MAX_DEPTH) {
                let notation = self.typed(expr);
                definitions.push(format!("${} = {}", definitions.len() + 1, self.convert(expr, notation).text));
                self.notations.insert(expr, notation);
                self.bound.insert(expr, definitions.len());
                depth = 0;
            }
            depths.insert(expr, depth);
        }
        definitions
    }

    fn infer(&self, expr: Expr) -> Option<Notation> {
        use BinaryOp::*;
        Some(match expr.kind() {
            _ if expr.sort() == Sort::Bool => Notation::Unsigned,
            Kind::Const(_) | Kind::Filled(_) => return None,
            Kind::Ite(_, then, otherwise) => return self.common(then, otherwise),
            Kind::Store(array, ..) => return self.natural(array),
            Kind::Var(variable) => match self.printer.variables[variable].notation {
                Notation::Float(_) => Notation::Unsigned,
                notation => notation,
            },
            Kind::Not(of) | Kind::Select(of, _) | Kind::Binary(Shl, of, _) => self.typed(of),
            Kind::Binary(Concat, _, lower) if is_pointer(expr, lower) => Notation::Pointer,
            Kind::Binary(SDiv | SRem | AShr, ..) | Kind::SignExtend(_) => Notation::Signed,
            Kind::Binary(UDiv | URem | LShr | Concat | Float(_), ..) => Notation::Unsigned,
            Kind::Binary(_, left, right) => self.common(left, right).unwrap_or(Notation::Signed),
            Kind::ZeroExtend(_) if expr.width() == 32 => Notation::Signed,
            Kind::Extract(of, 0) if !is_pointer(of, expr) && self.typed(of) == Notation::Signed => Notation::Signed,
            _ => Notation::Unsigned,
        })
    }

    /// `None` for a literal, or a choice between literals.
    fn natural(&self, expr: Expr) -> Option<Notation> {
        self.notations.get(&expr).copied()
    }

    fn typed(&self, expr: Expr) -> Notation {
        self.natural(expr).unwrap_or(Notation::Signed)
    }

    fn common(&self, left: Expr, right: Expr) -> Option<Notation> {
        let both = [self.natural(left), self.natural(right)];
        [Notation::Pointer, Notation::Unsigned, Notation::Signed].into_iter().find(|it| both.contains(&Some(*it)))
    }

    fn is_c(&self) -> bool {
        self.printer.dialect == Dialect::C
    }

    /// The expression in its natural notation; a literal in `wanted`.
    fn print(&self, expr: Expr, wanted: Notation) -> Text {
        if let Some(number) = self.bound.get(&expr) {
            return Text::new(POSTFIX, format!("${number}"));
        }
        let notation = self.natural(expr).unwrap_or(wanted);
        let word = |text: String| Text::new(POSTFIX, text);
        match expr.kind() {
            Kind::Const(bits) => self.literal(bits, expr.sort(), wanted),
            Kind::Var(variable) => word(self.printer.variable(variable).into()),
            Kind::Input(number) => word(format!("$input{number}")),
            Kind::Symbol(number) => word(format!("$symbol{number}")),
            Kind::Thread => word("$thread".into()),
            Kind::Terminated => word("terminated".into()),
            Kind::At(id) => {
                word(self.printer.marks.get(id.index()).map_or("$mark".into(), |mark| self.printer.mark(mark)))
            }
            Kind::Not(of) => self.negation(of),
            Kind::Binary(BinaryOp::Concat, upper, lower) => word(self.concatenation(expr, upper, lower)),
            Kind::Binary(BinaryOp::Float(operation), left, right) => {
                let mut operands = vec![self.convert(left, self.natural(left).unwrap_or_default()).text];
                operands.extend((!operation.function.is_unary()).then(|| self.print(right, Notation::Unsigned).text));
                word(format!("{}({})", operation.name(), operands.join(", ")))
            }
            Kind::Binary(op, left, right) if op.is_comparison() => self.comparison(op, left, right, false),
            Kind::Binary(op, left, right) => self.wrapped(expr, self.arithmetic(op, left, right, notation)),
            Kind::Ite(condition, then, otherwise) => {
                let condition = self.print(condition, notation).at(OR);
                let (then, otherwise) = (self.print(then, notation).at(OR), self.print(otherwise, notation).text);
                Text::new(CHOICE, format!("{condition} ? {then} : {otherwise}"))
            }
            Kind::Extract(of, low) => self.extraction(expr, of, low),
            Kind::ZeroExtend(_) | Kind::SignExtend(_) => self.convert(expr, notation),
            Kind::Select(array, index) => {
                word(format!("{}[{}]", self.convert(array, notation).at(POSTFIX), self.index(index)))
            }
            Kind::Store(..) => word(self.stores(expr, notation)),
            Kind::Filled(element) => {
                word(format!("filled({}, {})", names::type_name(expr.sort(), wanted), self.print(element, wanted).text))
            }
        }
    }

    /// The expression with a width of its own and this signedness.
    fn convert(&self, expr: Expr, notation: Notation) -> Text {
        let operand = match (self.extended(expr), self.natural(expr)) {
            (Some(narrow), _) => narrow,
            (_, Some(natural)) if same_sign(natural, notation) => return self.print(expr, notation),
            (_, None) if self.is_c() && expr.width() == 32 && notation == Notation::Signed => {
                return self.print(expr, notation);
            }
            _ => self.print(expr, notation),
        };
        self.cast(expr.sort(), notation, operand)
    }

    /// What an extension extends, with the signedness that makes a widening do the same.
    fn extended(&self, expr: Expr) -> Option<Text> {
        match expr.kind() {
            _ if self.bound.contains_key(&expr) => None,
            Kind::ZeroExtend(of) => Some(self.convert(of, Notation::Unsigned)),
            Kind::SignExtend(of) => Some(self.convert(of, Notation::Signed)),
            _ => None,
        }
    }

    fn cast(&self, sort: Sort, notation: Notation, operand: Text) -> Text {
        let name = match (sort, notation == Notation::Signed) {
            (Sort::Bits(32), true) if self.is_c() => "int".into(),
            (Sort::Bits(32), false) if self.is_c() => "unsigned".into(),
            (Sort::Bits(width), true) if self.is_c() => format!("int{width}_t"),
            (Sort::Bits(width), false) if self.is_c() => format!("uint{width}_t"),
            _ => names::type_name(sort, notation),
        };
        Text::new(PREFIX, format!("({name}){}", operand.at(PREFIX)))
    }

    /// C would compute a narrow result as an `int`.
    fn wrapped(&self, expr: Expr, text: Text) -> Text {
        use BinaryOp::*;
        let can_overflow = matches!(expr.kind(), Kind::Not(_) | Kind::Binary(Add | Sub | Mul | Shl, ..));
        if self.is_c() && can_overflow && expr.width() < 32 {
            self.cast(expr.sort(), self.typed(expr), text)
        } else {
            text
        }
    }

    fn literal(&self, bits: u128, sort: Sort, notation: Notation) -> Text {
        let value = signed(bits, sort.width());
        match notation {
            _ if sort == Sort::Bool => Text::new(POSTFIX, (bits == 1).to_string()),
            Notation::Signed => Text::new(if value < 0 { PREFIX } else { POSTFIX }, value.to_string()),
            Notation::Pointer if sort.width() == POINTER_BITS && bits >> OFFSET_BITS != 0 => self.address(bits),
            _ if bits > 0x7fff_ffff => Text::new(POSTFIX, format!("{bits:#x}")),
            _ => Text::new(POSTFIX, bits.to_string()),
        }
    }

    fn address(&self, bits: u128) -> Text {
        let (block, offset) = (bits >> OFFSET_BITS, bits & mask(OFFSET_BITS));
        let is_owner = |variable: &&Variable| variable.block.map(u128::from) == Some(block) && !variable.hidden;
        match (self.is_c().then(|| self.printer.variables.iter().find(is_owner)).flatten(), offset) {
            (Some(object), 0) => Text::new(PREFIX, format!("&{}", object.name)),
            (Some(object), _) => Text::new(SUM, format!("(char *)&{} + {offset}", object.name)),
            (None, _) => Text::new(POSTFIX, format!("pointer({block}, {offset})")),
        }
    }

    fn negation(&self, of: Expr) -> Text {
        match of.kind() {
            Kind::Binary(op, left, right) if op.is_comparison() && !self.bound.contains_key(&of) => {
                self.comparison(op, left, right, true)
            }
            _ if of.sort() == Sort::Bool => {
                Text::new(PREFIX, format!("!{}", self.print(of, Notation::Signed).at(PREFIX)))
            }
            _ => self.wrapped(!of, Text::new(PREFIX, format!("~{}", self.convert(of, self.typed(of)).at(PREFIX)))),
        }
    }

    /// Two operands whose common signedness is that of `notation`.
    fn operands(&self, left: Expr, right: Expr, notation: Notation) -> [Text; 2] {
        let agrees = |expr| self.natural(expr).is_some_and(|natural| same_sign(natural, notation));
        let leader = [left, right].into_iter().find(|&expr| agrees(expr));
        let leader = leader.or([left, right].into_iter().find(|&expr| self.natural(expr).is_some())).unwrap_or(left);
        [left, right].map(|expr| {
            let is_promoted = self.is_c() && expr.width() == 32 && notation == Notation::Signed;
            let yields = self.natural(expr).is_none() || (notation != Notation::Signed && expr.width() >= 32);
            is_promoted.then(|| self.extended(expr)).flatten().unwrap_or_else(|| {
                if expr != leader && yields { self.print(expr, notation) } else { self.convert(expr, notation) }
            })
        })
    }

    fn comparison(&self, op: BinaryOp, left: Expr, right: Expr, negated: bool) -> Text {
        let notation = match (op, self.common(left, right)) {
            (BinaryOp::Eq, Some(common)) | (BinaryOp::Ult, Some(common @ Notation::Pointer)) => common,
            (BinaryOp::Ult, _) => Notation::Unsigned,
            _ => Notation::Signed,
        };
        let [first, second] = self.operands(left, right, notation).map(|operand| operand.at(SHIFT));
        let (left_is_literal, right_is_literal) = (left.as_const().is_some(), right.as_const().is_some());
        let text = match (op, negated) {
            (BinaryOp::Eq, _) => {
                // The node's order follows the numbers of variables, which a reader does not see.
                let swaps = !right_is_literal && left.size() == right.size() && second < first;
                let (first, second) = if swaps { (second, first) } else { (first, second) };
                format!("{first} {} {second}", if negated { "!=" } else { "==" })
            }
            (_, false) if left_is_literal => format!("{second} > {first}"),
            (_, false) => format!("{first} < {second}"),
            (_, true) if right_is_literal => format!("{first} >= {second}"),
            (_, true) => format!("{second} <= {first}"),
        };
        Text::new(COMPARISON, text)
    }

    fn arithmetic(&self, op: BinaryOp, left: Expr, right: Expr, notation: Notation) -> Text {
        use BinaryOp::*;
        let notation =
            if notation == Notation::Pointer && right.as_const().is_some() { Notation::Unsigned } else { notation };
        let is_negative = |constant: Expr| constant.as_const().is_some_and(|bits| signed(bits, constant.width()) < 0);
        let (symbol, level) = match op {
            Add if is_negative(right) && !is_negative(-right) => return self.arithmetic(Sub, left, -right, notation),
            Sub if left.as_const() == Some(0) => {
                return Text::new(PREFIX, format!("-{}", self.convert(right, notation).at(POSTFIX)));
            }
            And if left.sort() == Sort::Bool => ("&&", AND),
            Or if left.sort() == Sort::Bool => ("||", OR),
            And => ("&", BITWISE),
            Or => ("|", BITWISE),
            Xor => ("^", BITWISE),
            Add => ("+", SUM),
            Sub => ("-", SUM),
            Mul => ("*", PRODUCT),
            UDiv | SDiv => ("/", PRODUCT),
            URem | SRem => ("%", PRODUCT),
            Shl => ("<<", SHIFT),
            _ => (">>", SHIFT),
        };
        let [first, second] = match level {
            SHIFT => [self.convert(left, notation), self.print(right, Notation::Unsigned)],
            _ => self.operands(left, right, notation),
        };
        // Parentheses also go where C's precedence surprises.
        let clear = match level {
            BITWISE | SHIFT => PREFIX,
            OR => AND + 1,
            _ => level + 1,
        };
        let chains = |operand: Expr| matches!(operand.kind(), Kind::Binary(inner, ..) if inner == op);
        let first = first.at(if chains(left) || level >= SUM { level } else { clear });
        let second = second.at(if chains(right) && level <= AND && self.is_c() { level } else { clear });
        Text::new(level, format!("{first} {symbol} {second}"))
    }

    fn concatenation(&self, whole: Expr, upper: Expr, lower: Expr) -> String {
        if is_pointer(whole, lower) {
            let [block, offset] = [upper, lower].map(|part| self.print(part, Notation::Unsigned).text);
            return format!("pointer({block}, {offset})");
        }
        let [upper, lower] = [upper, lower].map(|part| self.convert(part, self.natural(part).unwrap_or_default()).text);
        format!("concat({upper}, {lower})")
    }

    fn extraction(&self, part: Expr, whole: Expr, low: u32) -> Text {
        let operand = self.convert(whole, self.typed(whole));
        let high = low + part.width() - 1;
        let call = match (low, high + 1) {
            (0, OFFSET_BITS) if whole.width() == POINTER_BITS => format!("offset({})", operand.text),
            (OFFSET_BITS, POINTER_BITS) if whole.width() == POINTER_BITS => format!("block({})", operand.text),
            (0, _) => return self.cast(part.sort(), self.typed(part), operand),
            _ => format!("bits({}, {high}, {low})", operand.text),
        };
        Text::new(POSTFIX, call)
    }

    fn index(&self, index: Expr) -> String {
        let narrow = self.is_c().then(|| self.extended(index)).flatten();
        narrow.unwrap_or_else(|| self.print(index, Notation::Pointer)).text
    }

    fn stores(&self, mut array: Expr, notation: Notation) -> String {
        let mut cells = Vec::new();
        while let Kind::Store(before, index, element) = array.kind()
            && !self.bound.contains_key(&array)
        {
            cells.push(format!("[{}] = {}", self.index(index), self.print(element, notation).text));
            array = before;
        }
        cells.reverse();
        format!("{}{{{}}}", self.print(array, notation).at(POSTFIX), cells.join(", "))
    }
}

fn same_sign(first: Notation, second: Notation) -> bool {
    (first == Notation::Signed) == (second == Notation::Signed)
}

fn is_pointer(whole: Expr, lower: Expr) -> bool {
    whole.width() == POINTER_BITS && lower.width() == OFFSET_BITS
}

/// The distinct subexpressions, each after its operands, and those of them that are used more than once.
fn operands_first(root: Expr) -> (Vec<Expr>, FxHashSet<Expr>) {
    let (mut order, mut seen, mut shared) = (Vec::new(), FxHashSet::default(), FxHashSet::default());
    let mut pending = vec![(root, false)];
    while let Some((expr, is_expanded)) = pending.pop() {
        if is_expanded {
            order.push(expr);
        } else if seen.insert(expr) {
            pending.push((expr, true));
            pending.extend(expr.kind().operands().rev().map(|operand| (operand, false)));
        } else {
            shared.insert(expr);
        }
    }
    (order, shared)
}
