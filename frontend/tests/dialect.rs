//! Runs the programs in `dialect/`, which check themselves, on the reference interpreter.

use std::path::Path;

use cverify_frontend::{DataModel, Options, Program};
use cverify_model::interpreter::Interpreter;
use cverify_model::{Check, Move, Value};

fn run(name: &str) {
    for (data_model, overflow_faults) in [(DataModel::Lp64, true), (DataModel::Lp64, false), (DataModel::Ilp32, true)] {
        let files = vec![Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/dialect").join(name)];
        let program = Program::read(&Options { files, data_model, overflow_faults, ..Options::default() }).unwrap();
        let model = program.translate(&[]).unwrap().model;
        model.validate().unwrap();
        let interpreter = Interpreter::new(&model);
        let mut state = interpreter.start(&[]).unwrap();
        while !interpreter.has_ended(&state) {
            let place = format!("{} ({data_model:?})", model.place(interpreter.location(&state, 0).unwrap().span));
            for check in [Check::Assert, Check::Memory, Check::Overflow] {
                assert_eq!(interpreter.fault(&state, check).map(|(_, fault)| &fault.message), None, "{place}");
            }
            let mut moves = interpreter.transitions(&state, 0).map(|(transition, step)| Move {
                thread: 0,
                transition,
                inputs: step.inputs.iter().map(|input| Value::zero(input.sort)).collect(),
            });
            let next = moves.find(|step| interpreter.check(&state, step).is_ok());
            drop(moves);
            interpreter.step(&mut state, &next.unwrap_or_else(|| panic!("stuck at {place}"))).unwrap();
        }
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
