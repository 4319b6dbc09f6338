//! How one binding of a device comes to stand for any number.
//!
//! Each binding gets fresh objects, so only a static variable, or a block that the module has allocated otherwise, can carry
//! anything over. If the first binding writes none, the next starts as it did. Otherwise the cells that it writes get any values
//! before it, and again and again after it, as a guess. That covers the other bindings, unless a thread which one has started
//! writes such a cell, since it may still run beside the next, or it frees such a block.

use std::collections::BTreeSet;

use cverify_model::{Input, Scope, Sort};
use rustc_hash::FxHashSet;

use super::Facts;
use super::access::index_bits;
use super::cells::{Cells, ClassId, aims};
use super::layout::{declare, hidden};
use super::offsets::Length;
use super::path::Path;
use super::pattern::Pattern;
use super::points_to::{Origin, PointsTo, length_of};
use super::solver::SiteId;
use super::structure::{Structure, Touch, run_by};
use super::translator::Translator;
use super::walk;
use crate::ir::{
    Atomicity, Block, Expr, FURTHER_BINDINGS, Function, FunctionId, Instruction, Lifetime, Program, Storage,
    Terminator, Text,
};
use crate::syntax::SHIPPED;

/// Follows [`Input::GUESS`] in the source of what other bindings leave in a variable.
pub const LEFT: &str = "what another binding leaves in a static variable";

const SERVICE: &str = "__cverify_service";

/// A callback gives back the locks that it takes, which is checked as it returns.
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

/// What one binding can leave to the next.
#[derive(Default)]
pub struct Carried {
    classes: BTreeSet<ClassId>,
    /// No values stand for it: a thread that the binding starts writes one of the classes, or the binding frees their block.
    is_uncovered: bool,
    has_locks: bool,
}

impl Carried {
    /// `threads` are those that bind.
    pub fn of(
        program: &Program,
        points_to: &PointsTo,
        structure: &Structure,
        cells: &Cells,
        threads: &FxHashSet<Text>,
    ) -> Self {
        let mut carried = Carried::default();
        if threads.is_empty() {
            return carried;
        }
        let roots = FunctionId::enumerate(&program.functions).filter(|(_, function)| threads.contains(&function.name));
        let roots: Vec<_> = roots.map(|(id, _)| id).collect();
        let [is_inside, is_later, is_elsewhere] = run_by(program, points_to, &roots);
        // The threads' arguments are the registration, which ends only after the last binding.
        let parameters = roots.iter().flat_map(|&root| &program.functions[root].parameters);
        let holders = parameters.filter_map(|parameter| points_to.object_site(parameter.0));
        let registration: FxHashSet<_> = holders.flat_map(|site| points_to.held_in(site, None)).collect();
        let outlasts = |site: SiteId| match points_to.site(site).origin {
            Origin::Object(object) => {
                let object = &program.objects[object];
                let is_own = !program.files[object.span.file as usize].starts_with(SHIPPED) && !object.is_undefined();
                is_own && !object.read_only && matches!(object.storage, Storage::Static(_))
            }
            Origin::Allocation { lifetime, function, .. } => {
                lifetime != Lifetime::Stack && is_elsewhere[function] && !registration.contains(&site)
            }
            _ => false,
        };
        structure.for_each_touch(program, |touch, function, _| match touch {
            _ if !is_inside[function] => {}
            Touch::Other(Instruction::Free { pointer, .. }) => {
                carried.is_uncovered |= points_to.sites_of(pointer).any(outlasts);
            }
            Touch::Scalar { place, .. } if place.record.as_deref().is_some_and(|tag| LOCKS.contains(&tag)) => {
                carried.has_locks |= points_to.sites_of(Path::to_start(&place.address).base).any(outlasts);
            }
            // Looking a registration up writes to all, as far as the points-to analysis can tell.
            Touch::Scalar { place, .. } if place.record.as_deref() == Some(SERVICE) => {}
            _ => {
                let Some((path, length)) = written_by(touch, program) else { return };
                for aim in aims(points_to, &path).iter().filter(|aim| outlasts(aim.site)) {
                    let range = match length {
                        None => aim.locate(path.piece, Length::Known(path.piece.width)),
                        Some(length) => aim.locate(Pattern::bytes(aim.reach(length).max(1)), length),
                    };
                    for class in range.into_iter().flat_map(|range| cells.overlapping(aim.site, range)) {
                        carried.classes.insert(class);
                        carried.is_uncovered |= is_later[function];
                    }
                }
            }
        });
        carried
    }

    pub fn is_empty(&self) -> bool {
        self.classes.is_empty() && !self.is_uncovered
    }
}

/// Where it writes, with the length if that is more than a scalar.
fn written_by<'a>(touch: Touch<'a>, program: &Program) -> Option<(Path<'a>, Option<Length>)> {
    let (to, bytes) = match touch {
        Touch::Scalar { place, stored: Some(_) } => return Some((Path::to_scalar(place, program.pointer_bits), None)),
        Touch::Other(Instruction::Copy { to, bytes, .. } | Instruction::Fill { to, bytes, .. }) => (to, Some(bytes)),
        Touch::Other(Instruction::Havoc { to, bytes }) => (to, bytes.as_ref()),
        _ => return None,
    };
    Some((Path::to_start(to), Some(length_of(bytes))))
}

impl Translator<'_> {
    pub fn require_bindings_covered(&mut self) {
        let Facts { carried, cells, options, .. } = self.facts;
        // Any bits stand for any pointer only where following a wrong one is a fault.
        let has_pointers =
            || carried.classes.iter().any(|&it| cells.classes[it].held(self.facts.points_to).next().is_some());
        let is_uncovered = carried.is_uncovered || (options.assume_defined && has_pointers());
        let reason = "a further binding of a driver that shares state between its devices, unless -DCVERIFY_PROBES bounds \
                      their number, is not modelled";
        self.builder.give_up(cverify_model::Expr::bool(is_uncovered), reason);
    }

    pub fn require_no_lasting_lock(&mut self) {
        let reason = "a further binding, after a return with a lock held, is not modelled";
        self.builder.give_up(cverify_model::Expr::bool(self.facts.carried.has_locks), reason);
    }

    /// Does to the static variables whatever other bindings may.
    pub fn stand_in_for_bindings(&mut self) {
        let Self { facts, layout, .. } = *self;
        let classes = facts.carried.classes.iter().filter(|_| !facts.carried.is_uncovered);
        for &variable in classes.flat_map(|&class| layout.classes[class].variables()) {
            let index = variable.sort().is_array().then(|| {
                let any = hidden("any_cell", Sort::Bits(index_bits(variable)), Scope::Global);
                declare(&mut self.output.model, cverify_model::Variable { initial: None, ..any })
            });
            self.operation(|this| {
                this.note_access(variable, index, true, Atomicity::Plain);
                let source = Some(format!("{}{LEFT}", Input::GUESS));
                let value = this.builder.input(Input { source, ..Input::unnamed(variable.sort()) });
                this.builder.assign(variable, value);
            });
        }
    }
}
