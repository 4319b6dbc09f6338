//! A verifier for C programs and Petri nets.
//!
//! [`load::load`] reads files and properties into a model, [`verify::verify`] decides the properties, and a
//! [`report::Report`] puts the decisions in the user's terms.
//!
//! `verify` joins its engines' threads and frees their expressions before it returns, so a process can call it any number
//! of times. What stays is one idle thread that interrupts Z3, and one copy of each distinct expression of the models.
//!
//! ```
//! use cverify::load::{Input, Statement, load};
//! use cverify::report::{Answer, Report};
//! use cverify::verify::{Options, verify};
//!
//! let mut input = Input::default();
//! input.program.files = vec!["c-examples/driver.c".into()];
//! input.statements = vec![Statement::Ctl("AG !reach(10)".into()), Statement::Ltl("G locked == 0".into())];
//! let model = load(&input)?.model;
//! let decisions = verify(&model, &Options::default(), &cverify::Budget::default())?;
//!
//! let report = Report::new(&input.program.files, &model, &decisions);
//! assert_eq!(report.results[0].verdict, Answer::Holds);
//! assert_eq!(report.results[1].verdict, Answer::Violated);
//! assert_eq!(report.results[1].trace.as_ref().unwrap().steps[0].function, "main");
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

pub mod load;
pub mod report;
mod tuning;
pub mod verify;

// These are public for the `cverify` command alone, and are not part of the API.
#[doc(hidden)]
pub mod nets;
#[doc(hidden)]
pub mod replay;
#[doc(hidden)]
pub mod source;
#[doc(hidden)]
pub mod states;
#[doc(hidden)]
pub mod svcomp;
#[doc(hidden)]
pub mod testgen;

pub use cverify_model::{Budget, Check, Model, Stop};
pub use verify::Verdict;
