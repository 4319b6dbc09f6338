//! Checks what every stage after the front ends relies on: ids in range, sorts that agree, variables in scope.

use rustc_hash::FxHashSet;

use crate::{
    Action, Expr, Input, Kind, Location, LocationKind, Model, Procedure, ProcedureId, Scope, Sort, Span, Transition,
    VarId,
};

#[derive(Debug, thiserror::Error)]
#[error("{place}: {problem}")]
pub struct InvalidModel {
    pub place: String,
    pub problem: String,
}

type Checked = Result<(), String>;

fn require(condition: bool, problem: &str) -> Checked {
    if condition { Ok(()) } else { Err(problem.into()) }
}

/// Whether it asks where threads are, or whether the program has ended.
fn observes_threads(expr: Expr) -> bool {
    expr.has_control() && expr.leaves().iter().any(|leaf| matches!(leaf.kind(), Kind::At(_) | Kind::Terminated))
}

impl Model {
    pub fn validate(&self) -> Result<(), InvalidModel> {
        let at = |place: String| move |problem| InvalidModel { place, problem };
        for variable in &self.variables {
            let fits = variable.initial.is_none_or(|initial| initial.is_closed() && initial.sort() == variable.sort);
            require(fits, "the initial value is not a constant of the variable's type")
                .map_err(at(variable.name.clone()))?;
        }
        let starts =
            |module: &ProcedureId| self.procedures.get(module.index()).is_some_and(|it| it.parameters.is_empty());
        require(
            !self.processes.is_empty() && self.processes.iter().all(starts),
            "there must be some, each without parameters",
        )
        .map_err(at("processes".into()))?;
        for (id, procedure) in ProcedureId::enumerate(&self.procedures) {
            let context = Context { model: self, id, procedure };
            let located = |span: Span, checked: Checked| {
                checked.map_err(|problem| at(format!("{}, in {}", self.place(span), procedure.name))(problem))
            };
            located(Span::default(), context.signature())?;
            procedure.locations.iter().try_for_each(|location| located(location.span, context.location(location)))?;
            procedure.transitions.iter().try_for_each(|step| located(step.span, context.transition(step)))?;
        }
        Ok(())
    }
}

struct Context<'a> {
    model: &'a Model,
    id: ProcedureId,
    procedure: &'a Procedure,
}

