//! The atoms of properties of nets: conditions on token counts, `enabled(t)` and `fire(t)`.

use std::collections::{BTreeMap, BTreeSet};

use cverify_model::text::{AtomReader, TextError};
use cverify_model::{Expr, Model, Scope, Sort, VarId, Variable};
use indexmap::IndexMap;

use crate::net::Net;

const FIRED: &str = "last fired";

/// Reads atoms. A node goes by its name or its id, in backquotes if that is no identifier.
pub struct Vocabulary {
    net: Net,
    /// Knows each place, and each coloured one, by its name and by its id. `meanings` has their token counts.
    counts: AtomReader,
    meanings: Vec<Expr>,
    transitions: IndexMap<String, Vec<usize>>,
    /// The transitions that `fire` has named, with the names that it did so by.
    observed: IndexMap<usize, BTreeSet<String>>,
}

impl Vocabulary {
    pub fn new(net: Net) -> Vocabulary {
        let plain = VarId::enumerate(&net.places).map(|(id, it)| ([&it.name, &it.id], net.tokens(id)));
        let places = plain.chain(net.coloured_places.iter().map(|it| ([&it.name, &it.id], net.total(it))));
        let places: IndexMap<&String, Expr> =
            places.flat_map(|(names, count)| names.map(|name| (name, count))).collect();
        let names = Net { places: places.keys().map(|&name| crate::Place::new(name, 0)).collect(), ..Net::default() };
        let plain = net.transitions.iter().zip(0..).map(|(it, number)| ([&it.name, &it.id], vec![number]));
        let transitions =
            plain.chain(net.coloured_transitions.iter().map(|it| ([&it.name, &it.id], it.members.clone())));
        let transitions =
            transitions.flat_map(|(names, members)| names.map(|name| (name.clone(), members.clone()))).collect();
        let (counts, meanings) = (AtomReader::new(&names.to_model("")), places.into_values().collect());
        Vocabulary { net, counts, meanings, transitions, observed: IndexMap::new() }
    }

    /// The variable that says which observed transition fired last, from 1, or 0 for any other.
    fn fired(&self) -> Expr {
        Expr::var(VarId::new(self.net.places.len()), Sort::Bits(32))
    }

    pub fn condition(&mut self, text: &str) -> Result<Expr, TextError> {
        let call = text.trim_end().strip_suffix(')').and_then(|call| call.split_once('('));
        let Some((function, list)) = call.filter(|(function, _)| matches!(function.trim(), "enabled" | "fire")) else {
            let place = |alias: VarId| Some(self.meanings[alias]);
            return Ok(self.counts.condition(text)?.substitute_variables(place));
        };
        let mut is_quoted = false;
        let separates = |letter: char| {
            is_quoted ^= letter == '`';
            letter == ',' && !is_quoted
        };
        let (mut offset, mut conditions) = (function.len() + 1, Vec::new());
        for item in list.split(separates) {
            let name = item.trim().trim_matches('`');
            let unknown =
                || TextError::unknown(offset, "transition", name, self.transitions.keys().map(String::as_str));
            let members = self.transitions.get(name).ok_or_else(unknown)?;
            if function.trim() == "fire" {
                for &member in members {
                    let entry = self.observed.entry(member);
                    let number = Expr::bits(entry.index() as u128 + 1, 32);
                    entry.or_default().insert(name.into());
                    conditions.push(number.equals(self.fired()));
                }
            } else {
                conditions.push(self.net.is_any_enabled(members));
            }
            offset += item.len() + 1;
        }
        Ok(Expr::any(conditions))
    }

    /// The net's model, in which the conditions that were read have their meaning.
    pub fn into_model(self, file: &str) -> Model {
        let mut model = self.net.to_model(file);
        if !self.observed.is_empty() {
            let variable = Variable { hidden: true, ..Variable::new(FIRED, self.fired().sort(), Scope::Global) };
            let fired = VarId::push(&mut model.variables, variable);
            // Bindings that no atom tells apart share the number of the first, which keeps them symmetric.
            let firsts: BTreeMap<_, _> = self.observed.values().enumerate().rev().map(|it| (it.1, it.0)).collect();
            for (number, step) in model.procedures[0].transitions.iter_mut().enumerate() {
                let value = self.observed.get(&number).map_or(0, |names| firsts[names] + 1);
                step.assignments.push((fired, Expr::bits(value as u128, 32)));
            }
        }
        model
    }
}

/// Lets transitions set and clear the fluents over `fire` atoms themselves, so that the model stays a net.
///
/// [`Model::add_fluent`] records a fluent's truth one step late. Recording it at once changes no atom, since starting
/// or stopping a fluent twice in one state is the same as doing so once.
pub fn settle_fluents(model: &mut Model) {
    let is_fired = |variable: &Variable| variable.hidden && variable.name == FIRED;
    let Some(fired) = model.variables.iter().position(is_fired).map(VarId::new) else { return };
    for step in &mut model.procedures[0].transitions {
        let now = step.assignments.iter().find(|(variable, _)| *variable == fired).map(|&(_, value)| value);
        for (fluent, value) in step.assignments.iter_mut().filter(|(_, value)| value.sort() == Sort::Bool) {
            let at_start = value.substitute_variables(|it| Some(Expr::zero(model.variables[it].sort)));
            if at_start.is_false() && value.variables().iter().all(|&used| used == fired || used == *fluent) {
                *value = value.substitute_variables(|used| now.filter(|_| used == fired));
            }
        }
        step.assignments.retain(|&(variable, value)| value.as_var() != Some(variable));
    }
}
