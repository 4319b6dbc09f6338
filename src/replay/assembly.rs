//! Edits gcc's x86-64 assembly so that the program tells the runtime which line it is on.

use cverify_frontend::quoted;
use rustc_hash::FxHashMap;

/// Neither macro changes a register or a flag. The code is compiled without a red zone, so it may push.
const MACROS: &str = r"
.macro cverify_place file, line
  movl $\file, %fs:__cverify_place@tpoff
  movl $\line, %fs:__cverify_place@tpoff+4
.endm
.macro cverify_line file, line
  cverify_place \file, \line
  pushfq
  call __cverify_line
  popfq
.endm
";

/// Calls that mean the same whatever body the program gives the function.
fn replacement(callee: &str) -> &str {
    match callee {
        "reach_error" | "__VERIFIER_error" => "__cverify_error_call",
        "__VERIFIER_atomic_begin" => "__cverify_atomic_begin",
        "__VERIFIER_atomic_end" => "__cverify_atomic_end",
        other => other,
    }
}

/// A place's file is an index into `files`.
pub fn instrument(assembly: &str, files: &[String]) -> String {
    let names: Vec<String> = files.iter().map(|file| quoted(file)).collect();
    let mut numbers = FxHashMap::default();
    let mut edited = String::from(MACROS);
    let (mut place, mut is_announced, mut kind, mut previous) = (String::new(), false, "plain", "");
    let mut is_inside = false;
    for line in assembly.lines() {
        let lines = match line.split_whitespace().take(3).collect::<Vec<_>>()[..] {
            [".file", number, _] => {
                numbers.extend(names.iter().position(|name| line.ends_with(name)).map(|file| (number, file)));
                line.into()
            }
            [".type", name, "@function"] => {
                is_inside = false;
                kind = if name.starts_with("__VERIFIER_atomic_") { "atomic" } else { "plain" };
                line.into()
            }
            [".cfi_startproc"] => {
                is_inside = true;
                format!("{line}\ncall __cverify_enter_{kind}")
            }
            ["ret"] => format!("call __cverify_leave_{kind}\n{line}"),
            [".loc", number, row] => {
                let next = format!("{}, {row}", numbers.get(number).unwrap_or(&files.len()));
                let is_new = std::mem::replace(&mut place, next) != place || !is_announced;
                // A function's first line comes before the call that saves its caller's place.
                is_announced = is_inside;
                if is_new && is_announced { format!("{line}\ncverify_line {place}") } else { line.into() }
            }
            // gcov's counters are no part of the program.
            ["call", _] if previous.contains("$__gcov0.") => continue,
            ["call", callee] => format!("cverify_place {place}\ncall {}", replacement(callee)),
            // A jump may come from another line.
            [label] if label.strip_prefix(".L").is_some_and(|rest| rest.starts_with(char::is_numeric)) => {
                is_announced = false;
                line.into()
            }
            _ => line.into(),
        };
        edited.extend([&lines, "\n"]);
        previous = line;
    }
    edited
}
