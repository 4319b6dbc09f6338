//! Breadth-first search of the boolean program, which is built only as far as it is reached.
//!
//! An abstract state is a node for each process and a cube over the terms whose variables are all live there. Every
//! step recomputes every term, whichever process it came from, so a predicate over one thread's local and a shared
//! variable changes when another thread writes the shared one.

use std::rc::Rc;

use cverify_model::{EdgeId, Expr, Invariant, LocationId, NodeKind, ProcessId, Sort, Stop, VarId};
use indexmap::{IndexMap, IndexSet};
use rustc_hash::{FxBuildHasher, FxHashMap};

use crate::tuning::MOST_VALUES;
use crate::{Blocks, Cube, Cubes, Equalities, Image, Precision, facts_of};

/// Conditions that are already known to be inductive, for each control state.
pub type Background = IndexMap<Vec<LocationId>, Vec<Expr>, FxBuildHasher>;

#[derive(Clone, Debug)]
pub struct AbstractState {
    pub control: Vec<LocationId>,
    pub facts: Vec<(Expr, u64)>,
    /// The terms that can have any value.
    pub open: Vec<Expr>,
}

/// A path of the boolean program to a state that may violate the goal.
#[derive(Clone, Debug)]
pub struct Counterexample {
    /// One more than there are edges.
    pub states: Vec<AbstractState>,
    /// Edges of the blocks.
    pub edges: Vec<(ProcessId, EdgeId)>,
}

pub enum Reachability {
    /// The reachable abstract states, which are inductive.
    Safe(Vec<Invariant>),
    Unsafe(Counterexample),
}

pub struct Exploration {
    pub finding: Reachability,
    pub states: usize,
    /// The constants that each tracked variable had.
    pub values: IndexMap<Expr, IndexSet<u64>>,
    /// The tracked variables that had more values than are worth keeping.
    pub overflowed: IndexSet<Expr>,
}

/// With one process, the places of the precision are its nodes; with several, only terms for everywhere count.
pub fn explore(
    blocks: &Blocks,
    precision: &Precision,
    background: &Background,
    image: &mut Image,
) -> Result<Exploration, Stop> {
    let mut search = Search {
        blocks,
        precision,
        background,
        outgoing: blocks.system.processes.iter().map(|process| process.outgoing()).collect(),
        variables: precision.terms().map(|term| (term, term.variables())).collect(),
        term_lists: IndexSet::default(),
        preconditions: FxHashMap::default(),
        places: IndexMap::default(),
        states: Vec::new(),
        values: IndexMap::new(),
        overflowed: IndexSet::new(),
    };
    let finding = match search.run(image)? {
        Some(bad) => Reachability::Unsafe(search.path_to(bad)),
        None => Reachability::Safe(search.invariants()),
    };
    Ok(Exploration { finding, states: search.states.len(), values: search.values, overflowed: search.overflowed })
}

/// What has been reached with one control state.
struct Reached {
    /// A position in `term_lists`.
    terms: usize,
    violation: Expr,
    cubes: Cubes,
}

struct State {
    place: usize,
    cube: Cube,
    parent: Option<(usize, ProcessId, EdgeId)>,
}

struct Search<'a> {
    blocks: &'a Blocks<'a>,
    precision: &'a Precision,
    background: &'a Background,
    outgoing: Vec<Vec<Vec<EdgeId>>>,
    variables: FxHashMap<Expr, Vec<VarId>>,
    term_lists: IndexSet<Vec<Expr>, FxBuildHasher>,
    /// A list of terms as it is before an edge.
    preconditions: FxHashMap<(ProcessId, EdgeId, usize), Rc<[Expr]>>,
    places: IndexMap<Vec<LocationId>, Reached, FxBuildHasher>,
    states: Vec<State>,
    values: IndexMap<Expr, IndexSet<u64>>,
    overflowed: IndexSet<Expr>,
}

