//! The blocks of a system as Horn clauses: a relation for each control state, over its live variables.

use cverify_abstraction::{Blocks, ControlGraph};
use cverify_model::{Expr, Invariant, LocationId};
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
        let ControlGraph { controls, arcs } = ControlGraph::of(blocks, MOST_CONTROL_STATES)?;
        let variables = |control: &[LocationId]| blocks.live_variables(control).into_iter();
        let initially = variables(&controls[0]).map(|it| system.variables[it].start().unwrap_or(system.var(it)));
        let head = Some(Application { relation: 0, arguments: initially.collect() });
        let mut horn = Horn {
            relations: Vec::new(),
            clauses: vec![Clause { body: Vec::new(), constraint: Expr::bool(true), head }],
        };
        let mut arcs = arcs.iter().peekable();
        for (relation, control) in controls.iter().enumerate() {
            let parameters: Vec<Expr> = variables(control).map(|variable| system.var(variable)).collect();
            let body = vec![Application { relation, arguments: parameters.clone() }];
            horn.relations.push(parameters);
            horn.clauses.push(Clause { body: body.clone(), constraint: blocks.violation(control), head: None });
            while let Some(arc) = arcs.next_if(|arc| arc.from == relation) {
                let edge = system.edge(arc.process, arc.edge);
                let head = arc.to.map(|relation| {
                    let arguments =
                        variables(&controls[relation]).map(|it| edge.assigned(it).unwrap_or(system.var(it)));
                    Application { relation, arguments: arguments.collect() }
                });
                horn.clauses.push(Clause { body: body.clone(), constraint: edge.guard, head });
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
