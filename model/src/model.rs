//! The hierarchical transition model: variables, procedures of guarded transitions, and the processes that run them.
//!
//! Threads interleave, one transition a step. A thread at a [`LocationKind::Plain`] location with no enabled
//! transition has failed an assumption: its run is dropped there, which is neither a deadlock nor an end.

use crate::{
    Check, Expr, Fairness, FileId, Heap, LocationId, MarkId, ProcedureId, Property, Sort, TransitionId, Value, VarId,
};

#[derive(Clone, Debug, Default)]
pub struct Model {
    pub files: Vec<String>,
    pub records: Vec<Record>,
    /// Named integers that properties may use, such as enumerators.
    pub constants: Vec<(String, i128)>,
    pub variables: Vec<Variable>,
    /// The objects and functions that have a name in the source and a block of their own.
    pub symbols: Vec<Symbol>,
    /// What traces call the caller of each thread's functions, if that is not the program itself: `the kernel`.
    pub environment: Option<String>,
    pub procedures: Vec<Procedure>,
    /// What the threads that run from the start run. Threads are numbered in this order, then as they are spawned.
    pub processes: Vec<ProcedureId>,
    /// Every place that a property may name, including those in code that no run reaches.
    pub marks: Vec<Mark>,
    /// Present when a run can allocate a block that counts as leaked once it is unreachable.
    pub heap: Option<Heap>,
    pub dead_ends: DeadEnds,
    pub fairness: Fairness,
    pub properties: Vec<Property>,
    /// What a verdict on this model takes for granted, in sentences.
    pub assumptions: Vec<String>,
}

/// What CTL's `EX` and `AX` see in an ended or deadlocked state. For `EG`, `AF` and LTL it always repeats for ever.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum DeadEnds {
    /// It is its own successor, as in C.
    #[default]
    Stutter,
    /// It has no successor, as in a Petri net.
    Stop,
}

/// Line 0 stands for no place.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Span {
    pub file: FileId,
    pub line: u32,
    pub column: u32,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Symbol {
    pub block: u32,
    pub name: String,
    /// For an array: the bytes of an element.
    pub stride: Option<u64>,
}

/// A struct. Each field of an instance is a variable of its own, named `instance.field`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Record {
    pub name: String,
    pub fields: Vec<Field>,
    pub instances: Vec<String>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Field {
    pub name: String,
    pub sort: Sort,
    pub notation: Notation,
}

/// How people read the bits of a scalar or of an array's elements. It has no effect on the meaning.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum Notation {
    #[default]
    Unsigned,
    Signed,
    Pointer,
    /// In the low bits.
    Float(crate::float::Format),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Scope {
    Global,
    /// One copy a thread.
    Thread,
    /// One copy a call.
    Local(ProcedureId),
}

#[derive(Clone, Debug)]
pub struct Variable {
    /// As in the source where there is one, without the procedure's name. Need not be unique.
    pub name: String,
    pub sort: Sort,
    pub notation: Notation,
    pub scope: Scope,
    /// A closed expression. `None` is arbitrary for a global and zero for any other variable.
    pub initial: Option<Expr>,
    /// For an array: no cell at or past this index affects a step that can be taken.
    pub length: Option<u64>,
    /// A temporary or bookkeeping variable, which traces leave out.
    pub hidden: bool,
    /// The block of memory that is this variable's object, where its address is taken; lets traces name pointers.
    pub block: Option<u32>,
    /// For traces: the function whose local it is in the source, though other calls of its thread can reach it.
    pub local_of: Option<String>,
}

impl Variable {
    /// A visible variable that starts at zero.
    pub fn new(name: impl Into<String>, sort: Sort, scope: Scope) -> Variable {
        Variable {
            name: name.into(),
            sort,
            notation: Notation::Unsigned,
            scope,
            initial: Some(Expr::zero(sort)),
            length: None,
            hidden: false,
            block: None,
            local_of: None,
        }
    }

    /// Ends the name of a shadow, and no name of C's.
    pub const SHADOW: &str = "'unwritten";

    /// Whether it has a bit set for each bit of another variable that was never written.
    pub fn is_shadow(&self) -> bool {
        self.name.ends_with(Variable::SHADOW)
    }

