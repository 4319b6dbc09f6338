//! What the interpreter works out about a model before it runs: the role of each variable, and the order and the live
//! variables of each procedure.

use std::cell::{OnceCell, RefCell};
use std::collections::{BTreeMap, BTreeSet};

use cverify_analysis::allocations::{allocation_counters, next_block};
use cverify_analysis::{CallGraph, FlowGraph, Liveness, Loops, VarSet};
use cverify_model::{
    Action, BLOCK_BITS, Budget, Expr, Kind, LocationId, LocationKind, Model, Notation, OFFSET_BITS, POINTER_BITS,
    Procedure, ProcedureId, Scope, Sort, Stop, Transition, TransitionId, VarId, Variable,
};
use indexmap::IndexSet;
use rustc_hash::{FxBuildHasher, FxHashMap, FxHashSet};

use crate::lengths::Lengths;
use crate::number::{MAX_WIDTH, Number, mask};
use crate::progress::Progress;
use crate::store::{Cell, REST, Slot};
use crate::tuning::{MOST_CELLS_READ, Precision};
use crate::value::{Base, Site, Symbol, Value};

/// Stands for a variable whose cell for a thread says whether that has been started.
pub const STARTED: VarId = VarId(u32::MAX);

const STATUSES: Sort = Sort::Array { index: BLOCK_BITS, element: 2 };

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Role {
    /// A scalar of a call or a thread.
    Register,
    /// An array of a call or a thread.
    Private,
    Data,
    /// A global that threads may synchronise by: it is written atomically.
    Synchronising,
    /// It counts the blocks that a site has made.
    Allocations(Site),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Owner {
    Variable(VarId),
    Base(Base),
}

pub struct Flow {
    pub outgoing: Vec<Vec<TransitionId>>,
    pub loops: Loops,
    /// Of its own scalars.
    pub live: Vec<VarSet>,
    pub is_join: Vec<bool>,
    pub progress: Progress,
    /// The variables of a call of it.
    pub locals: Vec<VarId>,
}

pub struct Program<'a> {
    pub model: &'a Model,
    pub precision: Precision,
    pub roles: Vec<Role>,
    pub lengths: Lengths,
    pub is_concurrent: bool,
    /// Whether a lost block can be kept from being so by the variable itself, or by its cell in a live block.
    pub is_root: Vec<bool>,
    /// Whether it says of another variable which bits have never been written.
    pub is_shadow: Vec<bool>,
    /// Whether it says that blocks are live: the table for all, or the flag of one.
    pub is_life: Vec<bool>,
    /// Whether it tells one life of a local from the next, as part of the number of its block.
    pub is_generation: Vec<bool>,
    /// Whether no step assigns it.
    pub is_constant: Vec<bool>,
    /// The owners that some step has been seen to free.
    pub freed: RefCell<FxHashSet<Slot>>,
    /// Of expressions, since the budget was last charged.
    pub evaluations: std::cell::Cell<u64>,
    /// What the model says, and all of that as one value.
    initial: Vec<OnceCell<(Option<cverify_model::Value>, Value)>>,
    /// What [`Program::initial_within`] has found.
    ranges: RefCell<FxHashMap<(Cell, u64), Value>>,
    calls: CallGraph,
    sites: FxHashSet<Site>,
    born_with: FxHashMap<Site, Vec<VarId>>,
    site_bits: BTreeSet<u8>,
    owners: RefCell<IndexSet<Owner, FxBuildHasher>>,
    flows: Vec<OnceCell<Flow>>,
    locals: Vec<Vec<VarId>>,
}

