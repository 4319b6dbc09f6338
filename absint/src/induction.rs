//! Ties a cursor to the counter of its loop, as in `while (n--) *p++ = 0`, which no set of values for each can do.
//!
//! For two variables that a loop only moves by constants, a new one holds what the cursor is beyond a multiple of the counter.
//! That is the same at each turn. Each step in the loop then tests the equation, which carries the counter's bounds over.
//!
//! Invariant: the equation is true wherever it is tested, so the model has the same runs, by the same transitions.

use std::collections::BTreeMap;

use cverify_analysis::FlowGraph;
use cverify_model::expr::{mask, signed};
use cverify_model::{
    Action, BinaryOp, Expr, Model, Notation, OFFSET_BITS, POINTER_BITS, ProcedureId, Scope, Sort, Transition, VarId,
    Variable,
};

use crate::tuning::MOST_CURSORS;

/// A local that a loop moves by constants alone.
#[derive(Clone, Copy)]
struct Stepped {
    id: VarId,
    /// The variable, or a pointer's offset.
    number: Expr,
    is_signed: bool,
    first_step: i128,
}

impl Stepped {
    /// For one that the transition assigns, if that adds a constant.
    fn of(model: &Model, id: VarId, transition: &Transition) -> Option<Stepped> {
        let variable = &model.variables[id];
        let number = match (variable.notation, variable.sort, variable.scope) {
            (Notation::Pointer, Sort::Bits(POINTER_BITS), Scope::Local(_)) => model.var(id).extract(0, OFFSET_BITS),
            (Notation::Signed | Notation::Unsigned, Sort::Bits(8..=64), Scope::Local(_)) => model.var(id),
            _ => return None,
        };
        let first_step = step(number, transition).filter(|&it| it != 0 && !variable.is_shadow())?;
        Some(Stepped { id, number, is_signed: variable.notation == Notation::Signed, first_step })
    }

    /// Whether adding so much leaves the range of its type.
    fn wraps(&self, by: i128) -> Expr {
        let width = self.number.width();
        let least = if self.is_signed { -(1 << (width - 1)) } else { 0 };
        let less = if self.is_signed { Expr::slt } else { Expr::ult };
        match by > 0 {
            true => less(constant(least + mask(width) as i128 - by, width), self.number),
            false => less(self.number, constant(least - by, width)),
        }
    }
}

fn constant(value: i128, width: u32) -> Expr {
    Expr::bits(value as u128 & mask(width), width)
}

fn after(expr: Expr, transition: &Transition) -> Expr {
    expr.substitute_variables(|id| transition.assignments.iter().find(|it| it.0 == id).map(|it| it.1))
}

fn step(number: Expr, transition: &Transition) -> Option<i128> {
    let (start, added) = after(number, transition).split_offset();
    (start == number).then(|| signed(added, number.width()))
}

fn receives(transition: &Transition, id: VarId) -> bool {
    transition.writes().skip(transition.assignments.len()).any(|it| it == id)
}

/// The transitions of one loop, by their positions in the procedure.
#[derive(Default)]
struct Loop {
    entering: Vec<usize>,
    inside: Vec<usize>,
    leaving: Vec<usize>,
}

fn loops(model: &Model, id: ProcedureId) -> Vec<Loop> {
    let (procedure, mut found) = (&model.procedures[id], Vec::new());
    let nest = procedure.loops();
    for body in nest.end.iter().enumerate().filter_map(|(head, &end)| Some(&nest.order[head..end?])) {
        let mut it = Loop::default();
        for (at, transition) in procedure.transitions.iter().enumerate() {
            let returns = matches!(transition.action, Action::Return { .. });
            match (body.contains(&transition.from), !returns && body.contains(&transition.to)) {
                (true, true) => it.inside.push(at),
                (true, false) => it.leaving.push(at),
                (false, true) => it.entering.push(at),
                (false, false) => {}
            }
        }
        found.extend((!body.contains(&procedure.entry)).then_some(it));
    }
    found
}

/// Each cursor of the loop, with its counter.
fn pairs(model: &Model, transitions: &[Transition], it: &Loop) -> Vec<(Stepped, Stepped)> {
    let those = |positions: &[usize]| Vec::from_iter(positions.iter().map(|&at| &transitions[at]));
    let (entering, inside, leaving) = (those(&it.entering), those(&it.inside), those(&it.leaving));
    let moved =
        inside.iter().flat_map(|&step| step.assignments.iter().filter_map(move |it| Stepped::of(model, it.0, step)));
    let mut moved: BTreeMap<VarId, Stepped> = moved.map(|it| (it.id, it)).collect();
    moved.retain(|&id, it| {
        inside.iter().all(|transition| step(it.number, transition).is_some())
            && !inside.iter().chain(&entering).any(|transition| receives(transition, id))
    });
    let is_counter = |it: &&Stepped| {
        it.number.as_var().is_some() && leaving.iter().any(|transition| transition.guard.variables().contains(&it.id))
    };
    let Some(&counter) = moved.values().find(is_counter) else { return Vec::new() };
    let cursors = moved.values().filter(|it| it.id != counter.id && it.first_step % counter.first_step == 0);
    cursors.take(MOST_CURSORS).map(|&cursor| (cursor, counter)).collect()
}

fn tie(model: &mut Model, id: ProcedureId, it: &Loop, cursor: Stepped, counter: Stepped) {
    let (width, factor) = (cursor.number.width(), cursor.first_step / counter.first_step);
    let variable = VarId::range(model.variables.len() + 1).last().expect("the range is not empty");
    model.variables.push(Variable::new("rest", Sort::Bits(width), Scope::Local(id)));
    let multiple =
        Expr::binary(BinaryOp::Mul, counter.number.resize(width, counter.is_signed), constant(factor.abs(), width));
    let (rest, [with, without]) =
        (model.var(variable), if factor > 0 { [BinaryOp::Add, BinaryOp::Sub] } else { [BinaryOp::Sub, BinaryOp::Add] });
    let (defining, transitions) =
        (Expr::binary(without, cursor.number, multiple), &mut model.procedures[id].transitions);
    for &at in &it.entering {
        let value = after(defining, &transitions[at]);
        transitions[at].assignments.push((variable, value));
    }
    for &at in &it.inside {
        let transition = &mut transitions[at];
        let [moved, counted] = [cursor, counter].map(|it| step(it.number, transition).expect("it moves by constants"));
        transition.guard = transition.guard.and(cursor.number.equals(Expr::binary(with, rest, multiple)));
        let wraps =
            if counted != 0 && counter.number.width() < width { counter.wraps(counted) } else { Expr::bool(false) };
        let value = wraps.ite(after(defining, transition), rest + constant(moved - factor * counted, width));
        transition.assignments.extend((value != rest).then_some((variable, value)));
    }
}

pub fn with_tied_cursors(model: &Model) -> Model {
    let mut tied = model.clone();
    for (id, procedure) in ProcedureId::enumerate(&model.procedures) {
        for it in loops(model, id) {
            for (cursor, counter) in pairs(model, &procedure.transitions, &it) {
                tie(&mut tied, id, &it, cursor, counter);
            }
        }
    }
    tied
}
