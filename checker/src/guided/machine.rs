//! A model's state, and expressions evaluated in it. A value that depends on inputs has a term over them beside it.
//!
//! Invariant: a term, under the inputs of the run, has the value beside it. Arrays have concrete indices: one with a
//! term is pinned to its value.

use std::rc::Rc;
use std::sync::Arc;

use cverify_model::expr::{mask, signed};
use cverify_model::{
    ArrayValue, BinaryOp, Expr, Kind, LocationId, Model, POINTER_BITS, ProcedureId, Scope, Sort, TransitionId, Value,
    VarId,
};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::inputs::{Source, mix};
use crate::tuning::guided::{MAX_TERM_SIZE, MAX_UNTAKEN_SIZE, WORTH_REMEMBERING};

#[derive(Clone, Copy, Default)]
pub struct Scalar {
    pub bits: u128,
    pub term: Option<Expr>,
}

impl Scalar {
    pub fn constant(bits: u128) -> Scalar {
        Scalar { bits, term: None }
    }

    fn with(bits: u128, term: Expr) -> Scalar {
        Scalar { bits, term: Some(term).filter(|term| term.has_symbols() && term.size() <= MAX_TERM_SIZE) }
    }

    pub fn as_term(self, sort: Sort) -> Expr {
        self.term.unwrap_or_else(|| Expr::constant(self.bits, sort))
    }
}

#[derive(Clone, Default)]
pub struct Array {
    cells: FxHashMap<u128, Scalar>,
    default: Scalar,
    /// If its other cells are arbitrary, their index in [`Machine::arbitrary`].
    arbitrary: Option<usize>,
}

#[derive(Clone)]
pub enum Slot {
    Scalar(Scalar),
    Array(Rc<Array>),
}

impl From<&Value> for Slot {
    fn from(value: &Value) -> Slot {
        match value {
            Value::Scalar(bits) => Slot::Scalar(Scalar::constant(*bits)),
            Value::Array(array) => {
                let cells = array.cells().map(|(index, bits)| (index, Scalar::constant(bits))).collect();
                let default = Scalar::constant(array.default_element());
                Slot::Array(Rc::new(Array { cells, default, arbitrary: None }))
            }
        }
    }
}

impl Slot {
    fn scalar(&self) -> Scalar {
        if let Slot::Scalar(scalar) = self { *scalar } else { Scalar::default() }
    }

    /// Without the arbitrary cells.
    pub fn value(&self) -> Value {
        match self {
            Slot::Scalar(scalar) => Value::Scalar(scalar.bits),
            Slot::Array(array) => {
                let mut value = ArrayValue::filled(array.default.bits);
                array.cells.iter().for_each(|(&index, cell)| value.set(index, cell.bits));
                value.into()
            }
        }
    }
}

/// What every run of a model needs.
pub struct Code {
    pub model: Arc<Model>,
    /// Each variable's position among those of its scope.
    pub slots: Vec<usize>,
    /// The first values of the globals, of a thread's variables, and of each procedure's locals.
    first: Vec<Vec<Value>>,
    pub outgoing: Vec<Vec<Vec<TransitionId>>>,
}

fn scope_number(scope: Scope) -> usize {
    match scope {
        Scope::Global => 0,
        Scope::Thread => 1,
        Scope::Local(procedure) => 2 + procedure.index(),
    }
}

impl Code {
    pub fn new(model: &Arc<Model>) -> Code {
        let (mut first, mut slots) = (vec![Vec::new(); 2 + model.procedures.len()], Vec::new());
        for variable in &model.variables {
            let scope = &mut first[scope_number(variable.scope)];
            slots.push(scope.len());
            scope.push(variable.initial.and_then(Expr::closed_value).unwrap_or_else(|| Value::zero(variable.sort)));
        }
        Code { model: model.clone(), slots, first, outgoing: model.procedures.iter().map(|it| it.outgoing()).collect() }
    }
}

pub struct Frame {
    pub procedure: ProcedureId,
    pub location: LocationId,
    /// The call that it waits for.
    pub call: Option<TransitionId>,
    /// A hash of the calls that led here, from the start of the thread.
    pub context: u64,
    pub locals: Vec<Slot>,
}

