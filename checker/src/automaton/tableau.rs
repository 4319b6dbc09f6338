//! Unfolds obligations into what must be true now and what is left for the next state.

use std::collections::BTreeSet;

use cverify_model::{Budget, Expr, Kind};
use indexmap::IndexSet;
use rustc_hash::FxHashMap;

use super::formula::{Formula, Formulas, Id};
use super::{Automaton, Guard, LIMIT, Transition, Untranslated};

/// One way to meet some obligations.
#[derive(Clone, Default, PartialEq, Eq, PartialOrd, Ord)]
struct Way {
    next: BTreeSet<Id>,
    /// The eventualities that it puts off, one bit for each.
    postponed: u64,
    guard: Guard,
}

struct Tableau<'a> {
    formulas: &'a Formulas,
    budget: &'a Budget,
    atoms: IndexSet<Expr>,
    eventualities: IndexSet<Id>,
    known: FxHashMap<Id, Vec<Way>>,
}

type Ways = Result<Vec<Way>, Untranslated>;

pub fn translate(formulas: &Formulas, root: Id, budget: &Budget) -> Result<Automaton, Untranslated> {
    let mut tableau =
        Tableau { formulas, budget, atoms: IndexSet::new(), eventualities: IndexSet::new(), known: Default::default() };
    let mut obligations = IndexSet::from([BTreeSet::from([root])]);
    let mut states = Vec::new();
    while let Some(state) = obligations.get_index(states.len()) {
        let mut ways = vec![Way::default()];
        for &obligation in state {
            let own = tableau.unfold(obligation)?;
            ways = tableau.both(&ways, &own)?;
        }
        let transition = |way: Way| {
            let to = obligations.insert_full(tableau.essential(&way.next)).0;
            Transition { to, guard: way.guard, marks: !way.postponed }
        };
        let transitions: Vec<Transition> = narrow(ways).into_iter().map(transition).collect();
        states.push(transitions);
    }
    let sink = obligations.get_index_of(&BTreeSet::new());
    Ok(Automaton { atoms: tableau.atoms.into_iter().collect(), states, marks: tableau.eventualities.len(), sink })
}

fn bit(position: usize) -> Result<u64, Untranslated> {
    if position < LIMIT { Ok(1 << position) } else { Err(Untranslated::TooLarge) }
}

impl Tableau<'_> {
    fn unfold(&mut self, id: Id) -> Ways {
        if let Some(ways) = self.known.get(&id) {
            return Ok(ways.clone());
        }
        let later = |id, postponed| Way { next: BTreeSet::from([id]), postponed, guard: Guard::default() };
        let ways = match self.formulas.get(id) {
            Formula::Atom(atom) => self.test(atom)?,
            Formula::And(left, right) => {
                let (left, right) = (self.unfold(left)?, self.unfold(right)?);
                self.both(&left, &right)?
            }
            Formula::Or(left, right) => [self.unfold(left)?, self.unfold(right)?].concat(),
            Formula::Next(operand) => vec![later(operand, 0)],
            Formula::Until(path, goal) => {
                let (mark, path) = (bit(self.eventualities.insert_full(id).0)?, self.unfold(path)?);
                [self.unfold(goal)?, self.both(&path, &[later(id, mark)])?].concat()
            }
            Formula::Release(end, held) => {
                let (held, onward) = (self.unfold(held)?, [self.unfold(end)?, vec![later(id, 0)]].concat());
                self.both(&held, &onward)?
            }
        };
        self.known.insert(id, ways.clone());
        Ok(ways)
    }

    fn test(&mut self, atom: Expr) -> Ways {
        let guard = match atom.kind() {
            Kind::Const(0) => return Ok(Vec::new()),
            Kind::Const(_) => Guard::default(),
            Kind::Not(positive) => Guard { required: 0, forbidden: bit(self.atoms.insert_full(positive).0)? },
            _ => Guard { required: bit(self.atoms.insert_full(atom).0)?, forbidden: 0 },
        };
        Ok(vec![Way { guard, ..Way::default() }])
    }

    /// The ways to meet both, without those that ask for more than another does.
    fn both(&self, left: &[Way], right: &[Way]) -> Ways {
        let mut ways: Vec<Way> = Vec::new();
        for (one, other) in left.iter().flat_map(|one| right.iter().map(move |other| (one, other))) {
            self.budget.spend(1 + ways.len() as u64 / 64)?;
            let Some(guard) = one.guard.and(other.guard) else { continue };
            let way = Way { next: &one.next | &other.next, postponed: one.postponed | other.postponed, guard };
            if !ways.iter().any(|known| known.replaces(&way)) {
                ways.retain(|known| !way.replaces(known));
                ways.push(way);
            }
        }
        Ok(ways)
    }

    /// Leaves out the obligations that unfolding another one brings back in any case.
    fn essential(&self, obligations: &BTreeSet<Id>) -> BTreeSet<Id> {
        let is_entailed = |id: Id| obligations.iter().any(|&other| other != id && self.entails(other, id));
        obligations.iter().copied().filter(|&id| !is_entailed(id)).collect()
    }

    fn entails(&self, whole: Id, part: Id) -> bool {
        whole == part
            || self.formulas.is_constant(part, true)
            || match self.formulas.get(whole) {
                Formula::And(left, right) => self.entails(left, part) || self.entails(right, part),
                Formula::Release(_, held) => self.entails(held, part),
                _ => false,
            }
    }
}

impl Way {
    fn leaves_no_more_than(&self, other: &Way) -> bool {
        self.postponed & !other.postponed == 0 && self.next.is_subset(&other.next)
    }

    fn replaces(&self, other: &Way) -> bool {
        self.guard.beyond(other.guard).literals() == 0 && self.leaves_no_more_than(other)
    }
}

/// Forbids a way where a better one is open, if that takes one literal. The automaton gets more deterministic.
fn narrow(mut ways: Vec<Way>) -> Vec<Way> {
    for worse in 0..ways.len() {
        for better in 0..ways.len() {
            let extra = ways[better].guard.beyond(ways[worse].guard);
            let is_better =
                ways[better].leaves_no_more_than(&ways[worse]) && !ways[worse].leaves_no_more_than(&ways[better]);
            if let Some(narrowed) =
                ways[worse].guard.and(extra.flipped()).filter(|_| is_better && extra.literals() == 1)
            {
                ways[worse].guard = narrowed;
            }
        }
    }
    ways.sort_by_key(|way| (way.next.len(), way.postponed.count_ones()));
    ways
}
