//! From a symbolic state to a summary that forgets the numbers of blocks and the relations between values, and back.

use std::collections::{BTreeMap, BTreeSet};
use std::rc::Rc;

use cverify_model::{BLOCK_BITS, Expr, Heap, Kind, Stop, VarId};
use indexmap::IndexMap;

use super::grammar::{Cell, Counts, Field, Node, Origin, Precision, Shape};
use super::layout::{Layout, holds_pointers, is_heap_array};
use super::unfold::{Folded, Writer, locate, split_address};
use crate::paths::data::{Datum, Memory, Scalar};
use crate::paths::live::{Instance, LiveValues};
use crate::paths::machine::{Call, Machine, State};
use crate::paths::ranges::{Ranges, is_unknown};
use crate::tuning::shapes::{MAX_CONCRETE_NODES, MAX_NONTERMINALS};

/// Where small negative numbers lie, as small positive ones do in block 0.
const LAST_BLOCK: u32 = (1 << BLOCK_BITS) - 1;

#[derive(Debug, thiserror::Error)]
pub enum GaveUp {
    /// Another precision may do better.
    #[error("{0}")]
    Imprecise(&'static str),
    #[error(transparent)]
    Stopped(#[from] Stop),
}

/// A live variable. A scalar has one root of the shape, and an array one for each of `indices`.
#[derive(Clone, PartialEq, Eq, Hash)]
struct Stored {
    copy: Instance,
    /// For an array, the value of its other cells, unless they are arbitrary.
    default: Option<u128>,
    indices: Vec<u128>,
}

pub struct Summary {
    stack: Vec<Call>,
    variables: Vec<Stored>,
    pub shape: Shape,
}

/// All of a summary but its grammar. Summaries with one outline are joined.
#[derive(PartialEq, Eq, Hash)]
pub struct Outline {
    stack: Vec<Call>,
    variables: Vec<Stored>,
    roots: Vec<Cell>,
    concrete_nodes: Vec<(Origin, BTreeMap<Field, Cell>)>,
    trees: Vec<Counts>,
}

impl Summary {
    pub fn outline(&self) -> Outline {
        Outline {
            stack: self.stack.clone(),
            variables: self.variables.clone(),
            roots: self.shape.roots.clone(),
            concrete_nodes: self.shape.concrete_nodes.iter().map(|node| (node.origin, node.cells.clone())).collect(),
            trees: self.shape.trees().into_iter().map(|tree| tree.counts).collect(),
        }
    }
}

pub struct Summariser<'a> {
    machine: &'a Machine<'a>,
    layout: &'a Layout,
    liveness: LiveValues,
    precision: Precision,
    /// Present when leaks count.
    heap: Option<&'a Heap>,
    /// The values that each variable has had.
    values: BTreeMap<VarId, BTreeSet<Cell>>,
}

/// The blocks met so far, by number.
type Blocks = IndexMap<u32, Node>;

impl<'a> Summariser<'a> {
    pub fn new(
        machine: &'a Machine<'a>,
        layout: &'a Layout,
        liveness: LiveValues,
        precision: Precision,
        leaks: bool,
    ) -> Self {
        let heap = machine.model.heap.as_ref().filter(|_| leaks);
        Summariser { machine, layout, liveness, precision, heap, values: BTreeMap::new() }
    }

