//! Settles the conditions that the open queries ask about, and that random runs have not met.
//!
//! Each goes through ever dearer methods: the state equation of the skeleton, that of the net, that of the net reduced for
//! it, and a search of that net. The one that has had the least work is next.

use cverify_model::{Budget, Expr, Goal, Outcome, Query, Stop};
use cverify_petri::{
    Equation, Exclusion, Net, Reduced, Rules, Sighting, Slack, Walker, Wish, reduce, search, terminates,
};
use rustc_hash::FxHashMap;

use super::known::{Known, Prover};
use super::lane::Turns;
use crate::tuning::{FIRST_NET_ROUND, TRIES_BEFORE_REDUCING};
use crate::verify::Engine;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
enum Method {
    #[default]
    Skeleton,
    Whole,
    Reduced,
    Search,
    Exhausted,
}

#[derive(Default)]
struct Attempt {
    method: Method,
    /// The turns that have run out of work.
    failures: u32,
    spent: u64,
    reduced: Option<(Expr, Reduced)>,
}

struct Settler<'a> {
    known: &'a Known,
    may_search: bool,
    skeleton: Option<Equation>,
    whole: Option<Equation>,
}

/// `None` if the method has no answer.
type Settled = Result<Option<Sighting>, Stop>;

pub fn serve(known: &Known, engine: Engine, turns: Turns) {
    let mut settler = Settler { known, may_search: engine == Engine::Auto, skeleton: None, whole: None };
    let mut attempts: FxHashMap<Expr, Attempt> = FxHashMap::default();
    turns.take(|work, budget| {
        let turn = budget.with_work(work.saturating_mul(2 + known.board().open.len().min(16) as u64));
        let mut is_termination_open = true;
        while turn.check().is_ok() {
            let (wishes, asks_termination) = known.wishes();
            if asks_termination && std::mem::take(&mut is_termination_open) {
                let is_proved = settler.terminates(&budget.with_work(work.saturating_mul(4))).ok();
                known.board().facts.terminates = is_proved;
                continue;
            }
            let mut waiting = Vec::from_iter(
                wishes.into_iter().filter(|it| attempts.entry(it.0).or_default().method != Method::Exhausted),
            );
            if waiting.is_empty() {
                if !asks_termination && engine == Engine::StateEquation {
                    let gives_up = |query| {
                        known.post(query, Prover::Equation, Outcome::unknown("the state equation has a solution"))
                    };
                    known.open_for(Prover::Equation).iter().for_each(gives_up);
                }
                return asks_termination;
            }
            let rank = |(condition, wish): &(Expr, Wish)| {
                (attempts[condition].spent + FIRST_NET_ROUND) << (2 * u32::from(wish.is_part))
            };
            waiting.sort_by_key(rank);
            // Gathering the wishes costs too, so several are served at once.
            let (least, started) = (rank(&waiting[0]), turn.spent());
            waiting.retain(|it| rank(it) <= 2 * least);
            for (condition, wish) in
                waiting.into_iter().take_while(|_| turn.check().is_ok() && turn.spent() - started < 8 * FIRST_NET_ROUND)
            {
                let attempt = attempts.get_mut(&condition).expect("it has been entered");
                if !known.board().facts.reachable.contains_key(&condition) {
                    _ = turn.spend(settler.advance(condition, wish, attempt, budget) + 10);
                }
            }
        }
        true
    });
}

