//! One marking that changes, with the enabled transitions and the truth of each condition kept up to date.
//!
//! A change of a place goes only through the gates whose output it changes, so a step costs little in a large net.
//! Invariant: between calls, each gate's count of what is missing is that of the marking.

use std::rc::Rc;

use super::circuit::{Circuit, Gate, Signal};
use crate::net::Net;

/// What does not change.
pub struct Wiring {
    pub gates: Vec<Gate>,
    /// By gate: those that read it, negated where they read its negation.
    pub readers: Vec<Vec<Signal>>,
    /// By sum: its gates with their limits.
    pub limits: Vec<Vec<(i64, u32)>>,
    /// By place: the sums that it is in, with its weight.
    terms: Vec<Vec<(u32, i64)>>,
    /// By transition: what it adds to places, and what it sets them to.
    pub effects: Vec<Vec<(u32, i64)>>,
    pub resets: Vec<Vec<(u32, u32)>>,
    /// By transition, the [shifts](shift) that it may make; and by shift, the transitions that may.
    pub shifts: Vec<Vec<u32>>,
    pub shifters: Vec<Vec<u32>>,
    /// The ticks of one pass over all of it.
    pub size: u64,
}

/// The number for raising, or lowering, a sum.
pub fn shift(sum: u32, raises: bool) -> usize {
    2 * sum as usize + usize::from(raises)
}

#[derive(Clone)]
pub struct Tokens {
    pub wiring: Rc<Wiring>,
    pub marking: Vec<u32>,
    values: Vec<i64>,
    /// By gate: its false inputs. A bound that fails counts as one.
    pub missing: Vec<u32>,
    pub enabled: Vec<u32>,
    /// By transition: its position among the enabled ones, and when it became one.
    positions: Vec<u32>,
    pub since: Vec<u64>,
    /// The gates that are watched and have changed.
    pub alerts: Vec<u32>,
    pub is_watched: Vec<bool>,
    /// The work done, in about ten nanoseconds each.
    pub ticks: u64,
}

impl Wiring {
    fn new(circuit: Circuit) -> Wiring {
        let Circuit { net, gates, sums, .. } = circuit;
        let (mut readers, mut limits) = (vec![Vec::new(); gates.len()], vec![Vec::new(); sums.len()]);
        for (number, gate) in gates.iter().enumerate() {
            match gate {
                Gate::All(inputs) => {
                    inputs.iter().for_each(|it| readers[it.gate()].push(Signal::of(number).being(!it.is_negated())))
                }
                &Gate::AtMost(sum, limit) => limits[sum as usize].push((limit, number as u32)),
            }
        }
        let mut terms = vec![Vec::new(); net.places.len()];
        for (sum, own) in (0..).zip(&sums) {
            for &(place, weight) in own.iter() {
                terms[place as usize].push((sum, weight));
            }
        }
        let rules = || net.transitions.iter().map(|transition| &transition.rule);
        let effects = Vec::from_iter(rules().map(|rule| Vec::from_iter(rule.effects.iter().map(|it| (it.0.0, *it.1)))));
        let resets =
            Vec::from_iter(rules().map(|rule| Vec::from_iter(rule.resets.iter().map(|it| (it.0.0, *it.1 as u32)))));
        let (mut shifts, mut shifters) = (Vec::new(), vec![Vec::new(); 2 * sums.len()]);
        for (transition, (effects, resets)) in (0..).zip(effects.iter().zip(&resets)) {
            let weighed = |&(place, effect): &(u32, i64)| {
                terms[place as usize].iter().map(move |&(sum, weight)| (sum, i128::from(weight) * i128::from(effect)))
            };
            let mut changes = Vec::from_iter(effects.iter().flat_map(weighed));
            changes.sort_unstable();
            let totals =
                changes.chunk_by(|one, next| one.0 == next.0).map(|it| (it[0].0, it.iter().map(|it| it.1).sum()));
            let moved = totals.filter(|&(_, total): &(_, i128)| total != 0).map(|(sum, total)| shift(sum, total > 0));
            let reset = resets
                .iter()
                .flat_map(|it| &terms[it.0 as usize])
                .flat_map(|it| [true, false].map(|up| shift(it.0, up)));
            let own = Vec::from_iter(moved.chain(reset).map(|it| it as u32));
            for &it in own.iter() {
                shifters[it as usize].push(transition);
            }
            shifts.push(own);
        }
        let size = readers.iter().map(Vec::len).chain(shifts.iter().map(Vec::len)).sum::<usize>() + gates.len();
        Wiring { gates, readers, limits, terms, effects, resets, shifts, shifters, size: size as u64 }
    }
}

