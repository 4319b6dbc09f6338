use std::collections::BTreeSet;

use cverify_model::{Budget, Expr, Ltl, Sort, Value, VarId};
use petgraph::algo::tarjan_scc;
use petgraph::graphmap::DiGraphMap;

use super::{Automaton, Transition, Untranslated};
use crate::testing::random_ltl;

fn variable(number: u32) -> Expr {
    Expr::var(VarId(number), Sort::Bool)
}

fn violations(formula: &Ltl) -> Automaton {
    Automaton::violations(formula, &Budget::default()).unwrap()
}

/// Bit `n` of a state is variable `n`.
fn holds(atom: Expr, state: u8) -> bool {
    atom.holds(&mut |leaf| Value::Scalar((state >> leaf.as_var().unwrap().0 & 1).into()))
}

fn moves(automaton: &Automaton, from: usize, state: u8) -> impl Iterator<Item = &Transition> {
    automaton.states[from].iter().filter(move |transition| holds(automaton.condition(transition.guard), state))
}

fn accepts_prefix(automaton: &Automaton, word: &[u8]) -> bool {
    let reached = word.iter().fold(BTreeSet::from([0]), |reached, &state| {
        reached.into_iter().flat_map(|from| moves(automaton, from, state)).map(|transition| transition.to).collect()
    });
    automaton.sink.is_some_and(|sink| reached.contains(&sink))
}

fn accepts_lasso(automaton: &Automaton, word: &[u8], loop_start: usize) -> bool {
    let mut product: DiGraphMap<(usize, usize), u64> = DiGraphMap::new();
    let mut pending = vec![(0, 0)];
    while let Some(from @ (state, at)) = pending.pop() {
        for transition in moves(automaton, state, word[at]) {
            let to = (transition.to, if at + 1 == word.len() { loop_start } else { at + 1 });
            pending.extend((!product.contains_node(to)).then_some(to));
            let marks = transition.marks | product.edge_weight(from, to).unwrap_or(&0);
            product.add_edge(from, to, marks);
        }
    }
    tarjan_scc(&product).iter().any(|part| {
        let inner = product.all_edges().filter(|(from, to, _)| part.contains(from) && part.contains(to));
        inner.map(|(.., &marks)| marks).reduce(|seen, marks| seen | marks) == Some(automaton.all_marks())
    })
}

#[test]
fn each_word_is_accepted_for_either_a_formula_or_its_negation() {
    let atoms = [variable(0), variable(1), variable(2), !variable(0), variable(1), Expr::bool(true), Expr::bool(false)];
    for seed in 0..1200 {
        let mut rng = fastrand::Rng::with_seed(seed);
        let formula = random_ltl(&mut rng, &atoms[..5 + seed as usize % 3], 3 + seed as u32 % 2, seed % 5 < 2);
        let both = [formula.clone(), !formula].map(|formula| (violations(&formula), formula));
        for _ in 0..8 {
            let word: Vec<u8> = (0..rng.usize(1..6)).map(|_| rng.u8(..8)).collect();
            let (length, loop_start) = (word.len(), rng.usize(..word.len()));
            let atom = |atom, at: usize| holds(atom, word[at]);
            for (automaton, formula) in &both {
                let refuted = formula.is_refuted_by_prefix(length, &atom);
                assert_eq!(accepts_prefix(automaton, &word), refuted, "{formula:?} on {word:?}");
                let holds = formula.holds_on_lasso(length, loop_start, &atom);
                assert_eq!(
                    accepts_lasso(automaton, &word, loop_start),
                    !holds,
                    "{formula:?} on {word:?}, {loop_start}"
                );
            }
        }
    }
}

#[test]
fn common_patterns_get_minimal_automata() {
    let [p, q, r] = [0, 1, 2].map(|number| move || Ltl::Atom(variable(number)));
    let size = |formula: Ltl| {
        let automaton = violations(&formula);
        (automaton.states.len(), automaton.sink.is_some())
    };
    let often = |formula: Ltl| formula.eventually().always();
    assert_eq!(size(p().always()), (2, true));
    assert_eq!(size(p().eventually()), (1, false));
    assert_eq!(size(p().implies(q().eventually()).always()), (2, false));
    assert_eq!(size(!often(p()).and(often(q())).and(often(r()))), (1, false));
    assert_eq!(size(often(p()).implies(often(q())).always()), (2, false));
}

#[test]
fn a_formula_with_too_many_atoms_is_refused() {
    let chain = (1..70).fold(Ltl::Atom(variable(0)), |rest, number| Ltl::Atom(variable(number)).and(rest.next()));
    assert_eq!(Automaton::violations(&chain, &Budget::default()).err(), Some(Untranslated::TooLarge));
}
