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
    // The caller's place must last until the entry hook has saved it.
    let (mut place, mut is_announced, mut in_prologue, mut is_atomic) = (String::new(), false, false, false);
    for line in assembly.lines() {
        let lines = match line.split_whitespace().take(3).collect::<Vec<_>>()[..] {
            [".file", number, _] => {
                numbers.extend(names.iter().position(|name| line.ends_with(name)).map(|file| (number, file)));
                line.into()
            }
            [".type", name, "@function"] => {
                (in_prologue, is_atomic) = (true, name.starts_with("__VERIFIER_atomic_"));
                line.into()
            }
            [".loc", number, row] => {
                let next = format!("{}, {row}", numbers.get(number).unwrap_or(&files.len()));
                let is_new = std::mem::replace(&mut place, next) != place || !is_announced;
                is_announced = !in_prologue;
                if is_new && !in_prologue { format!("{line}\ncverify_line {place}") } else { line.into() }
            }
            ["call", "__tsan_func_entry"] => {
                in_prologue = false;
                if is_atomic { format!("{line}\ncall __cverify_atomic_begin") } else { line.into() }
            }
            ["call", "__tsan_func_exit"] if is_atomic => format!("call __cverify_atomic_end\n{line}"),
            ["call", callee] if !in_prologue => format!("cverify_place {place}\ncall {}", replacement(callee)),
            // A jump may come from another line.
            [label] if label.strip_prefix(".L").is_some_and(|rest| rest.starts_with(char::is_numeric)) => {
                is_announced = false;
                line.into()
            }
            _ => line.into(),
        };
        edited.extend([&lines, "\n"]);
    }
    edited
}
