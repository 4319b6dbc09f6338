//! A SAT solver that is kept across queries with assumptions. A gate becomes clauses once a query depends on it.

use cverify_model::{Budget, Stop};
use rustc_hash::{FxHashMap, FxHashSet};

use super::Netlist;
use super::gates::{FALSE, Gate, Wire};
use super::search::Search;

/// All its calls take wires of the same [`Netlist`], which may grow.
pub struct Incremental {
    search: Search,
    /// By the netlist's gates.
    variables: FxHashMap<usize, Wire>,
    /// For each variable of the search, its wire in the netlist and its gate over such variables.
    gates: Vec<(Wire, Gate)>,
    /// Those of the added clauses come first, and stay.
    inputs: Vec<Wire>,
    lasting_inputs: usize,
}

impl Default for Incremental {
    fn default() -> Incremental {
        let (variables, gates) = (FxHashMap::from_iter([(0, FALSE)]), vec![(FALSE, Gate::Input); 2]);
        Incremental { search: Search::default(), variables, gates, inputs: Vec::new(), lasting_inputs: 0 }
    }
}

impl Incremental {
    /// The clauses must keep a solution, as they do if each has a switch that can be off.
    pub fn add(&mut self, netlist: &Netlist, clause: &[Wire]) {
        let clause = self.begin(netlist, clause, true);
        self.lasting_inputs = self.inputs.len();
        self.search.add(&clause);
    }

    /// `None` if the assumptions and the clause can be true, or else those assumptions that are enough to rule that out.
    /// It prefers the earlier ones.
    pub fn refute(
        &mut self,
        netlist: &Netlist,
        assumptions: &[Wire],
        clause: Option<&[Wire]>,
        budget: &Budget,
    ) -> Result<Option<Vec<Wire>>, Stop> {
        let literals = self.begin(netlist, &[assumptions, clause.unwrap_or_default()].concat(), false);
        let (assumed, rest) = literals.split_at(assumptions.len());
        let core = self.search.solve(assumed, clause.map(|_| rest), &self.inputs, budget)?;
        Ok(core.map(|core| core.into_iter().map(|literal| self.wire(literal)).collect()))
    }

    /// In the last solution, for a wire that the query depended on.
    pub fn is_true(&self, wire: Wire) -> bool {
        self.variables.contains_key(&wire.gate()) && self.search.is_true(self.literal(wire))
    }

    /// Goes back from wires of the last query to inputs that make them what they are in its solution, each wire as the
    /// literal that is true. Where one operand is enough it takes the cheaper, and `visit` says whether to go on.
    pub fn justify(&self, roots: &[Wire], cost: impl Fn(Wire) -> f32, mut visit: impl FnMut(Wire) -> bool) {
        let mut costs = vec![0.0; self.gates.len()];
        for (variable, (wire, gate)) in self.gates.iter().enumerate() {
            costs[variable] = match gate {
                Gate::Input => cost(*wire),
                _ => self.causes(variable, &costs).map(|cause| costs[cause]).sum(),
            };
        }
        let mut pending = Vec::from_iter(roots.iter().map(|&root| self.literal(root).gate()));
        let mut seen = FxHashSet::from_iter([0]);
        while let Some(variable) = pending.pop() {
            let literal = Wire::of_gate(variable);
            if seen.insert(variable) && visit(self.wire(literal.negated_if(!self.search.is_true(literal)))) {
                costs[variable] = 0.0;
                pending.extend(self.causes(variable, &costs));
            }
        }
    }

    /// Operands whose values alone give the gate its own.
    fn causes(&self, variable: usize, costs: &[f32]) -> impl Iterator<Item = usize> + use<> {
        let is_true = |wire| self.search.is_true(wire);
        let (gate, output) = (self.gates[variable].1, is_true(Wire::of_gate(variable)));
        let mut agreeing = [None; 3];
        for (place, &operand) in agreeing.iter_mut().zip(gate.operands().iter().filter(|&&it| is_true(it) == output)) {
            *place = Some(operand);
        }
        let cost = |wire: &Option<Wire>| wire.map_or(f32::INFINITY, |wire| costs[wire.gate()].min(f32::MAX));
        agreeing.sort_by(|one, other| cost(one).total_cmp(&cost(other)));
        let causes = match gate {
            Gate::Input => [None; 2],
            Gate::And(_) if !output => [agreeing[0], None],
            Gate::And(operands) | Gate::Xor(operands) => operands.map(Some),
            Gate::Ite([condition, then, otherwise]) => {
                let (taken, other) = if is_true(condition) { (then, otherwise) } else { (otherwise, then) };
                let is_other_cheaper = is_true(other) == output && costs[other.gate()] < costs[condition.gate()];
                [Some(taken), Some(if is_other_cheaper { other } else { condition })]
            }
            Gate::Majority(_) => [agreeing[0], agreeing[1]],
        };
        causes.into_iter().flatten().map(Wire::gate)
    }

    fn wire(&self, literal: Wire) -> Wire {
        self.gates[literal.gate()].0.negated_if(literal.is_negated())
    }

    fn literal(&self, wire: Wire) -> Wire {
        self.variables[&wire.gate()].negated_if(wire.is_negated())
    }

    /// Gives the wires' literals, and puts all that they depend on in the domain.
    fn begin(&mut self, netlist: &Netlist, wires: &[Wire], is_lasting: bool) -> Vec<Wire> {
        self.search.next_query();
        self.inputs.truncate(self.lasting_inputs);
        let literals = Vec::from_iter(wires.iter().map(|&wire| self.encode(netlist, wire)));
        let mut pending = literals.clone();
        while let Some(literal) = pending.pop() {
            if self.search.include(literal, is_lasting) {
                match &self.gates[literal.gate()].1 {
                    Gate::Input => self.inputs.push(Wire::of_gate(literal.gate())),
                    gate => pending.extend(gate.operands()),
                }
            }
        }
        literals
    }

    fn encode(&mut self, netlist: &Netlist, root: Wire) -> Wire {
        let mut pending = Vec::from_iter((!self.variables.contains_key(&root.gate())).then_some(root.gate()));
        while let Some(&number) = pending.last() {
            let gate = netlist.gates.all[number];
            if let Some(operand) = gate.operands().iter().find(|it| !self.variables.contains_key(&it.gate())) {
                pending.push(operand.gate());
                continue;
            }
            pending.pop();
            let (gate, output) = (gate.map(|operand| self.literal(operand)), self.search.variable());
            gate.define(output, |clause| self.search.add(clause));
            self.variables.insert(number, output);
            self.gates.push((Wire::of_gate(number), gate));
        }
        self.literal(root)
    }
}
