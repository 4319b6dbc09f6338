//! The abstract transformer: what one transition makes of a state.
//!
//! Invariant: each step that a thread can make from a state that an abstract one describes leads to a state that one of the
//! results describes, and what it does to other threads is added to the guarantee.

use std::rc::Rc;

use cverify_model::{
    Action, BLOCK_BITS, BinaryOp, Budget, Expr, Input, Kind, ProcedureId, Scope, Sort, Transition, TransitionId, VarId,
};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::GaveUp;
use crate::evaluate::{Evaluator, Facts};
use crate::guarantee::{Guarantee, Start};
use crate::memory::{Address, started};
use crate::program::{Flow, Program, Role};
use crate::rely::Rely;
use crate::state::{Definition, Registers, State, update};
use crate::store::Cell;
use crate::tuning::{
    DEEPEST_ATOMIC, EVALUATIONS_PER_WORK, LARGEST_DEFINITION, MOST_CASES, STEPS_BETWEEN_CHECKS, WORK_PER_STEP,
};
use crate::value::{Base, Symbol, Value};

pub struct Machine<'a> {
    pub rely: &'a Rely<'a>,
    pub start: &'a Start,
    pub guarantee: Guarantee,
    pub budget: &'a Budget,
    /// The values that each synchronising cell has been given.
    pub given: FxHashMap<Cell, FxHashSet<Value>>,
    pub is_concurrent: bool,
    pub steps: u64,
}

/// Where a step leads.
pub enum Next {
    Stay(State),
    /// The state in the callee, and the caller's own registers.
    Call(ProcedureId, State, Suspended),
    Return(State),
}

pub struct Suspended {
    registers: Registers,
    pinned: Vec<Base>,
}

/// An assignment, evaluated.
pub enum Update {
    Register(VarId, Value),
    /// It is `weak` if it may not happen. `delta` is how much it adds to the old value, if that is what it does.
    Cells {
        address: Address,
        value: Value,
        is_weak: bool,
        delta: Option<i128>,
    },
    Array(VarId, Value),
}

