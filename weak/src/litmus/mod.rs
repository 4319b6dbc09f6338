//! herd's litmus tests in C, for the kernel and for C11.
//!
//! As in herd, dependencies are syntactic, and an access is atomic by its operation and not by its type.

mod operations;
mod parse;
mod paths;
mod search;
#[cfg(test)]
mod tests;
mod tokens;

use std::collections::BTreeMap;

pub use search::{Execution, GaveUp, Goal, search};

/// With a byte's position in the text.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{message}")]
pub struct SyntaxError {
    pub offset: usize,
    pub message: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Value {
    Number(i64),
    /// Of the location with this number.
    Address(usize),
}

#[derive(Clone, Debug)]
pub struct Test {
    /// With their first values. The elements of an array follow each other.
    pub locations: Vec<(String, Value)>,
    threads: Vec<Thread>,
    /// The final states that count, and those that the test is about.
    filter: Condition,
    wanted: Condition,
    /// The last clause, as it is written.
    pub clause: String,
    /// It uses C11's atomics and none of the kernel's.
    pub is_c11: bool,
}

#[derive(Clone, Debug, Default)]
struct Thread {
    registers: BTreeMap<String, Value>,
    body: Vec<Statement>,
}

#[derive(Clone, Debug)]
enum Statement {
    /// With its position in the text.
    Do(Expression, usize),
    If(Expression, usize, [Vec<Statement>; 2]),
}

#[derive(Clone, Debug)]
enum Expression {
    Constant(Value),
    Register(String),
    Dereference(Box<Expression>),
    Binary(&'static str, Box<[Expression; 2]>),
    Assign(Box<[Expression; 2]>),
    Call(operations::Operation, Vec<Expression>),
}

#[derive(Clone, Debug)]
enum Observed {
    Constant(Value),
    Register(usize, String),
    Location(usize),
}

#[derive(Clone, Debug)]
enum Condition {
    /// True if there are none.
    All(Vec<Condition>),
    Not(Box<Condition>),
    Equal(Observed, Observed),
}

impl Test {
    pub fn read(text: &str) -> Result<Test, SyntaxError> {
        parse::parse(text)
    }

    pub fn show(&self, value: Value) -> String {
        match value {
            Value::Number(number) => number.to_string(),
            Value::Address(location) => format!("&{}", self.locations[location].0),
        }
    }
}

impl Condition {
    /// `None` while that depends on something that is not known yet.
    fn truth(&self, value: &impl Fn(&Observed) -> Option<Value>) -> Option<bool> {
        match self {
            Condition::All(parts) => {
                let truths: Vec<_> = parts.iter().map(|part| part.truth(value)).collect();
                if truths.contains(&Some(false)) {
                    Some(false)
                } else {
                    truths.iter().all(Option::is_some).then_some(true)
                }
            }
            Condition::Not(of) => of.truth(value).map(|truth| !truth),
            Condition::Equal(left, right) => Some(value(left)? == value(right)?),
        }
    }
}
