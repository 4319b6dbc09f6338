//! CTL* by fixpoints, with a run that shows as much of the answer as one run can.
//!
//! A subformula is evaluated only in the states where its parent needs it, and a fixpoint stays among the states that
//! those can reach.

use cverify_model::text::Printer;
use cverify_model::{Ctl, DeadEnds, Expr, Outcome, Run};

use super::evidence::{Walk, if_affordable};
use super::ltl::Runs;
use super::meter::Fallible;
use super::product::{FairStates, Product, Search, cover};
use super::space::{Direction, Region, Space, StateSet};
use crate::witness::starts_path;

struct Evaluated<'a, S: Space> {
    formula: &'a Ctl,
    /// Those of the states asked about in which the formula is true.
    holds: S::Set,
    /// In the order of evaluation. An operand that could not change the answer is left out.
    operands: Vec<Evaluated<'a, S>>,
    /// For `EG`.
    fair: Option<FairStates<S>>,
}

pub fn check<S: Space>(space: &S, formula: &Ctl) -> Fallible<Outcome> {
    let initial = space.initial();
    let evaluated = evaluate(space, formula, &initial)?;
    let failing = initial.minus(&evaluated.holds)?;
    let from = if failing.is_empty() { &initial } else { &failing };
    if_affordable(space, failing.is_empty(), || show(space, &evaluated, failing.is_empty(), from))
}

/// Those of the states in which the formula is true.
pub fn satisfying<S: Space>(space: &S, formula: &Ctl, states: &S::Set) -> Fallible<S::Set> {
    Ok(evaluate(space, formula, states)?.holds)
}

fn evaluate<'a, S: Space>(space: &S, formula: &'a Ctl, asked: &S::Set) -> Fallible<Evaluated<'a, S>> {
    let mut evaluated = Evaluated { formula, holds: space.empty(), operands: Vec::new(), fair: None };
    if asked.is_empty() {
        return Ok(evaluated);
    }
    let mut operand = |formula: &'a Ctl, asked: &S::Set| -> Fallible<S::Set> {
        let operand = evaluate(space, formula, asked)?;
        let holds = operand.holds.clone();
        evaluated.operands.push(operand);
        Ok(holds)
    };
    let holds = match formula {
        Ctl::Atom(atom) => space.satisfying(asked, *atom)?,
        Ctl::Not(inner) => asked.minus(&operand(inner, asked)?)?,
        Ctl::And(left, right) => {
            let (first, second) = cheaper_first(left, right);
            let first = operand(first, asked)?;
            operand(second, &first)?
        }
        Ctl::Or(left, right) => {
            let (first, second) = cheaper_first(left, right);
            let first = operand(first, asked)?;
            operand(second, &asked.minus(&first)?)?.or(&first)?
        }
        Ctl::ExistsNext(next) => {
            let is_everywhere = *asked == space.universe();
            let successors = if is_everywhere { asked.clone() } else { next_to(space, asked, Direction::Forward)? };
            next_to(space, &operand(next, &successors)?, Direction::Backward)?
        }
        Ctl::ExistsUntil(path, goal) => {
            let region = explore(space, asked, path, Some(goal))?;
            let goal = operand(goal, &region)?;
            // Saturation is quickest within a constraint that has no holes.
            let before = if space.is_explored() { region } else { region.minus(&goal)? };
            let path = operand(path, &if goal.is_empty() { space.empty() } else { before })?;
            until(space, &path, &goal, asked)?
        }
        Ctl::ExistsGlobally(kept) => {
            let kept = operand(kept, &explore(space, asked, kept, None)?)?;
            let product = Product::within(space, &kept);
            let fair =
                product.fair_states(&Region::single(&kept), &product.fairness()?, Some(&Region::single(asked)))?;
            evaluated.fair.insert(fair).all.0[0].clone()
        }
        Ctl::ExistsPath(path) => {
            let region = explore(space, asked, &Ctl::Atom(Expr::bool(true)), None)?;
            let operands: Vec<_> = path.operands().iter().map(|it| operand(it, &region)).collect::<Fallible<_>>()?;
            Runs::satisfying(space, path, &operands, &region)?.starts()?
        }
    };
    evaluated.holds = holds.and(asked)?;
    Ok(evaluated)
}

fn cheaper_first<'a>(left: &'a Ctl, right: &'a Ctl) -> (&'a Ctl, &'a Ctl) {
    fn cost(formula: &Ctl) -> usize {
        let own = match formula {
            Ctl::ExistsNext(_) => 1,
            Ctl::ExistsUntil(..) => 4,
            Ctl::ExistsGlobally(_) => 8,
            Ctl::ExistsPath(_) => 16,
            _ => 0,
        };
        own + formula.operands().into_iter().map(cost).sum::<usize>()
    }
    if cost(right) < cost(left) { (right, left) } else { (left, right) }
}

/// The states one step away, as `EX` sees steps.
fn next_to<S: Space>(space: &S, states: &S::Set, direction: Direction) -> Fallible<S::Set> {
    let moved = space.image(states, direction, None)?;
    match space.system().dead_ends {
        DeadEnds::Stop => Ok(moved),
        DeadEnds::Stutter => moved.or(&states.and(&space.stuttering()?)?),
    }
}

