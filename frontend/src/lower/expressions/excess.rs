//! Results that a compiler may leave unrounded: a product that it fuses with a sum, and anything in an x87 register.
//!
//! gcc does so across statements and inlined calls, so no look at one expression tells where. Each thread instead has a
//! flag, which the first result that was rounded sets. Invariant: while it is clear, every build computes the same values.
//! After that an operation gives its own result, or a guess that covers the unrounded one.

use cverify_model::float::{Format, Function};
use cverify_model::{Input, Notation};

use crate::ir::{Atomicity, BinaryOp, Expr, Initial, Instruction, MemoryRef, ObjectId, Scalar, Storage};
use crate::lower::state::Mode;
use crate::lower::types::Type;
use crate::lower::{Lowering, fold};
use crate::options::{Options, PreprocessorFlag};
use crate::syntax::Unit;
use crate::target::Processor;

const FUSED: &str = "whether a product is fused with a sum, which -ffp-contract=off rules out";
const WIDE: &str = "whether x87 keeps excess precision, which -msse2 -mfpmath=sse rules out";
/// Holds the operands of every format.
const WIDEST: u32 = 128;

pub struct Excess {
    may_fuse: bool,
    may_contract: bool,
    /// The compiler may reorder operations, or assume that no NaN arises.
    pub is_fast: bool,
    is_x87: bool,
    /// Under an ISO standard gcc folds constants as x87 would compute them. Then these are the ones that were rounded.
    rounded_constants: Option<Vec<u128>>,
    flag: Option<ObjectId>,
}

impl Excess {
    pub fn of(options: &Options) -> Excess {
        let (target, files) = (options.abi(), Vec::from_iter(options.by_file().map(|(_, own)| own)));
        let may_fuse = |file: &Options| {
            let defines = |names: &[&str]| names.iter().any(|name| file.defined(name).is_some());
            let has_instruction = target.processor == Processor::Aarch64
                || (target.is_riscv() && !target.is_bare)
                || defines(&["__FMA__", "__FMA4__", "__AVX512F__", "__ARM_FP", "__riscv_flen"]);
            has_instruction && !defines(&["__CVERIFY_UNFUSED__"])
        };
        let is_x87 = |file: &Options| file.defined("__FLT_EVAL_METHOD__").is_some_and(|method| method != "0");
        let is_iso = |flag: &_| matches!(flag, PreprocessorFlag::Standard(name) if !name.starts_with("gnu"));
        let folds_widely = files.iter().any(|file| is_x87(file) && file.preprocessor.iter().any(is_iso));
        Excess {
            may_fuse: files.iter().any(may_fuse),
            may_contract: files.iter().any(|file| file.defined("__CVERIFY_UNFUSED__").is_none()),
            is_fast: files.iter().any(|file| file.defined("__ASSOCIATIVE_MATH__").is_some()),
            is_x87: files.iter().any(is_x87),
            rounded_constants: folds_widely.then(Vec::new),
            flag: None,
        }
    }

    /// Attributes can give one function what the flags do not.
    pub fn obey_attributes(&mut self, unit: &Unit) {
        self.may_fuse |= unit.fusing.asks_for_contraction || (unit.fusing.asks_for_instruction && self.may_contract);
        self.is_fast |= unit.fusing.asks_for_fast_math;
    }
}

fn is_narrow(format: Format) -> bool {
    format < Format::Extended
}

fn or(left: Expr, right: Expr) -> Expr {
    fold::select(left, Expr::Bool(true), right)
}

fn has_any(number: &Expr, mask: u128, bits: u32) -> Expr {
    fold::not(fold::equal(fold::binary(BinaryOp::And, number.clone(), fold::int(mask, bits)), fold::int(0, bits)))
}

fn is_finite(number: &Expr, format: Format) -> Expr {
    let infinity = fold::int(format.infinity(), format.width());
    fold::not(fold::equal(fold::binary(BinaryOp::And, number.clone(), infinity.clone()), infinity))
}