impl<'a> Program<'a> {
    pub fn new(model: &'a Model, is_sequentially_consistent: bool, precision: Precision) -> Program<'a> {
        let mut locals = vec![Vec::new(); model.procedures.len()];
        let mut roles = Vec::new();
        for (id, variable) in VarId::enumerate(&model.variables) {
            roles.push(match variable.scope {
                Scope::Global => Role::Data,
                _ if variable.sort.is_array() => Role::Private,
                _ => Role::Register,
            });
            if let Scope::Local(procedure) = variable.scope {
                locals[procedure].push(id);
            }
        }
        let is_concurrent = model.is_concurrent();
        for variable in is_concurrent.then(|| synchronising(model, is_sequentially_consistent)).into_iter().flatten() {
            roles[variable] = Role::Synchronising;
        }
        let counters = allocation_counters(model);
        for (&counter, &site) in &counters {
            roles[counter] = Role::Allocations(site);
        }
        let mut is_root = vec![false; roles.len()];
        for &root in model.heap.iter().flat_map(|heap| &heap.roots) {
            is_root[root] = true;
        }
        let mut is_constant = vec![true; roles.len()];
        for &(variable, _) in model.procedures.iter().flat_map(|it| &it.transitions).flat_map(|it| &it.assignments) {
            is_constant[variable] = false;
        }
        let calls = CallGraph::of(model);
        Program {
            model,
            precision,
            lengths: Lengths::of(model, &roles, &calls),
            calls,
            born_with: born_with(model, &roles, &counters),
            roles,
            is_concurrent,
            is_root,
            is_constant,
            freed: RefCell::default(),
            evaluations: 0.into(),
            is_life: model
                .variables
                .iter()
                .map(|it| it.hidden && (it.sort == STATUSES || (it.sort == Sort::Bool && it.block.is_some())))
                .collect(),
            is_generation: model
                .variables
                .iter()
                .map(|it| it.hidden && it.sort == Sort::Bits(2) && it.block.is_some())
                .collect(),
            is_shadow: model.variables.iter().map(Variable::is_shadow).collect(),
            initial: model.variables.iter().map(|_| OnceCell::new()).collect(),
            site_bits: counters.values().map(|site| site.bits).collect(),
            sites: counters.into_values().collect(),
            owners: RefCell::default(),
            ranges: RefCell::default(),
            flows: model.procedures.iter().map(|_| OnceCell::new()).collect(),
            locals,
        }
    }

    pub fn flow(&self, id: ProcedureId, budget: &Budget) -> Result<&Flow, Stop> {
        if let Some(flow) = self.flows[id].get() {
            return Ok(flow);
        }
        let procedure = &self.model.procedures[id];
        let is_tracked = |variable: VarId| self.model.variables[variable].scope == Scope::Local(id);
        let live = Liveness::of_procedure(procedure, &VarSet::default(), &is_tracked).solve(procedure.entry, budget)?;
        let (mut is_join, mut is_entered) = (vec![false; live.len()], vec![false; live.len()]);
        for to in procedure.arcs().map(|(_, to)| to).chain([procedure.entry]) {
            is_join[to] |= std::mem::replace(&mut is_entered[to], true);
        }
        let (outgoing, loops, locals) = (procedure.outgoing(), procedure.loops(), self.locals[id].clone());
        let progress = Progress::new(self, procedure, &outgoing, &loops, &live);
        Ok(self.flows[id].get_or_init(|| Flow { outgoing, loops, live, is_join, progress, locals }))
    }

    /// What the steps may write, with all that they call.
    pub fn written_by<'t>(&self, steps: impl Iterator<Item = &'t Transition> + Clone) -> BTreeSet<VarId> {
        let callee =
            |step: &Transition| if let Action::Call { procedure, .. } = step.action { Some(procedure) } else { None };
        let inside =
            self.calls.run_by(steps.clone().filter_map(callee)).flat_map(|id| &self.model.procedures[id].transitions);
        steps.flat_map(Transition::writes).chain(inside.flat_map(Transition::writes)).collect()
    }

    pub fn is_pointer(&self, variable: VarId) -> bool {
        self.model.variables[variable].notation == Notation::Pointer
    }

    pub fn is_private(&self, variable: VarId) -> bool {
        self.roles[variable] == Role::Private
    }

    pub fn slot(&self, owner: Owner) -> Slot {
        self.owners.borrow_mut().insert_full(owner).0 as Slot
    }

    pub fn owner(&self, slot: Slot) -> Owner {
        self.owners.borrow()[slot as usize]
    }

