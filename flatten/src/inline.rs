//! Expands calls and threads into processes.
//!
//! A node is a call stack, a location, the depth of atomic sections, and how many threads the process has started in
//! each procedure. The last makes a loop that starts threads unroll, so that each thread is a process of its own.
//! Constants are propagated as the graph grows, so that what they rule out is never expanded.

mod expand;

use std::collections::{BTreeSet, VecDeque};

use cverify_analysis::{CallGraph, FlowGraph};
use cverify_model::{
    Action, Awaited, BoundReached, Budget, Expr, Fault, Goal, LocationId, MarkId, Model, Procedure, ProcedureId,
    ProcessId, Query, Scope, Sort, System, TransitionId, VarId, Variable,
};
use rustc_hash::FxHashMap;

use crate::known::Known;
use crate::tuning::CONSTANT_BOUND;
use crate::{Flat, FlattenError, Options, Source};

pub struct Inlined {
    pub flat: Flat,
    /// By process, then by node.
    pub notes: Vec<Vec<Notes>>,
    /// The thread number of each process.
    pub numbers: Vec<Expr>,
}

/// What the model says of a node's location, over the system's variables.
#[derive(Clone, Default)]
pub struct Notes {
    pub marks: Vec<MarkId>,
    pub faults: Vec<Fault>,
    pub awaited: Option<Awaited>,
}

pub fn inline(model: &Model, options: &Options, keep_heap: bool, budget: &Budget) -> Result<Inlined, FlattenError> {
    let facts = Facts::of(model);
    let mut unbounded = BTreeSet::new();
    loop {
        let inliner = Inliner::new(model, &facts, options, &unbounded, keep_heap, budget);
        match inliner.run() {
            Ok(inlined) => return Ok(inlined),
            Err(Interruption::Failed(error)) => return Err(error),
            Err(Interruption::Unbounded(cut)) => _ = unbounded.insert(cut),
        }
    }
}

enum Interruption {
    Failed(FlattenError),
    /// Constants did not end this recursion or thread creation: start again, with the options' bounds for it.
    Unbounded(BoundReached),
}

/// What does not depend on the bounds.
struct Facts {
    outgoing: Vec<Vec<Vec<TransitionId>>>,
    /// Each location's position in an order that puts a loop's body before what follows the loop.
    ranks: Vec<Vec<usize>>,
    locals: Vec<Vec<VarId>>,
    written: Vec<bool>,
    /// Written by a thread other than the first.
    written_by_others: Vec<bool>,
    others_spawn: bool,
}

impl Facts {
    fn of(model: &Model) -> Facts {
        let mut locals = vec![Vec::new(); model.procedures.len()];
        for (id, variable) in VarId::enumerate(&model.variables) {
            if let Scope::Local(procedure) = variable.scope {
                locals[procedure].push(id);
            }
        }
        let mut in_other_thread = vec![false; model.procedures.len()];
        let spawned = model.transitions().filter_map(|step| match step.action {
            Action::Spawn { procedure, .. } => Some(procedure),
            _ => None,
        });
        let roots = spawned.chain(model.processes[1..].iter().copied());
        CallGraph::of(model).run_by(roots).for_each(|procedure| in_other_thread[procedure] = true);
        let mut facts = Facts {
            outgoing: model.procedures.iter().map(Procedure::outgoing).collect(),
            ranks: model.procedures.iter().map(|procedure| procedure.loops().position).collect(),
            locals,
            written: vec![false; model.variables.len()],
            written_by_others: vec![false; model.variables.len()],
            others_spawn: false,
        };
        for (procedure, &is_other) in model.procedures.iter().zip(&in_other_thread) {
            for step in &procedure.transitions {
                facts.others_spawn |= is_other && matches!(step.action, Action::Spawn { .. });
                for variable in step.writes() {
                    facts.written[variable] = true;
                    facts.written_by_others[variable] |= is_other;
                }
            }
        }
        facts
    }
}

