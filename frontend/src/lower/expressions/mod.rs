//! Expressions, from names and literals to calls.

mod assign;
mod call;
mod convert;
pub mod excess;
mod expression;
pub mod floats;
mod lanes;
mod literals;
mod operators;
mod order;
mod precision;
mod rounding;
