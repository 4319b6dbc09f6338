//! Checks that an outcome's run replays and shows what the verdict claims.

use cverify_model::interpreter::{Interpreter, State};
use cverify_model::{Ctl, Expr, Ltl, Outcome, Query, Run, System, VarId};

use super::graph::{Graph, is_fair_cycle};
use super::naive;

type Checked = Result<(), String>;

fn require(condition: bool, problem: &str) -> Checked {
    if condition { Ok(()) } else { Err(problem.into()) }
}

/// The run of a CTL query is judged on the whole state graph, which must then be small.
pub fn check_run(system: &System, query: &Query, outcome: &Outcome) -> Checked {
    let violated = outcome.claim() == Ok(false);
    let Some(run) = outcome.run().filter(|_| outcome.is_decided()) else {
        return require(!violated || matches!(query, Query::Ctl(_)), "a violation without a run");
    };
    let model = system.to_model();
    let interpreter = Interpreter::new(&model);
    let path = Path::replay(&interpreter, run)?;
    match query {
        Query::Ctl(formula) => {
            let graph = Graph::explore(&model, usize::MAX).ok_or("the initial values do not fit")?;
            path.shows(&graph, &if violated { !formula.clone() } else { formula.clone() })
        }
        _ if !violated => Err("a run for a universal property that holds".into()),
        Query::Safety(goal) => {
            let last = &path.states[path.states.len() - 1];
            require(run.lasso.is_none() && naive::is_bad(&interpreter, last, *goal), "the last state is not bad")
        }
        Query::Ltl(formula) => require(path.refutes(&interpreter, formula), "the run does not refute the formula"),
    }
}

struct Path {
    /// Without the repeat of a lasso's first state.
    states: Vec<State>,
    loop_start: Option<usize>,
}

impl Path {
    fn replay(interpreter: &Interpreter, run: &Run) -> Result<Path, String> {
        let mut states = vec![interpreter.start(&run.initial).ok_or("the initial values do not fit")?];
        for (number, step) in run.to_witness().moves.iter().enumerate() {
            let mut state = states[number].clone();
            interpreter.step(&mut state, step).map_err(|illegal| format!("step {number}: {illegal}"))?;
            states.push(state);
        }
        let Some(lasso) = run.lasso else { return Ok(Path { states, loop_start: None }) };
        let first = states.get(lasso.start).ok_or("the loop starts past the end")?;
        let mut cycle: Vec<_> = states
            .iter()
            .zip(&run.steps)
            .skip(lasso.start)
            .map(|(at, step)| (at, Some(step.process.index())))
            .collect();
        if cycle.is_empty() {
            require(interpreter.stutters(first), "the state that repeats is not a dead end")?;
            cycle.push((first, None));
        }
        require(lasso.recurrent || is_same(interpreter, first, &states[run.steps.len()]), "the loop does not close")?;
        require(is_fair_cycle(interpreter, &cycle), "the loop is not fair")?;
        states.truncate(run.steps.len().max(lasso.start + 1));
        Ok(Path { states, loop_start: Some(lasso.start) })
    }

    fn refutes(&self, interpreter: &Interpreter, formula: &Ltl) -> bool {
        let atom = |atom: Expr, at: usize| interpreter.holds(&self.states[at], atom);
        match self.loop_start {
            Some(start) => !formula.holds_on_lasso(self.states.len(), start, &atom),
            None => formula.is_refuted_by_prefix(self.states.len(), &atom),
        }
    }

    /// The claim is true where the path starts, and the path is a witness of its outermost `E`, if it has one.
    fn shows(&self, graph: &Graph, claim: &Ctl) -> Checked {
        let number = |state| graph.states.iter().position(|known| is_same(&graph.interpreter, known, state));
        let numbers: Vec<usize> = self.states.iter().map(number).collect::<Option<_>>().ok_or("a stray state")?;
        let along = |formula: &Ctl| {
            let truth = naive::truth(graph, formula);
            numbers.iter().map(|&number| truth[number]).collect::<Vec<bool>>()
        };
        require(along(claim)[0], "the run starts where the claim is false")?;
        let is_witness = match claim {
            Ctl::ExistsNext(next) => {
                let repeats = self.loop_start.is_some() || graph.interpreter.stutters(&self.states[0]);
                along(next).get(1).copied().unwrap_or(repeats && along(next)[0])
            }
            Ctl::ExistsUntil(path, goal) => {
                along(goal).iter().position(|&met| met).is_some_and(|end| !along(path)[..end].contains(&false))
            }
            Ctl::ExistsGlobally(kept) => self.loop_start.is_some() && !along(kept).contains(&false),
            Ctl::ExistsPath(path) => {
                let (atoms, length) = (path.shape().atoms(), self.states.len());
                let truths =
                    Vec::from_iter(atoms.iter().map(|&it| along(&cverify_model::Path::meaning(it, path.operands()))));
                let atom =
                    |atom, at: usize| atoms.iter().zip(&truths).any(|(&known, truth)| known == atom && truth[at]);
                let stays = graph.interpreter.stutters(&self.states[length - 1]).then_some(length - 1);
                (!path.shape().clone()).is_refuted_by_prefix(length, &atom)
                    || self.loop_start.or(stays).is_some_and(|start| path.shape().holds_on_lasso(length, start, &atom))
            }
            _ => true,
        };
        require(is_witness, "the run is no witness of the claim")
    }
}

/// Equal, but for how arrays are written down.
fn is_same(interpreter: &Interpreter, one: &State, other: &State) -> bool {
    let agree = |id: VarId| {
        let sort = interpreter.model.variables[id].sort;
        let (own, theirs) = (interpreter.value(one, 0, id), interpreter.value(other, 0, id));
        own == theirs || (sort.is_array() && interpreter.holds(one, own.to_expr(sort).equals(theirs.to_expr(sort))))
    };
    one.threads == other.threads && VarId::range(interpreter.model.variables.len()).all(agree)
}
