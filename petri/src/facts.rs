//! What is known of a net's reachable markings, and the simpler query that follows (Bønneland, Dyhr, Jensen, Johannsen
//! and Srba, "Simplification of CTL formulae for efficient model checking of Petri nets", 2018).
//!
//! Simplifying also says which facts would simplify further. Random runs refute most of those, and the state equation
//! is asked about the rest.
//!
//! Invariant: each subformula keeps its value in every reachable marking; the outermost, in the initial one.

use cverify_checker::automaton::Automaton;
use cverify_model::{BinaryOp, Budget, Ctl, Expr, Goal, Kind, Ltl, Query, Sort};
use indexmap::IndexMap;
use rustc_hash::FxHashMap;

use crate::net::Net;
use crate::tuning::{MOST_PARTS, WORK_PER_AUTOMATON};

pub struct Facts {
    /// That no transition is enabled.
    pub dead: Expr,
    /// Whether some reachable marking meets each condition.
    pub reachable: FxHashMap<Expr, bool>,
    /// Whether it is proved that every run ends, once that has been tried.
    pub terminates: Option<bool>,
}

/// A condition of which it would help to know that it is never true.
#[derive(Clone, Copy)]
pub struct Wish {
    /// It has the same value in every reachable marking.
    pub simpler: Expr,
    /// It is only a part of an atom.
    pub is_part: bool,
}

pub struct Simplified {
    pub query: Query,
    /// Whether that holds, if the facts say.
    pub verdict: Option<bool>,
    /// For LTL: an automaton that accepts the same runs of the net as that of the violations.
    pub violations: Option<Automaton>,
    pub wishes: IndexMap<Expr, Wish>,
    pub asks_termination: bool,
}

impl Simplified {
    pub fn as_it_is(query: &Query) -> Simplified {
        Simplified {
            query: query.clone(),
            verdict: None,
            violations: None,
            wishes: IndexMap::new(),
            asks_termination: false,
        }
    }
}

struct Simplifier<'a> {
    facts: &'a Facts,
    wishes: IndexMap<Expr, Wish>,
    asks_termination: bool,
    ends: usize,
}

impl Facts {
    pub fn new(net: &Net) -> Facts {
        Facts { dead: net.meets(Goal::Deadlock), reachable: FxHashMap::default(), terminates: None }
    }

    pub fn condition(&self, goal: Goal) -> Expr {
        match goal {
            Goal::State(bad) => bad,
            Goal::Deadlock => self.dead,
            _ => Expr::bool(false),
        }
    }

    /// For a query without fairness.
    pub fn simplify(&self, query: &Query) -> Simplified {
        let mut simplifier = Simplifier { facts: self, wishes: IndexMap::new(), asks_termination: false, ends: 0 };
        let (query, verdict, violations) = match query {
            &Query::Safety(goal) => {
                let bad = self.condition(goal);
                let simpler = if goal == Goal::Deadlock { bad } else { simplifier.parts(bad) };
                let verdict = simplifier.is_never(bad, simpler, false).then_some(true);
                (Query::Safety(if goal == Goal::Deadlock { goal } else { Goal::State(simpler) }), verdict, None)
            }
            Query::Ctl(formula) => {
                simplifier.never(self.dead);
                let everywhere = simplifier.state(formula);
                let formula = simplifier.at_start(everywhere);
                let verdict = constant(&formula);
                (Query::Ctl(formula), verdict, None)
            }
            Query::Ltl(formula) => {
                simplifier.never(self.dead);
                let formula = formula.map_atoms(&mut |atom| simplifier.condition(atom));
                let [violations, models] = [&formula, &!formula.clone()].map(|it| simplifier.violations(it));
                // A net has at least one run.
                let verdict = [(&violations, true), (&models, false)]
                    .into_iter()
                    .find(|it| it.0.as_ref().is_some_and(Automaton::is_empty));
                (Query::Ltl(formula), verdict.map(|it| it.1), violations)
            }
        };
        Simplified {
            query,
            verdict,
            violations,
            wishes: simplifier.wishes,
            asks_termination: simplifier.asks_termination,
        }
    }
}

fn constant(formula: &Ctl) -> Option<bool> {
    if let Ctl::Atom(condition) = formula { condition.as_const().map(|value| value == 1) } else { None }
}

fn truth(value: bool) -> Ctl {
    Ctl::Atom(Expr::bool(value))
}

