//! `include_dir!` does not notice new files, so the embedded folders are watched here.

fn main() {
    for folder in ["include", "library", "linux"] {
        println!("cargo::rerun-if-changed={folder}");
    }
}
