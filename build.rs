//! Lets the command find libz3 with no environment variable: beside an installed copy, else where the build found it.

fn main() {
    let home = std::env::var("DEP_CVERIFY_Z3_HOME").expect("the smt crate's build script says where Z3 is");
    println!("cargo:rerun-if-changed=build.rs");
    println!("cargo:rustc-link-arg=-Wl,-rpath,$ORIGIN/../lib/cverify:{home}");
}