/// The conjunction, or the disjunction, without constants.
fn join(is_and: bool, left: Ctl, right: Ctl) -> Ctl {
    match (constant(&left), constant(&right)) {
        (Some(value), _) => {
            if value == is_and {
                right
            } else {
                left
            }
        }
        (_, Some(value)) => {
            if value == is_and {
                left
            } else {
                right
            }
        }
        _ if left == right => left,
        _ if is_and => left.and(right),
        _ => left.or(right),
    }
}

/// A condition that is true wherever the formula has this value.
fn needed_for(formula: &Ctl, value: bool) -> Expr {
    let of = |operand: &Ctl| needed_for(operand, value);
    match (formula, value) {
        (Ctl::Atom(condition), _) => {
            if value {
                *condition
            } else {
                !*condition
            }
        }
        (Ctl::Not(inner), _) => needed_for(inner, !value),
        (Ctl::And(left, right), true) | (Ctl::Or(left, right), false) => of(left).and(of(right)),
        (Ctl::And(left, right) | Ctl::Or(left, right), _) | (Ctl::ExistsUntil(left, right), true) => {
            of(left).or(of(right))
        }
        (Ctl::ExistsUntil(_, inner), false) | (Ctl::ExistsGlobally(inner), true) => of(inner),
        _ => Expr::bool(true),
    }
}

/// The formula's value in a dead marking.
fn at_end(formula: &Ctl) -> Option<Expr> {
    Some(match formula {
        Ctl::Atom(condition) => *condition,
        Ctl::Not(inner) => !at_end(inner)?,
        Ctl::And(left, right) => at_end(left)?.and(at_end(right)?),
        Ctl::Or(left, right) => at_end(left)?.or(at_end(right)?),
        Ctl::ExistsNext(_) => Expr::bool(false),
        Ctl::ExistsUntil(_, inner) | Ctl::ExistsGlobally(inner) => at_end(inner)?,
        Ctl::ExistsPath(_) => return None,
    })
}

/// The `p` of `EF p`.
fn eventual(formula: &Ctl) -> Option<&Ctl> {
    if let Ctl::ExistsUntil(held, goal) = formula { (constant(held) == Some(true)).then_some(goal) } else { None }
}

/// Whether it is a comparison, or all the tests of one transition.
fn is_smallest(condition: Expr) -> bool {
    fn is_test(condition: Expr) -> bool {
        match condition.kind() {
            Kind::Not(inner) => matches!(inner.kind(), Kind::Binary(BinaryOp::Ult, ..)),
            Kind::Binary(BinaryOp::And, left, right) => is_test(left) && is_test(right),
            kind => matches!(kind, Kind::Binary(BinaryOp::Ult, ..)),
        }
    }
    condition.kind().operands().all(|operand| operand.sort() != Sort::Bool) || is_test(condition)
}