/// The states that matter to paths which keep `path` until `goal`.
fn explore<S: Space>(space: &S, from: &S::Set, path: &Ctl, goal: Option<&Ctl>) -> Fallible<S::Set> {
    // What the atoms alone say: whether the formula may have this truth.
    fn may_be<S: Space>(space: &S, formula: &Ctl, truth: bool, among: S::Set) -> Fallible<S::Set> {
        match (formula, truth) {
            (Ctl::Atom(atom), _) => space.satisfying(&among, if truth { *atom } else { !*atom }),
            (Ctl::Not(inner), _) => may_be(space, inner, !truth, among),
            (Ctl::And(left, right), true) | (Ctl::Or(left, right), false) => {
                may_be(space, right, truth, may_be(space, left, truth, among)?)
            }
            _ => Ok(among),
        }
    }
    let going_on = |states: S::Set| {
        let kept = may_be(space, path, true, states)?;
        goal.map_or(Ok(kept.clone()), |goal| may_be(space, goal, false, kept))
    };
    if going_on(from.clone())?.is_empty() {
        return Ok(from.clone());
    }
    if space.is_explored() {
        return Ok(space.universe());
    }
    let allowed = going_on(space.universe())?;
    Ok(cover(&Product::within(space, &allowed), &Region::single(from))?.0.remove(0))
}

/// The states with a path to the goal, or enough of them to hold all that are asked about.
fn until<S: Space>(space: &S, path: &S::Set, goal: &S::Set, asked: &S::Set) -> Fallible<S::Set> {
    if asked.minus(goal)?.and(path)?.is_empty() {
        return Ok(goal.clone());
    }
    if space.is_explored() && *path == space.universe() && *asked == space.initial() && !goal.is_empty() {
        return asked.or(goal);
    }
    let product = Product::within(space, path);
    let mut search = Search::new(&product, &Region::single(goal), Direction::Backward);
    while search.advance()? && !asked.minus(&search.reached.0[0])?.is_empty() {}
    Ok(search.reached.0[0].clone())
}

fn show<S: Space>(
    space: &S,
    evaluated: &Evaluated<S>,
    truth: bool,
    from: &S::Set,
) -> Fallible<(Option<Run>, Option<String>)> {
    let mut walk = Walk::new(space, Region::single(from));
    let mut has_path = false;
    let unshown = extend(space, &mut walk, evaluated, truth, &mut has_path)?;
    let explanation = unshown
        .filter(|_| has_path || !truth)
        .map(|formula| Printer::new(&space.system().variables).falsehood(formula, walk.has_moved()));
    let run = walk.finish()?;
    let shows_something = has_path || (!truth && (explanation.is_none() || !run.initial.is_empty()));
    Ok((shows_something.then_some(run), explanation))
}

/// Extends a walk that stands where the formula has this truth. Returns the false `E` formula that it ends at.
fn extend<'a, S: Space>(
    space: &S,
    walk: &mut Walk<S>,
    evaluated: &Evaluated<'a, S>,
    truth: bool,
    has_path: &mut bool,
) -> Fallible<Option<&'a Ctl>> {
    let operands = &evaluated.operands;
    let next = match (evaluated.formula, truth) {
        (Ctl::Atom(_), _) => return Ok(None),
        (Ctl::Not(_), _) => return extend(space, walk, &operands[0], !truth, has_path),
        (Ctl::And(..), true) | (Ctl::Or(..), false) => {
            operands.iter().find(|operand| starts_path(operand.formula, truth)).unwrap_or(&operands[1])
        }
        (Ctl::And(..), false) | (Ctl::Or(..), true) => {
            let (here, first) = (&walk.position.0[0], &operands[0].holds);
            let settled = if truth { here.and(first)? } else { here.minus(first)? };
            if settled.is_empty() {
                &operands[1]
            } else {
                walk.position = Region::single(&settled);
                &operands[0]
            }
        }
        (_, false) => return Ok(Some(evaluated.formula)),
        (Ctl::ExistsNext(_), true) => {
            walk.next(&Product::within(space, &space.universe()), &Region::single(&operands[0].holds))?;
            *has_path = true;
            &operands[0]
        }
        (Ctl::ExistsUntil(..), true) => {
            walk.travel(&Product::within(space, &operands[1].holds), &Region::single(&operands[0].holds))?;
            *has_path = true;
            &operands[0]
        }
        (Ctl::ExistsGlobally(_), true) => {
            let product = Product::within(space, &operands[0].holds);
            let fair = evaluated.fair.as_ref().expect("a true `EG` has been evaluated");
            walk.lasso(&product, fair, &product.fairness()?)?;
            *has_path = true;
            return Ok(None);
        }
        (Ctl::ExistsPath(path), true) => {
            let region = explore(space, &walk.position.0[0], &Ctl::Atom(Expr::bool(true)), None)?;
            let operands = Vec::from_iter(operands.iter().map(|operand| operand.holds.clone()));
            Runs::satisfying(space, path, &operands, &region)?.show(walk)?;
            *has_path = true;
            return Ok(None);
        }
    };
    extend(space, walk, next, truth, has_path)
}