    /// The value at the start of its life, unless that is arbitrary.
    pub fn start(&self) -> Option<Expr> {
        self.initial.or((self.scope != Scope::Global).then(|| Expr::zero(self.sort)))
    }
}

/// A procedure that a thread starts in is called a module.
#[derive(Clone, Debug, Default)]
pub struct Procedure {
    pub name: String,
    /// Locals that a call or a spawn sets.
    pub parameters: Vec<VarId>,
    pub results: Vec<Sort>,
    pub entry: LocationId,
    pub locations: Vec<Location>,
    pub transitions: Vec<Transition>,
    /// Library code: traces show its steps at the user's call.
    pub library: bool,
}

#[derive(Clone, Debug, Default)]
pub struct Location {
    /// Of the statement that a thread here is about to execute.
    pub span: Span,
    pub kind: LocationKind,
    pub marks: Vec<MarkId>,
    pub faults: Vec<Fault>,
    /// What the next step touches of memory that other threads can reach.
    pub accesses: Vec<Access>,
    pub awaited: Option<Awaited>,
}

/// While a thread is blocked here, it goes on only if that thread does. The expressions use no input.
#[derive(Clone, Copy, Debug)]
pub struct Awaited {
    /// The number of the lock's holder, or of the thread that is joined.
    pub thread: Expr,
    /// The lock's address. `None` for a join.
    pub lock: Option<Expr>,
}

impl Awaited {
    pub fn map(self, mut change: impl FnMut(Expr) -> Expr) -> Awaited {
        Awaited { thread: change(self.thread), lock: self.lock.map(change) }
    }
}

impl Location {
    /// All that its faults, accesses and wait evaluate.
    pub fn expressions(&self) -> impl Iterator<Item = Expr> + '_ {
        let awaited = self.awaited.iter().flat_map(|it| it.lock.into_iter().chain([it.thread]));
        let accesses = self.accesses.iter().flat_map(Access::expressions);
        self.faults.iter().map(|fault| fault.condition).chain(accesses).chain(awaited)
    }

    pub fn expressions_mut(&mut self) -> impl Iterator<Item = &mut Expr> {
        let accesses = self.accesses.iter_mut().flat_map(|it| it.index.iter_mut().chain([&mut it.condition]));
        let awaited = self.awaited.iter_mut().flat_map(|it| it.lock.iter_mut().chain([&mut it.thread]));
        self.faults.iter_mut().map(|fault| &mut fault.condition).chain(accesses).chain(awaited)
    }
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub enum LocationKind {
    #[default]
    Plain,
    /// The thread is blocked while none of its required transitions is enabled. Their guards use no input.
    Waiting,
    /// Like `Waiting`, but a thread that is blocked here does not keep the program alive.
    Idle,
    /// The thread has ended, whatever is on its stack. A return from its first procedure ends it too.
    ThreadEnd,
    /// The program has ended: no thread moves again.
    ProgramEnd,
    /// The model does not say what happens next, for this reason.
    Unsupported(String),
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Mark {
    /// A statement starts on this line.
    Line(FileId, u32),
    Label(String),
    /// The function of this name is being entered.
    Call(String),
    /// The function of this name is being left.
    Return(String),
}

/// A thread that can be scheduled here, with the condition true, violates a check. It changes no run.
#[derive(Clone, Debug)]
pub struct Fault {
    pub kind: FaultKind,
    /// Uses no input.
    pub condition: Expr,
    pub message: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum FaultKind {
    ErrorCall,
    Assert,
    Memory,
    Overflow,
    /// By zero. Unlike an overflow, it ends the run.
    Division,
    Locking,
    Uninit,
    Abort,
    Wrap,
    Conversion,
}

/// Two accesses touch the same bytes when they have the same variable and equal indices, or one has no index.
#[derive(Clone, Debug)]
pub struct Access {
    /// A global.
    pub variable: VarId,
    pub index: Option<Expr>,
    /// When the access takes place. Like the index, it uses no input.
    pub condition: Expr,
    pub writes: bool,
    /// An access inside an atomic section is atomic whatever this says.
    pub atomic: bool,
    /// It is atomic, with an order weaker than sequential consistency.
    pub relaxed: bool,
    /// It is relaxed, and races with nothing: the program has marked it with `data_race()`.
    pub intended: bool,
    /// [`Order::Plain`](crate::Order::Plain) unless the access is an atomic operation of its own.
    pub ordering: crate::Ordering,
    /// It is a further part of the access before it, to a scalar that takes several cells.
    pub continues: bool,
    /// The object, as the source names it.
    pub name: String,
}

/// Guard, assigned values and the action's expressions are all evaluated in the state before the step.
#[derive(Clone, Debug)]
pub struct Transition {
    pub from: LocationId,
    /// For a call, where the caller goes on. Unused by a return.
    pub to: LocationId,
    pub span: Span,
    pub inputs: Vec<Input>,
    pub guard: Expr,
    /// Simultaneous; each variable at most once.
    pub assignments: Vec<(VarId, Expr)>,
    pub action: Action,
    /// May be taken, but no run relies on it for progress: a spurious wake-up, a further interrupt.
    pub optional: bool,
    pub lock: Option<LockEvent>,
    /// The name of a net's transition.
    pub name: Option<String>,
}

impl Transition {
    /// A transition that is always enabled and changes nothing.
    pub fn new(from: LocationId, to: LocationId, span: Span) -> Transition {
        Transition {
            from,
            to,
            span,
            inputs: Vec::new(),
            guard: Expr::bool(true),
            assignments: Vec::new(),
            action: Action::None,
            optional: false,
            lock: None,
            name: None,
        }
    }

    /// The variables that the step assigns, or that its action will.
    pub fn writes(&self) -> impl Iterator<Item = VarId> + '_ {
        let received = match &self.action {
            Action::Call { results, .. } => &results[..],
            Action::Spawn { number, .. } => number.as_slice(),
            _ => &[],
        };
        self.assignments.iter().map(|&(variable, _)| variable).chain(received.iter().copied())
    }

    /// Everything that the step evaluates.
    pub fn expressions(&self) -> impl Iterator<Item = Expr> + '_ {
        let assigned = self.assignments.iter().map(|&(_, value)| value);
        [self.guard].into_iter().chain(assigned).chain(self.action.operands().iter().copied())
    }
}