impl<'a> Machine<'a> {
    pub fn new(rely: &'a Rely<'a>, start: &'a Start, is_concurrent: bool, budget: &'a Budget) -> Machine<'a> {
        Machine {
            rely,
            start,
            guarantee: Guarantee::default(),
            budget,
            given: FxHashMap::default(),
            is_concurrent,
            steps: 0,
        }
    }

    pub fn evaluator<'s>(&self, state: &'s State, facts: Facts) -> Evaluator<'s>
    where
        'a: 's,
    {
        Evaluator::new(self.rely, state, facts)
    }

    /// The states in which the condition is true, each with what is then known of its parts.
    pub fn enabled(&self, state: &State, condition: Expr, facts: Facts) -> Vec<(State, Facts)> {
        let cases = self.evaluator(state, facts).cases(condition);
        cases.into_iter().filter_map(|facts| self.commit(state, facts)).collect()
    }

    /// Puts into the state what the facts say of its variables. `None` if they turn out to be impossible.
    pub fn commit(&self, before: &State, facts: Facts) -> Option<(State, Facts)> {
        let (rely, program, mut state) = (self.rely, self.rely.program, before.clone());
        let (mut evaluator, mut cells) = (self.evaluator(before, facts), Vec::new());
        for at in 0..evaluator.facts.len() {
            let (expr, value) = evaluator.facts[at].clone();
            if !matches!(expr.kind(), Kind::Var(_) | Kind::Select(..))
                || evaluator.facts[at + 1..].iter().any(|it| it.0 == expr)
            {
                continue;
            }
            state.learn_range(&value);
            if let Some(symbol) = value.only_symbol().filter(|symbol| symbol.is_born) {
                state.store.confirm(rely.slot(symbol.base));
            }
            if let Some(register) = expr.as_var().filter(|&id| program.roles[id] == Role::Register) {
                state.registers.set(register, value, program);
            } else if let Some(address) = evaluator.place(expr).filter(|address| address.exact().is_some())
                && !rely.protocol.borrow_mut().is_blurred(address.variable, address.ways)
            {
                cells.push((!rely.synchronises(&address.targets[0]), at, address.targets[0]));
            }
        }
        // What the synchronising cells show may rule out values of the others.
        cells.sort_by_key(|&(is_data, at, _)| (is_data, at));
        let mut facts = evaluator.facts;
        for (is_data, at, target) in cells {
            let (cell, (now, is_disturbed)) = (target.first, rely.read(&state, &target));
            let value = Some(now.meet(&facts[at].1)).filter(|value| !value.is_none())?;
            facts[at].1 = value.clone();
            if value == now {
                continue;
            }
            // A number may turn out to be a pointer to a block that was thought private.
            self.stored(&mut state, &value);
            if !is_data && !state.section.synchronised.iter().any(|known| known.cell == cell) {
                let refined = rely.refine(&state.view, cell, &value.with_bound(None))?;
                if state.is_pristine && rely.thread.is_unique && !refined.sources.is_empty() {
                    rely.catch_up(&mut state.store, &refined.sources, started(rely.thread, program));
                }
                state.view = refined.view;
            } else if is_data && is_disturbed {
                update(&mut state.section.current, cell, |_| value);
            } else if is_data && state.store.entry(cell.slot).is_none_or(|entry| !entry.is_doubtful) {
                state.store.entry_mut(cell.slot).set(cell, value);
            }
        }
        Some((state, facts))
    }

    pub fn step(
        &mut self,
        place: (ProcedureId, TransitionId),
        flow: &Flow,
        state: &State,
    ) -> Result<Vec<Next>, GaveUp> {
        let transition = &self.rely.program.model.procedures[place.0].transitions[place.1];
        let skips = (0..).zip(&transition.inputs).filter(|it| it.1.source.as_deref() == Some(Input::SKIPS_COVERED));
        let guard =
            skips.fold(transition.guard, |all, (number, it)| all.and(Expr::input(number, it.sort).is_nonzero()));
        let (mut cases, mut next) = match self.with_names(place, state) {
            Some((state, facts)) => (self.enabled(&state, guard, facts), Vec::new()),
            None => (self.enabled(state, guard, Facts::new()), Vec::new()),
        };
        let mut allowance = MOST_CASES;
        while let Some((state, facts)) = cases.pop() {
            match (allowance > 0).then(|| self.distinguish(&state, &facts, transition)).flatten() {
                Some(finer) => {
                    allowance -= 1;
                    cases.extend(finer);
                }
                None => next.extend(self.take(place, flow, state, facts)?),
            }
        }
        for &(pointer, _) in transition.assignments.iter().filter(|it| flow.progress.choices.contains(&it.0)) {
            next = next.into_iter().flat_map(|it| self.by_elements(it, pointer)).collect();
        }
        self.steps += 1;
        if self.steps.is_multiple_of(STEPS_BETWEEN_CHECKS) {
            self.budget.spend(
                STEPS_BETWEEN_CHECKS * WORK_PER_STEP + self.rely.program.evaluations.take() / EVALUATIONS_PER_WORK,
            )?;
        }
        Ok(next)
    }

    /// Splits a state by the element that the pointer leads to, so that its members stay together.
    fn by_elements(&self, next: Next, pointer: VarId) -> Vec<Next> {
        let (program, Next::Stay(state)) = (self.rely.program, &next) else { return vec![next] };
        let value = state.registers.find(pointer).filter(|it| it.number.is_none() && !it.is_single());
        let Some(elements) = value.and_then(|it| it.members(program.precision.elements)) else { return vec![next] };
        let at = |element| {
            let mut evaluator = self.evaluator(state, Facts::new());
            evaluator.refine(program.model.var(pointer), &element).then(|| self.commit(state, evaluator.facts))?
        };
        elements.into_iter().filter_map(at).map(|(state, _)| Next::Stay(state)).collect()
    }

    /// Splits the state where the protocol depends on whether or where the transition writes.
    fn distinguish(&self, state: &State, facts: &Facts, transition: &Transition) -> Option<Vec<(State, Facts)>> {
        let program = self.rely.program;
        let matters = |&&(id, _): &&(VarId, Expr)| {
            matches!(program.roles[id], Role::Synchronising | Role::Allocations(_))
                || program.is_life[id]
                || program.is_generation[id]
        };
        let mut open: Vec<Expr> = transition.assignments.iter().filter(matters).map(|&(_, value)| value).collect();
        open.extend(shared_choice(transition, program));
        let mut links = transition.assignments.iter().filter(|(id, _)| program.is_pointer(*id)).peekable();
        let mut evaluator =
            (!open.is_empty() || links.peek().is_some()).then(|| self.evaluator(state, facts.clone()))?;
        let by_parts = |(pointer, value): (Expr, Value)| {
            value.parts().filter_map(|part| self.commit(state, [&facts[..], &[(pointer, part)]].concat())).collect()
        };
        // Following a link of a list must not mix up its nodes.
        if let Some(choice) = links.find_map(|&(_, value)| evaluator.followed_choice(value)) {
            return Some(by_parts(choice));
        }
        if let Some(variants) = self.by_variants(state, facts, transition) {
            return Some(variants);
        }
        // An exchange takes a flag lock only where it finds that free.
        for &(id, value) in transition.assignments.iter().filter(|it| program.roles[it.0] == Role::Synchronising) {
            let old = match evaluator.chosen(value).kind() {
                Kind::Store(array, index, element) if element.is_closed() => array.select(index),
                Kind::Const(_) if !value.sort().is_array() => program.model.var(id),
                _ => continue,
            };
            let mut others = transition.assignments.iter().filter(|it| program.roles[it.0] == Role::Register);
            if others.any(|it| it.1.variables().contains(&id))
                && let Some(values) = evaluator.value(old).members(2).filter(|it| it.len() == 2)
            {
                return Some(
                    values
                        .into_iter()
                        .filter_map(|it| self.commit(state, [&facts[..], &[(old, it)]].concat()))
                        .collect(),
                );
            }
        }
        while let Some(expr) = open.pop() {
            match expr.kind() {
                _ if expr.size() > crate::tuning::LARGEST_REFINED => {}
                Kind::Ite(condition, then, otherwise) => match evaluator.truth(condition) {
                    Some(truth) => open.push(if truth { then } else { otherwise }),
                    None => {
                        let side = |truth: bool| {
                            let mut cases =
                                self.enabled(state, if truth { condition } else { !condition }, facts.clone());
                            for (_, facts) in &mut cases {
                                facts.push((condition, Value::exactly(truth.into(), 1)));
                            }
                            cases
                        };
                        return Some([true, false].into_iter().flat_map(side).collect());
                    }
                },
                Kind::Store(before, index, element) => match evaluator.choice_in(index) {
                    Some(choice) => return Some(by_parts(choice)),
                    None => open.extend([before, element]),
                },
                Kind::Select(..) => {}
                kind => open.extend(kind.operands()),
            }
        }
        None
    }

    fn take(
        &mut self,
        place: (ProcedureId, TransitionId),
        flow: &Flow,
        mut state: State,
        mut facts: Facts,
    ) -> Result<Option<Next>, GaveUp> {
        let program = self.rely.program;
        let transition = &program.model.procedures[place.0].transitions[place.1];
        // The guard has taken a new block for a number.
        let allocates = |id: VarId| matches!(program.roles[id], Role::Allocations(_));
        if transition.assignments.iter().any(|&(id, _)| allocates(id)) {
            facts.retain(|(expr, _)| expr.sort() == Sort::Bool || !expr.variables().into_iter().any(allocates));
        }
        for &(counter, value) in &transition.assignments {
            if let Role::Allocations(site) = program.roles[counter]
                && goes_up(&mut self.evaluator(&state, facts.clone()), value)
            {
                let block = Symbol {
                    is_born: true,
                    ..Symbol::new(
                        self.allocate(&mut state, site, flow.progress.at[transition.from].innermost_counters()),
                        0,
                    )
                };
                let number = program.model.var(counter).zero_extend(BLOCK_BITS - u32::from(site.bits));
                facts.push((
                    number.concat(Expr::bits(site.tag.into(), site.bits.into())),
                    Value::symbol(block, BLOCK_BITS),
                ));
            }
        }
        let (mut evaluator, mut updates, mut copies) = (self.evaluator(&state, facts), Vec::new(), Vec::new());
        for &(variable, value) in &transition.assignments {
            match program.roles[variable] {
                Role::Allocations(_) => {}
                Role::Register => {
                    updates.push(Update::Register(variable, evaluator.value(value)));
                    copies.push((
                        variable,
                        if value.size() > LARGEST_DEFINITION { evaluator.chosen(value) } else { value },
                    ));
                }
                _ => stores(&mut evaluator, variable, value, false, &mut updates),
            }
        }
        let operands: Vec<Value> = transition.action.operands().iter().map(|&it| evaluator.value(it)).collect();
        // What the guard has read is answered from the facts, but others may still change it.
        let read = evaluator
            .facts
            .iter()
            .flat_map(|it| it.0.variables())
            .filter(|&id| self.is_concurrent && matches!(program.roles[id], Role::Data | Role::Synchronising));
        let disturbed: Vec<VarId> = read.chain(evaluator.disturbed).collect();
        if operands.iter().any(Value::is_none) || !self.apply(&mut state, &updates) {
            return Ok(None);
        }
        let operands: Vec<Value> = operands.iter().map(|value| self.bear(&mut state, value)).collect();
        self.redefine(&mut state.registers, transition, &copies, flow, &disturbed);
        self.tend_anchors(&mut state, &updates, &transition.assignments);
        match transition.action {
            Action::None | Action::Call { .. } | Action::Return { .. } => {}
            Action::AtomicBegin if state.section.depth == DEEPEST_ATOMIC => return Err(GaveUp::Nesting),
            Action::AtomicBegin => state.section.depth += 1,
            Action::AtomicEnd => state.section.depth = state.section.depth.saturating_sub(1),
            Action::Spawn { procedure, number, .. } => {
                let child = self.spawn(
                    &mut state,
                    place,
                    flow.progress.at[transition.from].innermost_counters(),
                    procedure,
                    &operands,
                );
                let child = Value::symbol(Symbol::new(Base::Thread(child), 0), 32);
                if !self.receive(&mut state, number.as_slice(), &[child]) {
                    return Ok(None);
                }
            }
        }
        self.end_step(&mut state);
        let is_local = |id: VarId| matches!(program.model.variables[id].scope, Scope::Local(_));
        if let Action::Return { .. } = transition.action {
            state.registers.values.retain(|(id, _)| !is_local(*id));
            state.registers.definitions.clear();
            for &array in flow.locals.iter().filter(|&&id| program.roles[id] == Role::Private) {
                state.store.forget(program.slot_of(array));
            }
            self.drop_frame(&mut state, place.0);
            return Ok(Some(Next::Return(State { results: operands, ..state })));
        }
        state.registers.values.retain(|(id, _)| flow.live[transition.to].contains(*id) || !is_local(*id));
        let Action::Call { procedure, .. } = transition.action else { return Ok(Some(Next::Stay(state))) };
        let values = state.registers.values.extract_if(.., |(id, _)| is_local(*id)).collect();
        let mut registers = Registers { values, definitions: std::mem::take(&mut state.registers.definitions) };
        registers.definitions.retain(|it| {
            is_local(it.register) && it.reads.iter().all(|&id| program.roles[id] == Role::Register && is_local(id))
        });
        let pinned = state.pinned.clone();
        let held = registers.values.iter().flat_map(|(_, value)| value.symbols()).map(|symbol| symbol.base);
        let private: Vec<Base> = held.filter(|&base| self.is_private(&state, base)).collect();
        state.pin(private.into_iter());
        let is_entered = self.enter(&mut state, procedure, &operands)?;
        Ok(is_entered.then_some(Next::Call(procedure, state, Suspended { registers, pinned })))
    }

    /// Gives a procedure's parameters their values.
    pub fn enter(&mut self, state: &mut State, procedure: ProcedureId, arguments: &[Value]) -> Result<bool, GaveUp> {
        let (program, called) = (self.rely.program, &self.rely.program.model.procedures[procedure]);
        let (live, is_possible) = (
            &program.flow(procedure, self.budget)?.live[called.entry],
            self.receive(state, &called.parameters, arguments),
        );
        state
            .registers
            .values
            .retain(|(id, _)| live.contains(*id) || program.model.variables[*id].scope == Scope::Thread);
        Ok(is_possible)
    }

    /// The caller's state after a call that has ended in `exit`.
    pub fn resume(&mut self, call: &Transition, flow: &Flow, caller: &Suspended, exit: &State) -> Option<State> {
        let (mut state, Action::Call { procedure, results, .. }) = (exit.clone(), &call.action) else { return None };
        let is_stale = |name| self.rely.program.lengths.may_rename(*procedure, name);
        state
            .registers
            .values
            .extend(caller.registers.values.iter().map(|(id, value)| (*id, value.forgetting(is_stale))));
        state.registers.values.sort_by_key(|(id, _)| *id);
        state.registers.definitions.clone_from(&caller.registers.definitions);
        state.pinned.clone_from(&caller.pinned);
        let values = std::mem::take(&mut state.results);
        self.receive(&mut state, results, &values).then_some(())?;
        self.end_step(&mut state);
        let is_thread = |id: VarId| self.rely.program.model.variables[id].scope == Scope::Thread;
        state.registers.values.retain(|(id, _)| flow.live[call.to].contains(*id) || is_thread(*id));
        Some(state)
    }

    fn receive(&mut self, state: &mut State, variables: &[VarId], values: &[Value]) -> bool {
        let program = self.rely.program;
        let update = |(&id, value): (&VarId, &Value)| match (program.roles[id], value.clone()) {
            (Role::Register, value) => Update::Register(id, value),
            (_, value) if program.model.variables[id].sort.is_array() => Update::Array(id, value),
            (_, value) => {
                Update::Cells { address: Address::of_scalar(id, program), value, is_weak: false, delta: None }
            }
        };
        let updates: Vec<Update> = variables.iter().zip(values).map(update).collect();
        let is_stale = |it: &Rc<Definition>| variables.iter().any(|id| it.register == *id || it.reads.contains(id));
        state.registers.definitions.retain(|it| !is_stale(it));
        let is_possible = self.apply(state, &updates);
        self.tend_anchors(state, &updates, &[]);
        is_possible
    }

    /// Keeps the definitions that hold after the transition and can still be of use, and adds its `copies`.
    fn redefine(
        &self,
        registers: &mut Registers,
        transition: &Transition,
        copies: &[(VarId, Expr)],
        flow: &Flow,
        disturbed: &[VarId],
    ) {
        let (program, old) = (self.rely.program, std::mem::take(&mut registers.definitions));
        let is_dead = |id: VarId| {
            matches!(program.model.variables[id].scope, Scope::Local(_)) && !flow.live[transition.to].contains(id)
        };
        let is_assigned = |id: VarId| transition.assignments.iter().any(|(assigned, _)| *assigned == id);
        let is_gone = |id: VarId| is_assigned(id) || is_dead(id);
        let define = |register: VarId, expr: Expr, is_fleeting: bool| {
            let mut it = Definition { register, expr, reads: expr.variables().into(), is_fleeting };
            // A temporary that ends here stands for what it was a copy of.
            while let Some(&gone) = it.reads.iter().find(|&&id| is_gone(id)) {
                let copied = old.iter().find(|old| old.register == gone)?;
                let expr = it.expr.substitute_variables(|id| (id == gone).then_some(copied.expr));
                (expr.size() <= LARGEST_DEFINITION).then_some(())?;
                it = Definition {
                    register,
                    expr,
                    reads: expr.variables().into(),
                    is_fleeting: it.is_fleeting || copied.is_fleeting,
                };
            }
            it.is_fleeting |= it.reads.iter().any(|id| disturbed.contains(id));
            it.reads.iter().all(|&id| !matches!(program.roles[id], Role::Allocations(_))).then(|| Rc::new(it))
        };
        for it in old.iter().filter(|it| !is_gone(it.register)) {
            let is_valid = !it.reads.iter().any(|&id| is_gone(id));
            registers.definitions.extend(if is_valid {
                Some(it.clone())
            } else {
                define(it.register, it.expr, it.is_fleeting)
            });
        }
        for &(id, value) in copies.iter().filter(|&&(id, _)| !is_dead(id)) {
            if let Some(expr) =
                over_siblings(value, copies, program).filter(|it| !it.variables().into_iter().any(is_dead))
            {
                let reads = expr.variables().into();
                registers.definitions.push(Rc::new(Definition { register: id, expr, reads, is_fleeting: false }));
            }
            let is_fit = value.has_variables()
                && !value.has_inputs()
                && !value.has_control()
                && value.size() <= LARGEST_DEFINITION;
            if is_fit && !registers.get(id, program).is_single() {
                registers.definitions.extend(define(id, value, false));
            }
        }
    }
}

