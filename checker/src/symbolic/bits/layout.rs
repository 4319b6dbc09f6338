//! Where each bit of a system's state stands in the variable order.
//!
//! Words that meet in an operation or an assignment, or that count in one loop, form a class. Its bits are
//! interleaved, most significant first, which keeps sums, comparisons and copies linear in the width.
//! The order is: small shared classes; each process's control, then its own classes; wide shared classes.

use std::collections::BTreeSet;

use cverify_analysis::significant_bits;
use cverify_model::{BinaryOp, Edge, Expr, Kind, Process, ProcessId, Sort, System, VarId, Variable};
use indexmap::IndexMap;
use petgraph::unionfind::UnionFind;
use rustc_hash::FxHashMap;

use super::cycles::cyclic_parts;
use crate::symbolic::bdd::Bit;
use crate::symbolic::meter::{Fallible, Halt};
use crate::symbolic::order;
use crate::tuning::symbolic::{MOST_CELLS, NARROW, SMALL};

/// A scalar, or each cell of an array: its bits, least significant first. Any bits above these are always zero.
pub type Cells = Vec<Vec<Bit>>;

/// The bits reserved at the top for noting which fairness conditions a path has met.
pub const MONITOR_BITS: Bit = 12;
/// Bounds the depth of recursion.
const MOST_BITS: usize = 4096;

#[derive(Default)]
pub struct Layout {
    pub variables: Vec<Cells>,
    pub control: Vec<Vec<Bit>>,
    /// By process, edge and input. Edges share these bits.
    pub inputs: Vec<Vec<Vec<Cells>>>,
    /// The bits of variables and control, in ascending order.
    pub state: Vec<Bit>,
    pub size: usize,
    pub has_wide_words: bool,
}

#[derive(Clone, Copy)]
enum Word {
    Variable(VarId),
    Input { process: usize, edge: usize, number: usize },
}

/// Variables first, then the inputs of each edge.
struct Words<'a> {
    system: &'a System,
    words: Vec<(Word, Sort)>,
    widths: Vec<u32>,
    classes: UnionFind<usize>,
    /// The words that each edge uses, with its process.
    uses: Vec<(usize, Vec<usize>)>,
}

impl Layout {
    pub fn new(system: &System, observed: &[Expr]) -> Fallible<Layout> {
        let words = Words::new(system, observed);
        let mut layout = Layout {
            variables: vec![Vec::new(); system.variables.len()],
            inputs: (system.processes.iter())
                .map(|process| process.edges.iter().map(|edge| vec![Vec::new(); edge.inputs.len()]).collect())
                .collect(),
            size: MONITOR_BITS as usize,
            has_wide_words: words.widths[..system.variables.len()].iter().any(|&width| width > SMALL),
            ..Layout::default()
        };
        for (section, classes) in words.sections().into_iter().enumerate() {
            if let Some(process) = section.checked_sub(1).and_then(|process| system.processes.get(process)) {
                let width = process.nodes.len().next_power_of_two().ilog2();
                let bits = layout.interleave(&[(1, width)])?.concat().concat();
                layout.state.extend(&bits);
                layout.control.push(bits);
            }
            classes.iter().try_for_each(|class| layout.place(&words, class))?;
        }
        layout.state.sort_unstable();
        Ok(layout)
    }

    /// Fresh bits for words with these numbers of cells and widths.
    fn interleave(&mut self, shapes: &[(usize, u32)]) -> Fallible<Vec<Cells>> {
        let mut words: Vec<Cells> = shapes.iter().map(|&(cells, width)| vec![vec![0; width as usize]; cells]).collect();
        for position in (0..shapes.iter().map(|&(_, width)| width as usize).max().unwrap_or(0)).rev() {
            for bit in words.iter_mut().flatten().filter_map(|cell| cell.get_mut(position)) {
                *bit = self.size as Bit;
                self.size += 1;
            }
        }
        if self.size > MOST_BITS {
            return Err(Halt::Declined(format!("a state has more than {MOST_BITS} bits")));
        }
        Ok(words)
    }