impl Settler<'_> {
    fn terminates(&self, budget: &Budget) -> Result<bool, Stop> {
        let Known { net, origin, .. } = self.known;
        let by_skeleton =
            origin.coloured.as_ref().map_or(Ok(false), |it| terminates(net, &it.skeleton(net), budget))?;
        Ok(by_skeleton || (origin.is_exact() && terminates(net, &Slack::default(), budget)?))
    }

    /// Gives the condition a turn, and returns the work of that.
    fn advance(&mut self, condition: Expr, wish: Wish, attempt: &mut Attempt, budget: &Budget) -> u64 {
        let first = FIRST_NET_ROUND + if attempt.method == Method::Skeleton { 0 } else { 20 * self.known.size };
        let share = budget.with_work((first + u64::from(wish.simpler.size())) << attempt.failures.min(30));
        let settled = self.settle(condition, wish, attempt, &share);
        tracing::debug!(method = ?attempt.method, wish.is_part, size = wish.simpler.size(), work = share.spent(), settled = ?settled.as_ref().map(|it| it.as_ref().map(|it| matches!(it, Sighting::Never))));
        attempt.failures += u32::from(settled.is_err());
        attempt.method = match (&settled, attempt.method) {
            (Err(_), Method::Whole) if attempt.failures >= TRIES_BEFORE_REDUCING => Method::Reduced,
            (Err(_), method) => method,
            (_, Method::Skeleton) if self.known.origin.is_exact() => Method::Whole,
            (_, Method::Whole) => Method::Reduced,
            (_, Method::Reduced) if self.may_search => Method::Search,
            _ => Method::Exhausted,
        };
        attempt.spent += share.spent();
        attempt.reduced.take_if(|_| matches!(settled, Ok(Some(_))));
        self.known.record(Prover::Equation, settled.ok().flatten().map(|sighting| (condition, sighting)));
        share.spent()
    }

    fn settle(
        &mut self,
        condition: Expr,
        Wish { simpler, .. }: Wish,
        attempt: &mut Attempt,
        budget: &Budget,
    ) -> Settled {
        let known @ Known { net, origin, .. } = self.known;
        let wants_run = known.board().is_goal(condition);
        match (attempt.method, &origin.coloured) {
            (Method::Skeleton, None) => Ok(None),
            (Method::Skeleton, Some(coloured)) => {
                let equation = self.skeleton.get_or_insert_with(|| Equation::new(net, &coloured.skeleton(net)));
                Ok(matches!(equation.exclude(simpler, budget)?, Exclusion::Proved { .. }).then_some(Sighting::Never))
            }
            (Method::Whole, _) => solve(
                net,
                self.whole.get_or_insert_with(|| Equation::new(net, &Slack::default())),
                simpler,
                wants_run,
                budget,
            ),
            (method, _) => {
                if attempt.reduced.as_ref().is_none_or(|it| it.0 != simpler) {
                    let goal = if simpler == known.board().facts.dead { Goal::Deadlock } else { Goal::State(simpler) };
                    _ = budget.spend(4 * known.size);
                    attempt.reduced = Some((simpler, reduce(net, &Query::Safety(goal), &known.budget)?));
                }
                let Some((_, reduced @ Reduced { net, query: query @ Query::Safety(goal), .. })) = &attempt.reduced
                else {
                    unreachable!("reduction keeps the kind of query")
                };
                let found = if method == Method::Reduced {
                    budget.spend(Equation::cost(net))?;
                    solve(net, &mut Equation::new(net, &Slack::default()), net.meets(*goal), wants_run, budget)?
                } else {
                    let answer = search(net, Rules::Plain, query, None, attempt.spent, budget);
                    match answer.outcome.claim() {
                        Ok(true) => Some(Sighting::Never),
                        Ok(false) => Some(Sighting::Reached(Some(answer.into()))),
                        Err(_) => budget.check().map(|()| None)?,
                    }
                };
                Ok(found.map(|sighting| match sighting {
                    Sighting::Reached(answer) => Sighting::Reached(
                        answer.filter(|_| wants_run).map(|it| Box::new(known.lift(reduced, it.outcome).into())),
                    ),
                    never => never,
                }))
            }
        }
    }
}

/// A solution of the equation guides a few runs.
fn solve(net: &Net, equation: &mut Equation, condition: Expr, wants_run: bool, budget: &Budget) -> Settled {
    let counts = match equation.exclude(condition, budget)? {
        Exclusion::Proved { .. } => return Ok(Some(Sighting::Never)),
        Exclusion::Solved(counts) => counts,
        Exclusion::Inconclusive => return Ok(None),
    };
    let conditions = [(condition, wants_run)];
    let Ok(mut walker) = Walker::new(net, Rules::Plain, &conditions) else { return Ok(None) };
    if walker.follow(&counts, budget).is_err() && walker.sightings.is_empty() {
        budget.check()?;
    }
    Ok(walker.sightings.pop().map(|sighting| sighting.1))
}
