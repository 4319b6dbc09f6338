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
    /// The typedefs at file scope that say `signed`, with their units.
    pub signed_typedefs: FxHashSet<(usize, &'a str)>,
}
