//! What it takes to build the program with a C compiler, in the environment that its model assumes.

use std::collections::BTreeMap;
use std::process::Command;

/// Declares the functions that the library's models are built from.
pub const INTRINSICS: &str = include_str!("../../c-models/intrinsics.h");

/// Has the kernel kill the child when the thread that starts it ends, however that happens.
pub fn bind_to_this_thread(command: &mut Command) -> &mut Command {
    // SAFETY: `prctl` is a plain system call, which is safe between `fork` and `exec`.
    #[cfg(target_os = "linux")]
    unsafe {
        std::os::unix::process::CommandExt::pre_exec(command, || {
            libc::prctl(libc::PR_SET_PDEATHSIG, libc::SIGKILL);
            Ok(())
        });
    }
    command
}

/// The units are preprocessed C with line markers.
pub struct NativeProgram {
    /// The user's, in the order given.
    pub units: Vec<Vec<u8>>,
    /// The library's models that the program uses. They call the [`INTRINSICS`].
    pub library: Vec<Vec<u8>>,
    /// What the program uses and no unit defines, intrinsics aside.
    pub undefined: BTreeMap<String, Undefined>,
    /// The files that line markers name.
    pub files: Vec<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Undefined {
    /// Its result is an input with the function's name as its source.
    Function,
    /// Likewise, where the result is of this type and so comes back in other registers.
    FloatingFunction {
        ty: &'static str,
    },
    FunctionThatEndsTheProgram,
    Variable {
        bytes: u64,
    },
}
