//! The hierarchical transition model, its properties and traces, and the reference interpreter.
//!
//! Front ends produce a [`Model`]. Checkers work on a [`System`], the flat form of a model for one property, and
//! answer with an [`Outcome`]. Every run that they find goes back through the [`interpreter`], the only maker of a
//! [`Trace`].

mod budget;
mod evidence;
pub mod expr;
pub mod float;
mod flow;
mod heap;
mod ids;
pub mod interpreter;
mod model;
mod order;
mod property;
pub mod system;
pub mod text;
mod trace;
mod tuning;
mod validate;

pub use budget::{Budget, Stop};
pub use evidence::*;
pub use expr::{ArrayValue, BinaryOp, Expr, Kind, Sort, Value};
pub use heap::{BLOCK_BITS, Heap, OFFSET_BITS, POINTER_BITS};
pub use ids::{EdgeId, FileId, Id, LocationId, MarkId, ProcedureId, ProcessId, TransitionId, VarId};
pub use model::*;
pub use order::{Order, Ordering};
pub use property::{Check, Connective, Ctl, Fairness, Ltl, Path, Property, Specification};
pub use system::{BoundReached, Edge, Goal, Node, NodeKind, Process, Query, System};
pub use trace::*;
pub use validate::InvalidModel;
