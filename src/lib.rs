//! A verifier for C programs and Petri nets.
//!
//! [`load::load`] reads files and properties into a model, [`verify::verify`] decides the properties, and a
//! [`report::Report`] puts the decisions in the user's terms.

pub mod load;
pub mod nets;
pub mod replay;
pub mod report;
pub mod source;
pub mod states;
pub mod testgen;
pub mod verify;

pub use cverify_model::{Budget, Check, Model, Stop, Verdict};
