//! From the IR to the model: where memory lives, and what makes a step.
//!
//! The program is first inlined and simplified. A points-to analysis then says what each access may touch, an escape
//! analysis how long and how widely each object is known, and the accesses themselves cut memory into the cells that
//! become variables. Last, each function is fused into the steps of a procedure.

mod access;
mod address;
mod alignment;
mod bit_fields;
mod calls;
mod cells;
mod changes;
mod contracts;
mod control;
mod entry;
mod escape;
mod initial;
mod inline;
mod instructions;
mod integers;
mod layout;
mod lifetime;
mod names;
mod offsets;
mod operators;
mod order;
mod outside;
mod path;
mod pattern;
mod pointers;
mod points_to;
mod ranges;
mod rebinding;
mod reuse;
mod simplify;
mod solver;
mod step;
mod stored_offsets;
mod structure;
mod sum;
mod tearing;
mod temporaries;
mod translator;
mod turns;
mod uninit;
mod uninitialised_pointers;
mod untraced;
mod values;
mod walk;

use cverify_model::{Fairness, FileId, Mark, Model, ProcedureId};
use indexmap::IndexSet;
use rustc_hash::{FxBuildHasher, FxHashSet};

use self::cells::Cells;
use self::escape::Escape;
use self::layout::Layout;
use self::points_to::PointsTo;
use self::structure::{Structure, Threads};
use self::translator::{Output, Translator};
pub use self::uninit::{shadowed, without_shadows};
use crate::ir::{Defined, Expr, FunctionId, Instruction, ObjectId, PROBED, Program, Shape, Span, Text};
use crate::syntax::contracts::AT_CALL;
use crate::{Options, Translation, UserFunction};

/// What the analyses found.
struct Facts<'a> {
    program: &'a Program,
    points_to: &'a PointsTo<'a>,
    structure: Structure,
    escapes: Vec<Escape>,
    cells: Cells,
    changes: changes::Changes,
    carried: rebinding::Carried,
    /// The sites of pointers that may be stored to in part, and so lie elsewhere than the analysis says.
    held_in_pieces: FxHashSet<solver::SiteId>,
    library_statics: FxHashSet<ObjectId>,
    /// For each function that can run.
    procedures: Vec<Option<ProcedureId>>,
    options: &'a Options,
}

pub fn translate(program: Program, options: &Options) -> Translation {
    let (once, binders) = rebinding::bound_once(&program).unzip();
    let binders = binders.unwrap_or_default();
    let once = once.and_then(|once| translate_unless(once, options, &binders, |facts| !facts.carried.is_empty()));
    once.or_else(|| translate_unless(program, options, &binders, |_| false)).expect("nothing objects")
}

