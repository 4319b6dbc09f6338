//! Makes a counterexample easier to read: drops the steps that an error does not depend on, and reorders
//! independent steps so that threads switch less often.

use std::collections::VecDeque;
use std::ops::Range;

use cverify_model::{Goal, NodeKind, Run, System};

/// A step, with the rest of the atomic section that it enters.
struct Block {
    steps: Range<usize>,
    process: usize,
    /// Earlier blocks that it must follow.
    after: Vec<usize>,
}

pub fn shorten(system: &System, goal: Goal, run: Run) -> Run {
    let Some(last) = run.steps.last() else { return run };
    if system.processes.len() == 1 || system.exclusive(&system.initial_control()).is_some() {
        return run;
    }
    let end = &system.processes[last.process].nodes[system.edge(last.process, last.edge).to];
    let blocks = blocks(system, &run);
    let mut is_needed = vec![goal != Goal::Error && end.kind != NodeKind::Error; blocks.len()];
    for (number, block) in blocks[..].iter().enumerate().rev() {
        if is_needed[number] || number + 1 == blocks.len() {
            block.after.iter().for_each(|&earlier| is_needed[earlier] = true);
        }
    }
    // The last block stays last: it may leave its process inside an atomic section.
    let mut queues = vec![VecDeque::new(); system.processes.len()];
    (0..blocks.len() - 1).filter(|&at| is_needed[at]).for_each(|at| queues[blocks[at].process].push_back(at));
    let mut is_done = vec![false; blocks.len()];
    let mut order = Vec::new();
    let last_process = last.process.index();
    while queues.iter().any(|queue| !queue.is_empty()) {
        let ready = |process: usize| {
            let is_met = |&earlier: &usize| is_done[earlier] || blocks[earlier].process == process;
            queues[process].iter().take_while(|&&at| blocks[at].after.iter().all(is_met)).count()
        };
        // Best is a process that can finish, unless it is to run again at the end.
        let merit =
            |&(process, count): &(usize, usize)| (count == queues[process].len() && process != last_process, count);
        let candidates =
            (0..queues.len()).rev().map(|process| (process, ready(process))).filter(|&(_, count)| count > 0);
        let (process, count) = candidates.max_by_key(merit).expect("the earliest block is ready");
        order.extend(queues[process].drain(..count).inspect(|&at| is_done[at] = true));
    }
    order.push(blocks.len() - 1);
    Run { steps: order.into_iter().flat_map(|at| run.steps[blocks[at].steps.clone()].to_vec()).collect(), ..run }
}

fn blocks(system: &System, run: &Run) -> Vec<Block> {
    let mut blocks: Vec<Block> = Vec::new();
    let mut latest = vec![None; system.processes.len()];
    let mut writer = vec![None; system.variables.len()];
    let mut readers = vec![Vec::new(); system.variables.len()];
    for (position, step) in run.steps.iter().enumerate() {
        let edge = system.edge(step.process, step.edge);
        if !system.processes[step.process].nodes[edge.from].exclusive {
            let after = latest[step.process].replace(blocks.len()).into_iter().collect();
            blocks.push(Block { steps: position..position, process: step.process.index(), after });
        }
        let number = blocks.len() - 1;
        let block = &mut blocks[number];
        block.steps.end += 1;
        for variable in edge.reads() {
            block.after.extend(writer[variable]);
            readers[variable].push(number);
        }
        for variable in edge.writes() {
            block.after.extend(writer[variable].replace(number));
            block.after.append(&mut readers[variable]);
        }
        block.after.retain(|&earlier| earlier != number);
    }
    blocks
}