/// A test of an input, as one of the register to which the same step gives that input.
fn over_siblings(value: Expr, copies: &[(VarId, Expr)], program: &Program) -> Option<Expr> {
    (value.sort() == Sort::Bool && value.has_inputs() && value.size() <= LARGEST_DEFINITION).then_some(())?;
    let is_assigned = |id: VarId| copies.iter().any(|it| it.0 == id);
    value.variables().into_iter().all(|id| program.roles[id] == Role::Register && !is_assigned(id)).then_some(())?;
    let held = |input: Expr| {
        let holds = |copy: Expr| {
            copy == input || matches!(copy.kind(), Kind::ZeroExtend(of) | Kind::SignExtend(of) if of == input)
        };
        let holder = copies.iter().find(|it| it.1.sort() != Sort::Bool && input.has_inputs() && holds(it.1))?;
        Some(program.model.var(holder.0))
            .map(|it| if it.sort() == input.sort() { it } else { it.extract(0, input.width()) })
    };
    Some(value.substitute(held)).filter(|it| !it.has_inputs() && !it.has_control())
}

/// The value of a register that is chosen by the same condition as some shadow. Such a step stands for a branch, as
/// that of a call which either fails or writes its result, and one state for both sides would lose what ties the two.
fn shared_choice(transition: &Transition, program: &Program) -> Option<Expr> {
    let condition = |value: Expr| if let Kind::Ite(condition, ..) = value.kind() { Some(condition) } else { None };
    let mut registers = transition.assignments.iter().filter(|it| program.roles[it.0] == Role::Register);
    registers.find_map(|&(id, value)| {
        let own = condition(value).filter(|it| it.has_inputs())?;
        let is_alike = |it: &(VarId, Expr)| it.0 != id && program.is_shadow[it.0] && condition(it.1) == Some(own);
        transition.assignments.iter().any(is_alike).then(|| own.ite(Expr::bits(0, 8), Expr::bits(1, 8)))
    })
}

