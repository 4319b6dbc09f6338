//! The state graph, built on demand, on which LTL and CTL are decided.
//!
//! When a value is chosen matters to these logics, so no state is split. If a step reads unset data, the search starts
//! again and chooses that data where it arises.

pub mod ctl;
mod graph;
pub mod ltl;
mod runs;

use cverify_model::{Budget, Loop, Outcome, ProcessId, Query, Run, Sort, Stop, System, VarId};

use super::machine::{Code, Machine, Settings, Successors};
use super::outcome::{GiveUp, statistics};
use super::reduction::{PartialOrder, Reductions};
use super::table::Table;
use crate::automaton::Automaton;
use crate::tuning::explicit::{MAX_RESTARTS, MAX_STATES_WHEN_SAMPLED};
use graph::{Arc, Cycles, Graph, Marks, NOBODY, Path};

pub struct Space<'a> {
    machine: Machine<'a>,
    budget: &'a Budget,
    order: Option<PartialOrder>,
    states: Table,
    /// The first so many states are initial.
    initial: u32,
    has_all_initial: bool,
    graph: Graph,
    facts: Vec<Facts>,
    /// One mark for each of these, then, with weak fairness, one for each process.
    recurring: Vec<Code>,
    scheduled: Marks,
    /// The marks that a state has whichever step is taken; empty without fairness.
    marks: Vec<Marks>,
    is_sampled: bool,
    successors: Successors,
}

#[derive(Clone, Copy, Default)]
struct Facts {
    has_all_arcs: bool,
    is_exclusive: bool,
}

/// Runs `decide` on the state graph, again and again until it reads no unset data.
fn with_space(
    system: &System,
    query: &Query,
    reductions: Reductions,
    budget: &Budget,
    decide: impl Fn(&mut Space) -> Result<Outcome, GiveUp>,
) -> Result<Outcome, GiveUp> {
    let flags = VarId::enumerate(&system.variables).filter(|(_, variable)| variable.sort == Sort::Bool);
    let mut settings =
        Settings { merges: reductions.merge, eager: flags.map(|(id, _)| id).collect(), ..Settings::default() };
    for restarts in 0.. {
        let mut space = Space::new(Machine::new(system, Some(query), &settings, budget)?, query, reductions, budget)?;
        let mut outcome = decide(&mut space).unwrap_or_else(Outcome::from);
        match space.machine.evaluator.unset {
            _ if space.machine.evaluator.has_guessed => settings.eager_arrays = true,
            Some(variable) if restarts < MAX_RESTARTS => settings.eager.push(variable),
            Some(_) => settings.eager = VarId::range(system.variables.len()).collect(),
            None => {
                outcome.statistics = statistics(space.states.len(), space.graph.arc_count());
                return Ok(outcome);
            }
        }
    }
    unreachable!("each new start leaves less data unset")
}

impl<'a> Space<'a> {
    fn new(
        mut machine: Machine<'a>,
        query: &Query,
        reductions: Reductions,
        budget: &'a Budget,
    ) -> Result<Self, GiveUp> {
        let (fairness, processes) = (&machine.system.fairness, machine.system.processes.len());
        let scheduled = if fairness.weak && processes > 1 { processes } else { 0 };
        if fairness.recurring.len() + scheduled >= Marks::BITS as usize || processes >= NOBODY.into() {
            return Err(GiveUp::TooManyConditions);
        }
        let states = machine.initial_table();
        Ok(Space {
            order: PartialOrder::new(&mut machine, query, reductions),
            initial: states.len(),
            has_all_initial: !machine.has_sampled,
            is_sampled: machine.has_sampled,
            recurring: fairness.recurring.iter().map(|&atom| machine.evaluator.compile(atom)).collect(),
            scheduled: ((1 << scheduled) - 1) << fairness.recurring.len(),
            successors: Successors::new(&machine),
            graph: Graph::default(),
            facts: Vec::new(),
            marks: Vec::new(),
            machine,
            budget,
            states,
        })
    }

    fn all_marks(&self) -> Marks {
        self.scheduled | ((1 << self.recurring.len()) - 1)
    }

    /// That the marks and the transitions of the automaton fit those of a product's graph.
    fn require_room(&self, automaton: &Automaton) -> Result<(), GiveUp> {
        let has_marks = self.all_marks().leading_zeros() as usize >= automaton.marks.min(Marks::BITS as usize);
        let fits = has_marks && automaton.states.iter().all(|transitions| transitions.len() <= u16::MAX.into());
        if fits { Ok(()) } else { Err(GiveUp::TooManyConditions) }
    }

    fn require_set_data(&self) -> Result<(), GiveUp> {
        let evaluator = &self.machine.evaluator;
        if evaluator.unset.is_some() || evaluator.has_guessed { Err(GiveUp::Sampled) } else { Ok(()) }
    }

