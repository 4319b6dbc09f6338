//! Follows the strategies of a labelling from one initial state, with concrete values.

use std::collections::BTreeMap;
use std::rc::Rc;

use cverify_model::text::Printer;
use cverify_model::{Ctl, Evidence, Expr, Loop, Outcome, RecurrentPart, RecurrentSet, Run, Sort, Step, Stop, System};
use cverify_smt::{Solution, State};

use super::force::{Strategy, either};
use super::label::Label;
use super::partition::Partition;
use super::product::Meaning;
use crate::oracle::Oracle;
use crate::tuning::temporal::MOST_BLOCKS;

/// Values are tried below these bounds first, which keeps loops short and traces readable.
const SMALL_VALUES: [u128; 2] = [2, 100];

pub struct Walk<'a> {
    partition: &'a Partition<'a>,
    oracle: &'a mut Oracle,
    region: usize,
    state: State,
    blocks: usize,
    /// Over the edges of the product.
    run: Run,
    /// An `E` formula that is false where the walk ends, which no run can show.
    unshown: Option<Ctl>,
    /// Where the walk goes on for ever, if it does.
    recurrent: Option<Box<RecurrentSet>>,
}

/// Why there is no run to show.
enum Halt {
    Stopped(Stop),
    Lost,
}

impl From<Stop> for Halt {
    fn from(stop: Stop) -> Halt {
        Halt::Stopped(stop)
    }
}

fn small_sample(condition: Expr, oracle: &mut Oracle) -> Result<Rc<Solution>, Halt> {
    let numbers: Vec<Expr> = condition.leaves().into_iter().filter(|it| matches!(it.sort(), Sort::Bits(8..))).collect();
    for bound in SMALL_VALUES.into_iter().filter(|_| !numbers.is_empty()) {
        let is_small = |&it: &Expr| (it + Expr::bits(bound, it.width())).ule(Expr::bits(2 * bound, it.width()));
        if let Some(solution) = oracle.find_once(condition.and(Expr::all(numbers.iter().map(is_small))))?.solution() {
            return Ok(solution);
        }
    }
    oracle.find_once(condition)?.solution().ok_or(Halt::Lost)
}

impl<'a> Walk<'a> {
    /// That the formula has this truth, with a run of `system` from the region that shows why, if one can. With
    /// `needs_run`, that run is the evidence.
    pub fn show(
        system: &System,
        partition: &'a Partition<'a>,
        (label, truth, region): (&Label, bool, usize),
        (counts_steps, needs_run): (bool, bool),
        oracle: &'a mut Oracle,
    ) -> Result<Outcome, Stop> {
        let walked = small_sample(partition.regions[region].condition, oracle).and_then(|start| {
            let state = concrete(partition, &State::initial(partition.machine.system()), &start);
            let run = Run { initial: start.initial_values(system), ..Run::default() };
            let mut walk = Walk { partition, oracle, region, state, blocks: 0, run, unshown: None, recurrent: None };
            (walk.explain(label, truth)? || !truth).then_some(()).ok_or(Halt::Lost)?;
            Ok((walk.unshown.take(), walk.recurrent.take(), walk.original_run(system, counts_steps).ok_or(Halt::Lost)?))
        });
        match walked {
            Ok((_, Some(set), run)) if needs_run && run.lasso.is_some_and(|lasso| lasso.recurrent) => {
                Ok(Evidence::Recurrent(run, set).into())
            }
            Ok((.., run)) if needs_run => Ok(Outcome::violated(run)),
            Ok((unshown, _, run)) => {
                let explanation =
                    unshown.map(|it| Printer::new(&system.variables).falsehood(&it, !run.steps.is_empty()));
                Ok(Outcome { explanation, ..Outcome::exhaustive(truth, Some(run)) })
            }
            Err(Halt::Lost) if needs_run => {
                Ok(Outcome::unknown("the run that violates the formula is too long to show"))
            }
            Err(Halt::Lost) => Ok(Outcome::exhaustive(truth, None)),
            Err(Halt::Stopped(stop)) => Err(stop),
        }
    }