    /// The owner of a scalar, or of the cells of an array that numbers index.
    pub fn slot_of(&self, variable: VarId) -> Slot {
        let block = self.model.variables[variable].block.filter(|_| self.roles[variable] != Role::Private);
        self.slot(block.map_or(Owner::Variable(variable), |block| Owner::Base(Base::Fixed(block))))
    }

    /// Whether a block with this number goes by it. Those of a [`Site`] do not, nor what small negative numbers lie in.
    pub fn is_fixed(&self, block: u64) -> bool {
        let is_made = |&bits: &u8| self.sites.contains(&Site { tag: (block & mask(bits.into())) as u32, bits });
        (1..mask(BLOCK_BITS)).contains(&block)
            && (block >> (BLOCK_BITS - 1) == 1 || !self.site_bits.iter().any(is_made))
    }

    /// The numbers as pointers, if they all lie in one fixed block.
    pub fn as_pointer(&self, number: Number) -> Option<Symbol> {
        let block = match number.width {
            POINTER_BITS => number.extract(OFFSET_BITS, BLOCK_BITS),
            BLOCK_BITS => number,
            _ => return None,
        };
        let symbol = Symbol::new(Base::Fixed(block.only().filter(|&block| self.is_fixed(block))? as u32), 0);
        Some(if number.width == BLOCK_BITS {
            symbol
        } else {
            Symbol { offset: number.extract(0, OFFSET_BITS), ..symbol }
        })
    }

    pub fn constant(&self, value: u128, width: u32) -> Value {
        let number = Number::exactly(value as u64, width);
        let pointer = (width == POINTER_BITS && value >> OFFSET_BITS != 0).then(|| self.as_pointer(number)).flatten();
        pointer.map_or(number.into(), |pointer| Value::symbol(pointer, width))
    }

    fn start(&self, id: VarId) -> &(Option<cverify_model::Value>, Value) {
        self.initial[id].get_or_init(|| {
            let (variable, width) = (&self.model.variables[id], self.model.variables[id].sort.width());
            let start = variable.start().and_then(Expr::closed_value).filter(|_| width <= MAX_WIDTH);
            let all = match &start {
                None => Value::any(width),
                Some(cverify_model::Value::Scalar(value)) => self.constant(*value, width),
                Some(cverify_model::Value::Array(array)) => {
                    let elements = array.cells().map(|(_, element)| self.constant(element, width));
                    elements.fold(self.constant(array.default_element(), width), |all, one| all.join(&one))
                }
            };
            (start, all)
        })
    }

    pub fn initial_register(&self, variable: VarId) -> &Value {
        &self.start(variable).1
    }

    pub fn initial(&self, cell: Cell) -> Value {
        self.initial_within(cell, cell.offset)
    }

    /// Of the cells from `first` up to the offset `last`.
    pub fn initial_within(&self, first: Cell, last: u64) -> Value {
        if first.variable == STARTED {
            return Value::exactly(0, 1);
        }
        if let Sort::Array { index: BLOCK_BITS, element } = self.model.variables[first.variable].sort
            && let Owner::Base(Base::Made(site, ..) | Base::Summary(site)) = self.owner(first.slot)
            && self.born_with.get(&site).is_some_and(|written| written.contains(&first.variable))
        {
            return Value::none(element);
        }
        let (Some(cverify_model::Value::Array(array)), all) = self.start(first.variable) else {
            return self.start(first.variable).1.clone();
        };
        let Sort::Array { index, element } = self.model.variables[first.variable].sort else { return all.clone() };
        let block = match self.owner(first.slot) {
            _ if last == REST || all.is_single() => return all.clone(),
            _ if first.slot == self.slot_of(first.variable) => 0,
            Owner::Base(Base::Fixed(block)) => u128::from(block) << if index == BLOCK_BITS { 0 } else { OFFSET_BITS },
            _ => return all.clone(),
        };
        let at = |value: u128| self.constant(value, element);
        if last - first.offset >= MOST_CELLS_READ {
            return all.clone();
        }
        let join = || {
            (first.offset..=last)
                .fold(Value::none(element), |all, offset| all.join(&at(array.get(block | u128::from(offset)))))
        };
        if first.offset == last {
            join()
        } else {
            self.ranges.borrow_mut().entry((first, last)).or_insert_with(join).clone()
        }
    }