fn translate_unless(
    mut program: Program,
    options: &Options,
    binders: &FxHashSet<Text>,
    objects: impl Fn(&Facts) -> bool,
) -> Option<Translation> {
    contracts::apply(&mut program, options.contracts);
    let marks = all_marks(&program);
    let inline::Expanded { library_statics, entry_locals } = inline::expand(&mut program);
    simplify::simplify(&mut program);
    stored_offsets::expect(&mut program);
    if options.checks_memory {
        entry::end_locals(&mut program, &entry_locals, options.checks_leaks);
    }
    let program = &program;
    let trusted = options.trusts_uninitialised_pointers.then(|| uninitialised_pointers::holders(program));
    let points_to = &PointsTo::analyse(program, trusted.as_ref());
    let structure = structure::analyse(program, points_to);
    let escapes = escape::analyse(program, points_to, &structure, options);
    let cells = Cells::cut(program, points_to, &structure, &escapes, options);
    let pieces =
        cells.classes.iter().filter(|class| class.written && class.cells.width * 8 < program.pointer_bits.into());
    let held_in_pieces = pieces.flat_map(|class| class.held(points_to)).collect();
    let mut numbers = (0..).map(ProcedureId);
    let runs = structure.functions.iter().map(|runs| runs.threads != Threads::None);
    let procedures = runs.map(|runs| if runs { numbers.next() } else { None }).collect();
    let carried = rebinding::Carried::of(program, points_to, &structure, &cells, binders);
    let changes = changes::find(program, points_to, &cells);
    let facts = Facts {
        program,
        points_to,
        structure,
        escapes,
        cells,
        changes,
        carried,
        held_in_pieces,
        library_statics,
        procedures,
        options,
    };
    if objects(&facts) {
        return None;
    }

    let mut model = Model {
        files: program.files.clone(),
        constants: enumerators(program),
        processes: facts.procedures[program.start].into_iter().collect(),
        fairness: Fairness { weak: true, recurring: Vec::new() },
        ..Model::default()
    };
    let layout = Layout::new(&facts, &mut model);
    model.symbols = names::symbols(&facts, &layout);
    model.environment = program.is_module.then(|| "the kernel".into());
    model.records = names::records(&facts, &layout, &model);
    let mut output =
        Output { model, marks, assumptions: IndexSet::default(), atomics: FxHashSet::default(), fences: None };
    initial::initialise(&facts, &layout, &mut output);
    for function in FunctionId::range(program.functions.len()).filter(|&id| facts.procedures[id].is_some()) {
        let procedure = Translator::new(&facts, &layout, &mut output, function).procedure();
        output.model.procedures.push(procedure);
    }
    let mut observer = Translator::new(&facts, &layout, &mut output, program.start);
    let atoms = program.atoms.iter().map(|atom| observer.observed(|this| this.value(atom)).is_nonzero()).collect();
    let Output { mut model, marks, assumptions, atomics, .. } = output;
    let locations = model.procedures.iter_mut().flat_map(|procedure| &mut procedure.locations);
    locations.flat_map(|at| &mut at.accesses).for_each(|access| access.relaxed &= atomics.contains(&access.variable));
    if options.checks_uninit {
        uninit::instrument(&mut model, &layout.unwritten(&facts));
    }
    if options.has_one_core() {
        turns::take_turns(&mut model);
    }
    (model.marks, model.assumptions) = (marks.into_iter().collect(), assumptions.into_iter().collect());
    let running =
        program.functions.iter().zip(&facts.procedures).filter(|(it, procedure)| !it.library && procedure.is_some());
    let running: FxHashSet<_> = running.map(|(function, _)| &function.name).collect();
    let function = |defined: &Defined| UserFunction {
        name: defined.name.to_string(),
        is_called: running.contains(&defined.name),
        is_exposed: defined.is_exposed,
    };
    Some(Translation {
        model,
        atoms,
        functions: program.defined.iter().map(function).collect(),
        is_module: program.is_module,
        gaps: program.gaps.clone(),
    })
}

fn line_mark(span: Span) -> Mark {
    Mark::Line(FileId(span.file), span.line)
}

/// Every place that a property may name, whether or not a run gets there.
fn all_marks(program: &Program) -> IndexSet<Mark, FxBuildHasher> {
    let dead = &program.dead_code;
    let mut marks: IndexSet<_, _> = dead.statements.iter().copied().map(line_mark).collect();
    marks.extend(dead.labels.iter().map(|label| Mark::Label(label.to_string())));
    // Of the library's functions, only those that the user's code names.
    let users = || program.functions.iter().filter(|function| !function.library || function.name.starts_with(AT_CALL));
    let mut names: FxHashSet<_> = users().map(|function| &function.name).chain(&dead.functions).collect();
    let initial_values = program.objects.iter().flat_map(|object| object.initial_values()).map(|(_, value)| value);
    for expr in walk::nodes(users().flat_map(walk::expressions).chain(initial_values)) {
        if let Expr::Function(function) = *expr {
            names.insert(&program.functions[function].name);
        }
    }
    for name in names {
        if !name.starts_with("__cverify") && !program.called_in_place.contains(name) {
            marks.extend([Mark::Call(name.to_string()), Mark::Return(name.to_string())]);
        }
    }
    let is_milestone = |it: &Instruction| matches!(it, Instruction::Entering(name) if **name == *PROBED);
    marks.extend(
        program.functions.iter().flat_map(walk::instructions).any(is_milestone).then(|| Mark::Call(PROBED.into())),
    );
    let blocks = program.functions.iter().filter(|function| !function.library).flat_map(|function| &function.blocks);
    for (instruction, span) in blocks.flat_map(|block| &block.instructions) {
        match instruction {
            Instruction::Statement => _ = marks.insert(line_mark(*span)),
            Instruction::Label(label) => _ = marks.insert(Mark::Label(label.to_string())),
            _ => {}
        }
    }
    marks.sort_unstable();
    marks
}

fn enumerators(program: &Program) -> Vec<(String, i128)> {
    let constants = program.shapes.iter().flat_map(|shape| match shape {
        Shape::Enum { constants, .. } => &constants[..],
        _ => &[],
    });
    let mut seen = FxHashSet::default();
    constants.filter(|(name, _)| seen.insert(name)).map(|(name, value)| (name.to_string(), *value)).collect()
}