    fn place(&mut self, words: &Words, class: &[usize]) -> Fallible<()> {
        // The same input bits serve every edge: an edge's nth input of the class takes the nth slot.
        let mut shapes: Vec<(usize, u32)> = Vec::new();
        let mut slots = Vec::new();
        let (mut latest_edge, mut next_slot, mut variables, mut longest) = (None, 0, 0, 1);
        for &word in class {
            let (cells, slot) = match words.words[word] {
                (Word::Variable(variable), _) => {
                    variables += 1;
                    (cell_count(&words.system.variables[variable])?, variables - 1)
                }
                (Word::Input { process, edge, .. }, sort) => {
                    let is_same_edge = latest_edge.replace((process, edge)) == Some((process, edge));
                    next_slot = if is_same_edge { next_slot + 1 } else { variables };
                    (whole_range(sort).map_or(longest, |cells| cells as usize), next_slot)
                }
            };
            longest = longest.max(cells);
            shapes.resize(shapes.len().max(slot + 1), (0, 0));
            shapes[slot] = (shapes[slot].0.max(cells), shapes[slot].1.max(words.widths[word]));
            slots.push((slot, cells));
        }
        let placed = self.interleave(&shapes)?;
        for (&word, (slot, cells)) in class.iter().zip(slots) {
            let width = words.widths[word] as usize;
            let cells: Cells = placed[slot][..cells].iter().map(|cell| cell[..width].to_vec()).collect();
            match words.words[word].0 {
                Word::Variable(variable) => {
                    self.state.extend(cells.iter().flatten());
                    self.variables[variable] = cells;
                }
                Word::Input { process, edge, number } => self.inputs[process][edge][number] = cells,
            }
        }
        Ok(())
    }

    /// The bits that an edge changes.
    pub fn written(&self, process: ProcessId, edge: &Edge) -> Vec<Bit> {
        let data = edge.writes().flat_map(|variable| self.variables[variable].iter().flatten());
        data.chain(&self.control[process]).copied().collect()
    }
}

/// The number of cells of a scalar, or of an array with a narrow index.
pub fn whole_range(sort: Sort) -> Option<u64> {
    match sort {
        Sort::Array { index, .. } => 1u64.checked_shl(index).filter(|&cells| cells <= MOST_CELLS),
        _ => Some(1),
    }
}

fn cell_count(variable: &Variable) -> Fallible<usize> {
    let cells =
        whole_range(variable.sort).into_iter().chain(variable.length.filter(|_| variable.sort.is_array())).min();
    let declined = || Halt::Declined(format!("`{}` is an array of more than {MOST_CELLS} cells", variable.name));
    cells.filter(|&cells| cells <= MOST_CELLS).map(|cells| cells as usize).ok_or_else(declined)
}