impl Context<'_> {
    fn signature(&self) -> Checked {
        require(self.procedure.entry.index() < self.procedure.locations.len(), "the entry is not a location")?;
        let is_local = |parameter: &VarId| {
            self.model.variables.get(parameter.index()).is_some_and(|variable| variable.scope == Scope::Local(self.id))
        };
        require(self.procedure.parameters.iter().all(is_local), "a parameter is not a local")
    }

    fn sort_of(&self, id: VarId) -> Result<Sort, String> {
        let variable = self.model.variables.get(id.index()).ok_or("an unknown variable")?;
        match variable.scope {
            Scope::Local(owner) if owner != self.id => Err(format!("{} belongs to another procedure", variable.name)),
            _ => Ok(variable.sort),
        }
    }

    fn expression(&self, expr: Expr, sort: Sort, inputs: &[Input]) -> Checked {
        require(expr.sort() == sort, "an expression has the wrong type")?;
        expr.leaves().into_iter().try_for_each(|leaf| match leaf.kind() {
            Kind::Var(variable) => {
                require(self.sort_of(variable)? == leaf.sort(), "a variable is read as another type")
            }
            Kind::Input(number) => require(
                inputs.get(number as usize).is_some_and(|input| input.sort == leaf.sort()),
                "an undeclared input",
            ),
            Kind::At(mark) => require(mark.index() < self.model.marks.len(), "an unknown mark"),
            Kind::Symbol(_) => Err("a free symbol".into()),
            _ => Ok(()),
        })
    }

    fn location(&self, location: &Location) -> Checked {
        require(location.marks.iter().all(|mark| mark.index() < self.model.marks.len()), "an unknown mark")?;
        location.faults.iter().try_for_each(|fault| self.expression(fault.condition, Sort::Bool, &[]))?;
        if let Some(awaited) = location.awaited {
            require(location.kind == LocationKind::Waiting, "a thread is awaited where nothing waits")?;
            self.expression(awaited.thread, Sort::Bits(32), &[])?;
            awaited.lock.map_or(Ok(()), |lock| self.expression(lock, Sort::Bits(crate::POINTER_BITS), &[]))?;
        }
        for access in &location.accesses {
            let sort = self.sort_of(access.variable)?;
            require(
                self.model.variables[access.variable].scope == Scope::Global,
                "a shared access to a private variable",
            )?;
            self.expression(access.condition, Sort::Bool, &[])?;
            require(
                !observes_threads(access.condition) && !access.index.is_some_and(observes_threads),
                "an access uses a mark or `terminated`",
            )?;
            match (access.index, sort) {
                (Some(index), Sort::Array { index: width, .. }) => self.expression(index, Sort::Bits(width), &[])?,
                (index, _) => require(index.is_none(), "an indexed access to a scalar")?,
            }
        }
        Ok(())
    }

    fn transition(&self, transition: &Transition) -> Checked {
        let locations = &self.procedure.locations;
        require(
            transition.from.index() < locations.len() && transition.to.index() < locations.len(),
            "an unknown location",
        )?;
        match locations[transition.from].kind {
            LocationKind::Plain => {}
            LocationKind::Waiting | LocationKind::Idle => {
                require(transition.optional || !transition.guard.has_inputs(), "a blocking guard uses an input")?;
            }
            _ => return Err("a transition leaves a final location".into()),
        }
        // Whether the program has ended depends on these guards.
        require(
            locations[transition.from].kind != LocationKind::Idle || !observes_threads(transition.guard),
            "an idle thread's guard uses a mark or `terminated`",
        )?;
        self.expression(transition.guard, Sort::Bool, &transition.inputs)?;
        let mut assigned = FxHashSet::default();
        for &(variable, value) in &transition.assignments {
            self.expression(value, self.sort_of(variable)?, &transition.inputs)?;
            require(assigned.insert(variable), "a variable is assigned twice")?;
        }
        if let Some(event) = &transition.lock {
            self.expression(event.lock, event.lock.sort(), &transition.inputs)?;
        }
        self.action(transition)
    }

    fn action(&self, transition: &Transition) -> Checked {
        let callee = |id: &ProcedureId| self.model.procedures.get(id.index()).ok_or("an unknown procedure");
        let parameters = |callee: &Procedure| -> Vec<Sort> {
            callee.parameters.iter().filter_map(|id| Some(self.model.variables.get(id.index())?.sort)).collect()
        };
        let expected = match &transition.action {
            Action::Call { procedure, results, .. } => {
                let received: Vec<Sort> =
                    results.iter().map(|&result| self.sort_of(result)).collect::<Result<_, _>>()?;
                require(received.is_empty() || received == callee(procedure)?.results, "the results do not match")?;
                parameters(callee(procedure)?)
            }
            Action::Spawn { procedure, number, .. } => {
                let sort = number.map(|number| self.sort_of(number)).transpose()?;
                require(sort.is_none_or(|sort| sort == Sort::Bits(32)), "a thread's number has 32 bits")?;
                parameters(callee(procedure)?)
            }
            Action::Return { .. } => self.procedure.results.clone(),
            Action::None | Action::AtomicBegin | Action::AtomicEnd => Vec::new(),
        };
        let operands = transition.action.operands();
        require(operands.len() == expected.len(), "the wrong number of arguments or results")?;
        operands
            .iter()
            .zip(expected)
            .try_for_each(|(&operand, sort)| self.expression(operand, sort, &transition.inputs))
    }
}
