//! Constructors of expressions that fold constants. They are all of constant evaluation (C11 6.6): an expression is
//! constant when lowering it gives a literal.

pub use cverify_model::expr::{mask, signed as sign_extend};

use crate::ir::{BinaryOp, Expr};

pub fn int(value: u128, bits: u32) -> Expr {
    Expr::Int { value: value & mask(bits), bits }
}

pub fn constant(expr: &Expr) -> Option<u128> {
    if let Expr::Int { value, .. } = expr { Some(*value) } else { None }
}

pub fn not(operand: Expr) -> Expr {
    match operand {
        Expr::Bool(truth) => Expr::Bool(!truth),
        Expr::Int { value, bits } => int(!value, bits),
        Expr::Not(inner) => *inner,
        other => Expr::Not(Box::new(other)),
    }
}

pub fn negate(operand: Expr) -> Expr {
    match operand {
        Expr::Int { value, bits } => int(value.wrapping_neg(), bits),
        other => Expr::Negate(Box::new(other)),
    }
}

pub fn select(condition: Expr, then: Expr, otherwise: Expr) -> Expr {
    match (condition, then, otherwise) {
        (Expr::Bool(true), chosen, _) | (Expr::Bool(false), _, chosen) => chosen,
        (condition, Expr::Bool(true), Expr::Bool(false)) => condition,
        (condition, Expr::Bool(false), Expr::Bool(true)) => not(condition),
        (condition, then, otherwise) => Expr::Select(Box::new(condition), Box::new(then), Box::new(otherwise)),
    }
}

pub fn and(left: Expr, right: Expr) -> Expr {
    select(left, right, Expr::Bool(false))
}

pub fn equal(left: Expr, right: Expr) -> Expr {
    binary(BinaryOp::Equal, left, right)
}

pub fn from_truth(condition: Expr, bits: u32) -> Expr {
    select(condition, int(1, bits), int(0, bits))
}

fn is_choice_of_constants(expr: &Expr) -> bool {
    matches!(expr, Expr::Select(_, then, otherwise) if constant(then).and(constant(otherwise)).is_some())
}

pub fn resize(operand: Expr, from: u32, to: u32, signed: bool) -> Expr {
    match operand {
        same if from == to => same,
        Expr::Int { value, bits } => int(if signed { sign_extend(value, bits) as u128 } else { value }, to),
        Expr::Select(condition, then, otherwise) if is_choice_of_constants(&operand) => {
            select(*condition, resize(*then, from, to, signed), resize(*otherwise, from, to, signed))
        }
        other => Expr::Resize { value: Box::new(other), bits: to, signed },
    }
}

pub fn binary(op: BinaryOp, left: Expr, right: Expr) -> Expr {
    let folded = match (&left, &right) {
        (Expr::Int { value: left, bits }, Expr::Int { value: right, .. }) => evaluate(op, *left, *right, *bits),
        _ => address(&left).zip(address(&right)).and_then(|(left, right)| evaluate(op, left, right, 128)),
    };
    match (folded, left) {
        (Some(folded), _) => folded,
        (None, left) if op == BinaryOp::Equal && is_choice_of_constants(&left) && constant(&right).is_some() => {
            let Expr::Select(condition, then, otherwise) = left else { unreachable!("it is a choice") };
            select(*condition, equal(*then, right.clone()), equal(*otherwise, right))
        }
        (None, left) => Expr::Binary(op, Box::new(left), Box::new(right)),
    }
}

