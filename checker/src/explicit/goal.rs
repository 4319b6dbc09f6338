//! Whether a state violates a safety query.

use cverify_model::{Access, Goal, Heap, ProcessId, Value};

use super::machine::{Code, Machine};

struct Touch<'a> {
    access: &'a Access,
    condition: Code,
    index: Option<Code>,
}

pub struct BadStates<'a> {
    goal: Goal,
    condition: Option<Code>,
    /// By process, then by node.
    touches: Vec<Vec<Vec<Touch<'a>>>>,
    /// The accesses that the processes so far are about to make, each with its cell.
    imminent: Vec<(&'a Access, Option<u64>)>,
}

impl<'a> BadStates<'a> {
    pub fn new(machine: &mut Machine<'a>, goal: Goal) -> BadStates<'a> {
        let mut compile = |expr| machine.evaluator.compile(expr);
        let condition = if let Goal::State(bad) = goal { Some(compile(bad)) } else { None };
        let mut touch = |access: &'a Access| Touch {
            access,
            condition: compile(access.condition),
            index: access.index.map(&mut compile),
        };
        let processes = machine.system.processes.iter().filter(|_| goal == Goal::Race);
        let touches =
            processes.map(|it| it.nodes.iter().map(|node| node.accesses.iter().map(&mut touch).collect()).collect());
        BadStates { goal, condition, touches: touches.collect(), imminent: Vec::new() }
    }

    /// Leaves out `Error` nodes.
    #[inline]
    pub fn meets_goal(&mut self, machine: &mut Machine, state: &[u64]) -> bool {
        match self.goal {
            Goal::Error | Goal::State(_) => self.condition.is_some_and(|bad| machine.evaluator.holds(bad, state)),
            Goal::Deadlock => machine.stutters(state) && !machine.has_ended(state),
            Goal::Race => self.has_race(machine, state),
            Goal::Leak => machine.system.heap.as_ref().is_some_and(|heap| has_leak(machine, heap, state)),
        }
    }

    fn has_race(&mut self, machine: &mut Machine, state: &[u64]) -> bool {
        self.imminent.clear();
        for (process, touches) in ProcessId::enumerate(&self.touches) {
            let rivals = self.imminent.len();
            for &Touch { access, condition, index } in &touches[machine.node(state, process)] {
                if !machine.evaluator.holds(condition, state) {
                    continue;
                }
                let cell = index.map(|index| machine.evaluator.value(index, state));
                let races = |&(rival, rival_cell): &(&Access, Option<u64>)| {
                    access.conflicts_with(rival) && cell.zip(rival_cell).is_none_or(|(own, theirs)| own == theirs)
                };
                if self.imminent[..rivals].iter().any(races) {
                    return true;
                }
                self.imminent.push((access, cell));
            }
        }
        false
    }
}

fn has_leak(machine: &mut Machine, heap: &Heap, state: &[u64]) -> bool {
    let values = |variables: &[_]| variables.iter().map(|&it| machine.value(state, it)).collect::<Vec<Value>>();
    let (blocks, roots, regions) = (machine.value(state, heap.blocks), values(&heap.roots), values(&heap.regions));
    let cells: usize = regions.iter().chain([&blocks]).map(|array| array.array().cells().count()).sum();
    machine.work += 4 * (cells + roots.len()) as u64;
    Heap::lost_block(&blocks, &roots, &regions).is_some() && !machine.has_ended(state)
}
