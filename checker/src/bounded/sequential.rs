//! Safety of one process: unroll, ask whether a bad state is reached, and then whether a run was cut off.

use cverify_analysis::FlowGraph;
use cverify_model::system::Control;
use cverify_model::{Budget, Expr, Goal, LocationId, Outcome, ProcessId, Stop, System};
use cverify_smt::{Branch, Executor, Flow, State, Symbols};

use super::effort::{Effort, Questions, Search};
use super::unroll::{Depth, Visitor, unroll};
use super::{Options, cut_short, solver_gave_up};
use crate::tuning::bounded::FIRST_FREE_VISITS;

const PROCESS: ProcessId = ProcessId(0);

struct Findings<'a> {
    /// For each node, the states that are bad there.
    bad: &'a [Expr],
    violations: Vec<Flow>,
    cut_off: Vec<Expr>,
}

impl Visitor for Findings<'_> {
    fn visit(&mut self, executor: &mut Executor, node: LocationId, flow: &Flow) -> Vec<Branch> {
        let bad = executor.evaluate(&flow.state, self.bad[node]);
        if !bad.is_false() {
            self.violations.extend(executor.assume(flow.clone(), bad));
        }
        if bad.is_true() { Vec::new() } else { executor.fork(PROCESS, node, flow) }
    }

    fn cut_off(&mut self, executor: &mut Executor, flow: &Flow) {
        self.cut_off.push(executor.condition(flow));
    }
}

pub fn check(system: &System, goal: Goal, options: &Options, budget: &Budget) -> Result<Outcome, Stop> {
    let loops = system.processes[PROCESS].loops();
    let is_bad = |node| Control::exact(system, &[node]).violates(goal).expect("leaks are declined");
    let bad: Vec<Expr> = LocationId::range(system.processes[PROCESS].nodes.len()).map(is_bad).collect();
    let mut depth = Depth::first(options.bound, FIRST_FREE_VISITS);
    let mut effort = Effort::new();
    loop {
        budget.report(&format!("bmc: {} iterations of each loop", depth.iterations));
        let mut executor = Executor::new(system, Symbols::default());
        let mut findings = Findings { bad: &bad, violations: Vec::new(), cut_off: Vec::new() };
        let extent = unroll(&mut executor, &mut findings, (PROCESS, &loops), State::initial(system), depth, budget)?;
        let next = depth.next(extent);
        let conditions = || findings.violations.iter().map(|flow| executor.condition(flow));
        let questions = Questions {
            is_faulty: Expr::any(conditions()),
            is_cut_off: Expr::any(findings.cut_off),
            visits: extent.visits,
            is_deepest: next.is_none(),
            can_prove: true,
        };
        let outcome = match (effort.ask(&questions, budget)?, next) {
            (Search::Fault(solution), _) => {
                let reached = conditions().position(|condition| solution.holds(condition));
                let flow = &findings.violations[reached.expect("a solution meets one of the alternatives")];
                Outcome::violated(executor.run(flow, &solution))
            }
            (Search::NoFault { is_whole: true }, _) => Outcome::holds(),
            (Search::TooHard, _) => solver_gave_up(),
            (_, None) => cut_short(options),
            (_, Some(next)) => {
                depth = next;
                continue;
            }
        };
        let statistics = vec![("laps", depth.iterations as u64), ("blocks", extent.visits as u64)];
        return Ok(Outcome { statistics, ..outcome });
    }
}