    /// Says whether an `E` formula was shown.
    fn explain(&mut self, label: &Label, truth: bool) -> Result<bool, Halt> {
        match (label.formula, &label.operands[..]) {
            (Ctl::Not(_), [inner]) => return self.explain(inner, !truth),
            (Ctl::And(..) | Ctl::Or(..), operands) => {
                for operand in operands {
                    if operand.is_surely(truth, self.region) && self.explain(operand, truth)? {
                        return Ok(true);
                    }
                }
                return Ok(false);
            }
            (Ctl::ExistsNext(_), [next]) if truth => {
                self.advance(&label.strategies[0])?;
                self.explain(next, true)?;
            }
            (Ctl::ExistsUntil(..), [_, goal]) if truth => {
                while !goal.sure.contains(&self.region) {
                    self.advance(&label.strategies[0])?;
                }
                self.explain(goal, true)?;
            }
            (Ctl::ExistsGlobally(_), _) if truth => {
                self.recurrent = Some(Box::new(recurrent_set(self.partition, label)));
                self.circle(&label.strategies)?;
            }
            (Ctl::Atom(_), _) => return Ok(false),
            _ => {
                self.unshown = Some(label.formula.clone());
                return Ok(false);
            }
        }
        Ok(true)
    }

    /// Raises each mark in turn until it is back in a region where that began.
    fn circle(&mut self, strategies: &[Strategy]) -> Result<(), Halt> {
        let mut begun = BTreeMap::new();
        loop {
            if let Some((start, state)) = begun.insert(self.region, (self.run.steps.len(), self.state.clone())) {
                self.run.lasso = Some(Loop { start, recurrent: state != self.state });
                return Ok(());
            }
            for (mark, strategy) in strategies.iter().enumerate() {
                while !self.advance(strategy)?[mark] {}
            }
        }
    }

    /// Takes one block, and says which marks it raised.
    fn advance(&mut self, strategy: &Strategy) -> Result<Vec<bool>, Halt> {
        (self.blocks, self.unshown) = (self.blocks + 1, None);
        let moves = &strategy.get(&self.region).filter(|_| self.blocks <= MOST_BLOCKS).ok_or(Halt::Lost)?.moves;
        let (choices, state) = (small_sample(self.state.evaluate(either(moves)), self.oracle)?, self.state.clone());
        let solution = Solution::of_leaves(move |leaf| choices.value(state.evaluate(leaf)));
        let (transition, _) = moves.iter().find(|(_, condition)| solution.holds(*condition)).ok_or(Halt::Lost)?;
        let block = self.partition.block(transition);
        self.run.steps.extend(self.partition.machine.executor.steps(&block.flow, &solution));
        (self.region, self.state) = (transition.to, concrete(self.partition, &block.flow.state, &solution));
        Ok(block.marks.iter().map(|&mark| solution.holds(mark)).collect())
    }

    /// A run can show stuttering only as its end, so there is none if the formula counts stutters elsewhere.
    fn original_run(self, system: &System, counts_steps: bool) -> Option<Run> {
        let Run { initial, steps: walked, mut lasso } = self.run;
        let (mut steps, mut start, mut has_stuttered) = (Vec::new(), 0, false);
        for (at, step) in walked.into_iter().enumerate() {
            match self.partition.machine.product.meanings[step.edge] {
                Meaning::Step(..) if has_stuttered && counts_steps => return None,
                Meaning::Step(process, edge) => {
                    steps.push(Step { process, edge, ..step });
                    start += usize::from(lasso.is_none_or(|lasso| at < lasso.start));
                }
                Meaning::Stutter => has_stuttered = true,
                Meaning::Refutation => {}
            }
        }
        if has_stuttered && counts_steps && lasso.is_none() {
            system.fairness.recurring.is_empty().then_some(())?;
            lasso = Some(Loop { start, recurrent: false });
        }
        let lasso = lasso.map(|lasso| Loop { start, recurrent: lasso.recurrent && start < steps.len() });
        Some(Run { initial, steps, lasso })
    }
}

/// The regions in which an `EG` is surely true.
fn recurrent_set(Partition { machine, regions }: &Partition, label: &Label) -> RecurrentSet {
    let part = |region: &usize| RecurrentPart {
        node: machine.points[regions[*region].point].node,
        condition: regions[*region].condition,
        ranks: label.strategies.iter().map(|strategy| strategy[region].rank.clone()).collect(),
    };
    RecurrentSet {
        product: machine.system().clone(),
        marks: machine.product.marks.clone(),
        cut_points: machine.cut_points.clone(),
        parts: label.sure.iter().map(part).collect(),
    }
}

/// The values that a solution gives to a state, with no mark raised.
fn concrete(partition: &Partition, state: &State, solution: &Solution) -> State {
    let system = partition.machine.system();
    State::new(system, |variable| match system.variables[variable].sort {
        _ if partition.machine.product.marks.contains(&variable) => Expr::bool(false),
        sort => solution.value(state.get(variable)).to_expr(sort),
    })
}
