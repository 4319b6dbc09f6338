//! LTL on the product with an automaton of the violating runs: first a refuting prefix, then a fair accepted cycle
//! in each strongly connected component of the automaton.

use std::collections::BTreeMap;

use cverify_model::{Connective, Expr, Ltl, Outcome, Path};
use petgraph::algo::tarjan_scc;
use petgraph::graphmap::DiGraphMap;

use super::evidence::{Walk, violation};
use super::meter::{Fallible, Halt};
use super::product::{FairStates, Product, cover, reaches};
use super::space::{Arc, Condition, Direction, Region, Space, StateSet};
use crate::automaton::{Automaton, Untranslated};

/// The states in which the automaton can go from one state to another, for each set of marks.
type Labels<Set> = BTreeMap<(usize, usize), Vec<(u64, Set)>>;

pub fn check<S: Space>(space: &S, formula: &Ltl) -> Fallible<Outcome> {
    let (automaton, universe) = (violations(space, formula)?, space.universe());
    let labels = labels(&automaton, &universe, |atom| space.satisfying(&universe, atom))?;
    let (product, refuting) = without_sink(space, &automaton, &labels)?;
    let start = product.at(0, &space.initial());
    if !refuting.is_empty() && reaches(&product, &start, &refuting)? {
        return violation(space, start, |walk| walk.travel(&product, &refuting));
    }
    check_cycles(&automaton, &labels, &product, &start)
}

/// The runs that satisfy a path formula of CTL*.
pub struct Runs<'a, S: Space> {
    whole: Product<'a, S>,
    /// Where a finite run has shown enough.
    shown: Region<S::Set>,
    cycles: Vec<(Component<'a, S>, FairStates<S>)>,
}

/// Of the automaton, with what a cycle in it must meet.
type Component<'a, S> = (Product<'a, S>, Vec<Condition<<S as Space>::Set>>);

impl<'a, T: StateSet, S: Space<Set = T>> Runs<'a, S> {
    /// `operands` says where in `region`, which is closed under steps, each of the formula's holds.
    pub fn satisfying(space: &'a S, path: &Path, operands: &[T], region: &T) -> Fallible<Self> {
        let automaton = violations(space, &!path.shape().clone())?;
        let mut states = |node: Connective<Fallible<T>>| match node {
            Connective::Constant(value) => Ok(if value { region.clone() } else { space.empty() }),
            Connective::Operand(number) => Ok(operands[number].clone()),
            Connective::Not(inner) => region.minus(&inner?),
            Connective::And(left, right) => left?.and(&right?),
            Connective::Or(left, right) => left?.or(&right?),
        };
        let labels = labels(&automaton, region, |atom| Path::fold(atom, &mut states))?;
        let (whole, shown) = without_sink(space, &automaton, &labels)?;
        let (everywhere, mut cycles) = (Region(vec![region.clone(); whole.nodes]), Vec::new());
        for (part, conditions) in components(&automaton, &labels, &whole)? {
            let fair = part.fair_states(&everywhere, &conditions, None)?;
            cycles.push(((part, conditions), fair));
        }
        Ok(Runs { whole, shown, cycles })
    }

    pub fn starts(&self) -> Fallible<T> {
        let ends = self.cycles.iter().try_fold(self.shown.clone(), |ends, (_, fair)| ends.or(&fair.all))?;
        Ok(self.whole.closure(&ends, Direction::Backward)?.0.remove(0))
    }

    /// Extends a walk that stands at one of the starts.
    pub fn show(&self, walk: &mut Walk<S>) -> Fallible<()> {
        walk.position = self.whole.at(0, &walk.position.0[0]);
        for ((part, conditions), fair) in &self.cycles {
            if reaches(&self.whole, &walk.position, &fair.all)? {
                walk.travel(&self.whole, &fair.all)?;
                return walk.lasso(part, fair, conditions);
            }
        }
        walk.travel(&self.whole, &self.shown)
    }
}

fn violations<S: Space>(space: &S, formula: &Ltl) -> Fallible<Automaton> {
    Automaton::violations(formula, &space.meter().budget()).map_err(|why| match why {
        Untranslated::Stopped(stop) => Halt::Budget(stop),
        Untranslated::TooLarge => Halt::Declined(why.to_string()),
    })
}

/// The product without the automaton's sink, and where that is entered.
fn without_sink<'a, S: Space>(
    space: &'a S,
    automaton: &Automaton,
    labels: &Labels<S::Set>,
) -> Fallible<(Product<'a, S>, Region<S::Set>)> {
    let product = product(space, automaton, labels, |from, to| ![Some(from), Some(to)].contains(&automaton.sink))?;
    let mut entering = product.nowhere();
    for (&(from, to), options) in labels {
        if Some(to) == automaton.sink && from != to {
            options.iter().try_for_each(|(_, states)| entering.add(from, states))?;
        }
    }
    Ok((product, entering))
}

