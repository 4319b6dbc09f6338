//! Random C programs without undefined behaviour must compute the same number in the reference interpreter, in either
//! data model, as when the C compiler builds them.
//!
//! `CVERIFY_PROGRAMS` sets how many are tried, and `CVERIFY_SEED` the first one's seed.

#[path = "../common/mod.rs"]
mod common;
mod expressions;
mod program;
mod statements;
mod types;

use std::ops::Range;
use std::path::Path;
use std::process::Command;

use cverify_frontend::{DataModel, Options, Program};
use cverify_model::interpreter::Interpreter;
use cverify_model::{ArrayValue, Check, Model, Sort, Value, VarId, expr::mask};

const PROGRAMS_PER_COMPILATION: u64 = 100;

const PRELUDE: &str = "typedef __typeof__(sizeof 0) size_t;
void *malloc(size_t), *calloc(size_t, size_t), *realloc(void *, size_t), free(void *);
void *memcpy(void *, const void *, size_t), *memmove(void *, const void *, size_t), *memset(void *, int, size_t);
unsigned long long checksum;
static void mix(unsigned long long value) { checksum = (checksum ^ value) * 1099511628211ULL + (checksum >> 40); }
";

fn setting(name: &str, default: u64) -> u64 {
    std::env::var(name).map_or(default, |text| text.parse().expect("a number"))
}

fn native_checksums(seeds: Range<u64>, folder: &Path) -> Vec<u128> {
    let mut source = format!("{PRELUDE}int printf(const char *, ...);\n");
    source.extend(seeds.clone().map(program::generate));
    source += "int main(void) {\n";
    source.extend(seeds.map(|seed| format!("checksum = 0; run{seed}(); printf(\"%llu\\n\", checksum);\n")));
    std::fs::write(folder.join("all.c"), source + "}\n").unwrap();
    let flags = ["-w", "-fwrapv", "-fsigned-char", "-fno-strict-aliasing", "all.c", "-o", "all"];
    assert!(Command::new("cc").args(flags).current_dir(folder).status().unwrap().success());
    let output = Command::new(folder.join("all")).output().unwrap();
    assert!(output.status.success());
    String::from_utf8(output.stdout).unwrap().lines().map(|line| line.parse().unwrap()).collect()
}

/// Runs the model with noise for all that is arbitrary.
fn interpreted_checksum(model: &Model, seed: u64) -> Result<u128, String> {
    let mut rng = fastrand::Rng::with_seed(seed);
    let noise = |sort: Sort| match (sort, rng.u128(..) & mask(sort.width())) {
        (Sort::Array { .. }, element) => Value::Array(ArrayValue::filled(element).into()),
        (_, scalar) => Value::Scalar(scalar),
    };
    let state = common::run(model, &[Check::Memory], noise)?;
    let checksum = model.variables.iter().position(|variable| variable.name == "checksum").unwrap();
    Ok(Interpreter::new(model).value(&state, 0, VarId::new(checksum)).scalar())
}

#[test]
fn the_interpreter_agrees_with_the_compiler() {
    let first = setting("CVERIFY_SEED", 0);
    let end = first + setting("CVERIFY_PROGRAMS", 25);
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("one.i");
    for start in (first..end).step_by(PROGRAMS_PER_COMPILATION as usize) {
        let seeds = start..end.min(start + PROGRAMS_PER_COMPILATION);
        for (seed, expected) in seeds.clone().zip(native_checksums(seeds, folder.path())) {
            let source = format!("{PRELUDE}{}int main(void) {{ run{seed}(); }}\n", program::generate(seed));
            std::fs::write(&path, &source).unwrap();
            let options = Options {
                files: vec![path.clone()],
                data_model: if seed % 2 == 0 { DataModel::Lp64 } else { DataModel::Ilp32 },
                checks_memory: seed % 4 < 2,
                malloc_may_fail: false,
                overflow_faults: false,
                ..Options::default()
            };
            let translation = Program::read(&options).and_then(|program| program.translate(&[]));
            let found =
                translation.map_err(|error| error.to_string()).and_then(|it| interpreted_checksum(&it.model, seed));
            assert_eq!(found, Ok(expected), "seed {seed}, {:?}:\n{source}", options.data_model);
        }
    }
}
