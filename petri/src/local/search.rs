//! Depth-first search of the product with an automaton, for its sink or an accepting cycle (Couvreur, 1999).
//!
//! A node first tries the one move that the search's habit chooses, and lists the others only if that fails.
//!
//! Invariant: every open node leads to the node at hand, so all are true once that is. A component that closes is false,
//! unless it has met an atom without a value or a move that was not listed.

use std::collections::VecDeque;
use std::collections::hash_map::Entry;

use cverify_checker::automaton::Guard;
use rustc_hash::FxHashMap;

use super::formula::{Id, Runs};
use super::{Checker, Truth, Witness};
use crate::game::{Habit, Halt, Move, State};
use crate::tuning::{MOST_BINDINGS, MOST_VALUES_KEPT};

/// By marking and state of the automaton: the position of an open node, or one of the constants below.
pub type Table = FxHashMap<(State, u32), u32>;

const TRUE: u32 = u32::MAX;
const FALSE: u32 = u32::MAX - 1;
/// Closed without a value, until the search ends.
const DOUBTFUL: u32 = u32::MAX - 2;
/// The move by which a dead marking repeats.
const STAY: Move = Move::MAX;

pub fn known(table: &Table, state: State) -> Option<bool> {
    table.get(&(state, 0)).map(|&value| value == TRUE)
}

