//! From a system's edges to rules over packed states.

use cverify_analysis::classes::Choice;
use cverify_analysis::{FlowGraph, Liveness};
use cverify_model::{
    BinaryOp, Budget, Edge, EdgeId, Expr, Kind, LocationId, Node, NodeKind, ProcessId, Sort, System, VarId,
};

use super::evaluator::{Code, WORD_BITS};
use super::layout::{Field, Pattern};
use super::{Machine, Settings};
use crate::explicit::outcome::GiveUp;
use crate::explicit::visibility::Visibility;
use crate::tuning::explicit::MAX_SIZE;

/// A node.
pub struct CompiledNode {
    pub rules: Vec<Rule>,
    pub kind: NodeKind,
    pub exclusive: bool,
    pub is_loop_head: bool,
    /// No other process can step while one is here.
    pub is_alone: bool,
    /// It has two rules, and the guard of each is the other's negation.
    pub is_fork: bool,
    /// A step that gets here may go on by a passable rule, or retire its process.
    pub is_passable: bool,
    /// Makes a process that can never leave this node like every other that is finished.
    pub retirement: Option<Pattern>,
}

/// An edge.
pub struct Rule {
    pub edge: EdgeId,
    pub optional: bool,
    pub is_visible: bool,
    /// With `guard`, the conjuncts that have no input.
    pub required: Pattern,
    pub guard: Option<Code>,
    /// Where other processes can step too, conditions over data that they do not use: one without which the rule stays
    /// disabled, and one with which, given that, it stays enabled.
    pub necessary: Option<Code>,
    pub sufficient: Option<Code>,
    /// It is invisible and has no choice of inputs, and while it stays enabled no other process needs to step first.
    pub is_passable: bool,
    pub inputs: Vec<Input>,
    pub computed: Vec<(Field, Code)>,
    /// The new node, assigned constants, and zeros for the variables that die.
    pub constant: Pattern,
}

pub struct Input {
    pub choice: Choice,
    /// The conjuncts whose last input this is.
    pub constraint: Option<Code>,
    /// The variable that is left unset instead of receiving the input.
    pub postponed: Option<VarId>,
}

pub fn require_support(system: &System, watched: &[Expr]) -> Result<(), GiveUp> {
    let is_wide =
        |sort: Sort| sort.width() > WORD_BITS || matches!(sort, Sort::Array { index, .. } if index > WORD_BITS);
    let inputs = system.edges().flat_map(|edge| edge.inputs.iter().copied());
    let mut fits = !system.variables.iter().map(|variable| variable.sort).chain(inputs).any(is_wide);
    let mut seen = rustc_hash::FxHashSet::default();
    let mut pending: Vec<Expr> = system.edges().flat_map(Edge::expressions).chain(watched.iter().copied()).collect();
    while let Some(expr) = pending.pop() {
        fits &= !(expr.sort().is_array() && is_wide(expr.sort()));
        fits &= !matches!(expr.kind(), Kind::Binary(_, left, _) if left.sort().is_array());
        pending.extend(expr.kind().operands().filter(|&operand| operand.size() > 1 && seen.insert(operand)));
    }
    if fits { Ok(()) } else { Err(GiveUp::Unsupported) }
}

/// The inputs that the edge only copies, each into one scalar variable.
pub fn copied_inputs(edge: &Edge) -> Vec<(u32, VarId)> {
    if edge.inputs.is_empty() {
        return Vec::new();
    }
    let mut uses = vec![0; edge.inputs.len()];
    for leaf in edge.expressions().filter(|expr| expr.has_inputs()).flat_map(Expr::leaves) {
        if let Some(number) = input_number(leaf) {
            uses[number as usize] += 1;
        }
    }
    let scalars = edge.assignments.iter().filter(|(_, value)| !value.sort().is_array());
    let copies = scalars.filter_map(|&(variable, value)| Some((input_number(value)?, variable)));
    copies.filter(|&(number, _)| uses[number as usize] == 1).collect()
}

fn input_number(expr: Expr) -> Option<u32> {
    if let Kind::Input(number) = expr.kind() { Some(number) } else { None }
}