    fn expand(&mut self, number: u32) -> Result<(), GiveUp> {
        self.machine.work += 8;
        self.machine.charge(self.budget)?;
        if self.graph.is_expanded(number) {
            return Ok(());
        }
        let state = &self.states.row(number).to_vec();
        let Space { machine, successors, .. } = self;
        machine.has_sampled = false;
        successors.clear();
        // The state of a cycle that is expanded last takes all steps, so no cycle ignores any.
        let is_reduced = self.order.as_mut().is_some_and(|order| order.reduce(machine, state, successors))
            && successors
                .states()
                .map(|it| self.states.insert(it).0)
                .all(|to| to != number && !self.graph.is_expanded(to));
        if !is_reduced {
            machine.all_successors(state, successors);
        }
        let stutters = machine.stutters(state);
        self.states.anticipate(successors.states());
        let steps =
            successors.states().zip(&successors.movers).map(|(next, it)| (self.states.insert(next).0, it.0 as u16));
        let arcs =
            steps.chain(stutters.then_some((number, NOBODY))).map(|(to, mover)| Arc { to, mover, transition: 0 });
        let mut arcs: Vec<Arc> = arcs.collect();
        arcs.sort_unstable();
        arcs.dedup();
        self.graph.set_arcs(number, &arcs);
        let facts = Facts { has_all_arcs: !machine.has_sampled, is_exclusive: machine.exclusive(state).is_some() };
        self.is_sampled |= machine.has_sampled;
        self.facts.resize(self.states.len() as usize, Facts::default());
        self.facts[number as usize] = facts;
        if self.all_marks() != 0 {
            self.marks.resize(self.states.len() as usize, 0);
            self.marks[number as usize] = self.marks_of(state, stutters);
        }
        self.require_set_data()
    }

    fn is_hopeless(&self) -> bool {
        self.is_sampled && self.states.len() > MAX_STATES_WHEN_SAMPLED
    }

    fn marks_of(&mut self, state: &[u64], stutters: bool) -> Marks {
        let mut marks = if stutters { self.scheduled } else { 0 };
        for (bit, &atom) in self.recurring.iter().enumerate() {
            marks |= Marks::from(self.machine.evaluator.holds(atom, state)) << bit;
        }
        for process in self.machine.movers(state).filter(|_| self.scheduled != 0) {
            marks |= Marks::from(!self.machine.is_ready(state, process)) << (self.recurring.len() + process.index());
        }
        marks
    }

    /// The fair cycles of a graph whose nodes stand for states. `own` gives an arc's own marks, or leaves it out.
    fn fair_cycles<'s>(
        &'s self,
        graph: &'s Graph,
        nodes: u32,
        state: impl Fn(u32) -> u32 + Copy + 's,
        (all_own, own): (u64, impl Fn(u32, Arc) -> Option<u64> + Copy + 's),
    ) -> Result<Vec<Cycles<'s>>, Stop> {
        let shift = self.all_marks().count_ones();
        let all = self.all_marks() | Marks::from(all_own) << shift;
        let marks = move |from: u32, arc: Arc| {
            let own = Marks::from(own(from, arc)?) << shift;
            let mover = Marks::checked_shl(1, self.recurring.len() as u32 + u32::from(arc.mover)).unwrap_or(0);
            Some(own | mover & self.scheduled | self.marks.get(state(from) as usize).unwrap_or(&0))
        };
        let mut cycles = vec![Cycles::find(graph, nodes, all, marks, self.budget)?];
        if !self.machine.system.has_exact_fairness() {
            // A run that stays in an atomic section for ever is fair to the processes that it shuts out.
            let inside = move |from, arc| marks(from, arc).filter(|_| self.facts[state(from) as usize].is_exclusive);
            cycles.push(Cycles::find(graph, nodes, all & !self.scheduled, inside, self.budget)?);
        }
        Ok(cycles)
    }

    /// The run along a path of states, and then round a cycle if that has any arc.
    fn run(&mut self, start: u32, stem: &Path, cycle: &Path) -> Run {
        let mut run = Run { initial: self.machine.initial_values(self.states.row(start)), ..Run::default() };
        self.add_steps(&mut run, stem);
        run.lasso = (!cycle.is_empty()).then_some(Loop { start: run.steps.len(), recurrent: false });
        self.add_steps(&mut run, cycle);
        run
    }

    fn add_steps(&mut self, run: &mut Run, path: &Path) {
        let mut successors = Successors::with_steps(&self.machine);
        for &(from, arc) in path.iter().filter(|(_, arc)| arc.mover != NOBODY) {
            successors.clear();
            self.machine.add_successors(self.states.row(from), ProcessId(arc.mover.into()), &mut successors);
            let at = successors.states().position(|next| next == self.states.row(arc.to));
            run.steps.extend(successors.take_steps(at.expect("an arc is a step")).into_iter().map(|(step, _)| step));
        }
    }
}
