//! Prints formulas, with the operators that their stored basis lacks put back.

use crate::text::Printer;
use crate::text::printer::{AND, OR, PREFIX, Text};
use crate::{BinaryOp, Ctl, Expr, Kind, Ltl, Notation, Path};

const IMPLICATION: u8 = OR - 1;
const UNTIL: u8 = AND + 1;

impl Printer<'_> {
    pub fn ctl(&self, formula: &Ctl) -> String {
        self.ctl_text(formula).text
    }

    /// Says that a subformula is false where the evidence for a verdict ends.
    pub fn falsehood(&self, formula: &Ctl, is_after_steps: bool) -> String {
        let place = if is_after_steps { "the last state of the run" } else { "the initial state" };
        format!("{} is false in {place}", self.ctl(formula))
    }

    pub fn ltl(&self, formula: &Ltl) -> String {
        self.ltl_text(formula, &|atom| self.condition(atom)).text
    }

    fn ctl_text(&self, formula: &Ctl) -> Text {
        let negated = |inner: &Ctl| self.ctl_text(&!inner.clone());
        let is_true = |inner: &Ctl| *inner == Ctl::Atom(Expr::bool(true));
        let until = |quantifier: char, path: &Ctl, goal: &Ctl| {
            Text::new(PREFIX, format!("{quantifier}[{} U {}]", self.ctl(path), self.ctl(goal)))
        };
        match formula {
            Ctl::Atom(atom) => self.condition(*atom),
            Ctl::And(left, right) => infix(self.ctl_text(left), "&&", self.ctl_text(right), AND),
            Ctl::Or(left, right) if matches!(**left, Ctl::Atom(atom) if is_negation(atom)) => {
                infix(negated(left), "->", self.ctl_text(right), IMPLICATION)
            }
            Ctl::Or(left, right) => infix(self.ctl_text(left), "||", self.ctl_text(right), OR),
            Ctl::ExistsNext(inner) => prefix("EX ", self.ctl_text(inner)),
            Ctl::ExistsGlobally(inner) => prefix("EG ", self.ctl_text(inner)),
            Ctl::ExistsUntil(path, goal) if is_true(path) => prefix("EF ", self.ctl_text(goal)),
            Ctl::ExistsUntil(path, goal) => until('E', path, goal),
            Ctl::ExistsPath(path) => self.quantified("E ", path.shape(), path.operands()),
            Ctl::Not(inner) => match (&**inner, as_universal_until(formula)) {
                (_, Some((path, goal))) => until('A', &path, &goal),
                (Ctl::ExistsPath(path), _) => self.quantified("A ", &!path.shape().clone(), path.operands()),
                (Ctl::ExistsNext(inner), _) => prefix("AX ", negated(inner)),
                (Ctl::ExistsGlobally(inner), _) => prefix("AF ", negated(inner)),
                (Ctl::ExistsUntil(path, goal), _) if is_true(path) => prefix("AG ", negated(goal)),
                _ => prefix("!", self.ctl_text(inner)),
            },
        }
    }

    fn quantified(&self, quantifier: &str, shape: &Ltl, operands: &[Ctl]) -> Text {
        let path = self.ltl_text(shape, &|atom| self.ctl_text(&Path::meaning(atom, operands)));
        // Directly inside a quantifier's brackets, `U` would bind most loosely.
        prefix(quantifier, if path.level < PREFIX { Text::new(PREFIX, format!("({})", path.at(PREFIX))) } else { path })
    }

    fn ltl_text(&self, formula: &Ltl, state: &dyn Fn(Expr) -> Text) -> Text {
        let text = |part: &Ltl| self.ltl_text(part, state);
        let negated = |inner: &Ltl| text(&!inner.clone());
        let is_true = |inner: &Ltl| *inner == Ltl::Atom(Expr::bool(true));
        match formula {
            Ltl::Atom(atom) => state(*atom),
            Ltl::And(left, right) => infix(text(left), "&&", text(right), AND),
            Ltl::Or(left, right) if matches!(**left, Ltl::Atom(atom) if is_negation(atom)) => {
                infix(negated(left), "->", text(right), IMPLICATION)
            }
            Ltl::Or(left, right) => infix(text(left), "||", text(right), OR),
            Ltl::Next(inner) => prefix("X ", text(inner)),
            Ltl::Until(path, goal) if is_true(path) => prefix("F ", text(goal)),
            Ltl::Until(path, goal) => infix(text(path), "U", text(goal), UNTIL),
            Ltl::Not(inner) => match &**inner {
                Ltl::Until(path, goal) if is_true(path) => prefix("G ", negated(goal)),
                Ltl::Until(path, goal) => infix(negated(path), "R", negated(goal), UNTIL),
                _ => prefix("!", text(inner)),
            },
        }
    }

    fn condition(&self, atom: Expr) -> Text {
        let text = self.text(atom, Notation::Signed);
        if text.level < OR { Text::new(PREFIX, text.at(PREFIX)) } else { text }
    }
}

fn is_negation(atom: Expr) -> bool {
    matches!(atom.kind(), Kind::Not(_))
}

fn prefix(operator: &str, operand: Text) -> Text {
    Text::new(PREFIX, format!("{operator}{}", operand.at(PREFIX)))
}

fn infix(left: Text, operator: &str, right: Text, level: u8) -> Text {
    let (left_level, right_level) = if level == AND || level == OR { (level, level + 1) } else { (level + 1, level) };
    Text::new(level, format!("{} {operator} {}", left.at(left_level), right.at(right_level)))
}

/// The operands from which [`Ctl::au`] builds this formula.
fn as_universal_until(formula: &Ctl) -> Option<(Ctl, Ctl)> {
    let Ctl::Not(inner) = formula else { return None };
    let Ctl::Or(failing, _) = &**inner else { return None };
    let Ctl::ExistsUntil(pending, failure) = &**failing else { return None };
    let path = match &**failure {
        Ctl::And(broken, _) => !(**broken).clone(),
        Ctl::Atom(atom) => match atom.kind() {
            Kind::Binary(BinaryOp::And, broken, _) => Ctl::Atom(!broken),
            _ => return None,
        },
        _ => return None,
    };
    let goal = !(**pending).clone();
    (path.clone().au(goal.clone()) == *formula).then_some((path, goal))
}