/// Reads `variable == constant`.
fn fixed_variable(condition: Expr) -> Option<(VarId, u64)> {
    match condition.kind() {
        Kind::Var(variable) => Some((variable, 1)),
        Kind::Not(of) => Some((of.as_var()?, 0)),
        Kind::Binary(BinaryOp::Eq, left, right) => Some((left.as_var()?, right.as_const()? as u64)),
        _ => None,
    }
}

/// A condition over private data that follows from this one, or with `is_weaker` false, from which this one follows.
fn private_bound(condition: Expr, is_weaker: bool, visibility: &Visibility) -> Expr {
    let is_private = !condition.has_inputs() && !condition.variables().iter().any(|&it| visibility.is_shared(it));
    match condition.kind() {
        _ if is_private => condition,
        _ if condition.size() > MAX_SIZE => Expr::bool(is_weaker),
        Kind::Not(negated) => !private_bound(negated, !is_weaker, visibility),
        Kind::Binary(BinaryOp::And | BinaryOp::Or, ..) => {
            condition.map_operands(|it| private_bound(it, is_weaker, visibility))
        }
        _ => Expr::bool(is_weaker),
    }
}

impl Machine<'_> {
    /// Also notes which of the process's variables are dead from the start.
    pub(super) fn add_process(&mut self, id: ProcessId, settings: &Settings, budget: &Budget) -> Result<(), GiveUp> {
        let (system, process) = (self.system, &self.system.processes[id]);
        let variables = VarId::range(system.variables.len());
        let own: Vec<bool> = variables.clone().map(|it| self.visibility.is_read_only_by(it, id)).collect();
        let live = Liveness::of_process(process, |variable| !own[variable]).solve(LocationId(0), budget)?;
        variables.filter(|&it| own[it] && !live[0].contains(it)).for_each(|it| self.starts_dead[it] = true);
        let (outgoing, loop_heads) = (process.outgoing(), process.loop_heads());
        let can_retire = |node: &Node| {
            settings.retires && node.kind != NodeKind::Error && !node.exclusive && node.accesses.is_empty()
        };
        let finished = process.nodes.iter().zip(&outgoing).position(|(node, out)| can_retire(node) && out.is_empty());
        let mut places = Vec::new();
        for (from, node) in LocationId::enumerate(&process.nodes) {
            budget.spend(3 * outgoing[from].len() as u64)?;
            let mut rules = Vec::new();
            for &edge_id in &outgoing[from] {
                let edge = &process.edges[edge_id];
                let lost = live[from].without(&live[edge.to]);
                let before = lost.iter().chain(edge.writes());
                let dying: Vec<VarId> = before.filter(|&it| own[it] && !live[edge.to].contains(it)).collect();
                rules.push(self.rule(id, edge_id, &dying));
            }
            let (kind, exclusive, is_loop_head) = (node.kind, node.exclusive, loop_heads[from]);
            let is_alone = exclusive || system.processes.len() == 1;
            let may_stay = !is_alone && can_retire(node) && rules.iter().all(|rule| rule.necessary.is_some());
            let retirement = finished.filter(|&finished| may_stay && finished != from.index()).map(|finished| {
                let fields = live[from].iter().filter(|&it| own[it]).flat_map(|it| self.layout.variables[it].fields());
                let mut pattern = Pattern::default();
                let control = (self.layout.control[id], finished as u64);
                fields
                    .map(|field| (field, 0))
                    .chain([control])
                    .for_each(|(field, value)| _ = pattern.add(field, value));
                pattern
            });
            let guard = |edge: EdgeId| process.edges[edge].guard;
            let is_fork =
                matches!(outgoing[from][..], [one, other] if guard(one) == !guard(other) && !guard(one).has_inputs());
            let is_passable = settings.merges
                && node.accesses.is_empty()
                && (retirement.is_some() || rules.iter().any(|rule| rule.is_passable));
            places.push(CompiledNode {
                rules,
                kind,
                exclusive,
                is_loop_head,
                is_alone,
                is_fork,
                is_passable,
                retirement,
            });
        }
        self.places.push(places);
        Ok(())
    }

    fn rule(&mut self, process: ProcessId, id: EdgeId, dying: &[VarId]) -> Rule {
        let edge = self.system.edge(process, id);
        let mut required = Pattern::default();
        let mut conjuncts = vec![Vec::new(); edge.inputs.len() + 1];
        for conjunct in edge.guard.conjuncts() {
            let fixed = fixed_variable(conjunct).map(|(variable, value)| (self.layout.variables[variable], value));
            if conjunct.has_inputs() {
                let last = conjunct.leaves().into_iter().filter_map(input_number).max();
                conjuncts[last.map_or(0, |last| last as usize + 1)].push(conjunct);
            } else if !fixed.is_some_and(|(slot, value)| slot.unset.is_none() && required.add(slot.value, value)) {
                conjuncts[0].push(conjunct);
            }
        }
        let compile = |parts: Vec<Expr>| (!parts.is_empty()).then(|| self.evaluator.compile(Expr::all(parts)));
        let conditions: Vec<Option<Code>> = conjuncts.into_iter().map(compile).collect();
        let mut rule = Rule {
            edge: id,
            optional: edge.optional,
            is_visible: self.visibility.is_visible(&self.system.processes[process], edge),
            required,
            necessary: None,
            sufficient: None,
            is_passable: false,
            guard: conditions[0],
            inputs: self.inputs(edge, &conditions[1..]),
            computed: Vec::new(),
            constant: Pattern::default(),
        };
        self.allow_passing(&mut rule, process, edge);
        rule.constant.add(self.layout.control[process], edge.to.0.into());
        let cleared = dying.iter().map(|&variable| (variable, Expr::bool(false)));
        for (variable, value) in cleared.chain(edge.assignments.iter().copied().filter(|it| !dying.contains(&it.0))) {
            let slot = self.layout.variables[variable];
            let is_postponed = input_number(value).is_some_and(|at| rule.inputs[at as usize].postponed.is_some());
            slot.unset.into_iter().for_each(|unset| _ = rule.constant.add(unset, is_postponed.into()));
            match value.as_const().or(is_postponed.then_some(0)) {
                Some(constant) => _ = rule.constant.add(slot.value, self.representative(variable, constant as u64)),
                None => rule.computed.push((slot.value, self.assigned_code(variable, value))),
            }
        }
        rule
    }

    fn allow_passing(&mut self, rule: &mut Rule, process: ProcessId, edge: &Edge) {
        let is_fixed = |it: &Input| it.choice.values.len() == 1 && it.choice.is_exact && it.constraint.is_none();
        rule.is_passable = !rule.optional && !rule.is_visible && rule.inputs.iter().all(is_fixed);
        let nodes = &self.system.processes[process].nodes;
        if nodes[edge.from].exclusive || self.system.processes.len() == 1 {
            return;
        }
        let [weaker, stronger] = [true, false].map(|is_weaker| private_bound(edge.guard, is_weaker, &self.visibility));
        let mut used = edge.assignments.iter().flat_map(|&(to, value)| value.variables().into_iter().chain([to]));
        rule.is_passable &=
            !stronger.is_false() && !nodes[edge.to].exclusive && !used.any(|it| self.visibility.is_shared(it));
        rule.necessary = (!weaker.is_true()).then(|| self.evaluator.compile(weaker));
        rule.sufficient = (rule.is_passable && stronger != weaker).then(|| self.evaluator.compile(stronger));
    }

    fn assigned_code(&mut self, variable: VarId, value: Expr) -> Code {
        let code = self.evaluator.compile(value);
        self.classes[variable].clone().map_or(code, |classes| self.evaluator.representative(code, classes))
    }

    fn inputs(&mut self, edge: &Edge, constraints: &[Option<Code>]) -> Vec<Input> {
        if edge.inputs.is_empty() {
            return Vec::new();
        }
        let input = |(choice, &constraint)| Input { choice, constraint, postponed: None };
        let mut inputs: Vec<Input> = self.choices.of_inputs(edge).into_iter().zip(constraints).map(input).collect();
        for (number, variable) in copied_inputs(edge) {
            if self.layout.variables[variable].unset.is_some() {
                inputs[number as usize].choice = Choice { values: vec![0], is_exact: true };
                inputs[number as usize].postponed = Some(variable);
            }
        }
        for (input, _) in inputs.iter_mut().zip(&edge.inputs).filter(|(_, sort)| sort.is_array()) {
            input.choice = self.arbitrary_array.clone();
        }
        self.evaluator.inputs.resize(self.evaluator.inputs.len().max(inputs.len()), 0);
        inputs
    }
}
