//! Chooses the shapes of guesses from what the clauses mention.

use std::collections::BTreeSet;
use std::rc::Rc;

use cverify_abstraction::predicates_in;
use cverify_model::expr::signed;
use cverify_model::{BinaryOp, Expr, Kind, Sort};
use cverify_smt::{Application, Clause, has_products, parts};
use indexmap::IndexSet;
use rustc_hash::FxHashSet;

use super::affine::Affine;
use super::guesses::{Bound, Guesses, Shapes};
use super::polynomials;
use super::problem::Problem;
use super::samples::Point;
use crate::quantity::Quantity;
use crate::tuning::invariants::{
    FEWEST_VALUES, LARGEST_CONDITION, LARGEST_SAMPLE, LARGEST_TABLE, MOST_CASES, MOST_CONDITIONS, MOST_CONSTANTS,
    MOST_FACTORS, MOST_GAPS, MOST_NUMBERS, MOST_RELATED,
};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Method {
    /// Bounds, linear and polynomial equations, congruences and the program's own conditions.
    Templates,
    /// The same under each of the program's conditions, and under its negation.
    Cases,
    /// Equations for each value of a variable that has few.
    Tables,
    /// Conditions on the cells of arrays at this index, a parameter that never changes.
    Cells(Expr),
    Spacer {
        wraps: bool,
    },
}

pub struct Candidates<'a> {
    pub problem: &'a Problem,
    /// Those that the clauses compare with.
    pub constants: Vec<i128>,
    /// Comparisons over parameters, with those of the errors first.
    pub tests: IndexSet<Expr>,
    /// Conditions over parameters that would exclude an error.
    pub safe: IndexSet<Expr>,
    /// The parameters that get their values by arithmetic, or take part in it.
    computed: FxHashSet<Expr>,
}

