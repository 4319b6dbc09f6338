//! Colours, and the terms that stand for bags of them.

use std::cmp::Ordering;
use std::collections::BTreeMap;

use smallvec::{SmallVec, smallvec};

use crate::tuning::MOST_COLOURS;

/// A member of a basic set of colours.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Atom {
    pub set: usize,
    pub position: usize,
}

/// A tuple, flattened. The plain token is the empty one.
pub type Colour = SmallVec<[Atom; 3]>;
/// The basic sets of a product.
pub type Sort = Vec<usize>;
pub type Bag = BTreeMap<Colour, u64>;
/// By variable.
pub type Binding = [Colour];

#[derive(Default)]
pub struct Colours {
    /// The names of each basic set's members.
    pub sets: Vec<Vec<String>>,
}

#[derive(Clone)]
pub enum Term {
    Constant(Bag),
    Variable(usize),
    /// So many positions on, round the end.
    Shift(Box<Term>, isize),
    Tuple(Vec<Term>),
    Times(u64, Box<Term>),
    Sum(Vec<Term>),
    /// No colour gets fewer than none.
    Difference(Box<Term>, Box<Term>),
}

pub enum Condition {
    /// With the outcomes that make it true. Both terms stand for one colour.
    Compare(Term, &'static [Ordering], Term),
    Contains(Term, Term),
    Not(Box<Condition>),
    All(Vec<Condition>),
}

/// A bag has more than [`MOST_COLOURS`] colours.
pub struct TooLarge;

fn product(left: &Bag, right: &Bag) -> Result<Bag, TooLarge> {
    (left.len().saturating_mul(right.len()) <= MOST_COLOURS).then_some(()).ok_or(TooLarge)?;
    let pairs = left.iter().flat_map(|first| right.iter().map(move |second| (first, second)));
    Ok(pairs
        .map(|(first, second)| (first.0.iter().chain(second.0).copied().collect(), first.1.saturating_mul(*second.1)))
        .collect())
}

impl Colours {
    pub fn all(&self, sort: &Sort) -> Result<Bag, TooLarge> {
        let members =
            |set: usize| (0..self.sets[set].len()).map(|position| (smallvec![Atom { set, position }], 1)).collect();
        sort.iter().try_fold(Bag::from([(Colour::new(), 1)]), |all, &set| product(&all, &members(set)))
    }

    pub fn name(&self, colour: &Colour) -> String {
        Vec::from_iter(colour.iter().map(|atom| &*self.sets[atom.set][atom.position])).join(",")
    }

    pub fn shifted(&self, Atom { set, position }: Atom, by: isize) -> Atom {
        Atom { set, position: (position as isize + by).rem_euclid(self.sets[set].len() as isize) as usize }
    }

    /// The colour of a term that has one, and its tokens. That is most terms, and needs no bag.
    pub fn single(&self, term: &Term, binding: &Binding) -> Option<(Colour, u64)> {
        match term {
            Term::Constant(bag) => bag.first_key_value().filter(|_| bag.len() == 1).map(|it| (it.0.clone(), *it.1)),
            Term::Variable(variable) => Some((binding[*variable].clone(), 1)),
            Term::Shift(term, by) => self
                .single(term, binding)
                .map(|it| (it.0.into_iter().map(|atom| self.shifted(atom, *by)).collect(), it.1)),
            Term::Tuple(parts) => parts.iter().try_fold((Colour::new(), 1u64), |(mut colour, count), part| {
                let (own, times) = self.single(part, binding)?;
                colour.extend(own);
                Some((colour, count.saturating_mul(times)))
            }),
            Term::Times(factor, term) => self.single(term, binding).map(|it| (it.0, it.1.saturating_mul(*factor))),
            Term::Sum(_) | Term::Difference(..) => None,
        }
    }

    /// Calls `visit` with each colour of the term and its tokens.
    pub fn each(&self, term: &Term, binding: &Binding, mut visit: impl FnMut(Colour, u64)) -> Result<(), TooLarge> {
        match self.single(term, binding) {
            Some((_, 0)) => {}
            Some((colour, count)) => visit(colour, count),
            None => self.bag(term, binding)?.into_iter().for_each(|(colour, count)| visit(colour, count)),
        }
        Ok(())
    }

    pub fn bag(&self, term: &Term, binding: &Binding) -> Result<Bag, TooLarge> {
        let mut bag = match term {
            Term::Constant(bag) => bag.clone(),
            Term::Variable(variable) => Bag::from([(binding[*variable].clone(), 1)]),
            Term::Shift(term, by) => {
                let shifted = |&atom: &Atom| self.shifted(atom, *by);
                self.bag(term, binding)?
                    .into_iter()
                    .map(|(colour, count)| (colour.iter().map(shifted).collect(), count))
                    .collect()
            }
            Term::Tuple(parts) => parts
                .iter()
                .try_fold(Bag::from([(Colour::new(), 1)]), |all, part| product(&all, &self.bag(part, binding)?))?,
            Term::Times(factor, term) => self
                .bag(term, binding)?
                .into_iter()
                .map(|(colour, count)| (colour, count.saturating_mul(*factor)))
                .collect(),
            Term::Sum(terms) => {
                let mut sum = Bag::new();
                for term in terms {
                    for (colour, count) in self.bag(term, binding)? {
                        let total = sum.entry(colour).or_default();
                        *total = total.saturating_add(count);
                    }
                }
                sum
            }
            Term::Difference(left, right) => {
                let (left, right) = (self.bag(left, binding)?, self.bag(right, binding)?);
                let less = |(colour, count): (Colour, u64)| {
                    let rest = count.saturating_sub(right.get(&colour).copied().unwrap_or(0));
                    (colour, rest)
                };
                left.into_iter().map(less).collect()
            }
        };
        bag.retain(|_, count| *count > 0);
        Ok(bag)
    }

    pub fn holds(&self, condition: &Condition, binding: &Binding) -> Result<bool, TooLarge> {
        Ok(match condition {
            Condition::Compare(left, outcomes, right) => {
                outcomes.contains(&self.single(left, binding).cmp(&self.single(right, binding)))
            }
            Condition::Contains(whole, part) => {
                let whole = self.bag(whole, binding)?;
                self.bag(part, binding)?.iter().all(|(colour, count)| whole.get(colour) >= Some(count))
            }
            Condition::Not(operand) => !self.holds(operand, binding)?,
            Condition::All(parts) => parts.iter().try_fold(true, |all, part| Ok(all && self.holds(part, binding)?))?,
        })
    }
}

impl Term {
    pub fn variables(&self) -> Vec<usize> {
        match self {
            Term::Constant(_) => Vec::new(),
            Term::Variable(variable) => vec![*variable],
            Term::Shift(term, _) | Term::Times(_, term) => term.variables(),
            Term::Tuple(terms) | Term::Sum(terms) => terms.iter().flat_map(Term::variables).collect(),
            Term::Difference(left, right) => [left.variables(), right.variables()].concat(),
        }
    }
}

impl Condition {
    pub fn variables(&self) -> Vec<usize> {
        match self {
            Condition::Compare(left, _, right) | Condition::Contains(left, right) => {
                [left.variables(), right.variables()].concat()
            }
            Condition::Not(operand) => operand.variables(),
            Condition::All(parts) => parts.iter().flat_map(Condition::variables).collect(),
        }
    }
}
