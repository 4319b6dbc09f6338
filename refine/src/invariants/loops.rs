//! The blocks of a system as Horn clauses: a relation for each control state, over its live variables.

use cverify_abstraction::Blocks;
use cverify_model::{Expr, Invariant, LocationId, NodeKind, ProcessId};
use cverify_smt::{Application, Clause, Horn};
use indexmap::IndexSet;

use super::problem::Problem;
use crate::tuning::invariants::MOST_CONTROL_STATES;

pub struct Loops {
    pub problem: Problem,
    /// Of each relation.
    pub controls: IndexSet<Vec<LocationId>>,
}

impl Loops {
    /// `None` if there are too many control states.
    pub fn of(blocks: &Blocks) -> Option<Loops> {
        let system = &blocks.system;
        let outgoing: Vec<_> = system.processes.iter().map(|process| process.outgoing()).collect();
        let variables = |control: &[LocationId]| blocks.live_variables(control).into_iter();
        let mut controls = IndexSet::from([system.initial_control()]);
        let initially = variables(&controls[0]).map(|it| system.variables[it].start().unwrap_or(system.var(it)));
        let head = Some(Application { relation: 0, arguments: initially.collect() });
        let mut horn = Horn {
            relations: Vec::new(),
            clauses: vec![Clause { body: Vec::new(), constraint: Expr::bool(true), head }],
        };
        while let Some(control) = controls.get_index(horn.relations.len()).cloned() {
            let parameters: Vec<Expr> = variables(&control).map(|variable| system.var(variable)).collect();
            let body = vec![Application { relation: horn.relations.len(), arguments: parameters.clone() }];
            horn.relations.push(parameters);
            horn.clauses.push(Clause { body: body.clone(), constraint: blocks.violation(&control), head: None });
            let only = system.exclusive(&control);
            for process in ProcessId::range(control.len()).filter(|&process| only.is_none_or(|only| only == process)) {
                for edge in outgoing[process][control[process]].iter().map(|&edge| system.edge(process, edge)) {
                    let head = (system.processes[process].nodes[edge.to].kind != NodeKind::Error).then(|| {
                        let mut target = control.clone();
                        target[process] = edge.to;
                        let arguments =
                            variables(&target).map(|it| edge.assigned(it).unwrap_or(system.var(it))).collect();
                        Application { relation: controls.insert_full(target).0, arguments }
                    });
                    horn.clauses.push(Clause { body: body.clone(), constraint: edge.guard, head });
                }
            }
            if controls.len() > MOST_CONTROL_STATES {
                return None;
            }
        }
        horn.clauses.retain(|clause| !clause.constraint.is_false());
        Some(Loops { problem: Problem::new(horn, &system.variables), controls })
    }

    pub fn invariants(&self) -> Vec<Invariant> {
        let each = self.controls.iter().enumerate();
        each.map(|(at, control)| Invariant { control: control.clone(), condition: self.problem.solution(at) }).collect()
    }
}