impl Tokens {
    /// At the initial marking.
    pub fn new(circuit: Circuit) -> Tokens {
        let net: &Net = circuit.net;
        let marking = Vec::from_iter(net.places.iter().map(|place| place.tokens as u32));
        let value = |terms: &Vec<(u32, i64)>| terms.iter().map(|it| it.1 * i64::from(marking[it.0 as usize])).sum();
        let values: Vec<i64> = circuit.sums.iter().map(value).collect();
        let (wiring, transitions) = (Wiring::new(circuit), net.transitions.len());
        let fails = |gate: &Gate| u32::from(matches!(*gate, Gate::AtMost(sum, limit) if values[sum as usize] > limit));
        let mut missing = Vec::from_iter(wiring.gates.iter().map(fails));
        for (number, gate) in wiring.gates.iter().enumerate() {
            if let Gate::All(inputs) = gate {
                missing[number] =
                    inputs.iter().filter(|it| (missing[it.gate()] == 0) == it.is_negated()).count() as u32;
            }
        }
        let enabled = Vec::from_iter((0..transitions as u32).filter(|&it| missing[it as usize] == 0));
        let mut positions = vec![0; transitions];
        (0..).zip(&enabled).for_each(|(position, &it)| positions[it as usize] = position);
        let (since, is_watched, ticks) = (vec![0; transitions], vec![false; missing.len()], 20 * wiring.size);
        Tokens {
            wiring: wiring.into(),
            marking,
            values,
            missing,
            enabled,
            positions,
            since,
            alerts: Vec::new(),
            is_watched,
            ticks,
        }
    }

    #[inline]
    pub fn holds(&self, signal: Signal) -> bool {
        (self.missing[signal.gate()] == 0) != signal.is_negated()
    }

    /// Lists the places that a transition changes, with their new tokens. False if those are too many.
    pub fn changes(&self, transition: u32, changes: &mut Vec<(u32, u32)>) -> bool {
        changes.clear();
        for &(place, effect) in &self.wiring.effects[transition as usize] {
            let Ok(tokens) = u32::try_from(i64::from(self.marking[place as usize]) + effect) else { return false };
            changes.push((place, tokens));
        }
        changes.extend(&self.wiring.resets[transition as usize]);
        true
    }

    pub fn set(&mut self, changes: &[(u32, u32)]) {
        let wiring = Rc::clone(&self.wiring);
        for &(place, tokens) in changes {
            let change = i64::from(tokens) - i64::from(std::mem::replace(&mut self.marking[place as usize], tokens));
            self.ticks += 1 + wiring.terms[place as usize].len() as u64;
            for &(sum, weight) in &wiring.terms[place as usize] {
                let before = self.values[sum as usize];
                let after = before + weight * change;
                self.values[sum as usize] = after;
                for &(limit, gate) in &wiring.limits[sum as usize] {
                    if (before <= limit) != (after <= limit) {
                        self.missing[gate as usize] ^= 1;
                        self.flip(&wiring, gate as usize, after <= limit);
                    }
                }
            }
        }
    }

    fn flip(&mut self, wiring: &Wiring, gate: usize, output: bool) {
        self.ticks += 1 + wiring.readers[gate].len() as u64 / 2;
        if gate < self.positions.len() && output {
            (self.positions[gate], self.since[gate]) = (self.enabled.len() as u32, self.ticks);
            self.enabled.push(gate as u32);
        } else if gate < self.positions.len() {
            let position = self.positions[gate];
            self.enabled.swap_remove(position as usize);
            self.enabled
                .get(position as usize)
                .into_iter()
                .for_each(|&moved| self.positions[moved as usize] = position);
        }
        if self.is_watched[gate] {
            self.alerts.push(gate as u32);
        }
        for reader in &wiring.readers[gate] {
            let (missing, is_met) = (&mut self.missing[reader.gate()], output != reader.is_negated());
            *missing = if is_met { *missing - 1 } else { *missing + 1 };
            if *missing == u32::from(!is_met) {
                self.flip(wiring, reader.gate(), is_met);
            }
        }
    }
}