/// Those that may accept, the first ones first.
fn components<'a, S: Space>(
    automaton: &Automaton,
    labels: &Labels<S::Set>,
    whole: &Product<'a, S>,
) -> Fallible<Vec<Component<'a, S>>> {
    let graph: DiGraphMap<usize, ()> = whole.arcs.iter().map(|arc| (arc.from, arc.to)).collect();
    let mut components = Vec::new();
    for states in tarjan_scc(&graph).into_iter().rev() {
        let part = product(whole.space, automaton, labels, |from, to| states.contains(&from) && states.contains(&to))?;
        components.extend(conditions(automaton, labels, &part)?.map(|conditions| (part, conditions)));
    }
    Ok(components)
}

fn labels<T: StateSet>(
    automaton: &Automaton,
    universe: &T,
    states: impl FnMut(Expr) -> Fallible<T>,
) -> Fallible<Labels<T>> {
    let atoms: Vec<T> = automaton.atoms.iter().copied().map(states).collect::<Fallible<_>>()?;
    let mut labels = Labels::new();
    for (from, transitions) in automaton.states.iter().enumerate() {
        for transition in transitions {
            let mut states = universe.clone();
            for (bit, atom) in atoms.iter().enumerate() {
                if transition.guard.required >> bit & 1 == 1 {
                    states = states.and(atom)?;
                } else if transition.guard.forbidden >> bit & 1 == 1 {
                    states = states.minus(atom)?;
                }
            }
            if !states.is_empty() {
                labels.entry((from, transition.to)).or_default().push((transition.marks, states));
            }
        }
    }
    Ok(labels)
}

fn with_marks<S: Space>(space: &S, options: &[(u64, S::Set)], marks: u64) -> Fallible<S::Set> {
    options.iter().filter(|(own, _)| own & marks == marks).try_fold(space.empty(), |all, (_, states)| all.or(states))
}

/// One arc for each pair of states that is kept.
fn product<'a, S: Space>(
    space: &'a S,
    automaton: &Automaton,
    labels: &Labels<S::Set>,
    keeps: impl Fn(usize, usize) -> bool,
) -> Fallible<Product<'a, S>> {
    let kept = labels.iter().filter(|&(&(from, to), _)| keeps(from, to));
    let arcs = kept.map(|(&(from, to), options)| Ok(Arc { from, to, allowed: with_marks(space, options, 0)? }));
    Ok(Product { space, nodes: automaton.states.len(), arcs: arcs.collect::<Fallible<_>>()? })
}

fn check_cycles<S: Space>(
    automaton: &Automaton,
    labels: &Labels<S::Set>,
    whole: &Product<S>,
    start: &Region<S::Set>,
) -> Fallible<Outcome> {
    let space = whole.space;
    let mut covered = None;
    for (part, conditions) in components(automaton, labels, whole)? {
        let covered = match &mut covered {
            Some(known) => known,
            unknown => unknown.insert(cover(whole, start)?),
        };
        let fair = part.fair_states(covered, &conditions, None)?;
        let may_be_unreachable = covered.0[0] == space.universe();
        if !fair.all.is_empty() && (!may_be_unreachable || reaches(whole, start, &fair.all)?) {
            return violation(space, start.clone(), |walk| {
                walk.travel(whole, &fair.all)?;
                walk.lasso(&part, &fair, &conditions)
            });
        }
    }
    Ok(Outcome::holds())
}

/// What a cycle in a component must meet. `None` if none can.
fn conditions<S: Space>(
    automaton: &Automaton,
    labels: &Labels<S::Set>,
    part: &Product<S>,
) -> Fallible<Option<Vec<Condition<S::Set>>>> {
    let mut conditions = part.fairness()?;
    for mark in 0..automaton.marks {
        let marked = part.arcs.iter().map(|arc| with_marks(part.space, &labels[&(arc.from, arc.to)], 1 << mark));
        let states: Vec<_> = marked.collect::<Fallible<_>>()?;
        if states.iter().all(StateSet::is_empty) {
            return Ok(None);
        }
        if states.iter().zip(&part.arcs).any(|(marked, arc)| *marked != arc.allowed) {
            conditions.push(Condition { states, mover: None });
        }
    }
    Ok((!part.arcs.is_empty()).then_some(conditions))
}