pub struct Thread {
    /// The same in every run in which it is started the same way.
    pub identity: u64,
    pub own: Vec<Slot>,
    pub stack: Vec<Frame>,
    pub atomic: u32,
    pub has_children: bool,
}

/// An arbitrary array, whose cells become inputs as they are read.
struct Arbitrary {
    site: u64,
    context: u64,
    cells: FxHashMap<u128, usize>,
}

/// What an input of a step, or a global that starts arbitrary, has become.
#[derive(Clone, Copy)]
pub enum Drawn {
    Scalar(usize),
    Array(usize),
}

pub struct Machine<'a> {
    pub code: &'a Code,
    pub globals: Vec<Slot>,
    pub threads: Vec<Thread>,
    /// Those of [`Code::first`] that have been needed.
    first: Vec<Option<Vec<Slot>>>,
    pub source: Source<'a>,
    arbitrary: Vec<Arbitrary>,
    has_terms: bool,
    pub work: u64,
    /// About the step that is being evaluated: its thread, its place, and its inputs so far by number and sort.
    pub thread: usize,
    pub site: u64,
    pub inputs: SmallVec<[(u32, Sort, Drawn); 8]>,
    /// The step's inputs, where a run is made again and draws none.
    pub given: Vec<Slot>,
    /// Which inputs of the step are results of functions, a bit each.
    pub chosen: u64,
    /// Those that stay zero. A run on which the kernel changes something shows no fault, and would take the place of one that does.
    pub steady: u64,
    known: FxHashMap<Expr, Scalar>,
    /// The indices with terms that have been used since this was emptied.
    pub pins: Vec<(Expr, u128)>,
    /// While it is there, it gets the operands of comparisons.
    pub compared: Option<Vec<u128>>,
}

