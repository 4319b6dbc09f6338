//! Fair CTL* by labelling (Clarke, Emerson and Sistla, 1986), with three truth values.
//!
//! States whose successors are not all known may lead anywhere (Bruns and Godefroid, "Model checking partial state
//! spaces with 3-valued temporal logics", 1999). So the graph is labelled each time it has grown fourfold, and a
//! formula that a finite part decides is decided in an infinite or sampled graph too.

use cverify_model::text::Printer;
use cverify_model::{Budget, Ctl, DeadEnds, Outcome, Query, Run, System};
use fixedbitset::FixedBitSet;

use super::graph::{Arc, Cycles, NOBODY, Path, Predecessors};
use super::runs::Runs;
use super::{Space, with_space};
use crate::explicit::outcome::GiveUp;
use crate::explicit::reduction::Reductions;
use crate::tuning::explicit::FIRST_CTL_ROUND;
use crate::witness::starts_path;

type States = FixedBitSet;

pub fn check(system: &System, formula: &Ctl, reductions: Reductions, budget: &Budget) -> Result<Outcome, GiveUp> {
    let reductions = Reductions { merge: reductions.merge && !formula.uses_next(), ..Reductions::NONE };
    with_space(system, &Query::Ctl(formula.clone()), reductions, budget, |space| {
        let mut expanded: u32 = 0;
        loop {
            let limit = FIRST_CTL_ROUND.max(expanded.saturating_mul(4));
            let started = expanded;
            while expanded < limit.min(space.states.len()) {
                space.expand(expanded)?;
                expanded += 1;
            }
            dive(space, expanded - started)?;
            budget.report(&format!("explicit: {} states", space.states.len()));
            if let Some(outcome) = decide(space, formula)? {
                return Ok(outcome);
            }
            if expanded == space.states.len() || space.is_hopeless() {
                return Err(GiveUp::Sampled);
            }
        }
    })
}

/// Expands so many states depth first from the latest, which closes the long cycles and ends the long runs.
fn dive(space: &mut Space, mut states: u32) -> Result<(), GiveUp> {
    let mut pending = vec![space.states.len() - 1];
    while let Some(state) = pending.pop().filter(|_| states > 0) {
        if !space.graph.is_expanded(state) {
            space.expand(state)?;
            pending.extend(space.graph.arcs(state).iter().map(|arc| arc.to));
            states -= 1;
        }
    }
    Ok(())
}

fn decide(space: &mut Space, formula: &Ctl) -> Result<Option<Outcome>, GiveUp> {
    let truth = Labeller::new(space).label(space, formula)?;
    let (holds, start) = match (0..space.initial).find(|&state| !truth.possibly[state as usize]) {
        Some(state) => (false, state),
        None if space.has_all_initial && truth.surely.contains_all_in_range(..space.initial as usize) => (true, 0),
        None => return Ok(None),
    };
    let mut evidence = Evidence { stem: Path::new(), cycle: Path::new(), at: start };
    let unshown = evidence.show(space, &truth, holds)?;
    let run = (!holds || starts_path(formula, true)).then(|| space.run(start, &evidence.stem, &evidence.cycle));
    let printer = Printer::new(&space.machine.system.variables);
    let explanation = run.as_ref().zip(unshown).map(|(run, formula)| printer.falsehood(formula, !run.steps.is_empty()));
    let says_nothing = |run: &Run| unshown.is_some() && run.steps.is_empty() && run.initial.is_empty();
    Ok(Some(Outcome { explanation, ..Outcome::exhaustive(holds, run.filter(|run| !says_nothing(run))) }))
}

/// Where a formula, and each of its parts, is true.
struct Truth<'a> {
    formula: &'a Ctl,
    surely: States,
    possibly: States,
    operands: Vec<Truth<'a>>,
}

impl Truth<'_> {
    fn is(&self, value: bool, state: u32) -> bool {
        if value { self.surely[state as usize] } else { !self.possibly[state as usize] }
    }
}

struct Labeller {
    /// The states that may have unknown successors.
    frontier: States,
    predecessors: Predecessors,
}

impl Labeller {
    fn new(space: &Space) -> Labeller {
        let count = space.states.len();
        let frontier = states_where(count, |at| !space.facts[at as usize].has_all_arcs);
        Labeller { frontier, predecessors: space.graph.predecessors(count) }
    }

