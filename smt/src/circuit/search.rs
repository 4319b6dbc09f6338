//! Conflict-driven clause learning for many small queries about one large circuit (after Su, Yang, Li, Bu, Huang and Ci,
//! "Deeply optimizing the SAT solver for the IC3 algorithm", 2025).
//!
//! A query gives values only to its domain. Invariant: the domain has the operands of each of its gates and the variables
//! of each clause that is no definition, so whatever it leaves out follows from what it finds.

use std::collections::BinaryHeap;

use cverify_model::{Budget, Stop};

use super::gates::{TRUE, Wire};
use crate::tuning::incremental::{ACTIVITY_DECAY, FIRST_LEARNT_CLAUSES, RESTART_CONFLICTS, VISITS_PER_WORK};

/// Switches on the clause that holds for one query. It is never implied, so all that is learnt from that clause has it.
const THIS_QUERY: Wire = Wire::of_gate(1);
const ALWAYS: u32 = u32::MAX;

type ClauseId = u32;
const DECIDED: ClauseId = ClauseId::MAX;

#[derive(Clone, Copy)]
struct Clause {
    start: u32,
    length: u32,
    is_learnt: bool,
}

#[derive(Clone, Copy)]
struct Watch {
    clause: ClauseId,
    /// Another literal of the clause.
    blocker: Wire,
}

#[derive(Clone, Copy, Default)]
struct Variable {
    /// The last query in whose domain it was.
    domain: u32,
    level: u32,
    reason: ClauseId,
    activity: f32,
    /// The last query in which it took part in a conflict.
    bumped: u32,
    was_true: bool,
    is_seen: bool,
}

pub struct Search {
    literals: Vec<Wire>,
    clauses: Vec<Clause>,
    /// By the literal that has become false.
    watches: Vec<Vec<Watch>>,
    /// By literal.
    is_true: Vec<bool>,
    variables: Vec<Variable>,
    trail: Vec<Wire>,
    /// Where each decision level starts in the trail.
    levels: Vec<usize>,
    propagated: usize,
    query: u32,
    temporary: Vec<ClauseId>,
    /// By the bits of their activity. A variable may be there twice.
    active: BinaryHeap<(u32, u32)>,
    bump: f32,
    /// Counts the temporary clauses too, whose room only [`Search::reduce`] frees.
    learnt: usize,
    most_learnt: usize,
    visits: u64,
}

impl Default for Search {
    /// Variable 0 is false, and variable 1 is taken.
    fn default() -> Search {
        let mut search = Search {
            literals: Vec::new(),
            clauses: Vec::new(),
            watches: Vec::new(),
            is_true: Vec::new(),
            variables: Vec::new(),
            trail: Vec::new(),
            levels: Vec::new(),
            propagated: 0,
            query: 0,
            temporary: Vec::new(),
            active: BinaryHeap::new(),
            bump: 1.0,
            learnt: 0,
            most_learnt: FIRST_LEARNT_CLAUSES,
            visits: 0,
        };
        search.variable();
        search.variable();
        search.assign(TRUE, DECIDED);
        search
    }
}

impl Search {
    pub fn variable(&mut self) -> Wire {
        self.variables.push(Variable::default());
        self.is_true.extend([false; 2]);
        self.watches.extend([Vec::new(), Vec::new()]);
        Wire::of_gate(self.variables.len() - 1)
    }

    /// In the last solution.
    pub fn is_true(&self, literal: Wire) -> bool {
        self.is_true[literal.index()]
    }

    fn is_open(&self, literal: Wire) -> bool {
        !self.is_true(literal) && !self.is_true(!literal)
    }

    /// Forgets the last solution, and the clauses that held for it alone.
    pub fn next_query(&mut self) {
        self.backtrack(0);
        self.active.clear();
        for id in std::mem::take(&mut self.temporary) {
            let clause = &mut self.clauses[id as usize];
            for watched in &self.literals[clause.start as usize..][..2] {
                self.watches[watched.index()].retain(|watch| watch.clause != id);
            }
            clause.length = 0;
        }
        self.query += 1;
    }

    /// Puts a variable in the domain of this query, or of all, and says whether that is new.
    pub fn include(&mut self, variable: Wire, is_lasting: bool) -> bool {
        let (domain, until) =
            (&mut self.variables[variable.gate()].domain, if is_lasting { ALWAYS } else { self.query });
        self.visits += 1;
        let is_new = *domain < until;
        *domain = until.max(*domain);
        is_new
    }

    /// Comes before the query is solved. The clauses must keep a solution.
    pub fn add(&mut self, clause: &[Wire]) {
        match self.simplified(clause).as_deref() {
            None => {}
            Some(&[only]) => {
                self.assign(only, DECIDED);
                self.propagate();
            }
            Some(clause) => _ = self.attach(clause, false),
        }
    }

    /// `None` if it is true anyway.
    fn simplified(&self, clause: &[Wire]) -> Option<Vec<Wire>> {
        let mut open = Vec::from_iter(clause.iter().copied().filter(|&literal| !self.is_true(!literal)));
        open.sort_unstable();
        open.dedup();
        let is_true = open.iter().any(|&it| self.is_true(it)) || open.windows(2).any(|pair| pair[0] == !pair[1]);
        (!is_true).then_some(open)
    }

