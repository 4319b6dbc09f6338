//! What must happen before a false condition can become true, followed backward from it to the enabled transitions.
//!
//! A false conjunction needs any one of its false inputs, a false bound needs a transition that moves its sum, and such
//! a transition needs to be enabled. The nearest enabled one guides a search. All of them, with what they can disable,
//! are a stubborn set that keeps a shortest run to the condition, so no cycle needs care (Schmidt, "Stubborn sets for
//! standard properties", 1999).

use super::circuit::{Gate, Signal};
use super::mix;
use super::tokens::{Tokens, Wiring, shift};

pub struct Needs {
    /// The last closure that each gate, shift and enabled transition was part of.
    gates: Vec<u64>,
    shifts: Vec<u64>,
    taken: Vec<u64>,
    closure: u64,
    /// False signals that are needed.
    queue: Vec<Signal>,
    found: Vec<u32>,
    ticks: u64,
}

impl Needs {
    pub fn new(wiring: &Wiring) -> Needs {
        let [gates, shifts, taken] =
            [wiring.gates.len(), wiring.shifters.len(), wiring.effects.len()].map(|it| vec![0; it]);
        Needs { gates, shifts, taken, closure: 0, queue: Vec::new(), found: Vec::new(), ticks: 0 }
    }

    /// An enabled transition that leads toward the false signal; `None` if that can never become true. `salt` chooses
    /// among the parts of a conjunction, and `turn` among transitions.
    pub fn nearest(&mut self, tokens: &mut Tokens, goal: Signal, salt: u64, turn: u64) -> Option<u32> {
        self.start(goal);
        let mut next = 0;
        while self.found.is_empty() && next < self.queue.len() {
            self.follow(tokens, self.queue[next], turn, |_, input| mix(salt ^ input.gate() as u64));
            next += 1;
        }
        tokens.ticks += std::mem::take(&mut self.ticks);
        self.found.get(turn as usize % self.found.len().max(1)).copied()
    }

    /// The enabled transitions of a stubborn set for the false signal, the nearest first. The net must reset nothing.
    pub fn stubborn(&mut self, tokens: &mut Tokens, goal: Signal) -> &[u32] {
        self.start(goal);
        let (mut followed, mut closed, wiring) = (0, 0, &*tokens.wiring);
        while self.found.len() < tokens.enabled.len() {
            if let Some(&transition) = self.found.get(closed) {
                for &moved in &wiring.shifts[transition as usize] {
                    let (limits, raises) = (&wiring.limits[moved as usize / 2], moved % 2 == 1);
                    let readers = limits.iter().flat_map(|it| &wiring.readers[it.1 as usize]);
                    for rival in readers.filter(|it| it.gate() < wiring.effects.len() && it.is_negated() != raises) {
                        self.include(tokens, rival.gate() as u32);
                    }
                }
                closed += 1;
            } else if let Some(&signal) = self.queue.get(followed) {
                self.follow(tokens, signal, 0, |needs, input| needs.cost(tokens, input));
                followed += 1;
            } else {
                break;
            }
        }
        tokens.ticks += std::mem::take(&mut self.ticks);
        &self.found
    }

    fn start(&mut self, goal: Signal) {
        self.closure += 1;
        self.found.clear();
        self.queue.clear();
        self.need(goal);
    }

    fn need(&mut self, signal: Signal) {
        if std::mem::replace(&mut self.gates[signal.gate()], self.closure) != self.closure {
            self.queue.push(signal);
        }
    }

    fn include(&mut self, tokens: &Tokens, transition: u32) {
        self.ticks += 1;
        if tokens.missing[transition as usize] > 0 {
            self.need(Signal::of(transition as usize));
        } else if std::mem::replace(&mut self.taken[transition as usize], self.closure) != self.closure {
            self.found.push(transition);
        }
    }

    /// What needing the false signal would add to a stubborn set, roughly.
    fn cost(&self, tokens: &Tokens, signal: Signal) -> u64 {
        match &tokens.wiring.gates[signal.gate()] {
            _ if self.gates[signal.gate()] == self.closure => 0,
            Gate::All(inputs) => 4 * inputs.len() as u64,
            &Gate::AtMost(sum, _) => tokens.wiring.shifters[shift(sum, signal.is_negated())].len() as u64,
        }
    }

    /// Of a conjunction's false inputs, it needs the one with the least `rank`.
    fn follow(&mut self, tokens: &Tokens, signal: Signal, turn: u64, rank: impl Fn(&Needs, Signal) -> u64) {
        match &tokens.wiring.gates[signal.gate()] {
            &Gate::AtMost(sum, _) => {
                let moved = shift(sum, signal.is_negated());
                if std::mem::replace(&mut self.shifts[moved], self.closure) != self.closure {
                    rotated(&tokens.wiring.shifters[moved], turn)
                        .for_each(|&transition| self.include(tokens, transition));
                }
            }
            Gate::All(inputs) => {
                self.ticks += 1 + inputs.len() as u64 / 2;
                if signal.is_negated() {
                    rotated(inputs, turn).for_each(|&input| self.need(!input));
                } else {
                    let failing = inputs.iter().copied().filter(|&input| !tokens.holds(input));
                    self.need(failing.min_by_key(|&input| rank(self, input)).expect("a false gate has a false input"));
                }
            }
        }
    }
}

fn rotated<T>(items: &[T], turn: u64) -> impl Iterator<Item = &T> {
    let (early, late) = items.split_at((turn >> 32) as usize % items.len().max(1));
    late.iter().chain(early)
}

/// For each gate, whether some run from the marking may change its output. It lets every transition that may become
/// enabled fire without taking tokens from the others.
pub fn may_change(tokens: &mut Tokens) -> Vec<bool> {
    tokens.ticks += tokens.wiring.size;
    let wiring = &*tokens.wiring;
    let (mut changes, mut missing) = (vec![false; wiring.gates.len()], tokens.missing.clone());
    let (mut is_shifted, mut firing, mut changing) =
        (vec![false; wiring.shifters.len()], tokens.enabled.clone(), Vec::new());
    while let Some(transition) = firing.pop() {
        for &moved in &wiring.shifts[transition as usize] {
            if !std::mem::replace(&mut is_shifted[moved as usize], true) {
                let gates = wiring.limits[moved as usize / 2].iter().map(|it| it.1 as usize);
                changing.extend(gates.filter(|&gate| (tokens.missing[gate] == 0) == (moved % 2 == 1)));
            }
        }
        while let Some(gate) = changing.pop() {
            if std::mem::replace(&mut changes[gate], true) {
                continue;
            }
            firing.extend((gate < wiring.effects.len() && tokens.missing[gate] > 0).then_some(gate as u32));
            for reader in &wiring.readers[gate] {
                missing[reader.gate()] -= u32::from((tokens.missing[gate] == 0) == reader.is_negated());
                changing.extend((missing[reader.gate()] == 0).then_some(reader.gate()));
            }
        }
    }
    changes
}
