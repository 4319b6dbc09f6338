//! What a set of tests should cover, as conditions on a state.

use cverify_frontend::BRANCH_LABEL;
use cverify_model::{Expr, LockEventKind, Mark, MarkId, Model, Scope, Sort, Span, Transition, VarId, Variable};
use indexmap::{IndexMap, IndexSet};

pub struct Goal {
    pub name: String,
    pub condition: Expr,
    /// For a branch. The condition of any other goal stays true once it is.
    pub mark: Option<MarkId>,
}

/// Adds to the model the variables that the goals need. They change no run.
pub fn add_goals(model: &mut Model) -> Vec<Goal> {
    let branch = |(mark, kind): (MarkId, &Mark)| match kind {
        Mark::Label(name) if name.starts_with(BRANCH_LABEL) => {
            Some(Goal { name: name.clone(), condition: Expr::at(mark), mark: Some(mark) })
        }
        _ => None,
    };
    let mut goals: Vec<Goal> = MarkId::enumerate(&model.marks).filter_map(branch).collect();
    if model.is_concurrent() {
        goals.extend(add_orders(model));
    }
    goals
}

fn acquired(transition: &Transition) -> Option<Expr> {
    transition.lock.as_ref().filter(|event| event.kind != LockEventKind::Release).map(|event| event.lock)
}

fn acquisitions(model: &mut Model) -> impl Iterator<Item = (Expr, &mut Transition)> {
    let transitions = model.procedures.iter_mut().flat_map(|procedure| &mut procedure.transitions);
    transitions.filter_map(|transition| Some((acquired(transition)?, transition)))
}

fn watch(model: &mut Model, sort: Sort) -> (VarId, Expr) {
    let variable = Variable { hidden: true, ..Variable::new("order", sort, Scope::Global) };
    let id = VarId::push(&mut model.variables, variable);
    (id, model.var(id))
}

/// For two places that may take one lock: the thread that takes it at the first is followed by another at the second.
fn add_orders(model: &mut Model) -> Vec<Goal> {
    let mut sites: IndexMap<Span, IndexSet<Expr>> = IndexMap::new();
    acquisitions(model).for_each(|(lock, transition)| _ = sites.entry(transition.span).or_default().insert(lock));
    sites.sort_keys();
    let mut goals = Vec::new();
    for (&first, locks) in &sites {
        // Whether the lock that was last taken here has been taken nowhere since, which lock it is, and who took it.
        let [latest, lock, taker] = [Sort::Bool, locks[0].sort(), Expr::thread().sort()].map(|sort| watch(model, sort));
        for (taken, transition) in acquisitions(model) {
            if transition.span == first {
                transition.assignments.extend([
                    (latest.0, Expr::bool(true)),
                    (lock.0, taken),
                    (taker.0, Expr::thread()),
                ]);
            } else {
                transition.assignments.push((latest.0, latest.1.and(!taken.equals(lock.1))));
            }
        }
        let competes =
            |others: &IndexSet<Expr>| others.iter().any(|&one| locks.iter().any(|&two| !one.equals(two).is_false()));
        for (&second, _) in sites.iter().filter(|site| competes(site.1)) {
            let (seen, condition) = watch(model, Sort::Bool);
            for (taken, transition) in acquisitions(model).filter(|it| it.1.span == second) {
                let follows = latest.1.and(taken.equals(lock.1)).and(!taker.1.equals(Expr::thread()));
                transition.assignments.push((seen, condition.or(follows)));
            }
            let name = format!("lock at {}, then another thread at {}", model.place(first), model.place(second));
            goals.push(Goal { name, condition, mark: None });
        }
    }
    goals
}
