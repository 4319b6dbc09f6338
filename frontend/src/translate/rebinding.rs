//! Whether binding a second device could differ from binding the first.
//!
//! Each binding gets fresh objects, so only a static variable can carry anything over. If the first binding writes none,
//! the next starts as it did, and one stands for any number.

use rustc_hash::FxHashSet;

use super::Facts;
use super::path::Path;
use super::structure::{Touch, reached_from};
use super::walk;
use crate::ir::{Block, Expr, FURTHER_BINDINGS, Function, FunctionId, Instruction, Program, Storage, Terminator, Text};
use crate::syntax::SHIPPED;

/// Every callback gives back the locks that it takes, or violates `locking`.
const LOCKS: [&str; 4] = [
    "__cverify_state_mutex",
    "__cverify_state_raw_spinlock",
    "__cverify_state_rwlock_t",
    "__cverify_state_rw_semaphore",
];

/// The program with one binding of each driver, and the names of the threads that bind. `None` if it has no others.
pub fn bound_once(program: &Program) -> Option<(Program, FxHashSet<Text>)> {
    let binds_again = |function: &Function| function.name.starts_with(FURTHER_BINDINGS);
    let is_such = |callee: &Expr| matches!(callee, Expr::Function(id) if binds_again(&program.functions[*id]));
    let threads = program.functions.iter().filter(|it| walk::instructions(it).filter_map(walk::callee).any(is_such));
    let threads: FxHashSet<Text> = threads.map(|function| function.name.clone()).collect();
    let mut once = (!threads.is_empty()).then(|| program.clone())?;
    for function in once.functions.iter_mut().filter(|function| binds_again(function)) {
        function.blocks =
            vec![Block { instructions: Vec::new(), terminator: (Terminator::Return(None), function.span) }];
    }
    Some((once, threads))
}

/// Whether these threads, or those that they start, may write a static variable of the driver's.
pub fn keeps_state(Facts { program, points_to, structure, .. }: &Facts, threads: &FxHashSet<Text>) -> bool {
    let roots = FunctionId::enumerate(&program.functions).filter(|(_, function)| threads.contains(&function.name));
    let (is_reached, mut keeps) = (reached_from(program, points_to, roots.map(|(id, _)| id)), false);
    structure.for_each_touch(program, |touch, function, _| {
        let address = match touch {
            Touch::Scalar { place, .. } if place.record.as_deref().is_some_and(|tag| LOCKS.contains(&tag)) => return,
            Touch::Scalar { place, stored: Some(_) } => &place.address,
            Touch::Other(
                Instruction::Copy { to, .. } | Instruction::Fill { to, .. } | Instruction::Havoc { to, .. },
            ) => to,
            _ => return,
        };
        let mut objects = points_to.sites_of(Path::to_start(address).base).filter_map(|site| points_to.object_of(site));
        keeps |= is_reached[function]
            && objects.any(|object| {
                let is_drivers =
                    !program.files[object.span.file as usize].starts_with(SHIPPED) && !object.is_undefined();
                is_drivers && !object.read_only && matches!(object.storage, Storage::Static(_))
            });
    });
    keeps
}
