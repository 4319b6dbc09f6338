//! Declarations and definitions: their types, names and initial values.

mod attributes;
mod constants;
pub mod declarator;
mod function;
mod initializer;
mod locals;
mod nested;
pub mod records;
mod scope;
mod specifiers;
