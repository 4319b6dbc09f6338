//! Path formulas whose leaves are state formulas, which is what CTL* adds to CTL and LTL.
//!
//! Invariant: a [`Path`] is monotone in its operands, so more states in which one holds never make it fail. Engines that
//! know an operand only from below and from above get bounds on the whole in the same way.

use indexmap::IndexSet;

use super::{Ctl, Ltl};
use crate::{BinaryOp, Expr, Kind, Sort};

/// A run satisfies it as it would refute the negation in LTL: by being fair and infinite, or by a finite prefix.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Path {
    shape: Box<Ltl>,
    operands: Vec<Ctl>,
}

/// A node of an atom of a [`Path::shape`], or of an automaton that is made from one.
pub enum Connective<T> {
    Constant(bool),
    Operand(usize),
    Not(T),
    And(T, T),
    Or(T, T),
}

impl Path {
    /// The atom that stands for an operand.
    pub fn leaf(operand: usize) -> Expr {
        Expr::symbol(operand as u64, Sort::Bool)
    }

    /// Its atoms are made of leaves.
    pub fn shape(&self) -> &Ltl {
        &self.shape
    }

    pub fn operands(&self) -> &[Ctl] {
        &self.operands
    }

    /// Each operand must be replaced with one of the same meaning.
    pub fn map_operands(&self, map: impl FnMut(&Ctl) -> Ctl) -> Path {
        Path { shape: self.shape.clone(), operands: self.operands.iter().map(map).collect() }
    }

    /// If no operand is temporal.
    pub fn as_ltl(&self) -> Option<Ltl> {
        let condition = |operand: &Ctl| if let Ctl::Atom(condition) = operand { Some(*condition) } else { None };
        let conditions: Vec<Expr> = self.operands.iter().map(condition).collect::<Option<_>>()?;
        let put_in = |leaf: Expr| if let Kind::Symbol(it) = leaf.kind() { Some(conditions[it as usize]) } else { None };
        Some(self.shape.map_atoms(&mut |atom| atom.substitute(put_in)))
    }

    /// Evaluates an atom from its leaves upward.
    pub fn fold<T>(atom: Expr, apply: &mut impl FnMut(Connective<T>) -> T) -> T {
        let node = match atom.kind() {
            Kind::Const(value) => Connective::Constant(value == 1),
            Kind::Symbol(operand) => Connective::Operand(operand as usize),
            Kind::Not(inner) => Connective::Not(Path::fold(inner, apply)),
            Kind::Binary(BinaryOp::And, left, right) => {
                Connective::And(Path::fold(left, apply), Path::fold(right, apply))
            }
            Kind::Binary(BinaryOp::Or, left, right) => {
                Connective::Or(Path::fold(left, apply), Path::fold(right, apply))
            }
            _ => unreachable!("formulas join their leaves with `!`, `&&` and `||` alone"),
        };
        apply(node)
    }

    /// The state formula that an atom stands for.
    pub fn meaning(atom: Expr, operands: &[Ctl]) -> Ctl {
        Path::fold(atom, &mut |node: Connective<Ctl>| match node {
            Connective::Constant(value) => Ctl::Atom(Expr::bool(value)),
            Connective::Operand(number) => operands[number].clone(),
            Connective::Not(inner) => !inner,
            Connective::And(left, right) => left.and(right),
            Connective::Or(left, right) => left.or(right),
        })
    }
}

impl Ctl {
    /// `E` of a path formula whose atoms are made of the [leaves](Path::leaf) of these operands.
    pub fn exists(shape: &Ltl, operands: &[Ctl]) -> Ctl {
        let state = |part: &Ltl| if let Ltl::Atom(atom) = part { Some(Path::meaning(*atom, operands)) } else { None };
        let (is_negated, operator) = if let Ltl::Not(inner) = shape { (true, &**inner) } else { (false, shape) };
        let in_ctl = || {
            Some(match (operator, is_negated) {
                (Ltl::Next(next), false) => state(next)?.ex(),
                (Ltl::Next(next), true) => (!state(next)?).ex(),
                (Ltl::Until(held, goal), false) => state(held)?.eu(state(goal)?),
                (Ltl::Until(held, goal), true) if **held == Ltl::Atom(Expr::bool(true)) => (!state(goal)?).eg(),
                (Ltl::Until(held, goal), true) => !state(held)?.au(state(goal)?),
                _ => state(shape)?,
            })
        };
        in_ctl().unwrap_or_else(|| {
            let mut own = IndexSet::new();
            let shape = Box::new(monotone(shape, true, operands, &mut own));
            Ctl::ExistsPath(Path { shape, operands: own.into_iter().collect() })
        })
    }

    /// `A` of the same.
    pub fn for_all(shape: &Ltl, operands: &[Ctl]) -> Ctl {
        !Ctl::exists(&!shape.clone(), operands)
    }
}

/// The shape with a leaf of `own` for each atom, which stands under an even number of negations.
fn monotone(shape: &Ltl, is_positive: bool, operands: &[Ctl], own: &mut IndexSet<Ctl>) -> Ltl {
    let mut of = |part: &Ltl| monotone(part, is_positive, operands, own);
    match shape {
        Ltl::Atom(atom) if atom.is_closed() => shape.clone(),
        Ltl::Atom(atom) => {
            let meaning = Path::meaning(*atom, operands);
            let leaf = Path::leaf(own.insert_full(if is_positive { meaning } else { !meaning }).0);
            Ltl::Atom(if is_positive { leaf } else { !leaf })
        }
        Ltl::Not(inner) => !monotone(inner, !is_positive, operands, own),
        Ltl::And(left, right) => of(left).and(of(right)),
        Ltl::Or(left, right) => of(left).or(of(right)),
        Ltl::Next(inner) => of(inner).next(),
        Ltl::Until(held, goal) => of(held).until(of(goal)),
    }
}
