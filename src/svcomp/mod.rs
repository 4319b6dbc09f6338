//! The files of the competition on software verification, SV-COMP: tasks, properties, and witnesses in format 2.0.

mod export;
mod property;
mod task;
mod validate;
mod witness;

pub use export::witness_of;
pub use property::Property;
pub use task::Task;
pub use validate::{Validation, validate};
pub use witness::Witness;

use crate::load::LoadError;
use crate::verify::InternalError;

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error(transparent)]
    Load(#[from] LoadError),
    #[error(transparent)]
    Internal(#[from] InternalError),
}