/// An arbitrary choice.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Input {
    pub sort: Sort,
    /// The function whose result this is, such as `__VERIFIER_nondet_int`. `None` for uninitialised data and the like.
    pub source: Option<String>,
    /// Present if the user's code asks for the value, and not a model for a choice of its own.
    pub notation: Option<Notation>,
}

impl Input {
    pub fn unnamed(sort: Sort) -> Input {
        Input { sort, source: None, notation: None }
    }

    /// Starts the source of an input that stands for what is not known or not computed. One of one bit marks an event that
    /// may be impossible, and any other is a value whose range may be smaller.
    pub const GUESS: &str = "a guess at ";

    /// Follows [`Input::GUESS`] for an input by which a read differs from what is stored. Zero is no guess.
    pub const CHANGE: &str = "whether the kernel changes ";

    /// The source of a choice whose zero leads to runs that show nothing which the others do not cover. So a proof may leave
    /// them out. They are there since the others rest on a guess, and can show no fault.
    pub const SKIPS_COVERED: &str = "whether to skip what is covered";

    pub fn is_change(&self) -> bool {
        self.guess().is_some_and(|what| what.starts_with(Input::CHANGE))
    }

    /// What a run guesses by giving it this value.
    pub fn guess_with(&self, value: &Value) -> Option<&str> {
        self.guess().filter(|_| !self.is_change() || *value != Value::zero(self.sort))
    }

    pub fn guess(&self) -> Option<&str> {
        self.source.as_deref()?.strip_prefix(Input::GUESS)
    }

    pub fn is_guessed_event(&self) -> bool {
        self.sort.width() == 1 && self.guess().is_some()
    }
}

