//! Lets the command line take flags as a C compiler does, which an option parser would read as groups of letters.

use std::ffi::OsString;

/// The hidden option that carries one such word.
pub const OPTION: &str = "compiler-flag";

const WITH_VALUE: [&str; 7] = ["-include", "-imacros", "-iquote", "-isystem", "-idirafter", "--param", "--target"];
const PREFIXES: [&str; 12] =
    ["-f", "-m", "-W", "-O", "-g", "-std=", "-nostdinc", "-pthread", "-pipe", "-pg", "-pedantic", "--arch="];

/// The arguments, with each of a compiler's words as the value of [`OPTION`].
pub fn wrapped(arguments: impl Iterator<Item = OsString>) -> Vec<OsString> {
    let (mut is_value, mut has_ended) = (false, false);
    let wrap = |argument: OsString| {
        let word = argument.to_string_lossy();
        has_ended |= word == "--";
        let is_flag = PREFIXES.iter().chain(&WITH_VALUE).any(|prefix| word.starts_with(prefix));
        let is_compilers = std::mem::replace(&mut is_value, WITH_VALUE.contains(&&*word)) || is_flag;
        if is_compilers && !has_ended { format!("--{OPTION}={word}").into() } else { argument }
    };
    arguments.map(wrap).collect()
}
