//! What a proof leaves for later runs: its conditions, over variables that are known by name and type.
//!
//! A later run takes them as guesses and as first predicates, never as facts, so whatever the file says can only cost
//! time. The file is a line with the format's version and then a model whose properties are the conditions.

use cverify_model::text::{print_model, read_model};
use cverify_model::{
    BinaryOp, Ctl, Expr, Invariant, Kind, Node, Process, Property, Scope, Specification, System, VarId, Variable,
};
use indexmap::{IndexMap, IndexSet};

use crate::tuning::predicates::{LARGEST_SAVED, MOST_SAVED};

const HEADING: &str = "cverify proof 1\n";

/// Its expressions are [kept](Expr::kept), since it outlives the search.
#[derive(Clone, Debug, Default)]
pub struct SavedProof {
    variables: IndexMap<(String, cverify_model::Sort), Variable>,
    conditions: IndexSet<Expr>,
}

impl SavedProof {
    pub fn of(system: &System, invariants: &[Invariant]) -> SavedProof {
        let mut conditions = IndexSet::new();
        let mut compared = IndexSet::new();
        for condition in invariants.iter().flat_map(|invariant| invariant.condition.conjuncts()) {
            if condition.size() <= LARGEST_SAVED {
                conditions.insert(condition);
            } else {
                let is_new = |atom: &Expr| valued_variable(*atom).is_none_or(|variable| compared.insert(variable));
                conditions.extend(condition.atoms().into_iter().filter(is_new));
            }
        }
        let mut proof = SavedProof::default();
        proof.add(&system.variables, conditions);
        proof
    }

    pub fn is_empty(&self) -> bool {
        self.conditions.is_empty()
    }

    pub fn merge(&mut self, other: &SavedProof) {
        self.add(&other.variables.values().cloned().collect::<Vec<_>>(), other.conditions.iter().copied());
    }

    fn add(&mut self, variables: &[Variable], conditions: impl IntoIterator<Item = Expr>) {
        let is_over_variables = |it: &Expr| !it.is_closed() && it.leaves().iter().all(|leaf| leaf.as_var().is_some());
        for condition in conditions.into_iter().filter(is_over_variables).take(MOST_SAVED) {
            let renamed = condition.substitute_variables(|variable| {
                let Variable { name, sort, notation, .. } = &variables[variable];
                let entry = self.variables.entry((name.clone(), *sort));
                let position = entry.index();
                let (notation, initial) = (*notation, Some(Expr::zero(*sort).kept()));
                entry.or_insert_with(|| Variable { notation, initial, ..Variable::new(name, *sort, Scope::Global) });
                Some(Expr::var(VarId::new(position), *sort))
            });
            self.conditions.insert(renamed.kept());
        }
    }

    /// The conditions whose variables the system has, over those.
    pub(crate) fn conditions_for(&self, system: &System) -> Vec<Expr> {
        let mut renamed = vec![None; self.variables.len()];
        for (id, variable) in VarId::enumerate(&system.variables) {
            if let Some(position) = self.variables.get_index_of(&(variable.name.clone(), variable.sort)) {
                renamed[position] = Some(system.var(id));
            }
        }
        let fitting = self.conditions.iter().filter(|it| it.variables().into_iter().all(|it| renamed[it].is_some()));
        fitting.map(|condition| condition.substitute_variables(|variable| renamed[variable])).collect()
    }

    pub fn to_text(&self) -> String {
        let process = Process { name: "proof".into(), nodes: vec![Node::default()], ..Process::default() };
        let variables = self.variables.values().cloned().collect();
        let mut model = System { variables, processes: vec![process], ..System::default() }.to_model();
        let property = |(number, &condition): (usize, &Expr)| Property {
            name: format!("condition {}", number + 1),
            specification: Specification::Ctl(Ctl::Atom(condition)),
            antecedents: Vec::new(),
        };
        model.properties = self.conditions.iter().enumerate().map(property).collect();
        format!("{HEADING}{}", print_model(&model, &|_| None))
    }

    /// `None` if the text is damaged, or of another version.
    pub fn from_text(text: &str) -> Option<SavedProof> {
        let (heading, rest) = text.split_once('\n')?;
        let model = read_model(rest).ok().filter(|_| heading.trim_end() == HEADING.trim_end())?;
        let atom = |property: &Property| match property.specification {
            Specification::Ctl(Ctl::Atom(condition)) => Some(condition),
            _ => None,
        };
        let mut proof = SavedProof::default();
        proof.add(&model.variables, model.properties.iter().filter_map(atom));
        Some(proof)
    }
}

/// The variable that a comparison says is some constant.
pub(crate) fn valued_variable(atom: Expr) -> Option<VarId> {
    match atom.kind() {
        Kind::Binary(BinaryOp::Eq, variable, value) if value.is_closed() => variable.as_var(),
        _ => None,
    }
}
