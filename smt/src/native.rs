//! The parts of Z3's C interface that the `z3` crate leaves out: solvers that are cheap to make, interrupting one
//! solver alone, and noticing errors. All unsafe code of the project's use of Z3 is here and in the watchdog.
//!
//! Safety: each wrapper holds a reference count on its Z3 object and on the thread's context, and none is `Send`.

use std::cell::Cell;
use std::ffi::{CStr, CString};

use z3::Context;
use z3::ast::{Ast, Bool, Dynamic};
use z3_sys::*;

use crate::Answer;

thread_local! {
    /// Z3 counts resources for a whole context, which belongs to one thread.
    static RESOURCES_SEEN: Cell<u64> = const { Cell::new(0) };
}

pub struct NativeSolver {
    context: Context,
    solver: Z3_solver,
    /// Z3 refused a call, so what it holds may not be what was asserted.
    failed: bool,
}

/// Stops a solver's running check from another thread.
pub struct Interrupter(Z3_context, Z3_solver);

// SAFETY: `Z3_solver_interrupt`, its only use, is meant to be called from other threads.
unsafe impl Send for Interrupter {}

impl Interrupter {
    /// # Safety
    /// The solver must still exist.
    pub unsafe fn interrupt(&self) {
        // SAFETY: the caller keeps the solver alive, and Z3 allows this call from any thread.
        unsafe { Z3_solver_interrupt(self.0, self.1) }
    }
}

impl NativeSolver {
    /// Z3's incremental core, without the tactics that the default solver takes milliseconds to build.
    pub fn incremental() -> NativeSolver {
        // SAFETY: `made_by` passes the thread's live context.
        NativeSolver::made_by(|context| unsafe { Z3_mk_simple_solver(context) })
    }

    /// Spacer, kept from merging relations, whose meanings would then come back with quantifiers.
    pub fn horn() -> NativeSolver {
        // SAFETY: `made_by` passes the thread's live context, and the name ends in a zero byte.
        let native = NativeSolver::made_by(|context| unsafe {
            Z3_mk_solver_for_logic(context, Z3_mk_string_symbol(context, c"HORN".as_ptr())?)
        });
        native.set_flag(c"xform.inline_linear", false);
        native.set_flag(c"xform.inline_eager", false);
        native.set_flag(c"xform.slice", false);
        native
    }

    fn made_by(make: impl FnOnce(Z3_context) -> Option<Z3_solver>) -> NativeSolver {
        let context = Context::thread_local();
        let solver = make(context.get_z3_context()).expect("Z3 makes a solver");
        // SAFETY: the solver is new, and no call has come between that could free it.
        unsafe { Z3_solver_inc_ref(context.get_z3_context(), solver) };
        let native = NativeSolver { context, solver, failed: false };
        // Otherwise Z3 takes over the interrupt signal during each check.
        native.set_flag(c"ctrl_c", false);
        native
    }

    fn raw(&self) -> Z3_context {
        self.context.get_z3_context()
    }

    fn set_flag(&self, name: &CStr, value: bool) {
        // SAFETY: the parameters are counted while they are used, and the name outlives the call.
        unsafe {
            let parameters = Z3_mk_params(self.raw()).expect("Z3 makes parameters");
            Z3_params_inc_ref(self.raw(), parameters);
            let name = Z3_mk_string_symbol(self.raw(), name.as_ptr()).expect("Z3 makes a symbol");
            Z3_params_set_bool(self.raw(), parameters, name, value);
            Z3_solver_set_params(self.raw(), self.solver, parameters);
            Z3_params_dec_ref(self.raw(), parameters);
        }
    }

    fn note_failure(&mut self) {
        // SAFETY: `self` keeps the context alive.
        self.failed |= unsafe { Z3_get_error_code(self.raw()) } != ErrorCode::Ok;
    }

    pub fn assert(&mut self, condition: &Bool) {
        // SAFETY: the condition is of this thread, and so of this context.
        unsafe { Z3_solver_assert(self.raw(), self.solver, condition.get_z3_ast()) };
        self.note_failure();
    }

    pub fn push(&mut self) {
        // SAFETY: `self` keeps the solver and its context alive.
        unsafe { Z3_solver_push(self.raw(), self.solver) };
        self.note_failure();
    }

    pub fn pop(&mut self) {
        // SAFETY: the solver is alive, and Z3 reports a pop without a push as an error.
        unsafe { Z3_solver_pop(self.raw(), self.solver, 1) };
        self.note_failure();
    }

    pub fn interrupter(&self) -> Interrupter {
        Interrupter(self.raw(), self.solver)
    }

