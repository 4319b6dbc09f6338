//! CTL* on the fly: a subformula is evaluated only in the markings where its parent asks for it, by a search from there.
//!
//! Most formulas about a large net are decided by a few runs, if no time is lost on a part that needs every marking. So
//! each evaluation gets limited work and may end without a value. Attempts with random habits and Luby's lengths take
//! turns with one that gives every part all the work that it needs.
//!
//! Invariant: a value that is remembered is the subformula's true one in that marking.

mod formula;
mod search;

use cverify_checker::automaton::Automaton;
use cverify_checker::symbolic::NO_SHORT_RUN;
use cverify_model::{Budget, Ctl, Outcome, Query};
use fastrand::Rng;
use rustc_hash::FxHashMap;

use crate::game::{Answer, Circuit, Game, Halt, Move, Rules, Signal, State, luby};
use crate::net::Net;
use crate::tuning::{FIRST_ATTEMPT, LEAST_ALLOWANCE, MOST_BINDINGS, TICKS_PER_WORK};
use crate::walk::needed_moves;
use formula::{Formula, Id, Node};

/// A value, if the work was enough.
type Truth = Result<Option<bool>, Halt>;

/// The latest run that showed a node to be true.
#[derive(Clone)]
struct Witness {
    start: State,
    stem: Vec<Move>,
    end: State,
    /// Empty where a dead marking stays.
    cycle: Option<Vec<Move>>,
}

struct Checker<'a> {
    nodes: &'a [Node],
    game: Game<'a>,
    /// By node.
    tables: Vec<search::Table>,
    witnesses: Vec<Option<Witness>>,
    rng: Rng,
    is_thorough: bool,
    budget: &'a Budget,
}

/// Decides the query without fairness. For LTL, `violations` may be an automaton that accepts the same runs of the net as
/// that of the formula's violations.
pub fn search(
    net: &Net,
    rules: Rules,
    query: &Query,
    violations: Option<Automaton>,
    seed: u64,
    budget: &Budget,
) -> Answer {
    decide(net, rules, query, violations, seed, budget).unwrap_or_else(|halt| Outcome::unknown(halt.to_string()).into())
}

fn decide(
    net: &Net,
    rules: Rules,
    query: &Query,
    violations: Option<Automaton>,
    seed: u64,
    budget: &Budget,
) -> Result<Answer, Halt> {
    let mut formula = Formula::new(Circuit::new(net), budget);
    let root = match query {
        Query::Safety(goal) => formula.add(&!Ctl::Atom(net.meets(*goal)).ef())?,
        Query::Ctl(state) => formula.add(state)?,
        Query::Ltl(path) => match violations.map_or_else(|| Automaton::violations(path, budget), Ok) {
            Ok(automaton) => formula.add_automaton(automaton).map(|it| formula.not(it))?,
            Err(why) => return Ok(Outcome::from(why).into()),
        },
    };
    let (nodes, game) = (&formula.nodes, Game::new(formula.circuit, rules)?);
    let (tables, witnesses) = (vec![FxHashMap::default(); nodes.len()], vec![None; nodes.len()]);
    let mut checker = Checker { nodes, game, tables, witnesses, rng: Rng::with_seed(seed), is_thorough: false, budget };
    let holds = checker.persist(root)?;
    let (mut stem, mut cycle) = (Vec::new(), None);
    let has_run = checker.show(root, holds, checker.game.start, &mut stem, &mut cycle);
    if let (&Query::Safety(goal), Rules::Plain) = (query, rules) {
        stem = needed_moves(net, &stem, net.meets(goal));
    }
    let mut answer = match query {
        Query::Ctl(_) if has_run => {
            checker.game.present(&stem, cycle.as_deref(), |run| Outcome::exhaustive(holds, Some(run)))?
        }
        _ if has_run => checker.game.present(&stem, cycle.as_deref(), Outcome::violated)?,
        Query::Ctl(_) => Outcome::exhaustive(holds, None).into(),
        _ => Outcome { explanation: (!holds).then(|| NO_SHORT_RUN.into()), ..Outcome::exhaustive(holds, None) }.into(),
    };
    answer.outcome.statistics.push(("values", checker.tables.iter().map(|table| table.len() as u64).sum()));
    Ok(answer)
}

