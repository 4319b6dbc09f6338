//! An incremental solver over the model's expressions that keeps to a budget.

use cverify_model::{Budget, Expr, Kind, Stop};
use indexmap::IndexMap;
use rustc_hash::{FxBuildHasher, FxHashSet};
use z3::ast::Bool;

use crate::encode::Encoder;
use crate::native::NativeSolver;
use crate::tuning::{RESOURCES_PER_WORK, WORK_PER_QUERY};
use crate::{Solution, Solved, watchdog};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Answer {
    Sat,
    Unsat,
    /// The query's own limit was reached, or Z3 gave up.
    Unknown,
}

/// It stays on the thread that made it.
pub struct Solver {
    pub(crate) native: NativeSolver,
    encoder: Encoder,
    pub(crate) budget: Budget,
    query_limit: Option<u64>,
    last_work: u64,
    /// A boolean constant for each condition that has been assumed, so that Z3 encodes it once.
    proxies: IndexMap<Expr, Bool, FxBuildHasher>,
    /// The number of proxies when each open scope began.
    scopes: Vec<usize>,
    assumed: Vec<Bool>,
}

impl Solver {
    /// A solver for many small queries.
    pub fn new(budget: &Budget) -> Solver {
        Solver::on(NativeSolver::incremental(), budget)
    }

    pub(crate) fn on(native: NativeSolver, budget: &Budget) -> Solver {
        Solver {
            native,
            encoder: Encoder::default(),
            budget: budget.clone(),
            query_limit: None,
            last_work: 0,
            proxies: IndexMap::default(),
            scopes: Vec::new(),
            assumed: Vec::new(),
        }
    }

    /// Each later query gives [`Answer::Unknown`] after this much work, in the units of [`Budget::spend`].
    pub fn limit_queries(&mut self, work: Option<u64>) {
        self.query_limit = work;
    }

    /// That of the last query.
    pub fn last_work(&self) -> u64 {
        self.last_work
    }

    pub fn assert(&mut self, condition: Expr) {
        if !condition.is_true() {
            self.native.assert(&self.encoder.condition(condition));
        }
    }

    pub fn push(&mut self) {
        self.scopes.push(self.proxies.len());
        self.native.push();
    }

    /// Forgets what was asserted since the matching [`Solver::push`].
    pub fn pop(&mut self) {
        self.proxies.truncate(self.scopes.pop().expect("a scope is open"));
        self.native.pop();
    }

    /// Whether the assertions and these conditions can be true together. An error when the budget has stopped.
    pub fn check(&mut self, assumptions: &[Expr]) -> Result<Answer, Stop> {
        self.budget.check()?;
        self.assumed = assumptions.iter().map(|&assumption| self.proxy(assumption)).collect();
        let work = self.query_limit.into_iter().chain(self.budget.work_left()).min();
        let resources = work.map(|work| work.saturating_mul(RESOURCES_PER_WORK));
        let answer = watchdog::watch(&mut self.native, &self.budget, |native| native.check(&self.assumed, resources));
        self.last_work = WORK_PER_QUERY + self.native.resources_used() / RESOURCES_PER_WORK;
        let spent = self.budget.spend(self.last_work);
        if answer == Answer::Unknown { spent.map(|()| answer) } else { Ok(answer) }
    }

    /// [`Solver::check`], with the solution if there is one.
    pub fn solve(&mut self, assumptions: &[Expr]) -> Result<Solved, Stop> {
        Ok(match self.check(assumptions)? {
            Answer::Sat => Solved::Sat(self.solution()),
            Answer::Unsat => Solved::Unsat,
            Answer::Unknown => Solved::Unknown,
        })
    }

    /// Makes `name`, a boolean symbol that is not yet in use, mean that some values of the `bound` leaves make `body`
    /// true. A [`Solution`] knows nothing of this meaning.
    pub fn define_exists(&mut self, name: Expr, bound: &[Expr], body: Expr) {
        self.encoder.define_exists(name, bound, body);
    }

    /// After [`Answer::Unsat`]: the positions of assumptions that contradict the assertions, in ascending order.
    pub fn core(&self) -> Vec<usize> {
        let core: Option<FxHashSet<Bool>> = self.native.core().map(FxHashSet::from_iter);
        (0..self.assumed.len())
            .filter(|&at| core.as_ref().is_none_or(|core| core.contains(&self.assumed[at])))
            .collect()
    }

    /// After [`Answer::Sat`], before the solver is used again.
    pub fn solution(&self) -> Solution {
        Solution::new(self.native.model().expect("the last answer was Sat"), self.encoder.indices.clone())
    }

    fn proxy(&mut self, condition: Expr) -> Bool {
        match condition.kind() {
            Kind::Not(negated) => self.proxy(negated).not(),
            _ if condition.is_free_leaf() => self.encoder.condition(condition),
            _ => {
                let define = || {
                    let proxy = Bool::fresh_const("assumed");
                    self.native.assert(&proxy.iff(self.encoder.condition(condition)));
                    proxy
                };
                self.proxies.entry(condition).or_insert_with(define).clone()
            }
        }
    }
}