/// Whether a counter of allocations surely gets another value.
fn goes_up(evaluator: &mut Evaluator, value: Expr) -> bool {
    match value.kind() {
        Kind::Ite(condition, then, otherwise) => {
            evaluator.truth(condition).is_some_and(|truth| goes_up(evaluator, if truth { then } else { otherwise }))
        }
        _ => value.as_var().is_none(),
    }
}

/// A flag that is set or cleared under a condition has lost its `?:` to simplification.
fn as_choice(variable: VarId, value: Expr) -> Kind {
    match value.kind() {
        Kind::Binary(op @ (BinaryOp::And | BinaryOp::Or), left, right) if value.sort() == Sort::Bool => {
            let (condition, rest) = if left.variables().contains(&variable) { (right, left) } else { (left, right) };
            let fixed = Expr::bool(op == BinaryOp::Or);
            if op == BinaryOp::Or { Kind::Ite(condition, fixed, rest) } else { Kind::Ite(condition, rest, fixed) }
        }
        kind => kind,
    }
}

fn keeps(variable: VarId, value: Expr) -> bool {
    match as_choice(variable, value) {
        Kind::Ite(_, then, otherwise) if value.size() <= crate::tuning::LARGEST_REFINED => {
            keeps(variable, then) || keeps(variable, otherwise)
        }
        _ => value.as_var() == Some(variable),
    }
}

