//! Path conditions as lists that share their beginnings, so that a join can tell two paths apart by what they do
//! not share, and two arms of a branch leave no trace once they have met.

use cverify_model::{BinaryOp, Expr, Kind};

use crate::tuning::LOOK_BACK;

/// A conjunction in [`Guards`]. The default is the empty one.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Guard(usize);

#[derive(Clone, Copy)]
struct Link {
    before: Guard,
    condition: Expr,
    whole: Expr,
}

/// Invariant: a link stands after the one before it.
pub struct Guards(Vec<Link>);

impl Default for Guards {
    fn default() -> Guards {
        Guards(vec![Link { before: Guard(0), condition: Expr::bool(true), whole: Expr::bool(true) }])
    }
}

impl Guards {
    pub fn whole(&self, guard: Guard) -> Expr {
        self.0[guard.0].whole
    }

    /// `None` if the conjunction is plainly false.
    pub fn and(&mut self, guard: Guard, condition: Expr) -> Option<Guard> {
        if condition.as_const().is_some() {
            return condition.is_true().then_some(guard);
        }
        let mut earlier = guard;
        for _ in 0..LOOK_BACK {
            let link = self.0[earlier.0];
            if link.condition == condition {
                return Some(guard);
            }
            if contradict(link.condition, condition) {
                return None;
            }
            if earlier == Guard::default() {
                break;
            }
            earlier = link.before;
        }
        Some(self.append(guard, condition))
    }

    fn append(&mut self, guard: Guard, condition: Expr) -> Guard {
        self.0.push(Link { before: guard, condition, whole: self.whole(guard).and(condition) });
        Guard(self.0.len() - 1)
    }

    /// The disjunction of two guards that exclude each other, and a condition that is then true for the first alone.
    pub fn or(&mut self, mut first: Guard, mut second: Guard) -> (Guard, Expr) {
        let (mut only_first, mut only_second) = (Vec::new(), Vec::new());
        while first != second {
            let (later, own) =
                if first.0 > second.0 { (&mut first, &mut only_first) } else { (&mut second, &mut only_second) };
            own.push(self.0[later.0].condition);
            *later = self.0[later.0].before;
        }
        let conjunction = |own: &[Expr]| own.iter().rev().fold(Expr::bool(true), |so_far, &next| so_far.and(next));
        let (in_first, in_second) = (conjunction(&only_first), conjunction(&only_second));
        let selector = match (only_first.last(), only_second.last()) {
            (Some(&fork), Some(&other)) if contradict(fork, other) => fork,
            _ if only_second.len() < only_first.len() => !in_second,
            _ => in_first,
        };
        let either = in_first.or(in_second);
        (if either.is_true() { first } else { self.append(first, either) }, selector)
    }
}

/// Whether two conditions are plainly never true together.
pub fn contradict(first: Expr, second: Expr) -> bool {
    match (first.kind(), second.kind()) {
        (Kind::Not(negated), _) if negated == second => true,
        (_, Kind::Not(negated)) => negated == first,
        (Kind::Binary(BinaryOp::Eq, left, value), Kind::Binary(BinaryOp::Eq, same, other)) => {
            left == same && value.as_const().is_some() && other.as_const().is_some() && value != other
        }
        _ => false,
    }
}