impl Simplifier<'_> {
    fn is_never(&mut self, condition: Expr, simpler: Expr, is_part: bool) -> bool {
        let known =
            simpler.as_const().map(|value| value == 1).or_else(|| self.facts.reachable.get(&condition).copied());
        if known.is_none() {
            self.wishes.entry(condition).or_insert(Wish { simpler, is_part }).is_part &= is_part;
        }
        known == Some(false)
    }

    fn never(&mut self, condition: Expr) -> bool {
        self.is_never(condition, condition, false)
    }

    fn is_reached(&mut self, condition: Expr) -> bool {
        !self.never(condition) && (condition.is_true() || self.facts.reachable.contains_key(&condition))
    }

    /// That the condition is true in a dead marking, if there is one, and not too many such questions are asked.
    fn in_dead_marking(&mut self, condition: Expr) -> Option<Expr> {
        self.ends += usize::from(!condition.is_closed());
        (self.facts.reachable.get(&self.facts.dead) == Some(&true)
            && (condition.is_closed() || self.ends <= MOST_PARTS))
            .then(|| self.facts.dead.and(condition))
    }

    /// Whether every run ends, and none where the condition is true.
    fn never_ends_in(&mut self, condition: Option<Expr>) -> bool {
        let Some(end) = condition.and_then(|it| self.in_dead_marking(it)) else { return false };
        self.asks_termination = self.facts.terminates.is_none();
        self.facts.terminates == Some(true) && self.never(end)
    }

    fn settled(&mut self, condition: Expr, simpler: Expr, is_part: bool) -> Expr {
        let [is_false, is_true] =
            [(condition, simpler), (!condition, !simpler)].map(|it| self.is_never(it.0, it.1, is_part));
        if is_false || is_true { Expr::bool(is_true) } else { simpler }
    }

    /// Without the parts that never change, unless they are too many to ask about.
    fn parts(&mut self, condition: Expr) -> Expr {
        let mut parts = Vec::new();
        condition.visit(|part| {
            parts.extend(is_smallest(part).then_some(part));
            !is_smallest(part) && parts.len() <= MOST_PARTS
        });
        if parts.len() > MOST_PARTS || parts == [condition] {
            return condition;
        }
        let mut done = parts.into_iter().map(|part| (part, self.settled(part, part, true))).collect();
        fn rebuild(condition: Expr, done: &mut FxHashMap<Expr, Expr>) -> Expr {
            let simpler =
                done.get(&condition).copied().unwrap_or_else(|| condition.map_operands(|it| rebuild(it, done)));
            *done.entry(condition).or_insert(simpler)
        }
        rebuild(condition, &mut done)
    }

    fn condition(&mut self, condition: Expr) -> Expr {
        let simpler = self.parts(condition);
        self.settled(condition, simpler, false)
    }

    fn state(&mut self, formula: &Ctl) -> Ctl {
        let simpler = match formula {
            Ctl::Atom(condition) => return Ctl::Atom(self.condition(*condition)),
            Ctl::Not(inner) => return !self.state(inner),
            Ctl::And(left, right) | Ctl::Or(left, right) => {
                let simpler = join(matches!(formula, Ctl::And(..)), self.state(left), self.state(right));
                // The conditions of a long conjunction would say little, and be large.
                if simpler.operands().iter().any(|it| matches!(it, Ctl::And(..) | Ctl::Or(..)))
                    && formula.atoms().len() > MOST_PARTS
                {
                    return simpler;
                }
                simpler
            }
            Ctl::ExistsNext(next) => match self.state(next) {
                next if constant(&next) == Some(false) => next,
                next if constant(&next) == Some(true) && self.never(self.facts.dead) => next,
                next => next.ex(),
            },
            Ctl::ExistsUntil(held, goal) => {
                let (held, goal) = (self.state(held), self.state(goal));
                self.until(held, goal)
            }
            Ctl::ExistsGlobally(kept) => match self.state(kept) {
                kept if constant(&kept).is_some() || matches!(kept, Ctl::ExistsGlobally(_)) => kept,
                // What can never stop being true is true along every run.
                Ctl::Not(lost) if eventual(&lost).is_some() => Ctl::Not(lost),
                kept if self.never_ends_in(at_end(&kept)) => truth(false),
                kept => kept.eg(),
            },
            Ctl::ExistsPath(path) => Ctl::ExistsPath(path.map_operands(|operand| self.state(operand))),
        };
        let [is_false, is_true] = [true, false].map(|value| self.never(needed_for(&simpler, value)));
        if is_false || is_true { truth(is_true) } else { simpler }
    }

    fn until(&mut self, held: Ctl, goal: Ctl) -> Ctl {
        let is_eventually = constant(&held) == Some(true);
        match goal {
            _ if constant(&goal).is_some() || eventual(&goal).is_some() => goal,
            Ctl::ExistsUntil(_, inner) if is_eventually => self.until(held, *inner),
            _ if self.never(needed_for(&held, true).and(needed_for(&goal, false))) => goal,
            _ if is_eventually && self.never_ends_in(at_end(&goal).map(|it| !it)) => held,
            // Until the goal is met, the other operand is true anyway.
            _ if !is_eventually && self.never(needed_for(&held, false).and(needed_for(&goal, false))) => {
                self.until(truth(true), goal)
            }
            _ => held.eu(goal),
        }
    }

    fn at_start(&mut self, formula: Ctl) -> Ctl {
        match formula {
            Ctl::Not(inner) => !self.at_start(*inner),
            Ctl::And(left, right) => join(true, self.at_start(*left), self.at_start(*right)),
            Ctl::Or(left, right) => join(false, self.at_start(*left), self.at_start(*right)),
            _ => {
                let Some(goal) = eventual(&formula) else { return formula };
                let end =
                    at_end(goal).filter(|_| !matches!(goal, Ctl::Atom(_))).and_then(|it| self.in_dead_marking(it));
                let is_met = [!needed_for(goal, false)].into_iter().chain(end).any(|enough| self.is_reached(enough));
                if is_met { truth(true) } else { formula }
            }
        }
    }

    fn violations(&mut self, formula: &Ltl) -> Option<Automaton> {
        let budget = &Budget::default().with_work(WORK_PER_AUTOMATON);
        let mut automaton = Automaton::violations(formula, budget).ok()?;
        let own = std::cell::RefCell::new(self);
        let may_end_in = |condition| !own.borrow_mut().never_ends_in(Some(condition));
        automaton.restrict(|guard| !own.borrow_mut().never(guard), may_end_in, budget).ok()?;
        Some(automaton)
    }
}