    fn attach(&mut self, literals: &[Wire], is_learnt: bool) -> ClauseId {
        let clause = self.clauses.len() as ClauseId;
        self.clauses.push(Clause { start: self.literals.len() as u32, length: literals.len() as u32, is_learnt });
        self.literals.extend_from_slice(literals);
        self.watches[literals[0].index()].push(Watch { clause, blocker: literals[1] });
        self.watches[literals[1].index()].push(Watch { clause, blocker: literals[0] });
        let is_temporary = literals.contains(&!THIS_QUERY);
        self.temporary.extend(is_temporary.then_some(clause));
        self.learnt += usize::from(is_learnt || is_temporary);
        clause
    }

    fn clause(&self, id: ClauseId) -> std::ops::Range<usize> {
        let Clause { start, length, .. } = self.clauses[id as usize];
        start as usize..(start + length) as usize
    }

    fn assign(&mut self, literal: Wire, reason: ClauseId) {
        self.is_true[literal.index()] = true;
        let variable = &mut self.variables[literal.gate()];
        (variable.level, variable.reason) = (self.levels.len() as u32, reason);
        self.trail.push(literal);
    }

    fn decide(&mut self, literal: Wire) {
        self.levels.push(self.trail.len());
        if self.is_open(literal) {
            self.assign(literal, DECIDED);
        }
    }

    fn backtrack(&mut self, level: usize) {
        let Some(&kept) = self.levels.get(level) else { return };
        for literal in self.trail.drain(kept..) {
            self.is_true[literal.index()] = false;
            let variable = &mut self.variables[literal.gate()];
            variable.was_true = !literal.is_negated();
            if variable.bumped == self.query && level > 0 {
                self.active.push((variable.activity.to_bits(), literal.gate() as u32));
            }
        }
        self.levels.truncate(level);
        self.propagated = kept;
    }

    /// Gives a clause that has become false. Before the first decision, all variables count as part of the domain.
    fn propagate(&mut self) -> Option<ClauseId> {
        let (query, mut conflict) = (if self.levels.is_empty() { 0 } else { self.query }, None);
        while let (None, Some(&literal)) = (conflict, self.trail.get(self.propagated)) {
            self.propagated += 1;
            let mut watches = std::mem::take(&mut self.watches[(!literal).index()]);
            self.visits += watches.len() as u64;
            watches.retain_mut(|watch| {
                let is_outside = |it: Wire| self.variables[it.gate()].domain < query && !self.is_true[(!it).index()];
                if conflict.is_some() || self.is_true[watch.blocker.index()] || is_outside(watch.blocker) {
                    return true;
                }
                let range = self.clause(watch.clause);
                let clause = &mut self.literals[range];
                if clause[0] == !literal {
                    clause.swap(0, 1);
                }
                let other = clause[0];
                watch.blocker = other;
                if self.is_true[other.index()] || is_outside(other) {
                    return true;
                }
                if let Some(at) = clause[2..].iter().position(|&it| !self.is_true[(!it).index()]) {
                    clause.swap(1, at + 2);
                    self.watches[clause[1].index()].push(*watch);
                    return false;
                }
                if self.is_true(!other) {
                    conflict = Some(watch.clause);
                } else if other != !THIS_QUERY {
                    self.assign(other, watch.clause);
                }
                true
            });
            self.watches[(!literal).index()] = watches;
        }
        conflict
    }

    /// The clause of the first unique implication point, which stands first, and then a literal of the next lower level.
    fn analyse(&mut self, mut reason: ClauseId) -> Vec<Wire> {
        let (mut learnt, mut open, mut at) = (vec![TRUE], 0, self.trail.len());
        loop {
            for &literal in &self.literals[self.clause(reason)] {
                let variable = &mut self.variables[literal.gate()];
                if !variable.is_seen && variable.level > 0 && literal != !learnt[0] {
                    (variable.is_seen, variable.bumped) = (true, self.query);
                    variable.activity += self.bump;
                    if variable.level as usize == self.levels.len() { open += 1 } else { learnt.push(literal) }
                }
            }
            at = self.trail[..at].iter().rposition(|it| self.variables[it.gate()].is_seen).expect("one is open");
            let variable = &mut self.variables[self.trail[at].gate()];
            (variable.is_seen, reason, learnt[0]) = (false, variable.reason, !self.trail[at]);
            open -= 1;
            if open == 0 {
                break;
            }
        }
        let is_known = |it: &Wire| self.variables[it.gate()].is_seen || self.variables[it.gate()].level == 0;
        let is_needed = |it: &&Wire| match self.variables[it.gate()].reason {
            DECIDED => true,
            reason => !self.literals[self.clause(reason)].iter().all(is_known),
        };
        let mut needed = Vec::from_iter(learnt[..1].iter().chain(learnt[1..].iter().filter(is_needed)).copied());
        for literal in learnt {
            self.variables[literal.gate()].is_seen = false;
        }
        if let Some(latest) = (1..needed.len()).max_by_key(|&at| self.variables[needed[at].gate()].level) {
            needed.swap(1, latest);
        }
        self.bump /= ACTIVITY_DECAY;
        if self.bump > 1e20 {
            self.variables.iter_mut().for_each(|variable| variable.activity /= self.bump);
            self.bump = 1.0;
            self.active.clear();
        }
        needed
    }