    pub fn check(&mut self, assumptions: &[Bool], resources: Option<u64>) -> Answer {
        if self.failed {
            return Answer::Unknown;
        }
        let limit = resources.map_or(0, |limit| limit.clamp(1, u32::MAX.into()));
        let limit = CString::new(limit.to_string()).expect("digits hold no zero byte");
        let assumptions: Vec<Z3_ast> = assumptions.iter().map(Ast::get_z3_ast).collect();
        // SAFETY: the limit and the assumptions outlive the calls, and the length is that of the array.
        let answer = unsafe {
            Z3_update_param_value(self.raw(), c"rlimit".as_ptr(), limit.as_ptr());
            Z3_solver_check_assumptions(self.raw(), self.solver, assumptions.len() as u32, assumptions.as_ptr())
        };
        self.note_failure();
        match answer {
            Z3_L_TRUE if !self.failed => Answer::Sat,
            Z3_L_FALSE if !self.failed => Answer::Unsat,
            _ => Answer::Unknown,
        }
    }

    /// What Z3 has counted on this thread since the last call.
    pub fn resources_used(&self) -> u64 {
        // SAFETY: the statistics are counted while they are read, at indices below their size.
        let total = unsafe {
            let Some(statistics) = Z3_solver_get_statistics(self.raw(), self.solver) else { return 0 };
            Z3_stats_inc_ref(self.raw(), statistics);
            let is_count = |&at: &u32| CStr::from_ptr(Z3_stats_get_key(self.raw(), statistics, at)) == c"rlimit count";
            let total = (0..Z3_stats_size(self.raw(), statistics)).find(is_count).map(|at| {
                if Z3_stats_is_uint(self.raw(), statistics, at) {
                    Z3_stats_get_uint_value(self.raw(), statistics, at).into()
                } else {
                    Z3_stats_get_double_value(self.raw(), statistics, at) as u64
                }
            });
            Z3_stats_dec_ref(self.raw(), statistics);
            total
        };
        total.map_or(0, |total| total.saturating_sub(RESOURCES_SEEN.replace(total)))
    }

    pub fn core(&self) -> Option<Vec<Bool>> {
        // SAFETY: the vector is counted while it is read, and `wrap` counts each member.
        unsafe {
            let core = Z3_solver_get_unsat_core(self.raw(), self.solver)?;
            Z3_ast_vector_inc_ref(self.raw(), core);
            let members = (0..Z3_ast_vector_size(self.raw(), core))
                .map(|at| Some(Bool::wrap(&self.context, Z3_ast_vector_get(self.raw(), core, at)?)))
                .collect();
            Z3_ast_vector_dec_ref(self.raw(), core);
            members
        }
    }

    pub fn model(&self) -> Option<NativeModel> {
        // SAFETY: `self` keeps the solver and its context alive.
        let model = unsafe { Z3_solver_get_model(self.raw(), self.solver) }?;
        // SAFETY: the model is new, and no call has come between that could free it.
        unsafe { Z3_model_inc_ref(self.raw(), model) };
        Some(NativeModel { context: self.context.clone(), model })
    }
}

impl Drop for NativeSolver {
    fn drop(&mut self) {
        // SAFETY: this gives up the count that `made_by` took, once.
        unsafe { Z3_solver_dec_ref(self.raw(), self.solver) }
    }
}

pub struct NativeModel {
    context: Context,
    model: Z3_model,
}

impl NativeModel {
    /// With a default for each constant that the model leaves open.
    pub fn evaluate(&self, term: &dyn Ast) -> Dynamic {
        self.value(term, true).expect("Z3 evaluates a term in its own model")
    }

    /// With the model's functions put in, and its open constants left as they are.
    pub fn interpret(&self, term: &dyn Ast) -> Option<Dynamic> {
        self.value(term, false)
    }

    fn value(&self, term: &dyn Ast, completes: bool) -> Option<Dynamic> {
        let mut value = term.get_z3_ast();
        // SAFETY: the model is alive, the value is used only if Z3 has set it, and `wrap` counts it before any other
        // call.
        unsafe {
            let evaluated = Z3_model_eval(self.context.get_z3_context(), self.model, value, completes, &mut value);
            evaluated.then(|| Dynamic::wrap(&self.context, value))
        }
    }

    /// The value of a boolean or bit-vector term.
    pub fn scalar(&self, term: &dyn Ast) -> u128 {
        let value = self.evaluate(term);
        if let Some(truth) = value.as_bool() {
            return (truth.as_bool() == Some(true)).into();
        }
        // SAFETY: Z3's buffer ends in a zero byte, and stands until the next call.
        let digits =
            unsafe { CStr::from_ptr(Z3_get_numeral_string(self.context.get_z3_context(), value.get_z3_ast())) };
        digits.to_str().ok().and_then(|digits| digits.parse().ok()).expect("a bit-vector's value is a numeral")
    }
}

impl Drop for NativeModel {
    fn drop(&mut self) {
        // SAFETY: this gives up the count that `NativeSolver::model` took, once.
        unsafe { Z3_model_dec_ref(self.context.get_z3_context(), self.model) }
    }
}