    /// The site whose next block this is the number of.
    pub fn allocation(&self, expr: Expr) -> Option<Site> {
        let (counter, site) = next_block(expr)?;
        (self.roles[counter] == Role::Allocations(site)).then_some(site)
    }
}

/// For each site, the tables of blocks that every step which makes one of its blocks writes for that. No run can read what
/// they held before, since it has no pointer to the block.
fn born_with(model: &Model, roles: &[Role], counters: &BTreeMap<VarId, Site>) -> FxHashMap<Site, Vec<VarId>> {
    let mut tables: FxHashMap<Site, Vec<VarId>> = FxHashMap::default();
    for step in model.transitions() {
        for (counter, site) in step.assignments.iter().filter_map(|it| counters.get_key_value(&it.0)) {
            let is_written = |mut value: Expr| {
                while let Kind::Store(before, index, _) = value.kind() {
                    if next_block(index) == Some((*counter, *site)) {
                        return true;
                    }
                    value = before;
                }
                false
            };
            let mut reads_early = false;
            let mut seen = FxHashSet::default();
            step.expressions().for_each(|expr| {
                expr.visit(|part| {
                    reads_early |= matches!(part.kind(), Kind::Select(_, index) if index.variables().contains(counter));
                    seen.insert(part)
                })
            });
            let is_table = |it: &&(VarId, Expr)| roles[it.0] == Role::Data && is_written(it.1) && !reads_early;
            let written = Vec::from_iter(step.assignments.iter().filter(is_table).map(|it| it.0));
            tables.entry(*site).and_modify(|known| known.retain(|it| written.contains(it))).or_insert(written);
        }
    }
    tables
}

fn synchronising(model: &Model, is_sequentially_consistent: bool) -> BTreeSet<VarId> {
    let (mut written, mut excluded, mut signals) = (BTreeSet::new(), BTreeSet::new(), BTreeSet::new());
    for procedure in &model.procedures {
        let inside = atomic_locations(procedure);
        for (id, location) in LocationId::enumerate(&procedure.locations) {
            let waits = matches!(location.kind, LocationKind::Waiting | LocationKind::Idle);
            for access in &location.accesses {
                // The kernel's model also sets up plain data in atomic sections, and each such cell would split the views.
                let is_signal = access.atomic || waits || (inside[id] && model.variables[access.variable].hidden);
                let is_signal = model.environment.is_none() || (is_signal && !access.writes);
                signals.extend(is_signal.then_some(access.variable));
                let is_atomic = access.atomic || inside[id];
                written.extend((access.writes && is_atomic).then_some(access.variable));
                let is_users_plain = !is_atomic && !access.writes && !model.variables[access.variable].hidden;
                excluded.extend(
                    (!is_sequentially_consistent && (access.relaxed || is_users_plain)).then_some(access.variable),
                );
            }
        }
    }
    let is_fit = |id: &VarId| {
        let variable = &model.variables[*id];
        variable.notation != Notation::Pointer && variable.sort.width() <= MAX_WIDTH && !excluded.contains(id)
    };
    written.intersection(&signals).copied().filter(is_fit).collect()
}

/// Those that an atomic section of the procedure's own may hold.
fn atomic_locations(procedure: &Procedure) -> Vec<bool> {
    let (outgoing, mut inside) = (procedure.outgoing(), vec![false; procedure.locations.len()]);
    let begins = procedure.transitions.iter().filter(|step| matches!(step.action, Action::AtomicBegin));
    let mut pending: Vec<LocationId> = begins.map(|step| step.to).collect();
    while let Some(location) = pending.pop() {
        if !std::mem::replace(&mut inside[location], true) {
            let steps = outgoing[location].iter().map(|&step| &procedure.transitions[step]);
            pending.extend(steps.filter(|step| !matches!(step.action, Action::AtomicEnd)).map(|step| step.to));
        }
    }
    inside
}
