//! The state of translating one function.

use std::rc::Rc;

use cverify_model::{self as model, Expr, FileId, Mark, MarkId, Model, Procedure, Sort};
use indexmap::IndexSet;
use rustc_hash::{FxBuildHasher, FxHashMap, FxHashSet};

use super::Facts;
use super::access::Spot;
use super::layout::Layout;
use super::operators::sort_of;
use super::pattern::Pattern;
use super::solver::SiteId;
use super::step::Builder;
use super::temporaries::Temporaries;
use crate::ir::{Function, FunctionId, ObjectId, Scalar, Span, TempId};

/// What all functions add to.
pub struct Output {
    pub model: Model,
    pub marks: IndexSet<Mark, FxBuildHasher>,
    pub assumptions: IndexSet<String, FxBuildHasher>,
    /// The variables with an atomic access that is no [`Atomicity::Locking`](crate::ir::Atomicity::Locking).
    pub atomics: FxHashSet<model::VarId>,
    /// The variable that fences read.
    pub fences: Option<model::VarId>,
}

pub struct Translator<'a> {
    pub facts: &'a Facts<'a>,
    pub layout: &'a Layout,
    pub output: &'a mut Output,
    pub id: FunctionId,
    pub function: &'a Function,
    pub builder: Builder,
    pub temporaries: Temporaries,
    /// Of the scalars that have been accessed by name, as most are again and again.
    pub known_spots: FxHashMap<(ObjectId, Pattern), Rc<[Spot]>>,
    /// The read-only locals whose initialisers are being translated.
    pub initialising: FxHashSet<ObjectId>,
    /// Accesses are checked and recorded, as they are not in properties and initial values.
    pub runs: bool,
    /// While the condition of a wait is translated: a guessed event for each changing cell that it reads.
    pub awaited_changes: Option<Vec<model::Input>>,
}

pub fn model_span(span: Span) -> model::Span {
    model::Span { file: FileId(span.file), line: span.line, column: span.column }
}

impl<'a> Translator<'a> {
    pub fn new(facts: &'a Facts<'a>, layout: &'a Layout, output: &'a mut Output, id: FunctionId) -> Self {
        let function = &facts.program.functions[id];
        let procedure = Procedure {
            name: function.name.to_string(),
            results: function.result.map(sort_of).into_iter().collect(),
            library: function.library,
            ..Procedure::default()
        };
        let mut temporaries = Temporaries::default();
        for (temp, &scalar) in TempId::enumerate(&function.temporaries) {
            let held = facts.points_to.held_by_temporary(id, temp);
            temporaries.declare(sort_of(scalar), scalar == Scalar::Pointer, layout.is_root(sort_of(scalar), held));
        }
        let builder = Builder::new(procedure, model_span(function.span));
        Translator {
            facts,
            layout,
            output,
            id,
            function,
            builder,
            temporaries,
            known_spots: FxHashMap::default(),
            initialising: FxHashSet::default(),
            runs: true,
            awaited_changes: None,
        }
    }

    /// Evaluates something that is no part of the run, in the open step.
    pub fn observed<T>(&mut self, work: impl FnOnce(&mut Self) -> T) -> T {
        let outer = std::mem::replace(&mut self.runs, false);
        let result = work(self);
        self.runs = outer;
        result
    }

    /// Does something that must not be split, in the open step if it fits there and in a new one otherwise.
    pub fn operation<T>(&mut self, mut work: impl FnMut(&mut Self) -> T) -> T {
        let checkpoint = self.builder.begin_operation();
        let result = work(self);
        if !self.builder.must_repeat(checkpoint) {
            return result;
        }
        self.builder.begin_operation();
        work(self)
    }

    /// Does part of an operation only when a condition holds.
    pub fn when<T>(&mut self, condition: Expr, work: impl FnOnce(&mut Self) -> T) -> T {
        let outer = self.builder.condition;
        self.builder.condition = outer.and(condition);
        let result = work(self);
        self.builder.condition = outer;
        result
    }

    /// An expression that [`Builder::recall`] turns into the present value of `value` in any later step.
    pub fn keep(&mut self, value: Expr) -> Expr {
        if value.is_closed() { value } else { self.remember(value, false) }
    }

    /// A new temporary with this value. A `root` keeps the block that it points into from being lost.
    pub fn remember(&mut self, value: Expr, root: bool) -> Expr {
        let temporary = self.temporaries.declare(value.sort(), root, root);
        self.builder.set(temporary, value);
        temporary
    }

    pub fn temporary(&self, temp: TempId) -> Expr {
        self.temporaries.get(temp.index())
    }

    pub fn arbitrary(&mut self, sort: Sort) -> Expr {
        self.builder.input(model::Input::unnamed(sort))
    }

    /// `None` for the library's own functions, which no property names.
    pub fn mark_id(&self, mark: &Mark) -> Option<MarkId> {
        self.output.marks.get_index_of(mark).map(MarkId::new)
    }

    pub fn mark(&mut self, mark: Mark) {
        self.mark_id(&mark).into_iter().for_each(|mark| self.builder.mark(mark));
    }

    pub fn take_for_granted(&mut self, assumption: &str) {
        self.output.assumptions.insert(assumption.into());
    }

    pub fn describe(&self, site: SiteId) -> String {
        super::names::describe(self.facts.program, self.facts.points_to.site(site).origin)
    }
}