impl Search<'_> {
    /// The first state that may violate the goal.
    fn run(&mut self, image: &mut Image) -> Result<Option<usize>, Stop> {
        let system = &self.blocks.system;
        let start = self.place(system.initial_control());
        let initial = cverify_smt::State::initial(system);
        let terms: Vec<Expr> = self.terms(start).iter().map(|&term| initial.evaluate(term)).collect();
        for cube in image.successors(&mut Equalities::default(), Expr::bool(true), &terms)? {
            self.reach(start, cube, None);
        }
        let mut next = 0;
        while next < self.states.len() {
            if let Some(bad) = self.expand(next, image)? {
                return Ok(Some(bad));
            }
            next += 1;
        }
        Ok(None)
    }

    fn expand(&mut self, state: usize, image: &mut Image) -> Result<Option<usize>, Stop> {
        let system = &self.blocks.system;
        let AbstractState { control, facts, .. } = self.describe(state);
        let mut equalities = Equalities::new(facts);
        if image.is_possible(&mut equalities, self.places[self.states[state].place].violation)? {
            return Ok(Some(state));
        }
        let exclusive = system.exclusive(&control);
        for process in ProcessId::range(control.len()).filter(|&process| exclusive.is_none_or(|only| only == process)) {
            for at in 0..self.outgoing[process][control[process]].len() {
                let id = self.outgoing[process][control[process]][at];
                let edge = system.edge(process, id);
                if equalities.rewrite(edge.guard).is_false() {
                    continue;
                }
                let mut target = control.clone();
                target[process] = edge.to;
                let place = self.place(target);
                let list = self.places[place].terms;
                let before = || self.term_lists[list].iter().map(|&term| edge.before(term)).collect();
                let terms = self.preconditions.entry((process, id, list)).or_insert_with(before).clone();
                for cube in image.successors(&mut equalities, edge.guard, &terms)? {
                    self.reach(place, cube, Some((state, process, id)));
                    if system.processes[process].nodes[edge.to].kind == NodeKind::Error {
                        return Ok(Some(self.states.len() - 1));
                    }
                }
            }
        }
        Ok(None)
    }

    fn place(&mut self, control: Vec<LocationId>) -> usize {
        if let Some(place) = self.places.get_index_of(&control) {
            return place;
        }
        let is_live = |term: &Expr| self.variables[term].iter().all(|&it| self.blocks.is_live(&control, it));
        let key = if let [node] = control[..] { node.index() } else { usize::MAX };
        let mut terms: Vec<Expr> = self.precision.at(key).filter(is_live).collect();
        terms.sort_by_key(|term| !term.is_free_leaf());
        let terms = self.term_lists.insert_full(terms).0;
        let place = Reached { terms, violation: self.blocks.violation(&control), cubes: Cubes::default() };
        self.places.insert_full(control, place).0
    }

    fn terms(&self, place: usize) -> &[Expr] {
        &self.term_lists[self.places[place].terms]
    }

    fn reach(&mut self, place: usize, mut cube: Cube, parent: Option<(usize, ProcessId, EdgeId)>) {
        let terms = &self.term_lists[self.places[place].terms];
        for (&term, slot) in terms.iter().zip(&mut cube).filter(|(term, _)| term.sort() != Sort::Bool) {
            let Some(value) = *slot else { continue };
            let values = self.values.entry(term).or_default();
            if values.len() < MOST_VALUES {
                values.insert(value);
            } else if !values.contains(&value) {
                self.overflowed.insert(term);
                *slot = None;
            }
        }
        if self.places[place].cubes.insert(&cube) {
            self.states.push(State { place, cube, parent });
        }
    }

    fn describe(&self, state: usize) -> AbstractState {
        let State { place, cube, .. } = &self.states[state];
        let (control, _) = self.places.get_index(*place).expect("a state's place exists");
        let assumed = self.background.get(control).into_iter().flatten().map(|&condition| (condition, 1));
        let open = self.terms(*place).iter().zip(cube).filter(|(_, value)| value.is_none()).map(|(&term, _)| term);
        AbstractState {
            control: control.clone(),
            open: open.collect(),
            facts: facts_of(self.terms(*place), cube).chain(assumed).collect(),
        }
    }

    fn path_to(&self, mut state: usize) -> Counterexample {
        let mut path = Counterexample { states: vec![self.describe(state)], edges: Vec::new() };
        while let Some((parent, process, edge)) = self.states[state].parent {
            path.states.push(self.describe(parent));
            path.edges.push((process, edge));
            state = parent;
        }
        path.states.reverse();
        path.edges.reverse();
        path
    }

    fn invariants(&self) -> Vec<Invariant> {
        let invariant = |(control, place): (&Vec<LocationId>, &Reached)| {
            let assumed = Expr::all(self.background.get(control).into_iter().flatten().copied());
            let condition = assumed.and(place.cubes.condition(&self.term_lists[place.terms]));
            (!condition.is_false()).then(|| Invariant { control: control.clone(), condition })
        };
        self.places.iter().filter_map(invariant).collect()
    }
}