/// The writes that assigning the value makes.
fn stores(evaluator: &mut Evaluator, variable: VarId, value: Expr, is_weak: bool, updates: &mut Vec<Update>) {
    let (program, is_array) = (evaluator.rely.program, value.sort().is_array());
    let (mut address, element) = match as_choice(variable, value) {
        Kind::Var(same) if same == variable => return,
        Kind::Ite(condition, then, otherwise)
            if value.size() <= 64 * crate::tuning::LARGEST_REFINED && (is_array || keeps(variable, value)) =>
        {
            if let Some(truth) = evaluator.truth(condition) {
                return stores(evaluator, variable, if truth { then } else { otherwise }, is_weak, updates);
            }
            for (truth, side) in [(true, then), (false, otherwise)] {
                evaluator.given(condition, truth, |evaluator| stores(evaluator, variable, side, true, updates));
            }
            return;
        }
        Kind::Store(before, index, element) => {
            stores(evaluator, variable, before, is_weak, updates);
            (evaluator.address(variable, index), element)
        }
        _ if is_array && !is_weak => return updates.push(Update::Array(variable, evaluator.value(value))),
        _ if is_array => (Address::of_array(variable, program), value),
        _ => (Address::of_scalar(variable, program), value),
    };
    evaluator.note_births(&mut address);
    let delta = address
        .exact()
        .filter(|_| program.roles[variable] == Role::Synchronising)
        .and_then(|cell| delta(evaluator, cell, element));
    updates.push(Update::Cells { address, value: evaluator.value(element), is_weak, delta });
}

