//! The one encoding of expressions as Z3 terms.

use std::cell::RefCell;
use std::rc::Rc;

use cverify_model::{BinaryOp, Expr, Kind, Sort};
use rustc_hash::FxHashMap;
use z3::ast::{self, Array, Ast, BV, Bool, Dynamic};

use crate::floats::expansion;
use crate::walk::BottomUp;

#[derive(Default)]
pub struct Encoder {
    terms: FxHashMap<Expr, Dynamic>,
    /// Every term that indexes an array: the only cells that a formula can tell apart.
    pub indices: Rc<RefCell<Vec<BV>>>,
}

impl Encoder {
    pub fn condition(&mut self, condition: Expr) -> Bool {
        self.encoded(condition).as_bool().expect("a condition")
    }

    fn encoded(&mut self, root: Expr) -> Dynamic {
        let mut parts = BottomUp::of(root);
        while let Some(expr) = parts.next(&self.terms) {
            let term = match expansion(expr) {
                Some(expanded) => self.encoded(expanded),
                None => self.term(expr),
            };
            self.terms.insert(expr, term);
        }
        self.terms[&root].clone()
    }

    pub fn define_exists(&mut self, name: Expr, bound: &[Expr], body: Expr) {
        let bound: Vec<Dynamic> = bound.iter().map(|&leaf| free_constant(leaf)).collect();
        let quantified = ast::exists_const(&as_asts(&bound), &[], &self.condition(body));
        self.terms.insert(name, quantified.into());
    }

    fn term(&self, expr: Expr) -> Dynamic {
        let width = expr.width();
        match (expr.kind(), expr.sort()) {
            (Kind::Const(value), Sort::Bool) => Bool::from_bool(value == 1).into(),
            (Kind::Const(value), _) => numeral(value, width).into(),
            (Kind::Not(of), Sort::Bool) => self.boolean(of).not().into(),
            (Kind::Not(of), _) => self.bits(of).bvnot().into(),
            (Kind::Binary(op, left, right), _) => self.binary(op, left, right),
            (Kind::Ite(condition, then, otherwise), _) => {
                self.boolean(condition).ite(&self.terms[&then], &self.terms[&otherwise])
            }
            (Kind::Extract(of, low), _) => self.bits(of).extract(low + width - 1, low).into(),
            (Kind::ZeroExtend(of), _) => self.bits(of).zero_ext(width - of.width()).into(),
            (Kind::SignExtend(of), _) => self.bits(of).sign_ext(width - of.width()).into(),
            (Kind::Select(array, index), _) => self.array(array).select(&self.index(index)),
            (Kind::Store(array, index, element), _) => {
                self.array(array).store(&self.index(index), &self.bits(element)).into()
            }
            (Kind::Filled(element), Sort::Array { index, .. }) => {
                Array::const_array(&z3::Sort::bitvector(index), &self.bits(element)).into()
            }
            _ => free_constant(expr),
        }
    }

    fn binary(&self, op: BinaryOp, left: Expr, right: Expr) -> Dynamic {
        let logical = || [self.boolean(left), self.boolean(right)];
        if let (BinaryOp::SDiv | BinaryOp::SRem, Some(divisor)) = (op, right.as_const())
            && divisor.is_power_of_two()
            && divisor.ilog2() + 1 < right.width()
        {
            return self.divide_by_power_of_two(op, left, divisor).into();
        }
        let arithmetic: fn(&BV, &BV) -> BV = match op {
            BinaryOp::Eq => return self.terms[&left].eq(&self.terms[&right]).into(),
            BinaryOp::Ult => return self.bits(left).bvult(self.bits(right)).into(),
            BinaryOp::Slt => return self.bits(left).bvslt(self.bits(right)).into(),
            BinaryOp::And if left.sort() == Sort::Bool => return Bool::and(&logical()).into(),
            BinaryOp::Or if left.sort() == Sort::Bool => return Bool::or(&logical()).into(),
            BinaryOp::Xor if left.sort() == Sort::Bool => return self.boolean(left).xor(self.boolean(right)).into(),
            BinaryOp::And => |left, right| left.bvand(right),
            BinaryOp::Or => |left, right| left.bvor(right),
            BinaryOp::Xor => |left, right| left.bvxor(right),
            BinaryOp::Add => |left, right| left.bvadd(right),
            BinaryOp::Sub => |left, right| left.bvsub(right),
            BinaryOp::Mul => |left, right| left.bvmul(right),
            BinaryOp::UDiv => |left, right| left.bvudiv(right),
            BinaryOp::SDiv => |left, right| left.bvsdiv(right),
            BinaryOp::URem => |left, right| left.bvurem(right),
            BinaryOp::SRem => |left, right| left.bvsrem(right),
            BinaryOp::Shl => |left, right| left.bvshl(right),
            BinaryOp::LShr => |left, right| left.bvlshr(right),
            BinaryOp::AShr => |left, right| left.bvashr(right),
            BinaryOp::Float(_) => unreachable!("floating point is expanded first"),
            BinaryOp::Concat => |left, right| left.concat(right),
        };
        arithmetic(&self.bits(left), &self.bits(right)).into()
    }

    /// Z3 would build a whole divider. A shift rounds down, so a negative dividend is raised first.
    fn divide_by_power_of_two(&self, op: BinaryOp, dividend: Expr, divisor: u128) -> BV {
        let (bits, constant) = (self.bits(dividend), |value| numeral(value, dividend.width()));
        let shift = constant(divisor.ilog2().into());
        let quotient = bits.bvslt(constant(0)).ite(&bits.bvadd(constant(divisor - 1)), &bits).bvashr(&shift);
        if op == BinaryOp::SDiv { quotient } else { bits.bvsub(quotient.bvshl(&shift)) }
    }

    fn boolean(&self, expr: Expr) -> Bool {
        self.terms[&expr].as_bool().expect("a boolean operand")
    }

    fn bits(&self, expr: Expr) -> BV {
        self.terms[&expr].as_bv().expect("a bit-vector operand")
    }

    fn array(&self, expr: Expr) -> Array {
        self.terms[&expr].as_array().expect("an array operand")
    }

    fn index(&self, expr: Expr) -> BV {
        let index = self.bits(expr);
        self.indices.borrow_mut().push(index.clone());
        index
    }
}

pub fn as_asts(terms: &[Dynamic]) -> Vec<&dyn Ast> {
    terms.iter().map(|term| term as &dyn Ast).collect()
}

pub fn numeral(value: u128, width: u32) -> BV {
    match u64::try_from(value) {
        Ok(small) => BV::from_u64(small, width),
        Err(_) => BV::from_str(width, &value.to_string()).expect("decimal digits are a numeral"),
    }
}

/// Z3 identifies a constant by its name and sort, so a leaf always gives the same one.
pub fn free_constant(leaf: Expr) -> Dynamic {
    let sort = match leaf.sort() {
        Sort::Bool => z3::Sort::bool(),
        Sort::Bits(width) => z3::Sort::bitvector(width),
        Sort::Array { index, element } => z3::Sort::array(&z3::Sort::bitvector(index), &z3::Sort::bitvector(element)),
    };
    Dynamic::new_const(format!("{leaf:?}"), &sort)
}
