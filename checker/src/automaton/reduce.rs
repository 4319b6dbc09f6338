//! Shrinks an automaton: drops states that accept nothing and marks that ask nothing, and merges bisimilar states.

use cverify_model::{Budget, Stop};
use indexmap::IndexSet;
use petgraph::algo::tarjan_scc;
use petgraph::graphmap::DiGraphMap;

use super::{Automaton, Transition};

pub fn reduce(automaton: &mut Automaton, budget: &Budget) -> Result<(), Stop> {
    trim(automaton);
    drop_implied_marks(automaton);
    let mut classes: Vec<usize> =
        (0..automaton.states.len()).map(|it| usize::from(automaton.sink == Some(it))).collect();
    loop {
        budget.spend(classes.len() as u64)?;
        let mut signatures = IndexSet::new();
        let states = automaton.states.iter().zip(&classes);
        let finer: Vec<usize> =
            states.map(|(out, &class)| signatures.insert_full((class, redirected(out, &classes))).0).collect();
        if finer == classes {
            automaton.sink = automaton.sink.map(|sink| classes[sink]);
            automaton.states = signatures.into_iter().map(|(_, transitions)| transitions).collect();
            keep_reachable(automaton);
            return Ok(());
        }
        classes = finer;
    }
}

/// Each comes after its successors.
pub fn components(automaton: &Automaton) -> Vec<Vec<usize>> {
    let mut graph: DiGraphMap<usize, ()> = DiGraphMap::new();
    for (from, transitions) in automaton.states.iter().enumerate() {
        graph.extend(transitions.iter().map(|transition| (from, transition.to)));
    }
    tarjan_scc(&graph)
}

/// Removes the transitions into states that accept nothing. Marks count only inside accepting components.
fn trim(automaton: &mut Automaton) {
    let all = automaton.all_marks();
    let mut is_useful = vec![false; automaton.states.len()];
    for component in components(automaton) {
        let leaving = || component.iter().flat_map(|&state| &automaton.states[state]);
        let inner = leaving().filter(|it| component.contains(&it.to)).map(|it| it.marks & all);
        let accepts = inner.reduce(|seen, marks| seen | marks) == Some(all);
        let useful = accepts || leaving().any(|transition| is_useful[transition.to]);
        for &state in component.iter() {
            is_useful[state] = useful;
        }
        for &state in &component {
            automaton.states[state].retain(|transition| is_useful[transition.to]);
            for transition in &mut automaton.states[state] {
                transition.marks &= if accepts && component.contains(&transition.to) { all } else { 0 };
            }
        }
    }
}

/// A mark that comes whenever another one does asks for nothing more.
fn drop_implied_marks(automaton: &mut Automaton) {
    for mark in (0..automaton.marks).rev() {
        let sets = || automaton.states.iter().flatten().map(|transition| transition.marks);
        let implies = |other: usize| other != mark && sets().all(|set| set >> other & 1 <= set >> mark & 1);
        if (0..automaton.marks).any(implies) {
            let below = (1 << mark) - 1;
            for transition in automaton.states.iter_mut().flatten() {
                transition.marks = transition.marks & below | transition.marks >> 1 & !below;
            }
            automaton.marks -= 1;
        }
    }
}

/// The transitions as they lead into classes, sorted, with those joined that differ in one literal.
fn redirected(transitions: &[Transition], classes: &[usize]) -> Vec<Transition> {
    let mut pending: Vec<Transition> = transitions.iter().map(|it| Transition { to: classes[it.to], ..*it }).collect();
    pending.sort_unstable();
    let covers = |one: &Transition, other: &Transition| {
        one.to == other.to && other.marks & !one.marks == 0 && one.guard.beyond(other.guard).literals() == 0
    };
    let mut kept: Vec<Transition> = Vec::new();
    while let Some(new) = pending.pop() {
        if kept.iter().any(|known| covers(known, &new)) {
            continue;
        }
        kept.retain(|known| !covers(&new, known));
        for known in kept.iter().filter(|known| (known.to, known.marks) == (new.to, new.marks)) {
            let own = new.guard.beyond(known.guard);
            if own.literals() == 1 && own.flipped() == known.guard.beyond(new.guard) {
                pending.push(Transition { guard: new.guard.beyond(own), ..new });
            }
        }
        kept.push(new);
    }
    kept.sort_unstable();
    kept
}

/// Also puts first the transitions that a search should try first: those to the sink, then those with most marks.
fn keep_reachable(automaton: &mut Automaton) {
    let mut reached = IndexSet::from([0]);
    let mut states = Vec::new();
    while let Some(&state) = reached.get_index(states.len()) {
        let mut transitions = std::mem::take(&mut automaton.states[state]);
        transitions.sort_by_key(|it| (automaton.sink != Some(it.to), it.marks.count_zeros(), it.to == state));
        for transition in transitions.iter_mut() {
            transition.to = reached.insert_full(transition.to).0;
        }
        states.push(transitions);
    }
    automaton.sink = automaton.sink.and_then(|sink| reached.get_index_of(&sink));
    automaton.states = states;
}
