//! CTL*, CTL and LTL as people write them, in one tree. The parser finds the temporal and logical structure; what lies between is an
//! atom, which the caller turns into an expression, since only it knows whether that is C, a net's or a model's.

mod marks;
mod parser;
mod patterns;
mod print;
#[cfg(test)]
mod tests;
mod tokens;

use std::collections::BTreeMap;
use std::rc::Rc;

pub use marks::resolve_control;
pub use parser::parse;
pub(super) use tokens::is_temporal_prefix;

use crate::{Ctl, Expr, Ltl, Path, Property, Specification};

/// The longest text of a formula, in bytes.
pub const MAX_LENGTH: usize = 1 << 20;
/// The most operators of a formula, with `<->`, `W`, `A[p U q]` and patterns written out, which repeat their operands.
pub const MAX_OPERATORS: usize = 20_000;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Logic {
    /// A state formula of CTL*.
    Ctl,
    Ltl,
    /// No temporal operator: a condition on one state.
    State,
}

/// A part of a formula with no connective outside parentheses.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Atom {
    /// In bytes from the start of the formula.
    pub offset: usize,
    pub text: String,
}

#[derive(Clone, Debug)]
pub struct Formula {
    logic: Logic,
    root: Tree,
    atoms: Vec<Atom>,
    /// The text of each [`Operator::Premise`].
    premises: Vec<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Operator {
    Atom(usize),
    /// Means what its operand does, and marks it as the left side of an implication.
    Premise(usize),
    Not,
    And,
    Or,
    Iff,
    Next,
    Finally,
    Globally,
    Until,
    Release,
    WeakUntil,
    AllPaths,
    SomePath,
}

type Tree = Rc<Node>;

#[derive(Debug)]
struct Node {
    operator: Operator,
    operands: Vec<Tree>,
    /// The operators that building it takes; saturates.
    size: usize,
    is_temporal: bool,
    /// It has a temporal operator outside any quantifier.
    is_path: bool,
}

impl Operator {
    fn of<const N: usize>(self, operands: [&Tree; N]) -> Tree {
        use Operator::{And, Atom, Iff, Not, Or, Premise};
        let is_connective = matches!(self, Atom(_) | Premise(_) | Not | And | Or | Iff);
        let is_temporal = !is_connective || operands.iter().any(|operand| operand.is_temporal);
        let is_path = match self {
            Operator::AllPaths | Operator::SomePath => false,
            _ => !is_connective || operands.iter().any(|operand| operand.is_path),
        };
        let copies = match self {
            Operator::WeakUntil => [1, 2],
            Operator::Iff if is_temporal => [2, 2],
            _ => [1, 1],
        };
        let sizes = operands.iter().zip(copies).map(|(operand, copies)| operand.size.saturating_mul(copies));
        // `A[p U q]` has `q` three times.
        let is_until = |operand: &&&Tree| operand.operator == Operator::Until && self == Operator::AllPaths;
        let repeated = operands.iter().filter(is_until).flat_map(|until| [until.operands[1].size; 2]);
        let size = sizes.chain(repeated).fold(1, usize::saturating_add);
        Rc::new(Node { operator: self, operands: operands.map(Rc::clone).into(), size, is_temporal, is_path })
    }
}

impl Formula {
    /// From left to right.
    pub fn atoms(&self) -> &[Atom] {
        &self.atoms
    }

    /// The formula over one boolean expression for each of its [`Formula::atoms`].
    pub fn property(&self, name: impl Into<String>, atoms: &[Expr]) -> Property {
        let specification = match self.logic {
            Logic::Ltl => Specification::Ltl(self.root.path(&mut |state| state.condition(atoms))),
            Logic::Ctl | Logic::State => Specification::Ctl(self.root.ctl(atoms)),
        };
        let mut premises = BTreeMap::new();
        self.root.find_premises(true, &mut premises);
        let antecedent = |(index, node): (usize, &Node)| (self.premises[index].clone(), node.condition(atoms));
        Property { antecedents: premises.into_iter().map(antecedent).collect(), ..Property::new(name, specification) }
    }

    /// The same for a formula of [`Logic::State`].
    pub fn condition(&self, atoms: &[Expr]) -> Expr {
        self.root.condition(atoms)
    }
}

impl Node {
    /// Finds the premises on one state whose falsity helps the whole formula to hold.
    fn find_premises<'a>(&'a self, is_positive: bool, found: &mut BTreeMap<usize, &'a Node>) {
        match self.operator {
            Operator::Premise(index) if !is_positive && !self.is_temporal => drop(found.insert(index, self)),
            Operator::Iff => {}
            Operator::Not => self.operands[0].find_premises(!is_positive, found),
            _ => self.operands.iter().for_each(|operand| operand.find_premises(is_positive, found)),
        }
    }

    fn condition(&self, atoms: &[Expr]) -> Expr {
        let Ctl::Atom(condition) = self.ctl(atoms) else { unreachable!("a condition has no temporal operator") };
        condition
    }

    fn ctl(&self, atoms: &[Expr]) -> Ctl {
        let operand = |index: usize| self.operands[index].ctl(atoms);
        match self.operator {
            Operator::Atom(index) => Ctl::Atom(atoms[index]),
            Operator::Iff if !self.is_temporal => {
                Ctl::Atom(self.operands[0].condition(atoms).equals(self.operands[1].condition(atoms)))
            }
            Operator::Premise(_) => operand(0),
            Operator::Not => !operand(0),
            Operator::And => operand(0).and(operand(1)),
            Operator::Or => operand(0).or(operand(1)),
            Operator::Iff => operand(0).implies(operand(1)).and(operand(1).implies(operand(0))),
            Operator::AllPaths | Operator::SomePath => {
                let mut states = Vec::new();
                let shape = self.operands[0].path(&mut |state| {
                    states.push(state.ctl(atoms));
                    Path::leaf(states.len() - 1)
                });
                (if self.operator == Operator::AllPaths { Ctl::for_all } else { Ctl::exists })(&shape, &states)
            }
            _ => unreachable!("the parser refuses a temporal operator outside any quantifier"),
        }
    }

    /// With the atoms that `state` gives for its largest state formulas.
    fn path(&self, state: &mut dyn FnMut(&Node) -> Expr) -> Ltl {
        if !self.is_path {
            return Ltl::Atom(state(self));
        }
        let mut operands = self.operands.iter().map(|operand| operand.path(state));
        let mut operand = || operands.next().expect("an operator has its operands");
        match self.operator {
            Operator::Premise(_) => operand(),
            Operator::Not => !operand(),
            Operator::And => operand().and(operand()),
            Operator::Or => operand().or(operand()),
            Operator::Iff => {
                let (left, right) = (operand(), operand());
                left.clone().implies(right.clone()).and(right.implies(left))
            }
            Operator::Next => operand().next(),
            Operator::Finally => operand().eventually(),
            Operator::Globally => operand().always(),
            Operator::Until => operand().until(operand()),
            Operator::Release => operand().release(operand()),
            Operator::WeakUntil => operand().weak_until(operand()),
            Operator::Atom(_) | Operator::AllPaths | Operator::SomePath => unreachable!("it is a state formula"),
        }
    }
}
