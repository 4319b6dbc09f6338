//! Cleans a function after inlining, so `lock(&mutex)` accesses `mutex` itself and `memcpy` sees its constant size.
//!
//! Unnamed scalars become temporaries, constants flow through temporaries that are set once, and branches on constants
//! go. Last, each load that needs a step or an input of its own moves into an instruction of its own.

use cverify_analysis::FlowGraph;
use cverify_model::{self as model, Sort};
use rustc_hash::{FxHashMap, FxHashSet};

use super::{bit_fields, operators, walk};
use crate::ir::{BinaryOp, Block, Expr, Function, Instruction, Object, ObjectId, Program, Scalar, TempId, Terminator};

pub fn simplify(program: &mut Program) {
    for function in &mut program.functions {
        loop {
            let promoted = promote(function, &program.objects);
            if !(propagate(function) | promoted) {
                break;
            }
        }
    }
    let initial_values = program.objects.iter_mut().flat_map(Object::initial_values_mut).map(|(_, value)| value);
    initial_values.chain(&mut program.atoms).for_each(|value| walk::rewrite(value, &mut fold));
    let threaded = walk::spawns(program);
    for function in &mut program.functions {
        if threaded {
            bit_fields::widen_stores(function, program.target);
        }
        isolate_loads(function, &program.objects, threaded, program.is_driver);
    }
}

/// The unnamed locals that are only ever read and written whole, as one type.
fn promotable(function: &Function, objects: &[Object]) -> FxHashMap<ObjectId, Scalar> {
    let mut uses: FxHashMap<ObjectId, (Option<Scalar>, i64)> = FxHashMap::default();
    let mut places = Vec::new();
    for expr in walk::nodes(walk::expressions(function)) {
        match expr {
            Expr::Address(object) => uses.entry(*object).or_default().1 += 1,
            Expr::Load(place) => places.push(&**place),
            _ => {}
        }
    }
    places.extend(walk::instructions(function).filter_map(|it| match it {
        Instruction::Store(place, _) => Some(place),
        _ => None,
    }));
    for place in places {
        if let (Expr::Address(object), 0) = (&place.address, place.bit_offset) {
            let (scalar, others) = uses.entry(*object).or_default();
            *others -= i64::from(*scalar.get_or_insert(place.scalar) == place.scalar);
        }
    }
    for (parameter, _) in &function.parameters {
        uses.remove(parameter);
    }
    let is_unnamed_local = |object: &Object| object.name.is_empty() && !object.read_only && object.owner().is_some();
    uses.into_iter()
        .filter(|(object, (_, others))| *others == 0 && is_unnamed_local(&objects[*object]))
        .filter_map(|(object, (scalar, _))| Some((object, scalar?)))
        .collect()
}

fn promote(function: &mut Function, objects: &[Object]) -> bool {
    let mut chosen: Vec<_> = promotable(function, objects).into_iter().collect();
    chosen.sort_by_key(|(object, _)| *object);
    let temps: FxHashMap<_, _> =
        chosen.into_iter().map(|(object, scalar)| (object, TempId::push(&mut function.temporaries, scalar))).collect();
    let temp_at = |address: &Expr| if let Expr::Address(object) = address { temps.get(object).copied() } else { None };
    let mut read = |expr: &mut Expr| {
        if let Expr::Load(place) = expr
            && let Some(temp) = temp_at(&place.address)
        {
            *expr = Expr::Temp(temp);
        }
    };
    for block in &mut function.blocks {
        walk::tested_mut(&mut block.terminator.0).into_iter().for_each(|value| walk::rewrite(value, &mut read));
        // Backwards, so that a variable that is set before it is read needs no arbitrary value.
        let mut set_next = FxHashSet::default();
        block.instructions.reverse();
        block.instructions.retain_mut(|(instruction, _)| {
            match instruction {
                Instruction::Leave(object) if temps.contains_key(object) => return false,
                Instruction::Enter(object) if temps.contains_key(object) => {
                    let result = temps[object];
                    *instruction = Instruction::Choose { result, source: "".into(), notation: None };
                    return set_next.insert(result);
                }
                Instruction::Store(place, value) => {
                    if let Some(temp) = temp_at(&place.address) {
                        *instruction = Instruction::Set(temp, std::mem::replace(value, Expr::Null));
                        set_next.insert(temp);
                    }
                }
                _ => {}
            }
            for operand in walk::operands_mut(instruction) {
                walk::rewrite(operand, &mut |expr| {
                    read(expr);
                    if let Expr::Temp(temp) = expr {
                        set_next.remove(temp);
                    }
                });
            }
            true
        });
        block.instructions.reverse();
    }
    !temps.is_empty()
}

