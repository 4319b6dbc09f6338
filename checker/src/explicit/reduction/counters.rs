//! Stubborn sets and covering steps for counter systems, such as Petri nets.
//!
//! A stubborn set (Valmari, "The state explosion problem", 1998) holds, with an enabled rule, the rules that it can
//! disable or that can disable it; with a disabled rule, those that can mend one test that it fails. Each enabled rule
//! is tried as the seed. A rule that is a stubborn set by itself has to fire sooner or later, so all such rules fire as
//! one covering step (Vernadat, Azéma and Michel, "Covering step graph", 1996).

use cverify_model::system::{CounterRule, CounterTest};
use cverify_model::{ProcessId, VarId};

use crate::explicit::machine::{Machine, Successors};

const NET: ProcessId = ProcessId(0);

/// The ways in which a rule can bear on a counter. Each counter has a list of rules for each.
#[derive(Clone, Copy)]
enum Role {
    Raises,
    Lowers,
    NeedsSome,
    NeedsFew,
    Writes,
    Resets,
}

const ROLES: usize = 6;

fn list(counter: VarId, role: Role) -> usize {
    counter.index() * ROLES + role as usize
}

struct Rule {
    tests: Vec<(VarId, CounterTest)>,
    /// The lists of the rules that it does not commute with.
    conflicts: Vec<usize>,
    /// Lists that it is in, each with the list of the rules that it may thereby enable.
    helps: Vec<(usize, usize)>,
    is_visible: bool,
}

pub struct CounterSets {
    rules: Vec<Rule>,
    lists: Vec<Vec<usize>>,
    is_stubborn: bool,
    /// Whether a step may fire several rules. A search for cycles would lose sight of the states between them.
    may_cover: bool,
    is_enabled: Vec<bool>,
    /// The last closure that each rule, and each list, was part of.
    rule_marks: Vec<u64>,
    list_marks: Vec<u64>,
    closure: u64,
}

impl CounterSets {
    pub fn new(machine: &Machine, rules: &[CounterRule], is_stubborn: bool, may_cover: bool) -> CounterSets {
        let mut lists = vec![Vec::new(); machine.system.variables.len() * ROLES];
        let mut summaries = Vec::new();
        for (number, rule) in rules.iter().enumerate() {
            // Each role of the rule, with the role that is at odds with it.
            let mut roles: Vec<(VarId, Role, Role)> = Vec::new();
            for (&counter, test) in &rule.tests {
                roles.extend((test.at_least > 0).then_some((counter, Role::NeedsSome, Role::Lowers)));
                roles.extend(test.below.map(|_| (counter, Role::NeedsFew, Role::Raises)));
            }
            let resets = rule.resets.keys().filter(|&&counter| machine.visibility.is_read(counter));
            let changes = resets.clone().flat_map(|&counter| [(counter, 1), (counter, -1)]);
            for (counter, change) in rule.effects.iter().map(|(&counter, &change)| (counter, change)).chain(changes) {
                roles.extend((change > 0).then_some((counter, Role::Raises, Role::NeedsFew)));
                roles.extend((change < 0).then_some((counter, Role::Lowers, Role::NeedsSome)));
                roles.push((counter, Role::Writes, Role::Resets));
            }
            roles.extend(resets.map(|&counter| (counter, Role::Resets, Role::Writes)));
            for &(counter, role, _) in roles.iter() {
                lists[list(counter, role)].push(number);
            }
            let helps = roles.iter().filter_map(|&(counter, role, _)| match role {
                Role::Raises => Some((list(counter, role), list(counter, Role::NeedsSome))),
                Role::Lowers => Some((list(counter, role), list(counter, Role::NeedsFew))),
                _ => None,
            });
            summaries.push(Rule {
                helps: helps.collect(),
                tests: rule.tests.iter().map(|(&counter, &test)| (counter, test)).collect(),
                conflicts: roles.iter().map(|&(counter, _, rival)| list(counter, rival)).collect(),
                is_visible: machine.places[NET][0].rules[number].is_visible,
            });
        }
        CounterSets {
            may_cover,
            is_enabled: vec![false; rules.len()],
            rule_marks: vec![0; rules.len()],
            list_marks: vec![0; lists.len()],
            closure: 0,
            rules: summaries,
            lists,
            is_stubborn,
        }
    }

