//! LTL on the product with an automaton of the violating runs: first a refuting prefix, then a fair accepted cycle
//! in each strongly connected component of the automaton.

use std::collections::BTreeMap;

use cverify_model::{Ltl, Outcome};
use petgraph::algo::tarjan_scc;
use petgraph::graphmap::DiGraphMap;

use super::evidence::violation;
use super::meter::{Fallible, Halt};
use super::product::{Product, cover, reaches};
use super::space::{Arc, Condition, Region, Space, StateSet};
use crate::automaton::{Automaton, Untranslated};

/// The states in which the automaton can go from one state to another, for each set of marks.
type Labels<Set> = BTreeMap<(usize, usize), Vec<(u64, Set)>>;

pub fn check<S: Space>(space: &S, formula: &Ltl) -> Fallible<Outcome> {
    let automaton = Automaton::violations(formula, &space.meter().budget()).map_err(|why| match why {
        Untranslated::Stopped(stop) => Halt::Budget(stop),
        Untranslated::TooLarge => Halt::Declined(why.to_string()),
    })?;
    let labels = labels(space, &automaton)?;
    let product = product(space, &automaton, &labels, |from, to| ![Some(from), Some(to)].contains(&automaton.sink))?;
    let start = product.at(0, &space.initial());

    let mut refuting = product.nowhere();
    for (&(from, to), options) in &labels {
        if Some(to) == automaton.sink && from != to {
            options.iter().try_for_each(|(_, states)| refuting.add(from, states))?;
        }
    }
    if !refuting.is_empty() && reaches(&product, &start, &refuting)? {
        return violation(space, start, |walk| walk.travel(&product, &refuting));
    }
    check_cycles(&automaton, &labels, &product, &start)
}

fn labels<S: Space>(space: &S, automaton: &Automaton) -> Fallible<Labels<S::Set>> {
    let universe = space.universe();
    let atoms: Vec<_> =
        automaton.atoms.iter().map(|&atom| space.satisfying(&universe, atom)).collect::<Fallible<_>>()?;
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
    let graph: DiGraphMap<usize, ()> = whole.arcs.iter().map(|arc| (arc.from, arc.to)).collect();
    let mut covered = None;
    for component in tarjan_scc(&graph).into_iter().rev() {
        let part = product(space, automaton, labels, |from, to| component.contains(&from) && component.contains(&to))?;
        let Some(conditions) = conditions(automaton, labels, &part)? else { continue };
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