/// The next number above a finite one, or below it.
fn neighbour(number: &Expr, format: Format, is_above: bool) -> Expr {
    let (bits, sign) = (format.width(), format.sign_bit());
    let step = |op| fold::binary(op, number.clone(), fold::int(1, bits));
    let (of_negative, of_positive) =
        if is_above { (BinaryOp::Subtract, BinaryOp::Add) } else { (BinaryOp::Add, BinaryOp::Subtract) };
    let stepped = fold::select(has_any(number, sign, bits), step(of_negative), step(of_positive));
    fold::select(has_any(number, sign - 1, bits), stepped, fold::int(if is_above { 1 } else { sign | 1 }, bits))
}

/// Tells without multiplying, and so misses some that are.
fn is_exact_product(factors: &[Expr; 2], product: &Expr, format: Format) -> Expr {
    let bits = format.width();
    let lack = |mask| factors.clone().map(|factor| fold::not(has_any(&factor, mask, bits)));
    let [zero, power, short] =
        [bits - 1, format.stored_bits(), format.precision().div_ceil(2)].map(|low| lack(fold::mask(low)));
    let fits = or(power.into_iter().fold(Expr::Bool(false), or), short.into_iter().fold(Expr::Bool(true), fold::and));
    // The least exponent is also that of a smaller product that was rounded up.
    let is_large = has_any(product, format.infinity() ^ format.least_normal(), bits);
    zero.into_iter().fold(fold::and(fits, fold::and(is_large, is_finite(product, format))), or)
}