    /// Fails if a block may have been lost.
    pub fn summarise(&mut self, state: &State, folded: &Folded) -> Result<Summary, GaveUp> {
        let mut summary = self.read(state, folded)?;
        let shape = &mut summary.shape;
        let heap = self.heap;
        let status = |node: &Node| node.cells.get(&Field { offset: 0, array: heap?.blocks }).cloned();
        let is_kept = |node: &Node| status(node) == Some(Cell::Number(Heap::ROOT));
        let is_freed = |node: &Node| heap.is_some() && node.is_allocated() && status(node).is_none();
        let freed = shape.concrete_nodes.iter_mut().filter(|node| is_freed(node));
        for cell in freed.flat_map(|node| node.cells.values_mut()).filter(|cell| cell.target().is_some()) {
            *cell = Cell::Any;
        }
        if heap.is_some_and(|heap| self.may_leak(&summary, heap)) {
            return Err(GaveUp::Imprecise("the shapes of the heap do not rule out a leak"));
        }
        let shape = &mut summary.shape;
        let stays = |node: &Node| is_kept(node) || (!node.is_allocated() && !node.cells.is_empty());
        shape.renumber(stays);
        shape.fold(self.precision, |node| {
            !is_kept(node) && !(is_freed(node) && (node.has_referrer() || !node.children.is_empty()))
        });
        shape.renumber(stays);
        shape.merge(self.precision);
        if shape.nodes_where(Node::is_allocated).count() > MAX_CONCRETE_NODES || shape.grammar.len() > MAX_NONTERMINALS
        {
            return Err(GaveUp::Imprecise("the heap is not made of lists and trees"));
        }
        Ok(summary)
    }

    fn may_leak(&self, summary: &Summary, heap: &Heap) -> bool {
        let (shape, table) = (&summary.shape, Field { offset: 0, array: heap.blocks });
        let variables = &self.machine.model.variables;
        let is_plain = |stored: &Stored| {
            let (id, variable) = (stored.copy.variable, &variables[stored.copy.variable]);
            let is_region = is_heap_array(variable.sort) && holds_pointers(variable);
            (id != heap.blocks || stored.default == Some(0)) && (!is_region || heap.regions.contains(&id))
        };
        let is_fixed = |node: &Node| node.cells.get(&table).is_none_or(|cell| matches!(cell, Cell::Number(_)));
        let has_status = |node: &Node, status| node.cells.get(&table) == Some(&Cell::Number(status));
        let owners = summary.variables.iter().flat_map(|stored| {
            let count = if variables[stored.copy.variable].sort.is_array() { stored.indices.len() } else { 1 };
            std::iter::repeat_n(stored.copy.variable, count)
        });
        let roots = owners.zip(&shape.roots).filter(|(owner, _)| heap.roots.contains(owner));
        let pointed_to: Vec<usize> = roots.filter_map(|(_, cell)| cell.target()).collect();
        let kept = shape.nodes_where(|node| has_status(node, Heap::ROOT)).collect();
        !(summary.variables.iter().all(is_plain)
            && shape.concrete_nodes.iter().all(is_fixed)
            && shape.reaches_all(&kept, &pointed_to, |node| has_status(node, Heap::OWNED)))
    }

    fn read(&mut self, state: &State, folded: &Folded) -> Result<Summary, GaveUp> {
        let model = self.machine.model;
        let mut blocks = Blocks::new();
        folded.blocks.iter().for_each(|&block| _ = self.concrete_node_of(block, &mut blocks));
        let (mut variables, mut roots) = (Vec::new(), Vec::new());
        for (copy, datum) in self.liveness.values(self.machine, state) {
            let (id, mut stored) = (copy.variable, Stored { copy, default: None, indices: Vec::new() });
            match datum {
                _ if self.layout.is_counter(id) => continue,
                Datum::Scalar(scalar) => roots.push(self.cell(id, *scalar, state, &mut blocks)),
                Datum::Array(memory) => {
                    stored.default =
                        if let Kind::Filled(element) = memory.base.kind() { element.as_const() } else { None };
                    for (&index, &scalar) in &memory.cells {
                        let cell = self.cell(id, scalar, state, &mut blocks);
                        if cell == Cell::Any && stored.default.is_none() {
                            continue;
                        } else if is_heap_array(model.variables[id].sort) {
                            let (block, field) = locate(model, id, index);
                            let at = self.concrete_node_of(block, &mut blocks);
                            blocks[at].cells.insert(field, cell);
                        } else {
                            stored.indices.push(index);
                            roots.push(cell);
                        }
                    }
                }
            }
            variables.push(stored);
        }
        for (&(at, field), (cell, starts)) in &folded.links {
            blocks[at].cells.insert(field, cell.clone());
            blocks[at].children.extend((!starts.is_empty()).then(|| (field, starts.clone())));
        }
        let shape = Shape { roots, concrete_nodes: blocks.into_values().collect(), grammar: folded.grammar.to_vec() };
        Ok(Summary { stack: state.threads[0].calls(), variables, shape })
    }

