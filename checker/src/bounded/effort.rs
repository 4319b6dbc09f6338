//! How hard a round is worked on before a deeper one is tried.
//!
//! Showing that a shallow unrolling has no fault can be hard, and is wasted if runs were cut off. So queries have a
//! limit, which grows whenever it is met, until an unrolling is known to be whole.

use cverify_model::{Budget, Expr, Stop};
use cverify_smt::{Solution, Solved, solve_once};

use crate::tuning::bounded::{FIRST_WORK, GROWTH, QUERY_WORK_PER_VISIT};

pub struct Effort {
    factor: u64,
}

pub enum Search {
    Fault(Solution),
    /// No run of the unrolling is faulty or, at least, none was found; and whether no run is cut off.
    NoFault {
        is_whole: bool,
    },
    /// The solver gave up on a query without a limit.
    TooHard,
}

/// The two questions about one unrolling.
pub struct Questions {
    pub is_faulty: Expr,
    pub is_cut_off: Expr,
    pub visits: usize,
    /// No deeper unrolling can follow.
    pub is_deepest: bool,
    /// No round follows if this one is whole.
    pub can_prove: bool,
}

impl Effort {
    pub fn new() -> Effort {
        Effort { factor: 1 }
    }

    pub fn ask(&mut self, questions: &Questions, budget: &Budget) -> Result<Search, Stop> {
        let work = self.factor.saturating_mul(FIRST_WORK + QUERY_WORK_PER_VISIT * questions.visits as u64);
        let limit = |work| Some(work).filter(|_| !(questions.is_deepest && questions.can_prove));
        let mut faulty = solve_once(questions.is_faulty, budget, limit(work))?;
        if let Solved::Sat(solution) = faulty {
            return Ok(Search::Fault(solution));
        }
        if matches!(faulty, Solved::Unknown) && limit(work).is_none() {
            return Ok(Search::TooHard);
        }
        let cut_off = solve_once(questions.is_cut_off, budget, limit(work.saturating_mul(4)))?;
        let is_whole = matches!(cut_off, Solved::Unsat);
        if matches!(faulty, Solved::Unknown) || matches!(cut_off, Solved::Unknown) {
            self.factor = self.factor.saturating_mul(GROWTH);
        }
        if is_whole && questions.can_prove && matches!(faulty, Solved::Unknown) {
            faulty = solve_once(questions.is_faulty, budget, None)?;
            if let Solved::Unknown = faulty {
                return Ok(Search::TooHard);
            }
        }
        Ok(if let Solved::Sat(solution) = faulty { Search::Fault(solution) } else { Search::NoFault { is_whole } })
    }
}