impl<'a> Candidates<'a> {
    pub fn of(problem: &'a Problem) -> Candidates<'a> {
        let horn = &problem.horn;
        let (mut tests, mut safe, mut computed) = (IndexSet::new(), IndexSet::new(), FxHashSet::default());
        let (errors, steps): (Vec<&Clause>, Vec<&Clause>) = horn.clauses.iter().partition(|it| it.head.is_none());
        let mut constants = IndexSet::new();
        for clause in errors.into_iter().chain(steps) {
            let mut atoms = predicates_in(clause.constraint);
            for part in clause.head.iter().flat_map(|head| &head.arguments).flat_map(|&argument| parts(argument)) {
                if let Kind::Ite(test, ..) = part.kind() {
                    atoms.extend(test.atoms());
                }
            }
            let compared = atoms.iter().flat_map(|atom| atom.kind().operands()).filter(|it| it.width() <= 64);
            constants.extend(compared.filter_map(|operand| Some(signed(operand.as_const()?, operand.width()))));
            let excluded = if clause.head.is_none() { (!clause.constraint).conjuncts() } else { Vec::new() };
            for application in clause.body.iter().chain(&clause.head) {
                let parameters = &horn.relations[application.relation];
                tests.extend(atoms.iter().filter_map(|&atom| over_parameters(atom, application, parameters)));
                safe.extend(excluded.iter().filter_map(|&it| over_parameters(it, application, parameters)));
                for (&parameter, argument) in parameters.iter().zip(&application.arguments) {
                    if matches!(argument.kind(), Kind::Binary(..) | Kind::Ite(..)) && has_arithmetic(*argument) {
                        computed.extend(argument.leaves().into_iter().chain([parameter]));
                    }
                }
            }
        }
        for test in &tests {
            if test.leaves().iter().any(|leaf| computed.contains(leaf)) {
                computed.extend(test.leaves());
            }
        }
        Candidates { problem, constants: constants.into_iter().take(MOST_CONSTANTS).collect(), tests, safe, computed }
    }

    pub fn guesses(&self, relation: usize, method: Method, points: &[Point]) -> Guesses {
        let parameters = &self.problem.horn.relations[relation];
        let suits = |it: &&Expr| it.size() <= LARGEST_CONDITION && self.problem.can_express(relation, **it);
        let tests: Vec<Expr> = self.tests.iter().filter(suits).take(MOST_CONDITIONS).copied().collect();
        let numbers = self.numbers(parameters);
        let mut shapes = self.shapes(&numbers);
        let booleans = parameters.iter().filter(|it| it.sort() == Sort::Bool).take(MOST_NUMBERS);
        shapes.fixed.extend(tests.iter().chain(booleans).flat_map(|&test| variants(test)));
        shapes.fixed.extend(self.safe.iter().filter(suits).take(MOST_CONDITIONS));
        if self.problem.horn.clauses.iter().any(|clause| clause.body.len() > 1) && numbers.len() <= MOST_FACTORS {
            shapes.fixed.extend(products(&numbers, parameters));
        }
        let mut guesses = Guesses::default();
        match method {
            Method::Cases => {
                let known = &self.problem.known[relation];
                let is_open = |&&test: &&Expr| !known.contains(&test) && !known.contains(&!test) && !has_products(test);
                guesses.add_case(Expr::bool(true), shapes.clone());
                for when in tests.iter().filter(is_open).take(MOST_CASES).flat_map(|&test| [test, !test]) {
                    guesses.add_case(when, shapes.clone());
                }
            }
            Method::Tables => {
                let limits = numbers.iter().filter_map(|number| Some((self.limit(relation, number.term)?, *number)));
                if let Some((limit, index)) = limits.min_by_key(|&(limit, _)| limit) {
                    let row = Shapes { equations: shapes.equations.clone(), ..Shapes::default() };
                    for value in 0..=limit {
                        guesses.add_case(index.term.equals(Expr::bits(value, index.term.width())), row.clone());
                    }
                    guesses.add_case(index.is_negative(), shapes.clone());
                }
                guesses.add_case(Expr::bool(true), shapes);
            }
            _ => {
                shapes.fixed.extend(polynomial_equations(&numbers, parameters, points));
                guesses.add_case(Expr::bool(true), shapes);
            }
        }
        guesses
    }

    /// With those that take part in arithmetic first.
    pub fn numbers(&self, parameters: &[Expr]) -> Vec<Quantity> {
        let mut terms: Vec<Expr> =
            parameters.iter().copied().filter(|it| matches!(it.sort(), Sort::Bits(..=64))).collect();
        terms.sort_by_key(|term| !self.computed.contains(term));
        terms.into_iter().take(MOST_NUMBERS).map(|term| self.problem.number(term)).collect()
    }

    pub fn shapes(&self, numbers: &[Quantity]) -> Shapes {
        let near = self.constants.iter().chain(&[0]).flat_map(|&it| [it - 1, it, it + 1]);
        let (upward, downward) = (Rc::new(near.clone().collect()), Rc::new(near.map(|it| -it).collect()));
        let sizes = self.constants.iter().take(MOST_GAPS).flat_map(|it| [it.abs() - 1, it.abs()]);
        let close = Rc::new(sizes.chain([-1, 0, 1]).collect());
        let mut shapes = Shapes::default();
        for &number in numbers {
            shapes.bounds.push(Bound::new(Some(number), None, Rc::clone(&upward)));
            shapes.bounds.push(Bound::new(None, Some(number), Rc::clone(&downward)));
        }
        let is_computed = |it: &Quantity| !it.term.is_free_leaf() || self.computed.contains(&it.term);
        let related = || numbers.iter().copied().filter(is_computed).take(MOST_RELATED);
        for plus in related() {
            let others = related().filter(|&minus| minus != plus);
            shapes.bounds.extend(others.map(|minus| Bound::new(Some(plus), Some(minus), Rc::clone(&close))));
        }
        for width in numbers.iter().map(|number| number.term.width()).collect::<BTreeSet<u32>>() {
            let fitting = numbers.iter().copied().filter(|it| it.term.width() <= width);
            shapes.equations.push(Affine::new(fitting.collect(), width));
        }
        shapes
    }

    /// Whether some relation has a parameter with few values.
    pub fn has_tables(&self) -> bool {
        let mut relations = self.problem.horn.relations.iter().enumerate();
        relations.any(|(relation, parameters)| parameters.iter().any(|&it| self.limit(relation, it).is_some()))
    }

    /// A small upper bound that is known for the term.
    fn limit(&self, relation: usize, term: Expr) -> Option<u128> {
        let limit = |condition: &Expr| match (!*condition).kind() {
            Kind::Binary(BinaryOp::Slt | BinaryOp::Ult, limit, bounded) if bounded == term => limit.as_const(),
            _ => None,
        };
        self.problem.known[relation].iter().filter_map(limit).min().filter(|limit| (2..=LARGEST_TABLE).contains(limit))
    }
}

/// The condition over the relation's parameters, if its leaves are all arguments.
fn over_parameters(condition: Expr, application: &Application, parameters: &[Expr]) -> Option<Expr> {
    let mut is_covered = true;
    let renamed = condition.substitute(|leaf| {
        let position = application.arguments.iter().position(|&argument| argument == leaf);
        is_covered &= position.is_some();
        position.map(|position| parameters[position])
    });
    is_covered.then_some(renamed)
}

fn has_arithmetic(expr: Expr) -> bool {
    let mut found = false;
    expr.visit(|part| {
        found |= part.sort() != Sort::Bool && matches!(part.kind(), Kind::Binary(..));
        !found && part.sort() != Sort::Bool
    });
    found
}

/// A test, its negation, and what is true of its operands just after a loop on it has ended.
pub fn variants(test: Expr) -> Vec<Expr> {
    match test.kind() {
        Kind::Binary(op @ (BinaryOp::Slt | BinaryOp::Ult), left, right) => {
            vec![test, !test, !Expr::binary(op, right, left)]
        }
        // Cells have no bounds of their own, as variables do.
        Kind::Binary(BinaryOp::Eq, left, right)
            if [left, right].iter().any(|it| matches!(it.kind(), Kind::Select(..))) && left.sort() != Sort::Bool =>
        {
            vec![test, !test, left.sle(right), right.sle(left)]
        }
        _ => vec![test, !test],
    }
}

fn products(numbers: &[Quantity], parameters: &[Expr]) -> Vec<Expr> {
    let mut numbers = numbers.to_vec();
    numbers.sort_by_key(|number| parameters.iter().position(|&it| it == number.term));
    let Some((result, factors)) = numbers.split_last() else { return Vec::new() };
    let width = result.term.width();
    let pairs = factors.iter().enumerate().flat_map(|(at, one)| factors[at..].iter().map(move |other| (one, other)));
    pairs.map(|(one, other)| result.term.equals(one.resized(width) * other.resized(width))).collect()
}

fn polynomial_equations(numbers: &[Quantity], parameters: &[Expr], points: &[Point]) -> Vec<Expr> {
    // Few values are the roots of some polynomial, which says nothing that bounds do not.
    let varying = |&number: &Quantity| {
        let column = parameters.iter().position(|&it| it == number.term)?;
        let values: BTreeSet<_> = points.iter().map(|point| &point[column]).collect();
        (values.len() >= FEWEST_VALUES).then_some((number, column))
    };
    let (numbers, columns): (Vec<Quantity>, Vec<usize>) = numbers.iter().take(MOST_RELATED).filter_map(varying).unzip();
    let read = |point: &Point| -> Vec<i128> {
        numbers.iter().zip(&columns).map(|(number, &column)| number.read(point[column].scalar())).collect()
    };
    let small = points.iter().map(read).filter(|values| values.iter().all(|value| value.abs() < LARGEST_SAMPLE));
    polynomials::equations(&numbers, &small.collect())
}
