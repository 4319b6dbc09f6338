//! What is known of the states that few steps reach.
//!
//! Invariant: no state of a lemma's cube is reached at its place in `level` steps or fewer, and no step from outside the
//! lemmas of the level below enters the cube.

use cverify_model::Budget;
use cverify_smt::{Incremental, Wire};

use super::circuit::{Circuit, Failure, Literal};

/// Sorted.
pub type Cube = Vec<Literal>;

#[derive(Clone)]
pub struct Lemma {
    pub cube: Cube,
    pub level: usize,
}

#[derive(Default)]
struct Place {
    lemmas: Vec<Lemma>,
    /// For the steps that leave it.
    solver: Incremental,
    /// How many of the solver's clauses are of lemmas that have since been raised or subsumed.
    stale: usize,
    incoming: Vec<usize>,
}

pub enum Entry {
    /// The part of the cube that shows it.
    Blocked(Cube),
    /// By this step, as the solution of its solver shows.
    Possible(usize),
}

pub struct Frames<'a> {
    pub circuit: Circuit<'a>,
    places: Vec<Place>,
    /// Each turns on the lemmas of one level.
    switches: Vec<Wire>,
    budget: &'a Budget,
    pub queries: u64,
}

fn is_within(part: &[Literal], whole: &[Literal]) -> bool {
    let mut rest = whole.iter();
    part.len() <= whole.len() && part.iter().all(|literal| rest.find(|&it| it >= literal) == Some(literal))
}

impl<'a> Frames<'a> {
    pub fn new(circuit: Circuit<'a>, budget: &'a Budget) -> Frames<'a> {
        let mut places = Vec::from_iter((0..=circuit.goal).map(|_| Place::default()));
        for (number, step) in circuit.steps.iter().enumerate() {
            places[step.to].incoming.push(number);
        }
        let mut frames = Frames { circuit, places, switches: Vec::new(), budget, queries: 0 };
        frames.extend();
        for place in 0..frames.circuit.start {
            frames.add(place, Cube::new(), 0);
        }
        frames
    }

    /// The highest level.
    pub fn top(&self) -> usize {
        self.switches.len() - 1
    }

    pub fn extend(&mut self) {
        self.switches.push(self.circuit.netlist.input());
    }

    pub fn lemmas(&self, place: usize) -> &[Lemma] {
        &self.places[place].lemmas
    }

    pub fn solver(&self, step: usize) -> &Incremental {
        &self.places[self.circuit.steps[step].from].solver
    }

    /// The highest level at which one lemma rules the cube out.
    pub fn blocked_until(&self, place: usize, cube: &[Literal]) -> Option<usize> {
        self.lemmas(place).iter().filter(|it| is_within(&it.cube, cube)).map(|it| it.level).max()
    }

    pub fn add(&mut self, place: usize, cube: Cube, level: usize) {
        let Place { lemmas, solver, stale, .. } = &mut self.places[place];
        let known = lemmas.len();
        lemmas.retain(|it| it.level > level || !is_within(&cube, &it.cube));
        *stale += known - lemmas.len();
        lemmas.push(Lemma { cube, level });
        let mut untold = lemmas.len() - 1;
        if *stale > lemmas.len() + crate::tuning::pdr::MOST_STALE_LEMMAS {
            (*solver, *stale, untold) = (Incremental::default(), 0, 0);
        }
        for lemma in &lemmas[untold..] {
            let clause = lemma.cube.iter().chain([&self.switches[lemma.level]]).map(|&it| !it);
            solver.add(&self.circuit.netlist, &Vec::from_iter(clause));
        }
    }

    /// The step's guard, and that each literal is true after it.
    pub fn conditions(&mut self, step: usize, literals: &[Literal]) -> Result<Vec<Wire>, Failure> {
        let guard = self.circuit.guard(step);
        [guard].into_iter().chain(literals.iter().map(|&it| self.circuit.after(step, it))).collect()
    }

    /// Whether a step from the level below can enter the cube from outside it. A block prefers the earlier literals.
    pub fn entry(&mut self, place: usize, literals: &[Literal], level: usize) -> Result<Entry, Failure> {
        let outside = Vec::from_iter(literals.iter().map(|&it| !it));
        let mut is_needed = vec![false; literals.len()];
        for at in 0..self.places[place].incoming.len() {
            let step = self.places[place].incoming[at];
            let from = self.circuit.steps[step].from;
            if self.lemmas(from).last().is_some_and(|it| it.cube.is_empty() && it.level + 1 >= level) {
                continue;
            }
            let conditions = self.conditions(step, literals)?;
            let mut order = Vec::from_iter(0..literals.len());
            order.sort_by_key(|&it| !is_needed[it]);
            let wanted = order.iter().map(|&it| &conditions[it + 1]);
            let assumptions =
                Vec::from_iter(self.switches[level - 1..].iter().chain(&conditions[..1]).chain(wanted).copied());
            let (solver, clause) = (&mut self.places[from].solver, (from == place).then_some(&outside[..]));
            self.queries += 1;
            let Some(core) = solver.refute(&self.circuit.netlist, &assumptions, clause, self.budget)? else {
                // The same step is likely to refute the next cube too.
                self.places[place].incoming[..=at].rotate_right(1);
                return Ok(Entry::Possible(step));
            };
            for wire in core.into_iter().filter(|&wire| wire != conditions[0]) {
                order.iter().find(|&&it| conditions[it + 1] == wire).inspect(|&&it| is_needed[it] = true);
            }
        }
        let mut cube = Vec::from_iter(literals.iter().zip(is_needed).filter(|it| it.1).map(|it| *it.0));
        cube.sort_unstable();
        Ok(Entry::Blocked(cube))
    }

    /// Raises each lemma as far as it stays true. Gives a level that this leaves empty: those above it are inductive.
    pub fn propagate(&mut self) -> Result<Option<usize>, Failure> {
        for level in 0..self.top() {
            let mut is_empty = true;
            for place in 0..self.circuit.start {
                let cubes =
                    Vec::from_iter(self.lemmas(place).iter().filter(|it| it.level == level).map(|it| it.cube.clone()));
                for cube in cubes {
                    if self.blocked_until(place, &cube) > Some(level) {
                        continue;
                    }
                    match self.entry(place, &cube, level + 1)? {
                        Entry::Blocked(cube) => self.add(place, cube, level + 1),
                        Entry::Possible(_) => is_empty = false,
                    }
                }
            }
            if is_empty {
                return Ok(Some(level));
            }
        }
        Ok(None)
    }
}
