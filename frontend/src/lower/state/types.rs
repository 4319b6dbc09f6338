//! What is known of types beside the types themselves.

use std::rc::Rc;

use rustc_hash::FxHashSet;

use super::declared::Attributes;
use super::shapes::Shapes;
use crate::lower::types::Record;

#[derive(Default)]
pub struct TypeTable<'a> {
    pub shapes: Shapes,
    /// The structs and unions whose attributes affect their layout.
    pub records: Vec<(Rc<Record>, Attributes<'a>)>,
    pub defined: DefinedRecords,
    /// The typedefs at file scope that say `signed`, with their units.
    pub signed_typedefs: FxHashSet<(usize, &'a str)>,
}

/// Frees the records of a lowering at its end. Those that point to each other would keep each other for ever.
#[derive(Default)]
pub struct DefinedRecords(pub Vec<Rc<Record>>);

impl Drop for DefinedRecords {
    fn drop(&mut self) {
        for record in &self.0 {
            // SAFETY: no type leaves the lowering, which is being dropped.
            unsafe { record.forget_layout() };
        }
    }
}
