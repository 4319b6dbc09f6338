//! Symmetry reduction (Ip and Dill, "Better verification through symmetry", 1996).
//!
//! Processes are symmetric when they have the same code over variables that each alone reads. Once no other process can
//! write those variables any more (a parent does, to start a thread), they can trade places. They are kept sorted.

use cverify_analysis::FlowGraph;
use cverify_model::expr::Substitution;
use cverify_model::{Expr, ProcessId, Sort, VarId};
use indexmap::IndexMap;

use crate::explicit::machine::{Field, Machine};

struct Member {
    process: ProcessId,
    own: Vec<VarId>,
    fields: Vec<Field>,
    /// Other processes, each with the nodes from which it may yet write one of the fields.
    writers: Vec<(ProcessId, Vec<bool>)>,
}

pub struct Symmetry {
    groups: Vec<Vec<Member>>,
    /// The members that are free to move, by position in their group, and the values of their fields.
    free: Vec<usize>,
    values: Vec<u64>,
    order: Vec<usize>,
}

impl Symmetry {
    pub fn new(machine: &Machine) -> Option<Symmetry> {
        let mut groups: IndexMap<Signature, Vec<(ProcessId, Vec<VarId>)>> = IndexMap::new();
        for id in machine.processes() {
            let own = own_variables(machine, id);
            groups.entry(signature(machine, id, &own)).or_default().push((id, own));
        }
        let members =
            |group: Vec<(ProcessId, Vec<VarId>)>| group.iter().map(|it| member(machine, it.0, &it.1)).collect();
        let groups: Vec<Vec<Member>> = groups.into_values().filter(|group| group.len() > 1).map(members).collect();
        (!groups.is_empty()).then(|| Symmetry { groups, free: Vec::new(), values: Vec::new(), order: Vec::new() })
    }

    fn read(&mut self, group: usize, machine: &Machine, state: &[u64]) {
        self.free.clear();
        self.values.clear();
        for (position, member) in self.groups[group].iter().enumerate() {
            if !member.writers.iter().any(|(writer, nodes)| nodes[machine.node(state, *writer)]) {
                self.free.push(position);
                self.values.extend(member.fields.iter().map(|field| field.get(state)));
            }
        }
    }

    fn find_order(&mut self, group: usize, machine: &Machine, state: &[u64]) {
        self.read(group, machine, state);
        let width = self.groups[group][0].fields.len();
        self.order.clear();
        self.order.extend(0..self.free.len());
        self.order.sort_by_key(|&at| &self.values[at * width..][..width]);
    }

    /// The variable whose value sorting the state would move into `sorted`.
    pub fn unsorted(&mut self, machine: &Machine, state: &[u64], sorted: VarId) -> VarId {
        let moved = (0..self.groups.len()).find_map(|group| {
            self.find_order(group, machine, state);
            let own = |at: usize| &self.groups[group][self.free[at]].own;
            (0..self.free.len()).find_map(|to| Some(own(self.order[to])[own(to).binary_search(&sorted).ok()?]))
        });
        moved.unwrap_or(sorted)
    }

    /// Turns the state into the one that stands for all its permutations.
    pub fn sort(&mut self, machine: &mut Machine, state: &mut [u64]) {
        for group in 0..self.groups.len() {
            self.find_order(group, machine, state);
            machine.work += self.values.len() as u64 / 4;
            let width = self.groups[group][0].fields.len();
            let values = |at: usize| &self.values[at * width..][..width];
            for (to, &from) in self.order.iter().enumerate().filter(|&(to, &from)| to != from) {
                let fields = &self.groups[group][self.free[to]].fields;
                fields.iter().zip(values(from)).for_each(|(field, &value)| field.set(state, value));
            }
        }
    }

    /// Marks each process that, in a sorted state, is like the member before it and so has the same successors.
    pub fn mark_copies(&mut self, machine: &Machine, state: &[u64], is_copy: &mut [bool]) {
        is_copy.fill(false);
        for group in 0..self.groups.len() {
            self.read(group, machine, state);
            let rows = self.values.chunks_exact(self.groups[group][0].fields.len());
            for ((row, before), &position) in rows.clone().skip(1).zip(rows).zip(self.free.iter().skip(1)) {
                is_copy[self.groups[group][position].process] = row == before;
            }
        }
    }
}

fn own_variables(machine: &Machine, id: ProcessId) -> Vec<VarId> {
    let is_own = |&it: &VarId| machine.visibility.is_read(it) && machine.visibility.is_read_only_by(it, id);
    VarId::range(machine.system.variables.len()).filter(is_own).collect()
}

/// A process's code, with a symbol for each of its own variables.
#[derive(Default, PartialEq, Eq, Hash)]
struct Signature {
    numbers: Vec<u64>,
    exprs: Vec<Expr>,
    sorts: Vec<Sort>,
}

fn signature(machine: &Machine, id: ProcessId, own: &[VarId]) -> Signature {
    let process = &machine.system.processes[id];
    let mut renaming = Substitution::new(|leaf: Expr| {
        Some(Expr::symbol(own.binary_search(&leaf.as_var()?).ok()? as u64, leaf.sort()))
    });
    let Signature { mut numbers, mut exprs, mut sorts } = Signature::default();
    numbers.extend([own.len() as u64, process.nodes.len() as u64]);
    for &variable in own {
        let slot = machine.layout.variables[variable];
        numbers.extend([slot.value.most, slot.unset.is_some().into()]);
    }
    for node in &process.nodes {
        numbers.extend([node.kind as u64, node.exclusive.into(), node.accesses.len() as u64]);
        for access in &node.accesses {
            let flags = [access.writes, access.atomic, access.index.is_some()].map(u64::from);
            numbers.extend(flags.into_iter().chain([access.variable.0.into()]));
            exprs.extend(access.expressions().map(|expr| renaming.apply(expr)));
        }
    }
    for edge in &process.edges {
        let read = |&&(to, _): &&(VarId, Expr)| machine.visibility.is_read(to);
        let mut assigned: Vec<[Expr; 2]> = (edge.assignments.iter().filter(read))
            .map(|&(to, value)| [machine.system.var(to), value].map(|expr| renaming.apply(expr)))
            .collect();
        assigned.sort_unstable();
        numbers.extend([edge.from.0, edge.to.0, edge.optional.into()].map(u64::from));
        numbers.extend([edge.inputs.len() as u64, assigned.len() as u64]);
        sorts.extend(&edge.inputs);
        exprs.extend(assigned.into_iter().flatten().chain([renaming.apply(edge.guard)]));
    }
    Signature { numbers, exprs, sorts }
}

fn member(machine: &Machine, id: ProcessId, own: &[VarId]) -> Member {
    let data = own.iter().flat_map(|&variable| machine.layout.variables[variable].fields());
    let fields = [machine.layout.control[id]].into_iter().chain(data).collect();
    let mut writers = Vec::new();
    for (other, process) in ProcessId::enumerate(&machine.system.processes).filter(|&(other, _)| other != id) {
        let writing = process.edges.iter().filter(|edge| edge.writes().any(|to| own.binary_search(&to).is_ok()));
        let nodes: Vec<_> = writing.map(|edge| edge.from).collect();
        writers.extend((!nodes.is_empty()).then(|| (other, process.leading_to(nodes))));
    }
    Member { process: id, own: own.to_vec(), fields, writers }
}
