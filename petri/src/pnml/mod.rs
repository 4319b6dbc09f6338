//! The Petri Net Markup Language (ISO/IEC 15909-2).

mod read;
mod write;

pub use read::{read_net, read_pnml};
pub use write::write_pnml;
