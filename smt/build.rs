//! Finds the pinned Z3 and tells the linker, and the `cverify` package's build script, where it is.

use std::path::PathBuf;
use std::process::{Command, Stdio};
use std::{env, fs};

fn main() {
    println!("cargo:rerun-if-changed=fetch-z3.sh");
    println!("cargo:rerun-if-env-changed=CVERIFY_Z3_DIR");
    let home = env::var_os("CVERIFY_Z3_DIR").map_or_else(fetch, PathBuf::from);
    println!("cargo:home={}", home.display());
    println!("cargo:rerun-if-changed={}", home.display());

    // Cargo lets test programs load libraries only from folders inside the target folder.
    let out = PathBuf::from(env::var_os("OUT_DIR").expect("Cargo sets OUT_DIR"));
    for entry in fs::read_dir(&home).expect("the Z3 folder is readable").flatten() {
        if entry.file_name().to_string_lossy().starts_with("libz3.") {
            let link = out.join(entry.file_name());
            let _ = fs::remove_file(&link);
            std::os::unix::fs::symlink(entry.path(), link).expect("OUT_DIR is writable");
        }
    }
    println!("cargo:rustc-link-search=native={}", out.display());
}

fn fetch() -> PathBuf {
    let fetched = Command::new("sh").arg("fetch-z3.sh").stderr(Stdio::inherit()).output().expect("sh runs");
    assert!(fetched.status.success(), "cannot fetch Z3 with pip; set CVERIFY_Z3_DIR to a folder that holds libz3.so");
    PathBuf::from(String::from_utf8_lossy(&fetched.stdout).trim_end())
}
