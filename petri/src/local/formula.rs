//! A query as nodes that are evaluated one marking at a time. Each `E` but `EX` is an automaton over other nodes.

use cverify_checker::automaton::{Automaton, Guard, Transition};
use cverify_model::{Budget, Connective, Ctl, Expr, Path};
use rustc_hash::FxHashMap;

use crate::game::{Circuit, Halt, Signal};

/// The position of a node.
pub type Id = usize;

pub enum Node {
    Condition(Signal),
    Not(Id),
    /// The cheaper operand is first.
    And(Id, Id),
    Next(Id),
    Runs(Runs),
}

/// That some run is accepted.
pub struct Runs {
    pub automaton: Automaton,
    /// For each of the automaton's atoms.
    pub atoms: Vec<Id>,
    /// For each of its states, a condition that brings acceptance nearer.
    pub hints: Vec<Signal>,
    /// For `EU` and `EG`: the operand whose value it has wherever that never changes again.
    pub settled_by: Option<Id>,
    /// For `EF` of a condition.
    pub goal: Option<Signal>,
}

pub struct Formula<'a> {
    pub circuit: Circuit<'a>,
    pub nodes: Vec<Node>,
    /// By node: the temporal operators in it, and what is necessary for it to be false and to be true, or nearly so.
    facts: Vec<(usize, [Signal; 2])>,
    known: FxHashMap<Ctl, Id>,
    budget: &'a Budget,
}

impl<'a> Formula<'a> {
    pub fn new(circuit: Circuit<'a>, budget: &'a Budget) -> Formula<'a> {
        Formula { circuit, nodes: Vec::new(), facts: Vec::new(), known: FxHashMap::default(), budget }
    }

    pub fn add(&mut self, formula: &Ctl) -> Result<Id, Halt> {
        if let Some(&known) = self.known.get(formula) {
            return Ok(known);
        }
        let of: Vec<Id> = formula.operands().into_iter().map(|it| self.add(it)).collect::<Result<_, _>>()?;
        let requiring =
            |atom: u64, to, marks| Transition { to, guard: Guard { required: 1 << atom, forbidden: 0 }, marks };
        let automaton = |states, marks, sink| Automaton { atoms: Vec::new(), states, marks, sink };
        let id = match formula {
            Ctl::Atom(condition) => self.condition(*condition)?,
            Ctl::Not(_) => self.not(of[0]),
            Ctl::And(..) => self.and(of[0], of[1]),
            Ctl::Or(..) => self.or(of[0], of[1]),
            Ctl::ExistsNext(_) => self.temporal(Node::Next(of[0]), &of, self.facts[of[0]].1[1]),
            Ctl::ExistsUntil(..) => {
                let states = vec![vec![requiring(1, 1, 0), requiring(0, 0, 0)], Vec::new()];
                let hint = self.facts[of[1]].1[1];
                let goal = formula.as_reachability().map(|_| hint);
                let runs = Runs {
                    automaton: automaton(states, 1, Some(1)),
                    atoms: of.clone(),
                    hints: vec![hint],
                    settled_by: Some(of[1]),
                    goal,
                };
                self.temporal(Node::Runs(runs), &of, hint)
            }
            Ctl::ExistsGlobally(_) => {
                let (automaton, hint) = (automaton(vec![vec![requiring(0, 0, 0)]], 0, None), self.facts[of[0]].1[1]);
                let runs =
                    Runs { automaton, atoms: of.clone(), hints: vec![hint], settled_by: Some(of[0]), goal: None };
                self.temporal(Node::Runs(runs), &of, hint)
            }
            Ctl::ExistsPath(path) => {
                let automaton =
                    Automaton::violations(&!path.shape().clone(), self.budget).map_err(|_| Halt::TooLarge)?;
                let constants = [self.condition(Expr::bool(false))?, self.condition(Expr::bool(true))?];
                let mut join = |node| match node {
                    Connective::Constant(value) => constants[usize::from(value)],
                    Connective::Operand(number) => of[number],
                    Connective::Not(inner) => self.not(inner),
                    Connective::And(left, right) => self.and(left, right),
                    Connective::Or(left, right) => self.or(left, right),
                };
                let atoms = automaton.atoms.iter().map(|&atom| Path::fold(atom, &mut join)).collect();
                self.runs(automaton, atoms)
            }
        };
        self.known.insert(formula.clone(), id);
        Ok(id)
    }

    /// That the automaton, whose atoms are conditions, accepts some run.
    pub fn add_automaton(&mut self, automaton: Automaton) -> Result<Id, Halt> {
        let atoms = automaton.atoms.iter().map(|&atom| self.condition(atom)).collect::<Result<_, _>>()?;
        Ok(self.runs(automaton, atoms))
    }

    fn runs(&mut self, automaton: Automaton, atoms: Vec<Id>) -> Id {
        let mut hints = Vec::new();
        for (state, transitions) in automaton.states.iter().enumerate() {
            let blocked =
                transitions.iter().filter(|it| it.to != state || it.marks != 0).map(|Transition { guard, .. }| {
                    let literals = guard.atoms().map(|(atom, truth)| self.facts[atoms[atom]].1[usize::from(truth)]);
                    !self.circuit.all(literals.collect())
                });
            let blocked = blocked.collect();
            hints.push(!self.circuit.all(blocked));
        }
        let hint = hints[0];
        self.temporal(
            Node::Runs(Runs { automaton, atoms: atoms.clone(), hints, settled_by: None, goal: None }),
            &atoms,
            hint,
        )
    }

    fn push(&mut self, node: Node, operators: usize, hints: [Signal; 2]) -> Id {
        self.nodes.push(node);
        self.facts.push((operators, hints));
        self.nodes.len() - 1
    }

    fn temporal(&mut self, node: Node, operands: &[Id], hint: Signal) -> Id {
        let operators = operands.iter().fold(1, |sum: usize, &it| sum.saturating_add(self.facts[it].0));
        self.push(node, operators, [!hint, hint])
    }

    fn condition(&mut self, condition: Expr) -> Result<Id, Halt> {
        let signal = self.circuit.signal(condition).ok_or(Halt::NotLinear)?;
        Ok(self.push(Node::Condition(signal), 0, [!signal, signal]))
    }

    pub fn not(&mut self, inner: Id) -> Id {
        let (operators, [fails, holds]) = self.facts[inner];
        self.push(Node::Not(inner), operators, [holds, fails])
    }

    fn and(&mut self, left: Id, right: Id) -> Id {
        let ((own, [fails, holds]), (theirs, [other_fails, other_holds])) = (self.facts[left], self.facts[right]);
        let hints = [!self.circuit.all(vec![!fails, !other_fails]), self.circuit.all(vec![holds, other_holds])];
        let node = if own <= theirs { Node::And(left, right) } else { Node::And(right, left) };
        self.push(node, own.saturating_add(theirs), hints)
    }

    fn or(&mut self, left: Id, right: Id) -> Id {
        let (left, right) = (self.not(left), self.not(right));
        let neither = self.and(left, right);
        self.not(neither)
    }
}
