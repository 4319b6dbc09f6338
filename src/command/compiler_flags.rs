//! Lets the command line take flags as a C compiler does, which an option parser would read as groups of letters.

use std::ffi::OsString;

/// The hidden option that carries one such word.
pub const OPTION: &str = "compiler-flag";

const WITH_VALUE: &str =
    "-include -imacros -iquote -isystem -idirafter --param -target -MF -MT -MQ -T -L -l -u -x -Xlinker";
const PREFIXES: &str = "-f -m -W -O -g -M -std= -nostd -nostartfiles -nodefaultlibs -static -pthread -pipe -pg -pedantic \
    -ansi -c -w -save-temps --specs= -specs= --arch=";

/// The arguments, with each of a compiler's words as the value of [`OPTION`].
pub fn wrapped(arguments: impl Iterator<Item = OsString>) -> Vec<OsString> {
    let (mut is_value, mut has_ended) = (false, false);
    let wrap = |argument: OsString| {
        let word = argument.to_string_lossy();
        has_ended |= word == "--";
        let is_flag = PREFIXES.split_whitespace().chain(WITH_VALUE.split(' ')).any(|prefix| word.starts_with(prefix));
        let is_compilers =
            std::mem::replace(&mut is_value, WITH_VALUE.split(' ').any(|option| option == word)) || is_flag;
        if is_compilers && !has_ended { format!("--{OPTION}={word}").into() } else { argument }
    };
    arguments.map(wrap).collect()
}
