//! Splits each array that is only read at constant indices into one scalar for each of them.

use std::collections::{BTreeMap, BTreeSet};

use cverify_model::{Edge, Expr, Kind, Sort, VarId, Variable};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::tuning::{MAX_CELLS, MAX_CELLS_WITH_COMPUTED_STORES};
use crate::{Flat, Source};

#[derive(Default)]
struct Usage {
    indices: BTreeSet<u128>,
    has_computed_stores: bool,
    is_used_whole: bool,
}

#[derive(Default)]
struct Survey {
    /// By array variable or array input.
    usage: BTreeMap<Expr, Usage>,
    seen: FxHashSet<Expr>,
    seen_read: FxHashSet<(Expr, Option<u128>)>,
}

impl Survey {
    /// An expression whose whole value is used.
    fn value(&mut self, expr: Expr) {
        if expr.is_closed() || !self.seen.insert(expr) {
            return;
        }
        match expr.kind() {
            Kind::Select(array, index) if index.as_const().is_some() => self.array(array, index.as_const(), None),
            _ if expr.is_free_leaf() && expr.sort().is_array() => {
                self.usage.entry(expr).or_default().is_used_whole = true
            }
            kind => kind.operands().for_each(|operand| self.value(operand)),
        }
    }

    /// An array that is read at one index, or assigned to `target`.
    fn array(&mut self, array: Expr, index: Option<u128>, target: Option<Expr>) {
        if array.is_closed() || (target.is_none() && !self.seen_read.insert((array, index))) {
            return;
        }
        match array.kind() {
            Kind::Store(before, at, element) => {
                if let Some(target) = target {
                    self.usage.entry(target).or_default().has_computed_stores |= !at.is_closed();
                }
                self.value(at);
                self.value(element);
                self.array(before, index, target);
            }
            Kind::Ite(condition, then, otherwise) => {
                self.value(condition);
                self.array(then, index, target);
                self.array(otherwise, index, target);
            }
            Kind::Var(_) | Kind::Input(_) if index.is_some() || target == Some(array) => {
                self.usage.entry(array).or_default().indices.extend(index);
            }
            _ => self.value(array),
        }
    }

    fn edge(&mut self, edge: &Edge) {
        self.value(edge.guard);
        for &(variable, value) in &edge.assignments {
            match value.sort() {
                sort @ Sort::Array { .. } => self.array(value, None, Some(Expr::var(variable, sort))),
                _ => self.value(value),
            }
        }
    }

    fn splittable(self) -> impl Iterator<Item = (Expr, BTreeSet<u128>)> {
        let fits = |usage: &Usage| {
            let limit = if usage.has_computed_stores { MAX_CELLS_WITH_COMPUTED_STORES } else { MAX_CELLS };
            !usage.is_used_whole && usage.indices.len() <= limit
        };
        self.usage.into_iter().filter(move |(_, usage)| fits(usage)).map(|(array, usage)| (array, usage.indices))
    }
}

pub fn split(flat: &mut Flat) {
    let mut survey = Survey::default();
    flat.system.edges().for_each(|edge| survey.edge(edge));
    flat.expressions_outside_edges().into_iter().for_each(|expr| survey.value(expr));
    let kept_whole = flat.system.heap.iter().flat_map(|heap| heap.variables()).chain(flat.pinned.iter().copied());
    kept_whole.for_each(|variable| survey.value(flat.system.var(variable)));
    let mut splitter = Splitter::default();
    for (array, indices) in survey.splittable() {
        let Some(variable) = array.as_var() else { continue };
        let cells = indices.into_iter().map(|index| (index, add_cell(flat, variable, index)));
        splitter.cells.insert(array, cells.collect());
    }
    if !splitter.cells.is_empty() {
        for edge in flat.system.processes.iter_mut().flat_map(|process| &mut process.edges) {
            edge.assignments =
                edge.assignments.iter().flat_map(|&(variable, value)| splitter.assignment(variable, value)).collect();
        }
        flat.map_expressions(&mut |expr| splitter.rewrite(expr));
    }
    flat.system.processes.iter_mut().flat_map(|process| &mut process.edges).for_each(split_inputs);
}