    fn label<'a>(&self, space: &mut Space, formula: &'a Ctl) -> Result<Truth<'a>, GiveUp> {
        let operands = formula.operands().into_iter().map(|operand| self.label(space, operand));
        let operands: Vec<Truth> = operands.collect::<Result<_, _>>()?;
        let count = space.states.len();
        space.budget.spend((u64::from(count) + space.graph.arc_count()) / 64)?;
        let mut side = |surely: bool| -> Result<States, GiveUp> {
            let of = |at: usize| if surely { &operands[at].surely } else { &operands[at].possibly };
            let is_open = |state: u32| !surely && self.frontier[state as usize];
            Ok(match formula {
                Ctl::Atom(atom) => {
                    let Space { machine, states, .. } = space;
                    let code = machine.evaluator.compile(*atom);
                    states_where(count, |state| machine.evaluator.holds(code, states.row(state)))
                }
                Ctl::Not(_) => states_where(count, |state| operands[0].is(!surely, state) == surely),
                Ctl::And(..) => of(0) & of(1),
                Ctl::Or(..) => of(0) | of(1),
                Ctl::ExistsNext(_) => states_where(count, |at| is_open(at) || step_into(space, at, of(0)).is_some()),
                Ctl::ExistsUntil(..) => self
                    .predecessors
                    .spread_back(|at| of(0)[at], &states_where(count, |at| is_open(at) && of(0)[at as usize]) | of(1)),
                Ctl::ExistsGlobally(_) => {
                    let cycles = cycles_within(space, of(0))?;
                    let lasts = |at| (is_open(at) && of(0)[at as usize]) || cycles.iter().any(|it| it.contains(at));
                    self.predecessors.spread_back(|at| of(0)[at], states_where(count, lasts))
                }
                Ctl::ExistsPath(path) => {
                    Runs::satisfying(space, path, &Vec::from_iter((0..operands.len()).map(of)))?.starts(is_open)?
                }
            })
        };
        let surely = side(true)?;
        let possibly = if self.frontier.is_clear() { surely.clone() } else { side(false)? };
        space.require_set_data()?;
        Ok(Truth { formula, surely, possibly, operands })
    }
}

fn states_where(count: u32, mut holds: impl FnMut(u32) -> bool) -> States {
    let mut states = States::with_capacity(count as usize);
    states.extend((0..count).filter(|&state| holds(state)).map(|state| state as usize));
    states
}

fn step_into(space: &Space, from: u32, targets: &States) -> Option<Arc> {
    let is_seen = |arc: &Arc| arc.mover != NOBODY || space.machine.system.dead_ends == DeadEnds::Stutter;
    space.graph.arcs(from).iter().copied().find(|arc| is_seen(arc) && targets[arc.to as usize])
}

fn cycles_within<'a>(space: &'a Space, kept: &'a States) -> Result<Vec<Cycles<'a>>, GiveUp> {
    let own = |from: u32, arc: Arc| (kept[from as usize] && kept[arc.to as usize]).then_some(0);
    Ok(space.fair_cycles(&space.graph, space.states.len(), |state| state, (0, own))?)
}

/// A path that follows a formula's existential claims, from the outermost inward.
struct Evidence {
    stem: Path,
    cycle: Path,
    at: u32,
}

impl Evidence {
    /// The formula has this value in the path's last state. Returns the false `E` formula that the path ends at.
    fn show<'a>(&mut self, space: &Space, truth: &Truth<'a>, value: bool) -> Result<Option<&'a Ctl>, GiveUp> {
        let of = &truth.operands;
        match truth.formula {
            Ctl::Not(_) => self.show(space, &of[0], !value),
            Ctl::Atom(_) | Ctl::And(..) | Ctl::Or(..) => {
                let reasons = of.iter().rev().filter(|operand| operand.is(value, self.at));
                let reason =
                    reasons.max_by_key(|operand| (starts_path(operand.formula, value), !operand.operands.is_empty()));
                reason.map_or(Ok(None), |operand| self.show(space, operand, value))
            }
            _ if !value => Ok(Some(truth.formula)),
            Ctl::ExistsNext(_) => {
                self.extend(step_into(space, self.at, &of[0].surely).map(|arc| (vec![(self.at, arc)], arc.to)));
                self.show(space, &of[0], true)
            }
            Ctl::ExistsUntil(..) => {
                self.walk(space, &of[0].surely, |state| of[1].is(true, state));
                self.show(space, &of[1], true)
            }
            Ctl::ExistsGlobally(_) => {
                let cycles = cycles_within(space, &of[0].surely)?;
                self.walk(space, &of[0].surely, |state| cycles.iter().any(|cycles| cycles.contains(state)));
                self.cycle = cycles.iter().find(|it| it.contains(self.at)).map_or(Path::new(), |it| it.cycle(self.at));
                Ok(None)
            }
            Ctl::ExistsPath(path) => {
                let operands = Vec::from_iter(of.iter().map(|operand| &operand.surely));
                let (stem, cycle) = Runs::satisfying(space, path, &operands)?.one_from(self.at)?;
                self.stem.extend(stem);
                self.cycle = cycle;
                Ok(None)
            }
        }
    }

    fn walk(&mut self, space: &Space, through: &States, is_goal: impl Fn(u32) -> bool) {
        self.extend(space.graph.path_to(self.at..self.at + 1, |from| through[from as usize], is_goal));
    }

    fn extend(&mut self, leg: Option<(Path, u32)>) {
        let (path, end) = leg.expect("a label has a path that shows it");
        self.stem.extend(path);
        self.at = end;
    }
}