/// A thread that some run may start. It becomes a process once an edge that starts it has survived.
struct Slot {
    module: ProcedureId,
    started: Option<VarId>,
    number: Expr,
    locals: Vec<VarId>,
    /// How many of its ancestors run the same module.
    generation: u32,
    parent: Option<usize>,
    replica: Option<usize>,
}

struct Inliner<'a> {
    model: &'a Model,
    facts: &'a Facts,
    options: &'a Options,
    unbounded: &'a BTreeSet<BoundReached>,
    budget: &'a Budget,
    /// The model's variables keep their ids; copies of private ones follow.
    flat: Flat,
    /// By slot, variable, and how many calls of the variable's procedure lie below.
    copies: FxHashMap<(usize, VarId, u32), VarId>,
    slots: Vec<Slot>,
    thread_count: VarId,
    is_heap_root: Vec<bool>,
    nodes: usize,
}

impl<'a> Inliner<'a> {
    fn new(
        model: &'a Model,
        facts: &'a Facts,
        options: &'a Options,
        unbounded: &'a BTreeSet<BoundReached>,
        keep_heap: bool,
        budget: &'a Budget,
    ) -> Inliner<'a> {
        let mut heap = model.heap.clone().filter(|_| keep_heap);
        let mut is_heap_root = vec![false; model.variables.len()];
        if let Some(heap) = &mut heap {
            heap.roots.iter().for_each(|&root| is_heap_root[root] = true);
            heap.roots.retain(|&root| model.variables[root].scope == Scope::Global);
        }
        let system = System {
            files: model.files.clone(),
            variables: model.variables.clone(),
            processes: Vec::new(),
            fairness: model.fairness.clone(),
            dead_ends: model.dead_ends,
            heap,
        };
        let sources =
            VarId::range(model.variables.len()).map(|variable| Some(Source { variable, cell: None })).collect();
        let mut flat = Flat {
            system,
            query: Query::Safety(Goal::Error),
            replicated: Vec::new(),
            sources,
            pinned: Vec::new(),
            is_sequentialised: false,
            started: Vec::new(),
        };
        let initial = Some(Expr::bits(model.processes.len() as u128, 32));
        let thread_count = flat.add_variable(Variable { initial, ..bookkeeping("threads", Sort::Bits(32)) }, None);
        let slots = (0..).zip(&model.processes).map(|(number, &module)| Slot {
            module,
            started: None,
            number: Expr::bits(number, 32),
            locals: Vec::new(),
            generation: 0,
            parent: None,
            replica: None,
        });
        let (slots, copies) = (slots.collect(), FxHashMap::default());
        Inliner { model, facts, options, unbounded, budget, flat, copies, slots, thread_count, is_heap_root, nodes: 0 }
    }

    fn run(mut self) -> Result<Inlined, Interruption> {
        let mut pending: VecDeque<(usize, Known)> =
            (0..self.slots.len()).map(|slot| (slot, Known::default())).collect();
        let mut order: Vec<usize> = Vec::new();
        let mut notes = Vec::new();
        while let Some((slot, arguments)) = pending.pop_front() {
            let (process, process_notes) = expand::expand(&mut self, slot, &arguments)?;
            let mut children: indexmap::IndexMap<usize, Known> = indexmap::IndexMap::new();
            for edge in &process.edges {
                for child in edge.started_processes().flat_map(|child| self.with_replica(child.index())) {
                    let mut passed = Known::default();
                    edge.assignments.iter().for_each(|&(variable, value)| passed.set(variable, Some(value)));
                    children.entry(child).and_modify(|known| known.meet(&passed)).or_insert(passed);
                }
            }
            children.sort_keys();
            pending.extend(children);
            self.flat.system.processes.push(process);
            notes.push(process_notes);
            order.push(slot);
        }
        Ok(self.finish(&order, notes))
    }

    /// Until now, edges have named the slots that they start.
    fn finish(mut self, order: &[usize], notes: Vec<Vec<Notes>>) -> Inlined {
        let process_of: FxHashMap<usize, ProcessId> =
            ProcessId::enumerate(order).map(|(id, &slot)| (slot, id)).collect();
        let system = &mut self.flat.system;
        for (number, (process, &slot)) in system.processes.iter_mut().zip(order).enumerate() {
            let origins = process.edges.iter_mut().flat_map(|edge| &mut edge.origin);
            origins.for_each(|origin| origin.starts = origin.starts.map(|child| process_of[&child.index()]));
            process.locals = std::mem::take(&mut self.slots[slot].locals);
            if number > 0 {
                process.locals.iter().for_each(|&local| system.variables[local].name += &format!("@{number}"));
            }
        }
        let replicas =
            order.iter().filter_map(|slot| Some([process_of[slot], process_of[&self.slots[*slot].replica?]]));
        self.flat.replicated = replicas.collect();
        self.flat.started = order.iter().map(|&slot| self.slots[slot].started).collect();
        system.variables.iter_mut().for_each(|variable| variable.scope = Scope::Global);
        Inlined { flat: self.flat, notes, numbers: order.iter().map(|&slot| self.slots[slot].number).collect() }
    }

    fn with_replica(&self, slot: usize) -> impl Iterator<Item = usize> + use<> {
        [slot].into_iter().chain(self.slots[slot].replica)
    }

    fn add_local(&mut self, slot: usize, variable: Variable) -> VarId {
        let id = self.flat.add_variable(variable, None);
        self.slots[slot].locals.push(id);
        id
    }

    fn add_slot(&mut self, parent: usize, module: ProcedureId) -> usize {
        let generation = self.generation(parent, module);
        let (number, parent) = (Expr::thread(), Some(parent));
        self.slots.push(Slot { module, started: None, number, locals: Vec::new(), generation, parent, replica: None });
        let slot = self.slots.len() - 1;
        self.slots[slot].started = Some(self.add_local(slot, bookkeeping("started", Sort::Bool)));
        let number = self.add_local(slot, bookkeeping("thread", Sort::Bits(32)));
        self.slots[slot].number = self.flat.system.var(number);
        slot
    }

    /// The generation of a thread that `parent` starts in `module`.
    fn generation(&self, parent: usize, module: ProcedureId) -> u32 {
        let mut ancestors = std::iter::successors(Some(&self.slots[parent]), |slot| Some(&self.slots[slot.parent?]));
        ancestors.find(|slot| slot.module == module).map_or(0, |slot| slot.generation + 1)
    }

    /// The system's variable for the model's, in a slot's thread and at a depth of recursion.
    fn copy(&mut self, slot: usize, id: VarId, depth: u32) -> VarId {
        let variable = &self.model.variables[id];
        let depth = match variable.scope {
            Scope::Global => return id,
            Scope::Thread => 0,
            Scope::Local(_) => depth,
        };
        if let Some(&copy) = self.copies.get(&(slot, id, depth)) {
            return copy;
        }
        let name = match variable.scope {
            Scope::Local(owner) => format!("{}::{}", self.model.procedures[owner].name, variable.name),
            _ => variable.name.clone(),
        };
        let copy = self.add_local(slot, Variable { name, initial: variable.start(), ..variable.clone() });
        if let Some(heap) = self.flat.system.heap.as_mut().filter(|_| self.is_heap_root[id]) {
            heap.roots.push(copy);
        }
        self.copies.insert((slot, id, depth), copy);
        copy
    }

    fn bound(&self, cut: &BoundReached) -> u32 {
        let asked = if matches!(cut, BoundReached::Depth(_)) { self.options.depth } else { self.options.threads };
        if self.unbounded.contains(cut) { asked } else { asked.max(CONSTANT_BOUND) }
    }

    /// Whether only the slot's own thread changes the variable.
    fn is_private(&self, slot: usize, variable: VarId) -> bool {
        match self.facts.written.get(variable.index()) {
            Some(_) if slot == 0 => !self.facts.written_by_others[variable],
            Some(written) => !written,
            None => variable != self.thread_count || (slot == 0 && !self.facts.others_spawn),
        }
    }
}

pub fn bookkeeping(name: &str, sort: Sort) -> Variable {
    Variable { hidden: true, ..Variable::new(name, sort, Scope::Global) }
}

/// The node at which every process starts.
pub const START: LocationId = LocationId(0);
