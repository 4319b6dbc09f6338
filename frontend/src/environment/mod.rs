//! Writes the kernel around a driver, as C.
//!
//! The hand-written models in `c-models/linux` cover what carries meaning. Every other function that the driver calls
//! gets a body from its prototype, the [`Table`] and the kernel's conventions; a registration gets threads that call what
//! the driver registered; and the kernel's objects get values for the members that the driver reads. The text is written
//! in rounds, since lowering one round shows what the next must supply. Objects come last, when all their readers are known.

mod bus;
mod calls;
mod driver;
mod exports;
mod files;
mod functions;
mod module;
mod objects;
mod paths;
mod table;
mod text;
mod tree;
mod usage;
mod writes;

use indexmap::IndexSet;
use rustc_hash::FxHashSet;

use crate::ir::Text;
use crate::lower::types::Type;
pub use driver::Driver;
pub use module::{LOAD, Module, PREPARE, Static, UNLOAD};
pub use table::Table;
use text::Code;
pub use text::words;
pub use tree::check_tree;
pub use usage::{Carrier, Member, Test, Usage};

/// A function or variable that the program uses and nothing defines.
#[derive(Default)]
pub struct Wanted {
    pub name: Text,
    pub ty: Type,
    /// Empty where the prototype has none.
    pub parameters: Vec<Text>,
    pub noreturn: bool,
}

impl Wanted {
    /// Whether it waits until all other functions are written.
    pub fn is_object(&self) -> bool {
        self.ty.signature().is_none() || objects::is_maker(&self.name)
    }
}

/// What the rounds so far have written.
#[derive(Default)]
pub struct Environment {
    pub text: String,
    /// The members that the C of rows names, and those that it assigns to, of whatever struct.
    named: FxHashSet<String>,
    assigned: FxHashSet<String>,
    makers: FxHashSet<String>,
    /// Numbers the helper functions, the ranges of outside memory and the rounds that prepare objects.
    helpers: usize,
    ranges: usize,
    preparations: usize,
}

/// One round in the writing.
struct Writer<'w> {
    driver: &'w Driver<'w>,
    state: &'w mut Environment,
    code: Code,
}

impl Environment {
    /// The next round's text, which defines what is wanted.
    pub fn supply(&mut self, driver: &Driver, wanted: &[Wanted]) -> String {
        // A row can assign a member by way of another function's row.
        let mut names: IndexSet<String> = wanted.iter().map(|function| function.name.to_string()).collect();
        for done in 0.. {
            let Some(row) = names.get_index(done).map(|name| driver.table.function(name)) else { break };
            for code in row.before.iter().chain(&row.effect) {
                let assigned = text::members(code).filter(|(_, assigns)| *assigns);
                self.assigned.extend(assigned.map(|(name, _)| name.to_string()));
                names.extend(words(code).filter(|word| code.contains(&format!("{word}("))).map(String::from));
            }
        }
        self.round(driver, |writer| match wanted.iter().all(Wanted::is_object) {
            true => writer.objects(wanted),
            false => wanted.iter().for_each(|function| writer.function(function)),
        })
    }

    /// The first round's text.
    pub fn begin(&mut self, driver: &Driver, module: &Module) -> String {
        self.round(driver, |writer| writer.module(module))
    }

    fn round(&mut self, driver: &Driver, write: impl FnOnce(&mut Writer)) -> String {
        let mut writer = Writer { driver, state: self, code: Code::default() };
        write(&mut writer);
        let mut whole = writer.maker_declarations();
        whole.append(&writer.code);
        let text = whole.laid_out();
        self.text += &text;
        text
    }
}

impl Writer<'_> {
    /// A new name for a function or struct that helps `owner`.
    fn helper(&mut self, owner: &str) -> String {
        self.state.helpers += 1;
        format!("__cverify_{}_{}", owner.trim_start_matches('_'), self.state.helpers)
    }

    /// A pointer to memory of unknown layout and extent.
    fn outside(&mut self) -> String {
        self.state.ranges += 1;
        format!("__cverify_outside({})", self.state.ranges)
    }
}
