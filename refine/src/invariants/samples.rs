//! Reachable states from short random runs. They refute most guesses without a solver.

use cverify_model::expr::mask;
use cverify_model::{ArrayValue, BinaryOp, Budget, Expr, Kind, Sort, Stop, Value};
use cverify_smt::{Clause, Horn};
use fastrand::Rng;
use indexmap::IndexSet;
use rustc_hash::FxHashMap;

use crate::tuning::invariants::{ATTEMPTS_A_STEP, MOST_POINTS, MOST_POINTS_A_RUN, MOST_STEPS, MOST_WORK, RUNS};

/// A value for each parameter of a relation.
pub type Point = Vec<Value>;

/// Follows the clauses whose body is at most one relation of its own parameters.
pub fn simulate(horn: &Horn, constants: &[i128], budget: &Budget) -> Result<Vec<Vec<Point>>, Stop> {
    let mut leaving: FxHashMap<Option<usize>, Vec<&Clause>> = FxHashMap::default();
    for clause in horn.clauses.iter().filter(|clause| clause.head.is_some() && clause.body.len() < 2) {
        if clause.body.iter().all(|body| body.arguments == horn.relations[body.relation]) {
            leaving.entry(clause.body.first().map(|body| body.relation)).or_default().push(clause);
        }
    }
    let mut points = vec![IndexSet::new(); horn.relations.len()];
    let mut chooser = Chooser { random: Rng::with_seed(1), constants, work: 0 };
    for _ in 0..RUNS {
        let mut visits = vec![0; points.len()];
        let (mut at, mut point) = (None, Vec::new());
        for _ in 0..MOST_STEPS {
            let Some(clauses) = leaving.get(&at).filter(|_| chooser.work < MOST_WORK) else { break };
            let parameters = at.map_or(&[][..], |relation| &horn.relations[relation]);
            let Some((relation, next)) = chooser.step(clauses, parameters, &point) else { break };
            visits[relation] += 1;
            if visits[relation] <= MOST_POINTS_A_RUN && points[relation].len() < MOST_POINTS {
                points[relation].insert(next.clone());
            }
            (at, point) = (Some(relation), next);
        }
        budget.check()?;
    }
    budget.spend(chooser.work)?;
    Ok(points.into_iter().map(Vec::from_iter).collect())
}

struct Chooser<'a> {
    random: Rng,
    constants: &'a [i128],
    work: u64,
}

impl Chooser<'_> {
    fn step(&mut self, clauses: &[&Clause], parameters: &[Expr], point: &[Value]) -> Option<(usize, Point)> {
        let first = self.random.usize(..clauses.len());
        for clause in clauses.iter().cycle().skip(first).take(clauses.len() * ATTEMPTS_A_STEP) {
            let mut values: FxHashMap<Expr, Value> = parameters.iter().copied().zip(point.iter().cloned()).collect();
            self.work += 1 + u64::from(clause.constraint.size().min(4000)) / 16;
            self.meet_equations(clause.constraint, &mut values);
            let mut leaf = |leaf: Expr| values.entry(leaf).or_insert_with(|| self.value(leaf.sort())).clone();
            if let Some(head) = clause.head.as_ref().filter(|_| clause.constraint.holds(&mut leaf)) {
                return Some((head.relation, head.arguments.iter().map(|it| it.evaluate(&mut leaf)).collect()));
            }
        }
        None
    }

    /// Gives the inputs that the constraint equates with something that value, which chance seldom would.
    fn meet_equations(&mut self, constraint: Expr, values: &mut FxHashMap<Expr, Value>) {
        for conjunct in constraint.conjuncts() {
            let Kind::Binary(BinaryOp::Eq, left, right) = conjunct.kind() else { continue };
            let is_open = |side: Expr| side.is_free_leaf() && !values.contains_key(&side);
            let Some((input, other)) = [(left, right), (right, left)].into_iter().find(|it| is_open(it.0)) else {
                continue;
            };
            let value =
                other.evaluate(&mut |leaf| values.entry(leaf).or_insert_with(|| self.value(leaf.sort())).clone());
            values.entry(input).or_insert(value);
        }
    }

    /// Mostly small, so that loops end and products do not wrap.
    fn value(&mut self, sort: Sort) -> Value {
        let number = match self.random.u8(..12) {
            _ if sort == Sort::Bool => self.random.i128(0..2),
            0 => 0,
            1 => self.random.i128(-20..0),
            2 => self.random.choice(self.constants).copied().unwrap_or(1),
            3 | 4 => self.random.i128(1..200),
            _ => self.random.i128(1..16),
        };
        let bits = number as u128 & mask(sort.width());
        if sort.is_array() { ArrayValue::filled(bits).into() } else { Value::Scalar(bits) }
    }
}