impl<'a> Words<'a> {
    fn new(system: &'a System, observed: &[Expr]) -> Words<'a> {
        let count = system.variables.len() + system.edges().map(|edge| edge.inputs.len()).sum::<usize>();
        let mut words = Words {
            system,
            words: VarId::enumerate(&system.variables).map(|(id, it)| (Word::Variable(id), it.sort)).collect(),
            widths: significant_bits(system),
            classes: UnionFind::new(count),
            uses: Vec::new(),
        };
        for (process, edges) in system.processes.iter().map(|process| &process.edges).enumerate() {
            edges.iter().enumerate().for_each(|(index, edge)| words.add_edge(process, index, edge));
        }
        system.processes.iter().for_each(|process| words.join_counters(process));
        let accesses = system.processes.iter().flat_map(|process| &process.nodes).flat_map(|node| &node.accesses);
        let mut indexed = FxHashMap::default();
        let known = &mut FxHashMap::default();
        for access in accesses {
            words.relate(access.condition, 0, known);
            let index = access.index.and_then(|index| words.relate(index, 0, known));
            let rival = indexed.entry(access.variable).or_insert(index);
            *rival = words.join(*rival, index);
        }
        for &atom in observed.iter().chain(&system.fairness.recurring) {
            words.relate(atom, 0, known);
        }
        words
    }

    fn add_edge(&mut self, process: usize, index: usize, edge: &Edge) {
        let first_input = self.words.len();
        for (number, &sort) in edge.inputs.iter().enumerate() {
            self.words.push((Word::Input { process, edge: index, number }, sort));
            self.widths.push(sort.width());
        }
        let known = &mut FxHashMap::default();
        self.relate(edge.guard, first_input, known);
        for &(variable, value) in &edge.assignments {
            let source = self.relate(value, first_input, known);
            self.join(self.carrier(variable.index()), source);
        }
        let variables = edge.reads().into_iter().chain(edge.writes()).map(VarId::index);
        self.uses.push((process, variables.chain(first_input..self.words.len()).collect()));
    }

    /// Counters of one loop move in step, so they are related although they meet in no expression.
    fn join_counters(&mut self, process: &Process) {
        for edges in cyclic_parts(process.edges.iter().collect(), |edge| (edge.from.index(), edge.to.index())) {
            let mut known = None;
            for &(variable, value) in edges.iter().flat_map(|edge| &edge.assignments) {
                if !value.sort().is_array() && value.variables().contains(&variable) {
                    known = self.join(known, self.carrier(variable.index()));
                }
            }
        }
    }

    /// The word, if its bits must stand beside those of the words that it meets.
    fn carrier(&self, word: usize) -> Option<usize> {
        (self.widths[word] > NARROW || self.words[word].1.is_array()).then_some(word)
    }

    fn join(&mut self, left: Option<usize>, right: Option<usize>) -> Option<usize> {
        if let (Some(left), Some(right)) = (left, right) {
            self.classes.union(left, right);
        }
        left.or(right)
    }

    /// Joins the words that meet in the expression, and returns one of those that make up its value.
    fn relate(&mut self, expr: Expr, first_input: usize, known: &mut FxHashMap<Expr, Option<usize>>) -> Option<usize> {
        if let Some(&word) = known.get(&expr) {
            return word;
        }
        let of: Vec<_> = expr.kind().operands().map(|operand| self.relate(operand, first_input, known)).collect();
        let word = match expr.kind() {
            Kind::Var(variable) => self.carrier(variable.index()),
            Kind::Input(number) => self.carrier(first_input + number as usize),
            Kind::Select(..) | Kind::Binary(BinaryOp::Shl | BinaryOp::LShr | BinaryOp::AShr, ..) => of[0],
            Kind::Store(..) => self.join(of[0], of[2]),
            _ => of.into_iter().fold(None, |left, right| self.join(left, right)),
        };
        let word = word.filter(|_| expr.sort() != Sort::Bool);
        known.insert(expr, word);
        word
    }

    /// The classes before the first process's control, after that of each process, and at the very end.
    fn sections(&self) -> Vec<Vec<Vec<usize>>> {
        let mut classes: IndexMap<usize, Vec<usize>> = IndexMap::new();
        for word in 0..self.words.len() {
            classes.entry(self.classes.find(word)).or_default().push(word);
        }
        let class_of = |&word: &usize| classes.get_index_of(&self.classes.find(word));
        let mut users = vec![Vec::new(); classes.len()];
        let mut groups = BTreeSet::new();
        for (process, words) in &self.uses {
            let group: BTreeSet<usize> = words.iter().filter_map(class_of).collect();
            for &class in &group {
                users[class].push(*process);
            }
            groups.insert(Vec::from_iter(group));
        }
        let groups: Vec<_> = groups.into_iter().collect();
        let mut order = order::force(&groups, (0..classes.len()).collect());
        // Selectors and flags above the words that they choose between.
        let is_wide = |class: usize| classes[class].iter().any(|&word| self.widths[word] > SMALL);
        order.sort_by_key(|&class| is_wide(class));
        let processes = self.system.processes.len();
        let mut sections = vec![Vec::new(); processes + 2];
        for class in order {
            let is_local = |process: &usize| {
                let locals = &self.system.processes[*process].locals;
                classes[class].iter().all(|&word| match self.words[word].0 {
                    Word::Variable(variable) => locals.contains(&variable),
                    Word::Input { process: owner, .. } => owner == *process,
                })
            };
            users[class].dedup();
            let owner = if let [only] = users[class][..] { Some(only) } else { (0..processes).find(is_local) };
            let shared = if is_wide(class) || processes == 1 { processes + 1 } else { 0 };
            sections[owner.map_or(shared, |process| process + 1)].push(classes[class].clone());
        }
        sections
    }
}
