//! Finds the kernel's own headers, for the tests that need them.

use std::io::Write;
use std::path::PathBuf;

/// The folder of Debian's linux-headers-6.12-amd64, which `.ci/run` installs. Without it the caller's test is skipped.
pub fn kernel_headers() -> Option<PathBuf> {
    let folders = std::fs::read_dir("/usr/src").into_iter().flatten().map(|entry| entry.unwrap().path());
    let is_package = |folder: &PathBuf| {
        let name = folder.file_name().unwrap().to_string_lossy();
        name.starts_with("linux-headers-6.12.") && name.ends_with("-amd64")
    };
    let found = folders.filter(is_package).max();
    if found.is_none() {
        // Written past the test harness, which hides what a passing test prints.
        _ = writeln!(std::io::stderr(), "SKIPPED a test of real kernel headers: install linux-headers-6.12-amd64");
    }
    found
}