    /// The assumptions that make this one false, and itself.
    fn core(&mut self, failed: Wire) -> Vec<Wire> {
        let mut core = vec![failed];
        self.variables[failed.gate()].is_seen = self.variables[failed.gate()].level > 0;
        for &literal in self.trail[self.levels.first().map_or(self.trail.len(), |&first| first)..].iter().rev() {
            match self.variables[literal.gate()] {
                Variable { is_seen: false, .. } => {}
                Variable { reason: DECIDED, .. } => core.push(literal),
                Variable { reason, .. } => {
                    for cause in &self.literals[self.clause(reason)] {
                        self.variables[cause.gate()].is_seen = self.variables[cause.gate()].level > 0;
                    }
                }
            }
            self.variables[literal.gate()].is_seen = false;
        }
        core
    }

    /// Drops the longer half of what was learnt. No decision stands.
    fn reduce(&mut self) {
        let learnt = self.clauses.iter().filter(|it| it.is_learnt && it.length > 0);
        let mut lengths = Vec::from_iter(learnt.map(|it| it.length));
        lengths.sort_unstable();
        let longest = lengths.get(lengths.len() / 2).map_or(0, |&median| median.max(3));
        let (literals, clauses) = (std::mem::take(&mut self.literals), std::mem::take(&mut self.clauses));
        self.watches.iter_mut().for_each(Vec::clear);
        self.temporary.clear();
        self.learnt = 0;
        for clause in clauses.into_iter().filter(|it| it.length > 0 && !(it.is_learnt && it.length > longest)) {
            let literals = &literals[clause.start as usize..][..clause.length as usize];
            if !literals.iter().any(|&literal| self.is_true(literal)) {
                self.attach(literals, clause.is_learnt);
            }
        }
        self.most_learnt = self.learnt + FIRST_LEARNT_CLAUSES.max(self.learnt);
        self.visits += literals.len() as u64;
    }

    /// `None` if there is a solution, or else assumptions that rule one out together with the clause, which holds for this
    /// query alone. The inputs of the domain decide the rest of it.
    pub fn solve(
        &mut self,
        assumptions: &[Wire],
        clause: Option<&[Wire]>,
        inputs: &[Wire],
        budget: &Budget,
    ) -> Result<Option<Vec<Wire>>, Stop> {
        match clause.and_then(|clause| self.simplified(clause)) {
            Some(open) if open.is_empty() => return Ok(Some(Vec::new())),
            Some(open) => _ = self.attach(&[&[!THIS_QUERY], &open[..]].concat(), false),
            None => {}
        }
        self.include(THIS_QUERY, true);
        let (mut conflicts, mut next_input) = (0u64, 0);
        let core = loop {
            if let Some(conflict) = self.propagate() {
                let learnt = self.analyse(conflict);
                if learnt == [!THIS_QUERY] {
                    break Some(Vec::new());
                }
                self.backtrack(learnt.get(1).map_or(0, |it| self.variables[it.gate()].level as usize));
                let reason = if learnt.len() > 1 { self.attach(&learnt, true) } else { DECIDED };
                self.assign(learnt[0], reason);
                (conflicts, next_input) = (conflicts + 1, 0);
                if conflicts.is_multiple_of(RESTART_CONFLICTS) {
                    self.backtrack(if self.learnt > self.most_learnt { 0 } else { assumptions.len() + 1 });
                    budget.spend(std::mem::take(&mut self.visits) / VISITS_PER_WORK)?;
                }
            } else if self.levels.is_empty() {
                if self.learnt > self.most_learnt {
                    self.reduce();
                }
                self.decide(THIS_QUERY);
            } else if let Some(&assumption) = assumptions.get(self.levels.len() - 1) {
                if self.is_true(!assumption) {
                    break Some(self.core(assumption));
                }
                self.decide(assumption);
            } else if let Some(variable) = self.choose(inputs, &mut next_input) {
                self.decide(if self.variables[variable.gate()].was_true { variable } else { !variable });
            } else {
                break None;
            }
        };
        budget.spend(1 + std::mem::take(&mut self.visits) / VISITS_PER_WORK)?;
        Ok(core)
    }

    /// Most queries have no conflict, so only the variables of this one's conflicts are kept in order.
    fn choose(&mut self, inputs: &[Wire], next_input: &mut usize) -> Option<Wire> {
        while let Some((_, variable)) = self.active.pop() {
            if self.is_open(Wire::of_gate(variable as usize)) {
                return Some(Wire::of_gate(variable as usize));
            }
        }
        *next_input += inputs[*next_input..].iter().position(|&input| self.is_open(input))?;
        Some(inputs[*next_input])
    }
}