    pub fn add_successors(&mut self, machine: &mut Machine, state: &[u64], out: &mut Successors) {
        let rules = machine.places[NET][0].rules.iter();
        self.is_enabled.iter_mut().zip(rules).for_each(|(it, rule)| *it = rule.may_fire(&mut machine.evaluator, state));
        machine.work += self.rules.len() as u64;
        let enabled: Vec<usize> = (0..self.rules.len()).filter(|&rule| self.is_enabled[rule]).collect();
        if self.may_cover {
            let forced: Vec<usize> = enabled.iter().copied().filter(|&it| self.is_forced(machine, state, it)).collect();
            if !forced.is_empty() {
                return machine.add_sequence(state, NET, &forced, out);
            }
        }
        let mut best: Option<Vec<usize>> = None;
        for &seed in &enabled {
            let size = best.as_ref().map_or(enabled.len(), Vec::len);
            if size > 1 && self.is_stubborn {
                best = self.close(machine, state, seed, size).or(best);
            }
        }
        best.iter().flatten().for_each(|&rule| machine.add_sequence(state, NET, &[rule], out));
    }

    /// Whether no rule that conflicts with this enabled one can fire before it.
    fn is_forced(&self, machine: &mut Machine, state: &[u64], rule: usize) -> bool {
        let rivals = self.rules[rule].conflicts.iter().flat_map(|&list| &self.lists[list]).filter(|&&it| it != rule);
        if rivals.clone().next().is_none() || rivals.clone().any(|&rival| self.is_enabled[rival]) {
            return rivals.count() == 0;
        }
        let mut may_fire = self.is_enabled.clone();
        let mut may_act = vec![false; self.lists.len()];
        let mut pending: Vec<usize> = (0..may_fire.len()).filter(|&other| may_fire[other] && other != rule).collect();
        machine.work += may_fire.len() as u64 / 4;
        while let Some(fired) = pending.pop() {
            for &(own, helped) in &self.rules[fired].helps {
                if std::mem::replace(&mut may_act[own], true) {
                    continue;
                }
                machine.work += self.lists[helped].len() as u64;
                for &other in &self.lists[helped] {
                    if !may_fire[other] && self.needs(machine, state, other).all(|list| may_act[list]) {
                        may_fire[other] = true;
                        pending.push(other);
                    }
                }
            }
        }
        !rivals.into_iter().any(|&rival| may_fire[rival])
    }

    /// The enabled rules of a stubborn set with the seed, if they are invisible and fewer than `limit`.
    fn close(&mut self, machine: &mut Machine, state: &[u64], seed: usize, limit: usize) -> Option<Vec<usize>> {
        self.closure += 1;
        self.rule_marks[seed] = self.closure;
        let (mut enabled, mut disabled, mut done) = (vec![seed], Vec::new(), 0);
        loop {
            let mender;
            let lists = if let Some(&rule) = enabled.get(done) {
                done += 1;
                if self.rules[rule].is_visible {
                    return None;
                }
                &self.rules[rule].conflicts[..]
            } else if let Some(rule) = disabled.pop() {
                mender = self.menders(machine, state, rule);
                mender.as_slice()
            } else {
                return Some(enabled);
            };
            for &list in lists {
                if std::mem::replace(&mut self.list_marks[list], self.closure) == self.closure {
                    continue;
                }
                machine.work += 3 * self.lists[list].len() as u64;
                for &rule in &self.lists[list] {
                    if std::mem::replace(&mut self.rule_marks[rule], self.closure) != self.closure {
                        (if self.is_enabled[rule] { &mut enabled } else { &mut disabled }).push(rule);
                    }
                }
                if enabled.len() >= limit {
                    return None;
                }
            }
        }
    }

    /// For each test that the rule fails, the list of the rules that can mend it.
    fn needs<'a>(&'a self, machine: &'a Machine, state: &'a [u64], rule: usize) -> impl Iterator<Item = usize> + 'a {
        self.rules[rule].tests.iter().filter_map(|&(counter, test)| {
            let count = machine.layout.variables[counter].value.get(state);
            let has_too_many = test.below.is_some_and(|limit| count >= limit);
            let role = if count < test.at_least { Some(Role::Raises) } else { has_too_many.then_some(Role::Lowers) };
            Some(list(counter, role?))
        })
    }

    /// Of what a disabled rule needs, the list that adds least to the set.
    fn menders(&self, machine: &Machine, state: &[u64], rule: usize) -> Option<usize> {
        let mut cheapest = None;
        for list in self.needs(machine, state, rule) {
            if self.list_marks[list] == self.closure {
                return Some(list);
            }
            let new = self.lists[list].iter().filter(|&&other| self.rule_marks[other] != self.closure);
            let cost = (new.clone().filter(|&&other| self.is_enabled[other]).count(), new.count(), list);
            cheapest = Some(cheapest.unwrap_or(cost).min(cost));
        }
        cheapest.map(|(.., list)| list)
    }
}
