//! A verifier for C programs and Petri nets.

pub mod verify;
