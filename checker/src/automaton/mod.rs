//! From an LTL formula to a small automaton that accepts the runs which violate it.
//!
//! The automaton is a generalised Büchi automaton with its marks on transitions. It starts in state 0, and each
//! transition reads the atoms of one state of the run, the initial state first. It accepts an infinite run on which
//! every mark comes infinitely often. It also has an accepting sink, which it can reach on exactly the finite runs of
//! [`Ltl::is_refuted_by_prefix`]: those violate the formula even if they are dropped or go on unfairly.
//!
//! A state is a set of obligations, as in Couvreur's translation ("On-the-fly verification of linear temporal logic",
//! 1999); the sink is the empty set. Every simplification keeps both the infinite and the finite language.

mod formula;
mod reduce;
mod tableau;
#[cfg(test)]
mod tests;

use cverify_model::{Budget, Expr, Ltl, Outcome, Stop};

/// The most distinct atoms, and the most eventualities, of a formula.
const LIMIT: usize = u64::BITS as usize;

#[derive(Clone, Debug)]
pub struct Automaton {
    /// Bit `n` of a letter is the truth of atom `n`.
    pub atoms: Vec<Expr>,
    /// The transitions that leave each state.
    pub states: Vec<Vec<Transition>>,
    /// The number of marks. With none, every infinite path is accepted.
    pub marks: usize,
    /// Its one transition is a loop that reads anything and has every mark. Never state 0.
    pub sink: Option<usize>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Transition {
    pub to: usize,
    pub guard: Guard,
    /// One bit for each mark.
    pub marks: u64,
}

/// A conjunction of atoms and negated atoms, one bit for each.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Guard {
    pub required: u64,
    pub forbidden: u64,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Untranslated {
    #[error("the formula has more than {LIMIT} atoms or eventualities")]
    TooLarge,
    #[error(transparent)]
    Stopped(#[from] Stop),
}

impl From<Untranslated> for Outcome {
    fn from(why: Untranslated) -> Outcome {
        Outcome::unknown(why.to_string())
    }
}

impl Automaton {
    /// The automaton of the runs that violate `formula`.
    pub fn violations(formula: &Ltl, budget: &Budget) -> Result<Automaton, Untranslated> {
        let mut formulas = formula::Formulas::default();
        let negation = formulas.normalise(formula, true);
        let mut automaton = tableau::translate(&formulas, negation, budget)?;
        reduce::reduce(&mut automaton, budget)?;
        Ok(automaton)
    }

    /// Drops what a system makes no use of: the transitions whose guards are never true in it, and the acceptance of the
    /// components that `may_end_in` rules out. That is given what a state that repeats there for ever would have to meet,
    /// and may rule out nothing unless every run ends in such a state.
    pub fn restrict(
        &mut self,
        mut may_hold: impl FnMut(Expr) -> bool,
        mut may_end_in: impl FnMut(Expr) -> bool,
        budget: &Budget,
    ) -> Result<(), Stop> {
        for state in 0..self.states.len() {
            let possible = self.states[state].iter().copied().filter(|it| may_hold(self.condition(it.guard)));
            self.states[state] = possible.collect();
        }
        reduce::reduce(self, budget)?;
        if self.marks == LIMIT {
            return Ok(());
        }
        for component in reduce::components(self) {
            let inner = || component.iter().flat_map(|&it| &self.states[it]).filter(|it| component.contains(&it.to));
            let having = |marks: u64| {
                Expr::any(inner().filter(|it| it.marks & marks == marks).map(|it| self.condition(it.guard)))
            };
            let needed = Expr::all((0..self.marks).map(|mark| 1 << mark).chain([0]).map(having));
            if !needed.is_false() && (self.sink == Some(component[0]) || may_end_in(needed)) {
                let mark = 1 << self.marks;
                for &state in &component {
                    self.states[state].iter_mut().for_each(|it| it.marks |= mark);
                }
            }
        }
        self.marks += 1;
        reduce::reduce(self, budget)
    }

    /// Whether it accepts nothing.
    pub fn is_empty(&self) -> bool {
        self.states[0].is_empty()
    }

    /// The set of all marks.
    pub fn all_marks(&self) -> u64 {
        u64::MAX.checked_shr((LIMIT - self.marks) as u32).unwrap_or(0)
    }

    /// A guard as an expression over the formula's atoms.
    pub fn condition(&self, guard: Guard) -> Expr {
        let literals = self.atoms.iter().enumerate().filter_map(|(bit, &atom)| {
            let has = |set: u64| set >> bit & 1 == 1;
            has(guard.required).then_some(atom).or(has(guard.forbidden).then_some(!atom))
        });
        Expr::all(literals)
    }
}

impl Guard {
    #[inline]
    pub fn admits(self, letter: u64) -> bool {
        self.required & !letter == 0 && self.forbidden & letter == 0
    }

    /// The atoms that it reads, each with the truth that it asks for.
    pub fn atoms(self) -> impl Iterator<Item = (usize, bool)> {
        let rest =
            std::iter::successors(Some(self.required | self.forbidden), |bits| Some(bits & bits.wrapping_sub(1)));
        rest.take_while(|&bits| bits != 0)
            .map(u64::trailing_zeros)
            .map(move |at| (at as usize, self.required >> at & 1 == 1))
    }

    pub fn contradicts(self, other: Guard) -> bool {
        self.and(other).is_none()
    }

    pub fn follows_from(self, other: Guard) -> bool {
        self.beyond(other).literals() == 0
    }

    fn and(self, other: Guard) -> Option<Guard> {
        let both = Guard { required: self.required | other.required, forbidden: self.forbidden | other.forbidden };
        (both.required & both.forbidden == 0).then_some(both)
    }

    /// The literals that `other` lacks.
    fn beyond(self, other: Guard) -> Guard {
        Guard { required: self.required & !other.required, forbidden: self.forbidden & !other.forbidden }
    }

    fn literals(self) -> u32 {
        self.required.count_ones() + self.forbidden.count_ones()
    }

    /// Each literal negated.
    fn flipped(self) -> Guard {
        Guard { required: self.forbidden, forbidden: self.required }
    }
}