impl<'a> Machine<'a> {
    pub fn new(code: &'a Code, source: Source<'a>, has_terms: bool) -> Machine<'a> {
        let mut machine = Machine {
            code,
            globals: Vec::new(),
            threads: Vec::new(),
            first: vec![None; code.first.len()],
            source,
            arbitrary: Vec::new(),
            has_terms,
            work: 0,
            thread: 0,
            site: 0,
            inputs: SmallVec::new(),
            given: Vec::new(),
            chosen: 0,
            steady: 0,
            known: FxHashMap::default(),
            pins: Vec::new(),
            compared: None,
        };
        machine.globals = machine.fresh(Scope::Global);
        machine
    }

    pub fn fresh(&mut self, scope: Scope) -> Vec<Slot> {
        let (number, code) = (scope_number(scope), self.code);
        self.work += code.first[number].len() as u64 / 4;
        self.first[number].get_or_insert_with(|| code.first[number].iter().map(Slot::from).collect()).clone()
    }

    /// Later expressions are those of a step of this thread at this place.
    pub fn begin_step(&mut self, thread: usize, site: u64) {
        (self.thread, self.site) = (thread, site);
        self.inputs.clear();
        self.forget();
    }

    /// After an input or the state has changed.
    pub fn forget(&mut self) {
        if !self.known.is_empty() {
            self.known = FxHashMap::default();
        }
    }

    pub fn slot(&mut self, variable: VarId) -> &mut Slot {
        let scope = match self.code.model.variables[variable].scope {
            Scope::Global => &mut self.globals,
            Scope::Thread => &mut self.threads[self.thread].own,
            Scope::Local(_) => &mut self.threads[self.thread].stack.last_mut().expect("it is running").locals,
        };
        &mut scope[self.code.slots[variable]]
    }

    pub fn input(&mut self, number: u32, sort: Sort) -> Drawn {
        if let Some(&(.., drawn)) = self.inputs.iter().find(|known| (known.0, known.1) == (number, sort)) {
            return drawn;
        }
        let thread = self.threads.get(self.thread);
        let context = thread.map_or(0, |it| mix(it.identity, it.stack.last().map_or(0, |frame| frame.context)));
        let site = mix(self.site, u64::from(number) << 8 | u64::from(sort.width()));
        let drawn = if sort.is_array() {
            self.arbitrary.push(Arbitrary { site, context, cells: FxHashMap::default() });
            Drawn::Array(self.arbitrary.len() - 1)
        } else {
            Drawn::Scalar(self.source.draw(site, context, sort.width(), self.chosen >> number.min(63) & 1 == 1))
        };
        self.inputs.push((number, sort, drawn));
        drawn
    }

    fn read_input(&mut self, number: u32, sort: Sort) -> Slot {
        if !self.given.is_empty() {
            return self.given[number as usize].clone();
        }
        if number < u64::BITS && self.steady >> number & 1 == 1 {
            return (&Value::zero(sort)).into();
        }
        let drawn = self.input(number, sort);
        self.slot_of(drawn, sort)
    }

    fn of_input(&self, index: usize, sort: Sort) -> Scalar {
        Scalar { bits: self.source.drawn[index].value, term: self.has_terms.then(|| Expr::symbol(index as u64, sort)) }
    }

    pub fn slot_of(&self, drawn: Drawn, sort: Sort) -> Slot {
        match drawn {
            Drawn::Scalar(index) => Slot::Scalar(self.of_input(index, sort)),
            Drawn::Array(index) => Slot::Array(Rc::new(Array { arbitrary: Some(index), ..Array::default() })),
        }
    }

    /// With the cells that have been read so far.
    pub fn value_of(&self, drawn: Drawn) -> Value {
        match drawn {
            Drawn::Scalar(index) => Value::Scalar(self.source.drawn[index].value),
            Drawn::Array(index) => {
                let mut array = ArrayValue::filled(0);
                for (&at, &input) in &self.arbitrary[index].cells {
                    array.set(at, self.source.drawn[input].value);
                }
                array.into()
            }
        }
    }

    pub fn holds(&mut self, condition: Expr) -> bool {
        self.scalar(condition).bits == 1
    }

    pub fn scalar(&mut self, expr: Expr) -> Scalar {
        if expr.size() < WORTH_REMEMBERING {
            return self.compute(expr);
        }
        if let Some(&value) = self.known.get(&expr) {
            return value;
        }
        let value = self.compute(expr);
        self.known.insert(expr, value);
        value
    }

    fn compute(&mut self, expr: Expr) -> Scalar {
        self.work += 1;
        let (sort, width) = (expr.sort(), expr.width());
        let unary = |operand: Scalar, bits: u128| match operand.term {
            Some(term) => Scalar::with(bits & mask(width), expr.map_operands(|_| term)),
            None => Scalar::constant(bits & mask(width)),
        };
        match expr.kind() {
            Kind::Const(bits) => Scalar::constant(bits),
            Kind::Var(variable) => self.slot(variable).scalar(),
            Kind::Input(number) => self.read_input(number, sort).scalar(),
            Kind::Thread => Scalar::constant(self.thread as u128),
            Kind::Not(of) | Kind::Extract(of, _) | Kind::ZeroExtend(of) | Kind::SignExtend(of) => {
                let operand = self.scalar(of);
                let bits = match expr.kind() {
                    Kind::Not(_) => !operand.bits,
                    Kind::Extract(_, low) => operand.bits >> low,
                    Kind::SignExtend(_) => signed(operand.bits, of.width()) as u128,
                    _ => operand.bits,
                };
                unary(operand, bits)
            }
            Kind::Binary(op, left, right) => self.binary(op, left, right),
            Kind::Ite(condition, then, otherwise) => {
                let test = self.scalar(condition);
                let (taken, other) = if test.bits == 1 { (then, otherwise) } else { (otherwise, then) };
                let value = self.scalar(taken);
                let Some(term) = test.term else { return value };
                // As a rule this is a pointer or null. A term for it would get into every access.
                if (width == POINTER_BITS && term.size() <= 3 && value.term.is_none())
                    || other.size() > MAX_UNTAKEN_SIZE
                {
                    self.pins.push((term, test.bits));
                    return value;
                }
                let pins = self.pins.len();
                let other = self.scalar(other).as_term(sort);
                self.pins.truncate(pins);
                Scalar::with(value.bits, if test.bits == 1 { term } else { !term }.ite(value.as_term(sort), other))
            }
            Kind::Select(array, index) => {
                let index = self.pinned(index);
                self.element(array, index)
            }
            // Marks, which only a fluent's history reads, and whole arrays. A run that this misleads fails its replay.
            _ => Scalar::default(),
        }
    }

    fn binary(&mut self, op: BinaryOp, left: Expr, right: Expr) -> Scalar {
        let first = self.scalar(left);
        let decides = matches!((op, first.bits), (BinaryOp::And, 0) | (BinaryOp::Or, 1)) && left.sort() == Sort::Bool;
        if decides && first.term.is_none() && self.compared.is_none() {
            return first;
        }
        let second = self.scalar(right);
        if let Some(compared) = self.compared.as_mut().filter(|_| op.is_comparison()) {
            compared.extend([first.bits, second.bits].map(|bits| signed(bits, right.width()) as u128));
        }
        let bits = op.apply(first.bits, second.bits, right.width());
        if first.term.is_none() && second.term.is_none() {
            return Scalar::constant(bits);
        }
        self.work += 20;
        Scalar::with(bits, Expr::binary(op, first.as_term(left.sort()), second.as_term(right.sort())))
    }

    fn pinned(&mut self, expr: Expr) -> u128 {
        let value = self.scalar(expr);
        self.pins.extend(value.term.map(|term| (term, value.bits)));
        value.bits
    }

    fn element(&mut self, array: Expr, index: u128) -> Scalar {
        self.work += 1;
        match array.kind() {
            Kind::Store(_, at, value) if self.pinned(at) == index => self.scalar(value),
            Kind::Store(before, ..) => self.element(before, index),
            Kind::Ite(condition, then, otherwise) => {
                let taken = if self.pinned(condition) == 1 { then } else { otherwise };
                self.element(taken, index)
            }
            Kind::Filled(value) => self.scalar(value),
            _ => {
                let Slot::Array(whole) = self.whole(array) else { return Scalar::default() };
                let (None, Some(arbitrary)) = (whole.cells.get(&index), whole.arbitrary) else {
                    return whole.cells.get(&index).copied().unwrap_or(whole.default);
                };
                let Arbitrary { site, context, cells } = &mut self.arbitrary[arbitrary];
                let context = mix(*context, mix(index as u64, (index >> 64) as u64));
                let input =
                    *cells.entry(index).or_insert_with(|| self.source.draw(*site, context, array.width(), false));
                self.of_input(input, Sort::Bits(array.width()))
            }
        }
    }

    /// The value of an expression of any sort.
    pub fn whole(&mut self, expr: Expr) -> Slot {
        let (base, cells) = self.update(expr, None);
        let mut slot = base.expect("no variable is updated in place");
        apply(&mut slot, cells);
        slot
    }

    /// What an assignment does: a new value, unless `variable` keeps its own, and cells to store into that.
    pub fn update(&mut self, expr: Expr, variable: Option<VarId>) -> (Option<Slot>, Cells) {
        let base = match expr.kind() {
            _ if !expr.sort().is_array() => Slot::Scalar(self.scalar(expr)),
            Kind::Var(same) if Some(same) == variable => return (None, Cells::new()),
            Kind::Var(other) => self.slot(other).clone(),
            Kind::Input(number) => self.read_input(number, expr.sort()),
            Kind::Filled(value) => Slot::Array(Rc::new(Array { default: self.scalar(value), ..Array::default() })),
            Kind::Ite(condition, then, otherwise) => {
                let taken = if self.pinned(condition) == 1 { then } else { otherwise };
                return self.update(taken, variable);
            }
            Kind::Store(before, index, value) => {
                let (base, mut cells) = self.update(before, variable);
                cells.push((self.pinned(index), self.scalar(value)));
                return (base, cells);
            }
            other => unreachable!("{other:?} is no array"),
        };
        (Some(base), Cells::new())
    }
}

pub type Cells = SmallVec<[(u128, Scalar); 1]>;

pub fn apply(slot: &mut Slot, cells: Cells) {
    if let (Slot::Array(array), false) = (slot, cells.is_empty()) {
        Rc::make_mut(array).cells.extend(cells);
    }
}