fn add_cell(flat: &mut Flat, array: VarId, index: u128) -> Expr {
    let whole = &flat.system.variables[array];
    let Sort::Array { index: index_width, element } = whole.sort else { unreachable!("only arrays are split") };
    let cell = Variable {
        name: if index >> 32 == 0 { format!("{}[{index}]", whole.name) } else { format!("{}[{index:#x}]", whole.name) },
        sort: Sort::Bits(element),
        initial: whole.initial.map(|initial| initial.select(Expr::bits(index, index_width))),
        length: None,
        ..whole.clone()
    };
    let source = flat.sources[array].map(|source| Source { cell: Some(index), ..source });
    let cell = flat.add_variable(cell, source);
    if let Some(owner) = flat.system.processes.iter_mut().find(|process| process.locals.contains(&array)) {
        owner.locals.push(cell);
    }
    flat.system.var(cell)
}

/// An uninitialised local array is an array input; most engines do far better with scalar ones.
fn split_inputs(edge: &mut Edge) {
    if !edge.inputs.iter().any(|sort| sort.is_array()) {
        return;
    }
    let mut survey = Survey::default();
    survey.edge(edge);
    let mut splitter = Splitter::default();
    let mut wholes = FxHashMap::default();
    for (array, indices) in survey.splittable() {
        let (Kind::Input(_), Sort::Array { index: index_width, element }) = (array.kind(), array.sort()) else {
            continue;
        };
        let mut whole = Expr::zero(array.sort());
        for index in indices {
            let cell = Expr::input(edge.inputs.len() as u32, Sort::Bits(element));
            edge.inputs.push(cell.sort());
            splitter.cells.entry(array).or_default().insert(index, cell);
            whole = whole.store(Expr::bits(index, index_width), cell);
        }
        wholes.insert(array, whole);
    }
    edge.map_expressions(&mut |expr| splitter.rewrite(expr));
    let original_inputs = edge.origin.iter_mut().flat_map(|origin| &mut origin.inputs);
    original_inputs.for_each(|input| *input = input.substitute(|leaf| wholes.get(&leaf).copied()));
}

#[derive(Default)]
struct Splitter {
    cells: FxHashMap<Expr, BTreeMap<u128, Expr>>,
    done: FxHashMap<Expr, Expr>,
}

impl Splitter {
    /// For a split array, the assignments to its cells; their values are still to be rewritten.
    fn assignment(&self, variable: VarId, value: Expr) -> Vec<(VarId, Expr)> {
        let array = Expr::var(variable, value.sort());
        let (Some(cells), Sort::Array { index: width, .. }) = (self.cells.get(&array), value.sort()) else {
            return vec![(variable, value)];
        };
        let changed = cells.iter().map(|(&index, cell)| (cell, Expr::bits(index, width)));
        let changed = changed.filter(|&(_, index)| value.select(index) != array.select(index));
        changed.filter_map(|(cell, index)| Some((cell.as_var()?, value.select(index)))).collect()
    }

    fn rewrite(&mut self, expr: Expr) -> Expr {
        if expr.is_closed() {
            return expr;
        }
        if let Some(&rewritten) = self.done.get(&expr) {
            return rewritten;
        }
        let rewritten = match expr.kind() {
            Kind::Select(array, index) if index.as_const().is_some() => self.cell(array, index),
            _ => None,
        }
        .unwrap_or_else(|| expr.map_operands(|operand| self.rewrite(operand)));
        self.done.insert(expr, rewritten);
        rewritten
    }

    fn cell(&mut self, array: Expr, index: Expr) -> Option<Expr> {
        match array.kind() {
            Kind::Store(before, at, element) => {
                Some(self.rewrite(at).equals(index).ite(self.rewrite(element), self.rewrite(before.select(index))))
            }
            Kind::Ite(condition, then, otherwise) => Some(
                self.rewrite(condition).ite(self.rewrite(then.select(index)), self.rewrite(otherwise.select(index))),
            ),
            _ => self.cells.get(&array)?.get(&index.as_const()?).copied(),
        }
    }
}
