//! Expressions, from names and literals to calls.

mod assign;
mod call;
mod convert;
mod expression;
pub mod floats;
mod lanes;
mod literals;
mod operators;
mod order;
mod precision;
mod rounding;