/// How much more the value is than the cell's, if it is computed from that.
fn delta(evaluator: &mut Evaluator, cell: Cell, value: Expr) -> Option<i128> {
    let amount = |evaluator: &mut Evaluator, of: Expr| {
        Some(cverify_model::expr::signed(evaluator.value(of).only()?.into(), of.width()))
    };
    match value.kind() {
        Kind::Binary(BinaryOp::Add, left, right) => Some(delta(evaluator, cell, left)? + amount(evaluator, right)?),
        Kind::Binary(BinaryOp::Sub, left, right) => Some(delta(evaluator, cell, left)? - amount(evaluator, right)?),
        Kind::Extract(of, 0) | Kind::ZeroExtend(of) | Kind::SignExtend(of)
            if value.width().min(of.width()) >= evaluator.rely.program.model.variables[cell.variable].sort.width() =>
        {
            delta(evaluator, cell, of)
        }
        Kind::Ite(condition, then, otherwise) => {
            let side = if evaluator.truth(condition)? { then } else { otherwise };
            delta(evaluator, cell, side)
        }
        Kind::Var(register) if evaluator.rely.program.roles[register] == Role::Register => {
            let definition = evaluator.state.registers.definition(register)?;
            delta(evaluator, cell, definition)
        }
        _ => (evaluator.place(value)?.exact() == Some(cell)).then_some(0),
    }
}
