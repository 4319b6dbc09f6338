//! What lowering has built so far. Nothing here lowers, or knows the code that does.

mod body;
mod declared;
mod initial;
mod jumps;
mod kernel;
mod program;
mod scope;
mod shapes;
mod startup;
mod symbol;
mod symbols;
mod types;
mod value;

pub use body::*;
pub use declared::*;
pub use initial::*;
pub use jumps::*;
pub use kernel::*;
pub use program::*;
pub use scope::*;
pub use startup::*;
pub use symbol::*;
pub use symbols::*;
pub use types::*;
pub use value::*;