impl Checker<'_> {
    /// Attempts until one has a value, or the budget stops.
    fn persist(&mut self, root: Id) -> Result<bool, Halt> {
        let shortest = FIRST_ATTEMPT + self.game.tokens.wiring.size / 4;
        let mut share = self.budget.work_left().map_or(shortest, |work| work.min(1 << 24) * TICKS_PER_WORK / 2);
        let mut attempts = 1..;
        loop {
            let end = self.game.ticks() + share;
            for number in attempts.by_ref() {
                let now = self.game.ticks();
                self.is_thorough = now >= end;
                let limit = if self.is_thorough { now + share } else { end.min(now + shortest * luby(number)) };
                self.game.tokens.ticks += LEAST_ALLOWANCE;
                self.game.pay(self.budget)?;
                if let Some(holds) = self.evaluate(root, self.game.start, limit + LEAST_ALLOWANCE)? {
                    return Ok(holds);
                }
                if self.is_thorough {
                    break;
                }
            }
            share = share.saturating_mul(2);
        }
    }

    /// Gives up when the game's ticks reach `limit`.
    fn evaluate(&mut self, id: Id, state: State, limit: u64) -> Truth {
        let nodes = self.nodes;
        match &nodes[id] {
            &Node::Condition(signal) => self.game.go(state).map(|()| Some(self.game.tokens.holds(signal))),
            &Node::Not(inner) => Ok(self.evaluate(inner, state, limit)?.map(|value| !value)),
            &Node::And(first, second) => {
                let half = self.part_of(limit, 2);
                let early = self.evaluate(first, state, half)?;
                if early == Some(false) {
                    return Ok(early);
                }
                Ok(self.evaluate(second, state, limit)?.filter(|&late| !late || early.is_some()))
            }
            &Node::Next(inner) => self.next(id, inner, state, limit),
            Node::Runs(runs) => self.search(id, runs, state, limit),
        }
    }

    /// The limit for one of so many parts of the work that is left.
    fn part_of(&self, limit: u64, parts: u64) -> u64 {
        let now = self.game.ticks();
        limit.min(now + (limit.saturating_sub(now) / parts).max(LEAST_ALLOWANCE))
    }

    fn next(&mut self, id: Id, inner: Id, state: State, limit: u64) -> Truth {
        if let Some(known) = search::known(&self.tables[id], state) {
            return Ok(Some(known));
        }
        let mut moves = Vec::new();
        self.game.go(state)?;
        let mut is_exact = self.game.list_moves(None, MOST_BINDINGS, &mut moves)?;
        self.rng.shuffle(&mut moves);
        // One successor may decide, and need most of the work; or all may be needed.
        let most_parts = if self.is_thorough || self.rng.u8(..4) == 0 { 2 } else { u64::MAX };
        while let Some(step) = moves.pop() {
            self.game.pay(self.budget)?;
            if self.game.ticks() >= limit {
                return Ok(None);
            }
            self.game.go(state)?;
            let (end, own) = (self.game.successor(step)?, self.part_of(limit, most_parts.min(1 + moves.len() as u64)));
            match self.evaluate(inner, end, own)? {
                Some(true) => {
                    self.witnesses[id] = Some(Witness { start: state, stem: vec![step], end, cycle: None });
                    return Ok(Some(search::remember(&mut self.tables[id], state, true)));
                }
                value => is_exact &= value.is_some(),
            }
        }
        Ok(is_exact.then(|| search::remember(&mut self.tables[id], state, false)))
    }

    /// The value that a node has in every marking from here on, if the values that conditions keep say so.
    fn lasting(&self, id: Id, kept: &dyn Fn(Signal) -> Option<bool>) -> Option<bool> {
        match &self.nodes[id] {
            &Node::Condition(signal) => kept(signal),
            &Node::Not(inner) => self.lasting(inner, kept).map(|value| !value),
            &Node::And(first, second) => match self.lasting(first, kept) {
                Some(false) => Some(false),
                early => self.lasting(second, kept).filter(|&late| !late || early.is_some()),
            },
            &Node::Next(inner) => self.lasting(inner, kept).filter(|value| !value),
            Node::Runs(runs) => self.lasting(runs.settled_by?, kept),
        }
    }

    /// Extends a run that ends where the node has this value, as far as witnesses are at hand. False if none is.
    fn show(&mut self, id: Id, value: bool, at: State, stem: &mut Vec<Move>, cycle: &mut Option<Vec<Move>>) -> bool {
        let inner = match &self.nodes[id] {
            &Node::Not(inner) => return self.show(inner, !value, at, stem, cycle),
            &Node::And(first, second) => {
                return [first, second].into_iter().any(|it| self.show(it, value, at, stem, cycle));
            }
            &Node::Next(inner) => Some(inner),
            Node::Runs(runs) => runs.settled_by,
            Node::Condition(_) => return false,
        };
        let Some(witness) = self.witnesses[id].take().filter(|it| value && it.start == at) else { return false };
        stem.extend(witness.stem);
        *cycle = witness.cycle;
        if let Some(inner) = inner.filter(|_| cycle.is_none()) {
            self.show(inner, true, witness.end, stem, cycle);
        }
        true
    }
}
