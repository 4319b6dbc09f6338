//! Every attribute that gcc 12 knows is either passed on to the lowering, or harmless.

use std::ops::Range;
use std::sync::LazyLock;

use rustc_hash::FxHashMap;

use super::{Context, Rewriter};
use crate::error::Problem;

/// The lowering obeys or refuses these.
const MEANINGFUL: &str = "__cverify_constexpr address alias aligned at ext_vector_type interrupt noinit signal \
    cleanup constructor copy destructor error gnu_inline ifunc mode ms_struct no_reorder \
    noreturn optimize packed returns_twice scalar_storage_order section transparent_union used vector_size volatile \
    weak weakref";

/// Diagnostics, promises to the optimiser, code generation and calling conventions. The body of a naked function is
/// assembly.
const HARMLESS: &str = "OS_main OS_task isr long_call pcs progmem short_call \
    access alloc_align alloc_size always_inline artificial assume_aligned callee_pop_aggregate_return \
    cdecl cf_check cold common const __const deprecated designated_init externally_visible fallthrough fastcall fentry_name \
    fentry_section flatten force_align_arg_pointer format format_arg function_return gcc_struct hot indirect_branch \
    indirect_return leaf malloc may_alias ms_abi ms_hook_prologue naked no_address_safety_analysis \
    no_caller_saved_registers no_icf no_instrument_function no_profile_instrument_function no_sanitize \
    no_sanitize_address no_sanitize_coverage no_sanitize_thread no_sanitize_undefined no_split_stack no_stack_limit \
    no_stack_protector nocf_check noclone nocommon nodirect_extern_access noinline noipa nonnull nonstring noplt \
    nothrow NSObject objc_nullability objc_root_class patchable_function_entry persistent pure regparm retain \
    returns_nonnull sentinel signed_bool_precision simd sseregparm stack_protect stdcall symver sysv_abi tainted_args target \
    target_clones thiscall tls_model transaction_callable transaction_may_cancel_outer transaction_pure transaction_safe \
    transaction_safe_dynamic transaction_unsafe transaction_wrap unavailable uninitialized unused \
    vector_mask visibility warn_if_not_aligned warn_unused warn_unused_result warning zero_call_used_regs";

/// Whether each is meaningful.
static KNOWN: LazyLock<FxHashMap<&str, bool>> = LazyLock::new(|| {
    let class = |names: &'static str, is_meaningful| names.split_whitespace().map(move |name| (name, is_meaningful));
    class(MEANINGFUL, true).chain(class(HARMLESS, false)).collect()
});

/// Underscores count only as two on each side.
pub fn plain_name(spelling: &str) -> &str {
    spelling.strip_prefix("__").and_then(|rest| rest.strip_suffix("__")).unwrap_or(spelling)
}

pub fn is_meaningful(name: &str) -> bool {
    KNOWN.get(name) == Some(&true)
}

impl Rewriter<'_> {
    /// Keeps the meaningful attributes of one `__attribute__((...))`.
    pub(super) fn attributes(&mut self, keyword: usize) -> Result<usize, Problem> {
        for Range { start: index, end } in self.outline.split(keyword + 3..self.outline.partner(keyword + 2), b",") {
            let spelling = self.outline.tokens[index].spelling();
            let name = plain_name(&spelling);
            if is_meaningful(name) {
                let name = if name == "volatile" { "noreturn" } else { name };
                self.replace(index, &format!("__attribute__(({name}"));
                self.sequence(index + 1..end, Context::Inner)?;
                self.insert("))");
            } else if self.outline.is_word(index) && !KNOWN.contains_key(name) {
                let omission = format!("the attribute {name} is ignored, as it is by gcc 12");
                if !self.out.omissions.contains(&omission) {
                    self.out.omissions.push(omission);
                }
            }
        }
        Ok(self.outline.skip(keyword + 1))
    }

    /// Skips Microsoft's form, unless it says more than how to link or optimise.
    pub(super) fn declspec(&self, keyword: usize) -> Result<usize, Problem> {
        let end = self.outline.skip(keyword + 1);
        let inside = &self.outline.tokens[keyword..end];
        match inside.iter().find(|token| matches!(token.text, b"align" | b"thread" | b"allocate" | b"selectany")) {
            Some(word) => Err(Problem::new(word.span, format!("`__declspec({})` is not supported", word.spelling()))),
            None => Ok(end),
        }
    }
}
