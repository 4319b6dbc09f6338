//! Runs the programs in `dialect/`, which check themselves, on the reference interpreter.

mod common;

use std::path::Path;

use cverify_frontend::{DataModel, Options, PreprocessorFlag, Program};
use cverify_model::{Check, Value};

fn run(name: &str) {
    for (data_model, overflow_faults) in [(DataModel::Lp64, true), (DataModel::Lp64, false), (DataModel::Ilp32, true)] {
        let files = vec![Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/dialect").join(name)];
        let preprocessor = Vec::from_iter((name == "c23.c").then(|| PreprocessorFlag::Standard("c2x".into())));
        let options = Options { files, preprocessor, data_model, overflow_faults, ..Options::default() };
        let program = Program::read(&options).unwrap();
        let model = program.translate(&[]).unwrap().model;
        let ended = common::run(&model, &[Check::Assert, Check::Memory, Check::Overflow], Value::zero);
        assert_eq!(ended.err(), None, "{data_model:?}");
    }
}

#[test]
fn standard_c() {
    run("standard.c");
}

#[test]
fn gnu_c() {
    run("gnu.c");
}

#[test]
fn old_c() {
    run("old.c");
}

#[test]
fn layout() {
    run("layout.c");
}

#[test]
fn order_of_evaluation() {
    run("order.c");
}

#[test]
fn floating_point() {
    run("floats.c");
}

#[test]
fn c23_and_nested_functions() {
    run("c23.c");
}
