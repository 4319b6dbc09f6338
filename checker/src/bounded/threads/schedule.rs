//! The runs of unrolled processes that fit into some rounds, in each of which every process has one turn.

use cverify_model::system::Control;
use cverify_model::{Budget, Expr, Goal, Kind, LocationId, NodeKind, ProcessId, Run, Sort, Step, Stop, System, VarId};
use cverify_smt::{Executor, Solution, State};
use rustc_hash::FxHashMap;

use super::thread::{Event, Sharing, Thread};
use crate::bounded::unroll::length;
use crate::tuning::bounded::WORK_PER_EVENT;

const COUNTER_WIDTH: u32 = 32;

pub struct Schedule<'a> {
    threads: &'a [Thread],
    sharing: &'a Sharing,
    constraints: Vec<Expr>,
    /// The shared variables after the turns so far.
    memory: State,
    /// For each process and segment, whether the turns so far have got through it.
    done: Vec<Vec<Expr>>,
    /// For each process, whether it stands at an exclusive node.
    exclusive: Vec<Expr>,
    /// In the order of a run, with the condition that it happens in that turn.
    events: Vec<(ProcessId, &'a Event, Expr)>,
    /// That the run keeps to the bound.
    is_short: Expr,
}

impl<'a> Schedule<'a> {
    pub fn new(
        executor: &mut Executor,
        sharing: &'a Sharing,
        threads: &'a [Thread],
        rounds: usize,
        bound: Option<usize>,
        budget: &Budget,
    ) -> Result<Schedule<'a>, Stop> {
        let system = executor.system;
        let mut schedule = Schedule {
            threads,
            sharing,
            constraints: Vec::new(),
            memory: State::initial(system),
            done: threads.iter().map(|thread| vec![Expr::bool(false); thread.segments]).collect(),
            exclusive: system.processes.iter().map(|process| Expr::bool(process.nodes[0].exclusive)).collect(),
            events: Vec::new(),
            is_short: Expr::bool(true),
        };
        for round in 0..rounds {
            for process in ProcessId::range(threads.len()) {
                schedule.take_turn(executor, process, round);
                budget.spend(WORK_PER_EVENT * threads[process].places.len() as u64)?;
            }
        }
        if let Some(bound) = bound {
            schedule.is_short = schedule.length(system).ule(Expr::bits(bound.min(1 << 30) as u128, COUNTER_WIDTH));
        }
        Ok(schedule)
    }

    fn take_turn(&mut self, executor: &mut Executor, process: ProcessId, round: usize) {
        let thread = &self.threads[process];
        let earlier = self.done[process].clone();
        self.advance(executor, process, round);
        let others = ProcessId::enumerate(&self.exclusive).filter(|&(other, _)| other != process);
        let is_barred = Expr::any(others.map(|(_, &exclusive)| exclusive));
        for place in &thread.places {
            let now = self.done[process][place.segment].and(!earlier[place.segment]);
            for event in &place.events {
                let happens = event.condition.and(now);
                if !happens.is_false() {
                    self.constraints.push(happens.implies(!is_barred));
                    self.apply(executor, event, happens);
                    self.events.push((process, event, happens));
                }
            }
        }
        let nodes = &executor.system.processes[process].nodes;
        let standing = self.standing(executor.system, process);
        self.exclusive[process] =
            Expr::any(standing.into_iter().filter(|(node, _)| nodes[*node].exclusive).map(|it| it.1));
    }

    /// Chooses how far the process gets in this turn.
    fn advance(&mut self, executor: &mut Executor, process: ProcessId, round: usize) {
        let solitary = self.threads[process].solitary_segments;
        let mut previous = Expr::bool(true);
        for (segment, done) in self.done[process].iter_mut().enumerate() {
            *done = match segment + 1 {
                // The first segment of a process that runs alone holds nothing that is worth stopping before.
                1 if solitary > 0 && self.sharing.goal == Goal::Error => Expr::bool(true),
                number if round > 0 && number < solitary => *done,
                _ => done.or(previous.and(executor.symbols.fresh(Sort::Bool))),
            };
            previous = *done;
        }
    }

    fn apply(&mut self, executor: &mut Executor, event: &Event, happens: Expr) {
        let mut current = FxHashMap::default();
        for &(variable, symbol) in &event.stand_ins {
            let value = self.memory.get(variable);
            current.insert(symbol, value);
            if !symbol.sort().is_array() {
                self.constraints.push(happens.implies(symbol.equals(value)));
            }
            for &(_, index) in event.cells.iter().filter(|&&(array, _)| array == variable) {
                self.constraints.push(happens.implies(symbol.select(index).equals(executor.select(value, index))));
            }
        }
        for &(variable, value) in &event.writes {
            let value = if current.keys().any(|it| it.sort().is_array()) { rebase(value, &current) } else { value };
            self.memory.set(variable, happens.ite(value, self.memory.get(variable)));
        }
    }

    /// The nodes where the process may stand after the turns so far, with the condition that it does.
    fn standing(&self, system: &System, process: ProcessId) -> Vec<(LocationId, Expr)> {
        let mut later = Expr::bool(false);
        let mut standing = Vec::new();
        for (event, has_happened) in self.happened(process).rev() {
            standing.push((system.edge(process, event.edge).to, has_happened.and(!later)));
            later = later.or(has_happened);
        }
        standing.push((LocationId(0), !later));
        standing
    }

    /// Each event of the process, with the condition that it has happened in the turns so far.
    fn happened(&self, process: ProcessId) -> impl DoubleEndedIterator<Item = (&'a Event, Expr)> {
        let done = &self.done[process];
        self.threads[process].places.iter().flat_map(move |place| {
            place.events.iter().map(move |event| (event, event.condition.and(done[place.segment])))
        })
    }

    fn length(&self, system: &System) -> Expr {
        let mut total = Expr::bits(0, COUNTER_WIDTH);
        for process in ProcessId::range(self.threads.len()) {
            for (event, has_happened) in self.happened(process) {
                let steps = Expr::bits(length(system, process, event.edge) as u128, COUNTER_WIDTH);
                total = total + has_happened.ite(steps, Expr::bits(0, COUNTER_WIDTH));
            }
        }
        total
    }

    fn is_run(&self) -> Expr {
        Expr::all(self.constraints.iter().copied())
    }

    /// That a run ends in a bad state.
    pub fn violates(&self, executor: &mut Executor, goal: Goal) -> Expr {
        let system = executor.system;
        let mut at = FxHashMap::default();
        for process in ProcessId::range(self.threads.len()) {
            for (node, there) in self.standing(system, process) {
                at.entry((process, node)).or_insert_with(Vec::new).push(there);
            }
        }
        // Symbols stand for control while the variables are replaced, since its conditions are over initial values.
        let mut names = FxHashMap::default();
        let control = Control::encoded(system, |process, node| {
            let Some(ways) = at.remove(&(process, node)) else { return Expr::bool(false) };
            let name = executor.symbols.fresh(Sort::Bool);
            names.insert(name, Expr::any(ways));
            name
        });
        let bad = control.violates(goal).expect("leaks are declined");
        let bad = bad.substitute(|leaf| match leaf.as_var() {
            Some(variable) => Some(self.last_value(system, variable)),
            None => names.get(&leaf).copied(),
        });
        Expr::all([self.is_run(), self.is_short, bad])
    }

    fn last_value(&self, system: &System, variable: VarId) -> Expr {
        let mut value = self.memory.get(variable);
        if self.sharing.shared[variable] {
            return value;
        }
        for &process in &self.sharing.writers[variable] {
            for (event, has_happened) in self.happened(process) {
                if system.edge(process, event.edge).assigned(variable).is_some() {
                    value = has_happened.ite(event.after.get(variable), value);
                }
            }
        }
        value
    }

    /// That a run gets to where an unrolling ends, or past the bound.
    pub fn is_cut_off(&self) -> Expr {
        let ends =
            self.threads.iter().zip(&self.done).flat_map(|(thread, done)| {
                thread.cut_off.iter().map(|&(condition, segment)| condition.and(done[segment]))
            });
        self.is_run().and(Expr::any(ends).or(!self.is_short))
    }

    pub fn run(&self, system: &System, solution: &Solution) -> Run {
        let happened = self.events.iter().filter(|(_, _, happens)| solution.holds(*happens));
        let step = |&(process, event, _): &(ProcessId, &Event, Expr)| Step {
            process,
            edge: event.edge,
            inputs: event.inputs.iter().map(|&input| solution.value(input)).collect(),
        };
        let mut steps: Vec<Step> = happened.map(step).collect();
        let fails = |step: &Step| {
            system.processes[step.process].nodes[system.edge(step.process, step.edge).to].kind == NodeKind::Error
        };
        steps.truncate(steps.iter().position(fails).map_or(steps.len(), |at| at + 1));
        Run { initial: solution.initial_values(system), steps, lasso: None }
    }
}

/// The same stores into the arrays that the stand-ins stand for.
fn rebase(value: Expr, current: &FxHashMap<Expr, Expr>) -> Expr {
    match value.kind() {
        _ if !value.sort().is_array() => value,
        Kind::Store(before, index, element) => rebase(before, current).store(index, element),
        Kind::Ite(condition, then, otherwise) => condition.ite(rebase(then, current), rebase(otherwise, current)),
        _ => current.get(&value).copied().unwrap_or(value),
    }
}
