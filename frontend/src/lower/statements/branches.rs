//! Labels on the ways out of conditions and switches, so that each branch is something to reach.

use lang_c::ast::{BinaryOperator, Expression, UnaryOperator};
use lang_c::span::Node;

use crate::ir::{BlockId, Expr, Instruction, Scalar, Terminator};
use crate::lower::state::Mode;
use crate::lower::{BRANCH_LABEL, Lowering, fold};

/// Whether its branches are those of its operands.
fn is_compound(condition: &Node<Expression>) -> bool {
    match &condition.node {
        Expression::BinaryOperator(binary) => {
            matches!(binary.node.operator.node, BinaryOperator::LogicalAnd | BinaryOperator::LogicalOr)
        }
        Expression::UnaryOperator(unary) => {
            unary.node.operator.node == UnaryOperator::Negate && is_compound(&unary.node.operand)
        }
        _ => false,
    }
}

impl Lowering<'_> {
    fn labels_branches(&self) -> bool {
        self.options.branch_labels && self.body.mode == Mode::Run && !self.body.library
    }

    fn label_branch(&mut self, way: &str) {
        let span = self.span();
        let label = format!("{BRANCH_LABEL}{}:{}:{} {way}", self.files.name(span.file), span.line, span.column);
        self.emit(Instruction::Label(label.into()));
        self.emit(Instruction::Statement);
    }

    /// `truth` is the value of `condition`, and is handed back.
    pub fn label_outcomes(&mut self, condition: &Node<Expression>, truth: Expr) -> Expr {
        if !self.labels_branches() || is_compound(condition) || matches!(truth, Expr::Bool(_)) {
            return truth;
        }
        let truth = self.freeze_expr(truth, Scalar::Bool);
        for (taken, way) in [(truth.clone(), "true"), (fold::not(truth.clone()), "false")] {
            self.when(taken, |this| this.at(condition.span.start, |this| this.label_branch(way)));
        }
        truth
    }

    /// Where a `switch` goes to get to `target`.
    pub fn label_case(&mut self, target: BlockId, way: &str) -> BlockId {
        if !self.labels_branches() {
            return target;
        }
        let labelled = self.body.new_block();
        self.in_block(labelled, |this| {
            this.label_branch(way);
            this.terminate(Terminator::Goto(target));
        });
        labelled
    }
}