pub fn remember(table: &mut Table, state: State, value: bool) -> bool {
    table.insert((state, 0), if value { TRUE } else { FALSE });
    value
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Stage {
    Entered,
    Chosen,
    Listed,
}

struct Frame {
    node: u32,
    /// The move into it.
    step: Move,
    /// Where its part of `edges` and of `moves` starts, and the edge that the last move is to take next.
    edges: u32,
    moves: u32,
    edge: u32,
    stage: Stage,
}

/// The first node of a component that is still open.
struct Root {
    node: u32,
    marks: u64,
    /// Those of the link into it, and the number of links before that.
    entry: u64,
    links: usize,
    is_doubtful: bool,
}

#[derive(Clone, Copy)]
struct Link {
    from: u32,
    to: u32,
    step: Move,
    marks: u64,
}

#[derive(Default)]
struct Stacks {
    open: Vec<(State, u32)>,
    frames: Vec<Frame>,
    roots: Vec<Root>,
    /// The automaton's transitions whose guards hold, and the moves that are still to be made with them.
    edges: Vec<u32>,
    moves: Vec<Move>,
    /// Among the open nodes, if a cycle could be accepted.
    links: Vec<Link>,
    keeps_links: bool,
    doubtful: Vec<(State, u32)>,
}

enum End {
    /// The node at hand has a guard that leads to the sink.
    Sink,
    /// The last component has every mark.
    Cycle,
    /// With nothing to show for it.
    Value(Option<bool>),
}

/// The choices that one search keeps to.
struct Manner {
    habit: Habit,
    /// The work of an atom is what is left, halved so many times.
    haste: u32,
    asked: u64,
    /// In one of so many nodes the automaton's best transition is tried first.
    eagerness: u32,
    is_stubborn: bool,
}

impl Checker<'_> {
    pub(super) fn search(&mut self, id: Id, runs: &Runs, start: State, limit: u64) -> Truth {
        if let Some(known) = known(&self.tables[id], start) {
            return Ok(Some(known));
        }
        let keeps_links = runs.automaton.sink.is_none() || runs.settled_by.is_none();
        let (mut table, mut stacks) =
            (std::mem::take(&mut self.tables[id]), Stacks { keeps_links, ..Stacks::default() });
        let end = self.explore(id, runs, start, limit, &mut table, &mut stacks)?;
        let value = if let End::Value(value) = end { value } else { Some(true) };
        if !matches!(end, End::Value(_)) {
            self.witnesses[id] = Some(stacks.witness(matches!(end, End::Cycle).then(|| runs.automaton.all_marks())));
        }
        stacks.doubtful.iter().for_each(|key| _ = table.remove(key));
        match value {
            Some(true) => table.extend(stacks.open.iter().map(|&key| (key, TRUE))),
            _ => stacks.open.iter().for_each(|key| _ = table.remove(key)),
        }
        self.game.tokens.ticks += 20 + 2 * stacks.open.len() as u64;
        if let Some(value) = value {
            _ = remember(&mut table, start, value)
        }
        self.tables[id] = table;
        Ok(value)
    }

    fn manner(&mut self) -> Manner {
        let (rng, is_thorough) = (&mut self.rng, self.is_thorough);
        let (habit, haste) = if is_thorough { (Habit::ANY, 0) } else { (Habit::random(rng), rng.u32(1..14)) };
        Manner {
            habit,
            haste,
            asked: 0,
            eagerness: [1, 1, 1, 8, 200][rng.usize(..5)],
            is_stubborn: is_thorough || rng.u8(..8) == 0,
        }
    }

    fn explore(
        &mut self,
        id: Id,
        runs: &Runs,
        start: State,
        limit: u64,
        table: &mut Table,
        stacks: &mut Stacks,
    ) -> Result<End, Halt> {
        let (mut manner, started, all) = (self.manner(), self.game.ticks(), runs.automaton.all_marks());
        let (mut patience, mut has_looked) = (self.game.tokens.wiring.size, false);
        let mut entering = Some(((start, 0), Link { from: 0, to: 0, step: STAY, marks: 0 }));
        table.insert((start, 0), 0);
        loop {
            if let Some((key, link)) = entering.take() {
                stacks.enter(key, link);
                if self.admit(runs, key, &mut manner, limit, stacks)? {
                    return Ok(End::Sink);
                }
            }
            self.game.pay(self.budget)?;
            (table.len() < MOST_VALUES_KEPT).then_some(()).ok_or(Halt::TooLarge)?;
            let frame = stacks.frames.last_mut().expect("the search ends with its first frame");
            let ((state, own), from) = (stacks.open[frame.node as usize], frame.node);
            let has_edges = frame.edges as usize != stacks.edges.len();
            if has_edges && self.game.ticks() >= limit {
                return Ok(End::Value(None));
            }
            if has_edges && runs.settled_by.is_some() && self.game.ticks() - started > patience {
                // It costs a pass over the net, so it is tried at ever longer intervals: first at the start.
                let is_start = !std::mem::replace(&mut has_looked, true);
                patience *= 3;
                self.game.go(if is_start { start } else { state })?;
                let kept = self.game.lasting();
                match self.lasting(id, &kept) {
                    Some(false) if !is_start && !self.is_thorough => return Ok(End::Value(None)),
                    Some(value) if value || is_start => return Ok(End::Value(Some(value))),
                    _ => {}
                }
            }
            if frame.moves as usize == stacks.moves.len() {
                if frame.stage == Stage::Listed || !has_edges {
                    if let Some(value) = stacks.leave(table) {
                        return Ok(End::Value(value));
                    }
                    continue;
                }
                self.game.go(state)?;
                let goal = runs.goal.filter(|_| manner.is_stubborn);
                if frame.stage == Stage::Entered && goal.is_none() {
                    let step = self.game.choose(&mut manner.habit, Some(runs.hints[own as usize]), &mut self.rng)?;
                    frame.stage = if step.is_some() { Stage::Chosen } else { Stage::Listed };
                    stacks.moves.push(step.unwrap_or(STAY));
                } else {
                    frame.stage = Stage::Listed;
                    let is_whole = self.game.list_moves(goal, MOST_BINDINGS, &mut stacks.moves)?;
                    stacks.doubt(!is_whole);
                }
                continue;
            }
            let step = stacks.moves[stacks.moves.len() - 1];
            let edge = runs.automaton.states[own as usize][stacks.edges[(frame.edges + frame.edge) as usize] as usize];
            frame.edge = (frame.edge + 1) % (stacks.edges.len() as u32 - frame.edges);
            stacks.moves.truncate(stacks.moves.len() - usize::from(frame.edge == 0));
            self.game.go(state)?;
            self.game.tokens.ticks += 8;
            let key = (if step == STAY { state } else { self.game.successor(step)? }, edge.to as u32);
            let link = |to| Link { from, to, step, marks: edge.marks };
            match table.entry(key) {
                Entry::Vacant(entry) => entering = Some((key, link(*entry.insert(stacks.open.len() as u32)))),
                Entry::Occupied(entry) => match *entry.get() {
                    TRUE => return Ok(End::Value(Some(true))),
                    closed @ (FALSE | DOUBTFUL) => stacks.doubt(closed == DOUBTFUL),
                    open if stacks.merge(link(open)) & all == all => return Ok(End::Cycle),
                    _ => {}
                },
            }
        }
    }

    /// Lists the transitions whose guards hold in the node. True if one leads to the sink.
    fn admit(
        &mut self,
        runs: &Runs,
        (state, own): (State, u32),
        manner: &mut Manner,
        limit: u64,
        stacks: &mut Stacks,
    ) -> Result<bool, Halt> {
        // Now and then an atom gets much more work than usual.
        manner.asked += 1;
        let parts = 1 << manner.haste.saturating_sub(manner.asked.trailing_zeros()).max(1);
        let (first, mut tried, mut letter) = (stacks.edges.len(), 0u64, Guard::default());
        for (number, transition) in (0..).zip(&runs.automaton.states[own as usize]) {
            for (atom, _) in transition.guard.atoms() {
                if tried >> atom & 1 == 0 && !transition.guard.contradicts(letter) {
                    tried |= 1 << atom;
                    let value = self.evaluate(runs.atoms[atom], state, self.part_of(limit, parts))?;
                    letter.required |= u64::from(value == Some(true)) << atom;
                    letter.forbidden |= u64::from(value == Some(false)) << atom;
                }
            }
            match transition.guard.follows_from(letter) {
                true if runs.automaton.sink == Some(transition.to) => return Ok(true),
                true => stacks.edges.push(number),
                false => stacks.doubt(!transition.guard.contradicts(letter)),
            }
        }
        if stacks.edges.len() > first + 1 && self.rng.u32(..manner.eagerness) > 0 {
            stacks.edges[first..].reverse();
        } else if manner.habit.salt & 4 != 0 {
            self.rng.shuffle(&mut stacks.edges[first..]);
        }
        Ok(false)
    }
}