fn is_constant(expr: &Expr) -> bool {
    match expr {
        Expr::Bool(_) | Expr::Int { .. } | Expr::Null | Expr::Address(_) | Expr::Function(_) => true,
        Expr::Offset(..) | Expr::Index { .. } | Expr::ToPointer(_) => walk::children(expr).into_iter().all(is_constant),
        _ => false,
    }
}

/// Says whether it removed a temporary or a branch.
fn propagate(function: &mut Function) -> bool {
    let order = function.reverse_postorder();
    let mut reachable = vec![false; function.blocks.len()];
    for block in order.iter() {
        reachable[*block] = true;
    }
    for (block, _) in function.blocks.iter_mut().zip(reachable).filter(|(_, reachable)| !reachable) {
        *block = Block { instructions: Vec::new(), terminator: (Terminator::ExitThread, block.terminator.1) };
    }
    let mut definitions = vec![0_u32; function.temporaries.len()];
    walk::instructions(function).flat_map(walk::defined).for_each(|temp| definitions[*temp] += 1);
    let mut constants: FxHashMap<TempId, Expr> = FxHashMap::default();
    let substitute = |operand: &mut Expr, constants: &FxHashMap<TempId, Expr>| {
        walk::rewrite(operand, &mut |expr| match expr {
            Expr::Temp(temp) if constants.contains_key(temp) => *expr = constants[temp].clone(),
            _ => fold(expr),
        });
    };
    let mut pruned = false;
    for block in order {
        let Block { instructions, terminator: (terminator, _) } = &mut function.blocks[block];
        instructions.retain_mut(|(instruction, _)| {
            walk::operands_mut(instruction).into_iter().for_each(|operand| substitute(operand, &constants));
            match instruction {
                Instruction::Set(temp, value) if definitions[*temp] == 1 && is_constant(value) => {
                    constants.insert(*temp, value.clone());
                    false
                }
                _ => !matches!(instruction, Instruction::Fault { condition: Expr::Bool(false), .. }),
            }
        });
        walk::tested_mut(terminator).into_iter().for_each(|value| substitute(value, &constants));
        if let Terminator::Branch(Expr::Bool(taken), then, otherwise) = *terminator {
            *terminator = Terminator::Goto(if taken { then } else { otherwise });
            pruned = true;
        }
    }
    // A use that its definition does not dominate came earlier in the order.
    for block in function.blocks.iter_mut().filter(|_| !constants.is_empty()) {
        walk::expressions_mut(block).for_each(|operand| substitute(operand, &constants));
    }
    pruned || !constants.is_empty()
}

fn literal(expr: &Expr) -> Option<model::Expr> {
    match *expr {
        Expr::Bool(value) => Some(model::Expr::bool(value)),
        Expr::Int { value, bits } => Some(model::Expr::bits(value, bits)),
        _ => None,
    }
}

/// Simplifies the outermost operation, whose operands are simplified.
fn fold(expr: &mut Expr) {
    let value = match &*expr {
        Expr::Not(operand) => literal(operand).map(|value| !value),
        Expr::Negate(operand) => literal(operand).map(|value| -value),
        Expr::Resize { value, bits, signed } => literal(value).map(|value| value.resize(*bits, *signed)),
        Expr::Binary(op, left, right) => match (op, &**left, &**right) {
            (BinaryOp::Equal, Expr::Null, Expr::Null) => Some(model::Expr::bool(true)),
            (BinaryOp::Equal, object, Expr::Null) if is_constant(object) && walk::root(object).is_some() => {
                Some(model::Expr::bool(false))
            }
            _ => literal(left).zip(literal(right)).map(|(left, right)| operators::binary(*op, left, right)),
        },
        _ => None,
    };
    if let Some((value, sort)) = value.and_then(|value| Some((value.as_const()?, value.sort()))) {
        *expr = if sort == Sort::Bool { Expr::Bool(value == 1) } else { Expr::Int { value, bits: sort.width() } };
        return;
    }
    let take = |part: &mut Expr| std::mem::replace(part, Expr::Null);
    match expr {
        Expr::Select(condition, then, otherwise) => {
            if let Expr::Bool(taken) = **condition {
                *expr = take(if taken { then } else { otherwise });
            }
        }
        Expr::Offset(base, 0) => *expr = take(base),
        Expr::ToPointer(integer) => match &mut **integer {
            Expr::ToInteger(pointer) => *expr = take(pointer),
            other if walk::constant(other) == Some(0) => *expr = Expr::Null,
            _ => {}
        },
        // Comparing the pointers themselves saves packing them.
        Expr::Binary(BinaryOp::Equal, left, right) => match (&mut **left, &mut **right) {
            (Expr::ToInteger(first), Expr::ToInteger(second)) => (**left, **right) = (take(first), take(second)),
            (Expr::ToInteger(pointer), other) | (other, Expr::ToInteger(pointer))
                if walk::constant(other) == Some(0) =>
            {
                (**left, **right) = (take(pointer), Expr::Null);
            }
            _ => {}
        },
        _ => {}
    }
}

