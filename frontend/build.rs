//! `include_dir!` does not notice new files, so the embedded folder is watched here.

fn main() {
    println!("cargo::rerun-if-changed=../c-models");
}