impl Stacks {
    fn enter(&mut self, key: (State, u32), link: Link) {
        let (node, edges, moves) = (self.open.len() as u32, self.edges.len() as u32, self.moves.len() as u32);
        self.open.push(key);
        self.frames.push(Frame { node, step: link.step, edges, moves, edge: 0, stage: Stage::Entered });
        self.roots.push(Root { node, marks: 0, entry: link.marks, links: self.links.len(), is_doubtful: false });
        self.links.extend((self.keeps_links && node > 0).then_some(link));
    }

    fn doubt(&mut self, is_doubtful: bool) {
        self.roots.last_mut().into_iter().for_each(|root| root.is_doubtful |= is_doubtful);
    }

    /// Joins the components on the cycle that the link closes, and returns their marks.
    fn merge(&mut self, link: Link) -> u64 {
        let (mut marks, mut is_doubtful) = (link.marks, false);
        while let Some(root) = self.roots.pop_if(|root| root.node > link.to) {
            marks |= root.marks | root.entry;
            is_doubtful |= root.is_doubtful;
        }
        self.links.extend(self.keeps_links.then_some(link));
        self.doubt(is_doubtful);
        let root = self.roots.last_mut().expect("an open node has a root");
        root.marks |= marks;
        root.marks
    }

    /// Leaves the node at hand. If that is the first, returns its value.
    fn leave(&mut self, table: &mut Table) -> Option<Option<bool>> {
        let frame = self.frames.pop()?;
        self.edges.truncate(frame.edges as usize);
        let root = self.roots.pop_if(|root| root.node == frame.node)?;
        self.links.truncate(root.links);
        let members =
            self.open.drain(root.node as usize..).inspect(|&key| self.doubtful.extend(root.is_doubtful.then_some(key)));
        table.extend(members.map(|key| (key, if root.is_doubtful { DOUBTFUL } else { FALSE })));
        self.doubt(root.is_doubtful);
        self.frames.is_empty().then_some((!root.is_doubtful).then_some(false))
    }

    /// The run to the node at hand; or, given all marks, to the last component and round it.
    fn witness(&self, all: Option<u64>) -> Witness {
        let root = self.roots.last().map(|root| root.node).filter(|_| all.is_some());
        let frames = &self.frames[..self.frames.partition_point(|frame| root.is_none_or(|root| frame.node <= root))];
        let mut stem = Vec::from_iter(frames[1..].iter().map(|frame| frame.step));
        let mut cycle = root.zip(all).map(|(root, all)| self.cycle(root, all));
        if stem.contains(&STAY) || cycle.as_ref().is_some_and(|cycle| cycle.contains(&STAY)) {
            stem.retain(|&step| step != STAY);
            cycle = Some(Vec::new());
        }
        Witness { start: self.open[0].0, stem, end: self.open[frames[frames.len() - 1].node as usize].0, cycle }
    }

    /// A short cycle with all marks through the root of the last component.
    fn cycle(&self, root: u32, all: u64) -> Vec<Move> {
        let mut links = Vec::from_iter(self.links.iter().copied().filter(|link| link.from >= root));
        links.sort_by_key(|link| link.from);
        let (mut cycle, mut missing, mut at) = (Vec::new(), all, root);
        while cycle.is_empty() || missing != 0 || at != root {
            let (mut entry, mut queue) = (FxHashMap::from_iter([(at, None)]), VecDeque::from([at]));
            let last = loop {
                let from = queue.pop_front().expect("an accepting component has every mark");
                let own = links[links.partition_point(|it| it.from < from)..].iter().take_while(|it| it.from == from);
                if let Some(last) =
                    own.clone().find(|it| if missing == 0 { it.to == root } else { it.marks & missing != 0 })
                {
                    break last;
                }
                own.for_each(|link| {
                    _ = entry.entry(link.to).or_insert_with(|| Some(link).inspect(|_| queue.push_back(link.to)))
                });
            };
            let leg = Vec::from_iter(std::iter::successors(Some(last), |link| entry[&link.from]));
            for link in &leg {
                missing &= !link.marks;
            }
            cycle.extend(leg.iter().rev().map(|link| link.step));
            at = last.to;
        }
        cycle
    }
}