/// Afterwards an instruction has at most one access that is volatile or that another thread might make too.
fn isolate_loads(function: &mut Function, objects: &[Object], threaded: bool, is_driver: bool) {
    let exposed = FxHashSet::from_iter(walk::exposed_by(function));
    let mut isolator =
        Isolator { temporaries: &mut function.temporaries, objects, exposed, threaded, is_driver, loads: Vec::new() };
    for block in &mut function.blocks {
        for (mut instruction, span) in std::mem::take(&mut block.instructions) {
            if !matches!(instruction, Instruction::Wait(..) | Instruction::Awaits { .. }) {
                walk::operands_mut(&mut instruction).into_iter().for_each(|operand| isolator.isolate(operand, None));
            }
            block.instructions.extend(isolator.loads.drain(..).chain([instruction]).map(|it| (it, span)));
        }
        walk::tested_mut(&mut block.terminator.0).into_iter().for_each(|value| isolator.isolate(value, None));
        block.instructions.extend(isolator.loads.drain(..).map(|load| (load, block.terminator.1)));
    }
}

struct Isolator<'a> {
    temporaries: &'a mut Vec<Scalar>,
    objects: &'a [Object],
    exposed: FxHashSet<ObjectId>,
    threaded: bool,
    is_driver: bool,
    loads: Vec<Instruction>,
}

impl Isolator<'_> {
    fn stands_alone(&self, expr: &Expr) -> bool {
        let Expr::Load(place) = expr else { return false };
        match walk::root(&place.address) {
            Some(object) if place.volatile && self.objects[object].is_undefined() => true,
            // A read of what the kernel has a part in may be a guess, which no later check can be part of.
            Some(object) if self.is_driver && self.objects[object].owner().is_none() => true,
            Some(object) => self.threaded && (self.objects[object].owner().is_none() || self.exposed.contains(&object)),
            None => self.threaded || self.is_driver || place.volatile,
        }
    }

    fn has_isolated_load(&self, expr: &Expr) -> bool {
        self.stands_alone(expr) || walk::children(expr).into_iter().any(|child| self.has_isolated_load(child))
    }

    /// Moves an expression that is evaluated only when `condition` holds into a new temporary.
    fn set_aside(&mut self, expr: &mut Expr, scalar: Scalar, condition: Option<&Expr>) {
        let temp = TempId::push(self.temporaries, scalar);
        let mut value = std::mem::replace(expr, Expr::Temp(temp));
        if let Some(condition) = condition {
            let nothing = match scalar {
                Scalar::Bool => Expr::Bool(false),
                Scalar::Int(bits) => Expr::Int { value: 0, bits },
                Scalar::Pointer => Expr::Null,
            };
            value = Expr::Select(Box::new(condition.clone()), Box::new(value), Box::new(nothing));
        }
        self.loads.push(Instruction::Set(temp, value));
    }

    fn isolate(&mut self, expr: &mut Expr, condition: Option<&Expr>) {
        if let Expr::Select(test, then, otherwise) = expr
            && (self.has_isolated_load(then) || self.has_isolated_load(otherwise))
        {
            self.isolate(test, condition);
            self.set_aside(test, Scalar::Bool, condition);
            let mut failed = Expr::Not(test.clone());
            if let Some(condition) = condition {
                failed = Expr::Binary(BinaryOp::And, Box::new(condition.clone()), Box::new(failed));
            }
            self.isolate(then, Some(test));
            return self.isolate(otherwise, Some(&failed));
        }
        walk::children_mut(expr).into_iter().for_each(|child| self.isolate(child, condition));
        if self.stands_alone(expr)
            && let Expr::Load(place) = expr
        {
            let scalar = place.scalar;
            self.set_aside(expr, scalar, condition);
        }
    }
}