    fn concrete_node_of(&self, block: u32, blocks: &mut Blocks) -> usize {
        let entry = blocks.entry(block);
        let at = entry.index();
        entry.or_insert_with(|| Node::new(self.layout.tag_of(block).map_or(Origin::Fixed(block), Origin::Site)));
        at
    }

    fn cell(&mut self, variable: VarId, value: Scalar, state: &State, blocks: &mut Blocks) -> Cell {
        let is_pointer = holds_pointers(&self.machine.model.variables[variable]);
        let cell = match settled(value, state) {
            Scalar::Known(address) if is_pointer && self.layout.may_borrow && split_address(address).1 < 0 => {
                return Cell::Any;
            }
            Scalar::Known(address) if is_pointer && !matches!(split_address(address).0, 0 | LAST_BLOCK) => {
                let (block, offset) = split_address(address);
                return Cell::ConcreteNode(self.concrete_node_of(block, blocks), offset);
            }
            Scalar::Known(bits) => Cell::Number(bits),
            Scalar::Open(open) if is_unknown(open) && !is_pointer => match state.constraints.range_of(open) {
                all if all == Ranges::all(open.width()) => return Cell::Any,
                some => some.only_value().map_or(Cell::Within(some), Cell::Number),
            },
            Scalar::Open(_) => return Cell::Any,
        };
        // The first values stay exact, so that widening a counter does not also forget null or a flag.
        let seen = self.values.entry(variable).or_default();
        if seen.len() < self.precision.values {
            seen.insert(cell.clone());
        }
        if seen.contains(&cell) { cell } else { Cell::Any }
    }

    pub fn instantiate(&self, summary: &Summary) -> (State, Folded) {
        let (machine, shape) = (self.machine, &summary.shape);
        let mut state = machine.resume(&summary.stack);
        let mut folded = Folded { grammar: shape.grammar.clone().into(), ..Folded::default() };
        let mut writer = Writer { machine, layout: self.layout, state: &mut state, folded: &mut folded };
        shape.concrete_nodes.iter().for_each(|node| _ = writer.add_block(node.origin));
        let mut roots = shape.roots.iter();
        for Stored { copy, default, indices } in &summary.variables {
            let sort = machine.model.variables[copy.variable].sort;
            let mut next = |writer: &mut Writer| writer.value(roots.next().expect("each value has a root"), sort);
            let datum = if sort.is_array() {
                let base = default.map_or_else(|| writer.state.fresh(sort), |bits| Expr::constant(bits, sort));
                let cells = indices.iter().map(|&index| (index, next(&mut writer))).collect();
                Datum::Array(Rc::new(Memory { base, cells }))
            } else {
                Datum::Scalar(next(&mut writer))
            };
            machine.write_copy(writer.state, *copy, datum);
        }
        shape.concrete_nodes.iter().enumerate().for_each(|(at, node)| writer.fill(at, node, None));
        (state, folded)
    }
}

/// The value without the choices that the path has made since.
fn settled(value: Scalar, state: &State) -> Scalar {
    let Scalar::Open(open) = value else { return value };
    let Kind::Ite(condition, then, otherwise) = open.kind() else { return value };
    state
        .constraints
        .decide(condition)
        .map_or(value, |truth| settled(Scalar::of(if truth { then } else { otherwise }), state))
}
