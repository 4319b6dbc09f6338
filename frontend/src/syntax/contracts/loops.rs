//! A loop's invariants, as C that runs before each test of its condition.
//!
//! They are always checked there. Where the translation cuts the loop, the first visit forgets what the loop may write
//! and assumes them, and the second is the end of the run: that is the induction over the iterations.

use std::ops::Range;

use super::clauses::Contract;
use super::{WATCH, assume, check};
use crate::ir::Span;
use crate::syntax::edits::Edit;
use crate::syntax::outline::Outline;

/// These take the loop's number. The translation removes their calls.
pub const BEGIN: &str = "__cverify_loop_begin";
/// Says whether the loop is cut. Its second argument says whether there is an `assigns`.
pub const IS_CUT: &str = "__cverify_loop_is_cut";
/// Makes the variables that the loop names as targets arbitrary.
pub const FORGET: &str = "__cverify_loop_forget";

fn head(number: usize, contract: &Contract) -> String {
    let each = |write: &dyn Fn(&str) -> String| contract.invariants.iter().map(|it| write(it)).collect::<String>();
    let ranges = || contract.assigns.iter().flatten();
    let havoc: String = ranges().map(|(start, bytes)| format!("__cverify_havoc({start}, {bytes});")).collect();
    let allow: String =
        ranges().map(|(start, bytes)| format!("__cverify_watch_allow(__cverify_mine, {start}, {bytes});")).collect();
    let (watch, verdict) = match contract.assigns {
        None => Default::default(),
        Some(_) => (
            format!("__cverify_mine = __cverify_watch_begin(); {allow}"),
            check("!__cverify_watch_end(__cverify_mine)", "a loop writes what its assigns clause does not name"),
        ),
    };
    let (checked, assumed) = (each(&|it| check(it, "a loop's invariant does not hold")), each(&assume));
    let has_assigns = u8::from(contract.assigns.is_some());
    format!(
        "{checked} if ({IS_CUT}({number}, {has_assigns})) {{
           if (__cverify_again) {{ {verdict} __cverify_exit(); }}
           __cverify_again = 1; {FORGET}({number}); {havoc} {assumed} {watch}
         }}"
    )
}

/// For the loop whose keyword is at `start`. The `removed` tokens are clauses.
pub(super) fn edits(
    outline: &Outline,
    start: usize,
    removed: &[Range<usize>],
    contract: &Contract,
    span: Span,
) -> Vec<Edit> {
    let edit = |replaced, text| Edit { replaced, text, span };
    let insert = |at: usize, text| edit(at..at, text);
    let past_clauses = |at| removed.iter().find(|it| it.start == at).map_or(at, |it| it.end);
    let (head, olds) = (head(start, contract), &contract.old_values);
    let prepared = format!(
        "{WATCH} void {BEGIN}(long), {FORGET}(long); _Bool {IS_CUT}(long, int);
         {olds} _Bool __cverify_again = 0, __cverify_mine = 0; {BEGIN}({start});"
    );
    if outline.text(start) == b"do" {
        let body = past_clauses(start + 1);
        let body_end = outline.statement_end(body);
        let end = outline.find(body_end, &[b";"]) + 1;
        return vec![
            insert(start, format!("{{ {prepared}")),
            insert(body, format!("{{ {head}")),
            insert(body_end, "}".into()),
            insert(end, "}".into()),
        ];
    }
    let end = insert(outline.statement_end(past_clauses(outline.skip(start + 1))), "}".into());
    if outline.text(start) == b"while" {
        return vec![insert(start, format!("{{ {prepared}")), insert(start + 2, format!("({{ {head} 0; }}),")), end];
    }
    let condition = outline.find(start + 2, &[b";"]) + 1;
    let always = if outline.text(condition) == b";" { "1" } else { "" };
    vec![
        edit(start..start + 2, "{".into()),
        insert(condition, format!("{prepared} for (; ({{ {head} 0; }}), {always}")),
        end,
    ]
}
