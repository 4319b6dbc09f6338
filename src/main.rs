//! The `cverify` command.

mod command;

use std::io::Write;

fn main() {
    let status = command::main();
    let _ = std::io::stdout().flush();
    // Engines that lost the race may still be running, and Z3's exit handlers would free their memory under them.
    // SAFETY: `_exit` has no precondition.
    unsafe { libc::_exit(status as i32) }
}