impl Lowering<'_> {
    /// What the program's own operation gives. The operands and the result have `bits`.
    pub(super) fn as_compiled(&mut self, function: Function, format: Format, operands: [Expr; 2], bits: u32) -> Expr {
        let is_constant = operands.iter().all(|operand| fold::constant(operand).is_some());
        let reads_narrow = is_narrow(format) || matches!(function, Function::From(from) if is_narrow(from));
        let is_wide = self.excess.is_x87 && reads_narrow;
        let may_fuse = self.excess.may_fuse && is_narrow(format) && !is_constant;
        let is_fusing = may_fuse && matches!(function, Function::Multiply | Function::Add | Function::Subtract);
        if is_wide && self.body.mode == Mode::Static && !self.body.library {
            return self.as_folded(function, format, operands, bits);
        }
        if self.body.library || self.body.mode != Mode::Run || !(is_wide || is_fusing) {
            return self.strict(function, format, operands);
        }
        let operands = operands.map(|operand| self.freeze_expr(operand, Scalar::Int(bits)));
        let result = self.body.temporary(Scalar::Int(bits));
        let strict = Expr::Temp(result);
        self.emit(Instruction::Set(result, self.strict(function, format, operands.clone())));
        if is_wide && is_narrow(format) && !function.is_comparison() && function != Function::ToInteger {
            self.note_rounding(self.differs_in_x87(function, format, &operands, &strict, bits));
        } else if !is_wide && function == Function::Multiply {
            self.note_rounding(fold::not(is_exact_product(&operands, &strict, format)));
            return strict;
        }
        let what = format!("{}{}", Input::GUESS, if is_wide { WIDE } else { FUSED });
        let (has_rounded, departs) = (Expr::Load(Box::new(self.rounding_flag())), self.chosen("", 1));
        self.when(fold::and(has_any(&has_rounded, 1, 8), has_any(&departs, 1, 1)), |this| {
            this.chosen(&what, 1);
            let guess = this.chosen(&what, bits);
            let is_near =
                if is_wide { Expr::Bool(true) } else { this.is_near_sum(function, format, &operands, &guess) };
            this.emit(Instruction::Set(result, fold::select(is_near, guess, strict.clone())));
        });
        strict
    }

    /// An initial value has no room for a guess.
    fn as_folded(&mut self, function: Function, format: Format, operands: [Expr; 2], bits: u32) -> Expr {
        let strict = self.strict(function, format, operands.clone());
        let Some(rounded) = &self.excess.rounded_constants else { return strict };
        if operands.iter().filter_map(fold::constant).any(|operand| rounded.contains(&operand)) {
            self.unsupported(
                "x87's excess precision in an initialiser, which -msse2 -mfpmath=sse rules out,",
                Type::void(),
            );
        } else if is_narrow(format) && !function.is_comparison() && function != Function::ToInteger {
            let differs = self.differs_in_x87(function, format, &operands, &strict, bits);
            let result = fold::constant(&strict).filter(|_| !matches!(differs, Expr::Bool(false)));
            self.excess.rounded_constants.get_or_insert_default().extend(result);
        }
        strict
    }

    /// x87 may read a constant with more digits than its type has.
    pub(super) fn note_literal(&mut self, format: Format, bits: u128, extended: impl Fn() -> Option<u128>) {
        if self.excess.is_x87 && is_narrow(format) && !self.body.library {
            let was_rounded = fold::constant(&self.extended(format, &fold::int(bits, WIDEST), WIDEST)) != extended();
            match (self.body.mode, &mut self.excess.rounded_constants) {
                (Mode::Run, _) => self.note_rounding(Expr::Bool(was_rounded)),
                (Mode::Static, Some(rounded)) => rounded.extend(was_rounded.then_some(bits)),
                _ => {}
            }
        }
    }

    fn extended(&self, format: Format, number: &Expr, bits: u32) -> Expr {
        let operands = [fold::resize(number.clone(), bits, WIDEST, false), fold::int(0, WIDEST)];
        self.strict(Function::From(format), Format::Extended, operands)
    }

    fn differs_in_x87(
        &self,
        function: Function,
        format: Format,
        operands: &[Expr; 2],
        strict: &Expr,
        bits: u32,
    ) -> Expr {
        let operands = operands.clone().map(|operand| match function {
            Function::FromSigned => fold::resize(operand, bits, WIDEST, true),
            Function::FromUnsigned | Function::From(_) => fold::resize(operand, bits, WIDEST, false),
            _ => self.extended(format, &operand, bits),
        });
        fold::not(fold::equal(self.strict(function, Format::Extended, operands), self.extended(format, strict, bits)))
    }

    /// An unrounded product lies between the neighbours of the rounded one, and rounding the sum keeps the order.
    fn is_near_sum(&self, function: Function, format: Format, [left, right]: &[Expr; 2], guess: &Expr) -> Expr {
        let [least, most] = [false, true].map(|is_above| {
            let right = neighbour(right, format, is_above == (function == Function::Add));
            self.strict(function, format, [neighbour(left, format, is_above), right])
        });
        let is_below = |pair| has_any(&self.strict(Function::LessOrEqual, format, pair), 1, format.width());
        let is_between = fold::and(is_below([least, guess.clone()]), is_below([guess.clone(), most]));
        or(fold::not(fold::and(is_finite(left, format), is_finite(right, format))), is_between)
    }

    fn chosen(&mut self, source: &str, bits: u32) -> Expr {
        let result = self.body.temporary(Scalar::Int(bits));
        self.emit(Instruction::Choose { result, source: source.into(), notation: None });
        Expr::Temp(result)
    }

    fn note_rounding(&mut self, was_rounded: Expr) {
        let flag = self.rounding_flag();
        let value = fold::select(was_rounded, fold::int(1, 8), Expr::Load(Box::new(flag.clone())));
        self.emit(Instruction::Store(flag, value));
    }

    fn rounding_flag(&mut self) -> MemoryRef {
        let storage = Storage::ThreadLocal(Initial::Values(Vec::new()));
        let flag = self.excess.flag.unwrap_or_else(|| self.new_object("".into(), &Type::bool(), storage));
        self.excess.flag = Some(flag);
        MemoryRef {
            address: Expr::Address(flag),
            scalar: Scalar::Int(8),
            bit_offset: 0,
            location: None,
            alignment: 1,
            volatile: false,
            atomicity: Atomicity::Plain,
            notation: Notation::Unsigned,
            member: None,
            record: None,
        }
    }
}