/// `None` for a division by zero.
fn evaluate(op: BinaryOp, left: u128, right: u128, bits: u32) -> Option<Expr> {
    let (signed_left, signed_right) = (sign_extend(left, bits), sign_extend(right, bits));
    let overflows = |exact: Option<i128>| exact.is_none_or(|exact| sign_extend(exact as u128, bits) != exact);
    let count = right.min(128) as u32;
    let truth = |truth| Some(Expr::Bool(truth));
    let value = match op {
        BinaryOp::Add => left.wrapping_add(right),
        BinaryOp::Subtract => left.wrapping_sub(right),
        BinaryOp::Multiply => left.wrapping_mul(right),
        BinaryOp::Divide { .. } | BinaryOp::Remainder { .. } if right == 0 => return None,
        BinaryOp::Divide { signed: true } => signed_left.wrapping_div(signed_right) as u128,
        BinaryOp::Divide { signed: false } => left / right,
        BinaryOp::Remainder { signed: true } => signed_left.wrapping_rem(signed_right) as u128,
        BinaryOp::Remainder { signed: false } => left % right,
        BinaryOp::ShiftLeft => left.checked_shl(count).unwrap_or(0),
        BinaryOp::ShiftRight { signed: true } => (signed_left >> count.min(127)) as u128,
        BinaryOp::ShiftRight { signed: false } => left.checked_shr(count).unwrap_or(0),
        BinaryOp::Float(operation) => operation.apply(left, right, bits),
        BinaryOp::And => left & right,
        BinaryOp::Or => left | right,
        BinaryOp::Xor => left ^ right,
        BinaryOp::Equal => return truth(left == right),
        BinaryOp::Less { signed } => return truth(if signed { signed_left < signed_right } else { left < right }),
        BinaryOp::LessOrEqual { signed } => {
            return truth(if signed { signed_left <= signed_right } else { left <= right });
        }
        BinaryOp::AddOverflows => return truth(overflows(signed_left.checked_add(signed_right))),
        BinaryOp::SubtractOverflows => return truth(overflows(signed_left.checked_sub(signed_right))),
        BinaryOp::MultiplyOverflows => return truth(overflows(signed_left.checked_mul(signed_right))),
    };
    Some(int(value, bits))
}

/// The number that a pointer made from constants stands for, as in the classic `offsetof`.
fn address(pointer: &Expr) -> Option<u128> {
    match pointer {
        Expr::Null => Some(0),
        Expr::ToPointer(number) => constant(number),
        Expr::Offset(base, bytes) => address(base)?.checked_add_signed(i128::from(*bytes)),
        Expr::Index { base, index, stride, .. } => {
            let Expr::Int { value, bits } = **index else { return None };
            Some(address(base)?.wrapping_add(value * u128::from(*stride)) & mask(bits))
        }
        _ => None,
    }
}

pub fn offset(base: Expr, bytes: u64) -> Expr {
    match base {
        same if bytes == 0 => same,
        Expr::Offset(inner, earlier) => Expr::Offset(inner, earlier.wrapping_add(bytes as i64)),
        other => Expr::Offset(Box::new(other), bytes as i64),
    }
}

pub fn to_integer(pointer: Expr, bits: u32) -> Expr {
    match (address(&pointer), pointer) {
        (Some(number), _) => int(number, bits),
        (None, Expr::ToPointer(number)) => *number,
        (None, other) => Expr::ToInteger(Box::new(other)),
    }
}

pub fn to_pointer(number: Expr) -> Expr {
    match number {
        Expr::Int { value: 0, .. } => Expr::Null,
        Expr::ToInteger(pointer) => *pointer,
        other => Expr::ToPointer(Box::new(other)),
    }
}

pub fn distance(to: Expr, from: Expr, bits: u32) -> Expr {
    match address(&to).zip(address(&from)) {
        Some((to, from)) => int(to.wrapping_sub(from), bits),
        // An old way to get an address's number.
        None if matches!(from, Expr::Null) => to_integer(to, bits),
        None => Expr::Distance(Box::new(to), Box::new(from)),
    }
}

/// Whether `test` holds of the expression or of one of its parts.
pub fn contains(expr: &Expr, test: &impl Fn(&Expr) -> bool) -> bool {
    test(expr)
        || match expr {
            Expr::Load(place) => contains(&place.address, test),
            Expr::Not(inner) | Expr::Negate(inner) | Expr::Offset(inner, _) | Expr::Resize { value: inner, .. } => {
                contains(inner, test)
            }
            Expr::ToInteger(inner) | Expr::ToPointer(inner) | Expr::Block(_, inner) | Expr::IsOwn(inner, _) => {
                contains(inner, test)
            }
            Expr::Binary(_, left, right)
            | Expr::Distance(left, right)
            | Expr::Index { base: left, index: right, .. } => contains(left, test) || contains(right, test),
            Expr::Select(condition, then, otherwise) => {
                [condition, then, otherwise].iter().any(|part| contains(part, test))
            }
            _ => false,
        }
}

/// Whether the value is known before the program starts.
pub fn is_static(expr: &Expr) -> bool {
    !contains(expr, &|part| matches!(part, Expr::Load(_) | Expr::Temp(_) | Expr::Thread))
}