#[derive(Clone, Debug, Default)]
pub enum Action {
    #[default]
    None,
    /// `results` receive the returned values; it is empty when they are ignored.
    Call {
        procedure: ProcedureId,
        arguments: Vec<Expr>,
        results: Vec<VarId>,
    },
    Return {
        values: Vec<Expr>,
    },
    /// `number` receives the new thread's number, 32 bits wide.
    Spawn {
        procedure: ProcedureId,
        arguments: Vec<Expr>,
        number: Option<VarId>,
    },
    /// From the next state on, no other thread moves until the matching end. Sections nest.
    AtomicBegin,
    AtomicEnd,
}

impl Action {
    /// The arguments or returned values.
    pub fn operands(&self) -> &[Expr] {
        match self {
            Action::Call { arguments, .. } | Action::Spawn { arguments, .. } => arguments,
            Action::Return { values } => values,
            Action::None | Action::AtomicBegin | Action::AtomicEnd => &[],
        }
    }
}

/// Says that a step takes or gives up a lock. It has no effect on the state.
#[derive(Clone, Debug)]
pub struct LockEvent {
    pub kind: LockEventKind,
    /// The lock's address.
    pub lock: Expr,
    /// Empty if only the address tells which lock it is.
    pub name: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum LockEventKind {
    Acquire,
    AcquireShared,
    Release,
}

impl Model {
    pub fn var(&self, variable: VarId) -> Expr {
        Expr::var(variable, self.variables[variable].sort)
    }

    pub fn find_mark(&self, mark: &Mark) -> Option<MarkId> {
        self.marks.iter().position(|known| known == mark).map(MarkId::new)
    }

    pub fn locations(&self) -> impl Iterator<Item = &Location> {
        self.procedures.iter().flat_map(|procedure| &procedure.locations)
    }

    pub fn transitions(&self) -> impl Iterator<Item = &Transition> {
        self.procedures.iter().flat_map(|procedure| &procedure.transitions)
    }

    pub fn starts_statement(&self, location: &Location) -> bool {
        location.marks.iter().any(|&mark| matches!(self.marks[mark], Mark::Line(..)))
    }

    /// Whether some location has a fault that violates the check.
    pub fn has_faults(&self, check: Check) -> bool {
        self.locations().flat_map(|location| &location.faults).any(|fault| check.is_violated_by(fault.kind))
    }

    /// Whether a run can have more than one thread.
    pub fn is_concurrent(&self) -> bool {
        self.processes.len() > 1 || self.transitions().any(|step| matches!(step.action, Action::Spawn { .. }))
    }

    /// `file:line`
    pub fn place(&self, span: Span) -> String {
        format!("{}:{}", self.file_of(span), span.line)
    }

    pub fn file_of(&self, span: Span) -> &str {
        self.files.get(span.file.index()).map_or("model", String::as_str)
    }

    /// Adds an atom that starts false, turns true where `start` holds and false where `stop` does, and returns it.
    pub fn add_fluent(&mut self, name: &str, start: Expr, stop: Expr) -> Expr {
        let history = Variable { hidden: true, ..Variable::new(format!("{name}.before"), Sort::Bool, Scope::Global) };
        let before = VarId::push(&mut self.variables, history);
        let now = self.var(before).or(start).and(!stop);
        for transition in self.procedures.iter_mut().flat_map(|procedure| &mut procedure.transitions) {
            transition.assignments.push((before, now));
        }
        now
    }
}

impl Procedure {
    /// Puts a location on every way to another, and returns the step between the two.
    pub fn precede(&mut self, at: LocationId, location: Location) -> &mut Transition {
        let (span, before) = (location.span, LocationId::push(&mut self.locations, location));
        let ways_in = self.transitions.iter_mut().map(|step| &mut step.to).chain([&mut self.entry]);
        ways_in.filter(|to| **to == at).for_each(|to| *to = before);
        let step = TransitionId::push(&mut self.transitions, Transition::new(before, at, span));
        &mut self.transitions[step]
    }

    /// The transitions that leave each location.
    pub fn outgoing(&self) -> Vec<Vec<TransitionId>> {
        let mut outgoing = vec![Vec::new(); self.locations.len()];
        for (id, transition) in TransitionId::enumerate(&self.transitions) {
            outgoing[transition.from].push(id);
        }
        outgoing
    }
}
