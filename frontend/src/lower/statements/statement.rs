//! Statements (C11 6.8).

use lang_c::ast::{
    BlockItem, DoWhileStatement, Expression, ForInitializer, ForStatement, IfStatement, Label, LabeledStatement,
    Statement, SwitchStatement,
};
use lang_c::span::Node;

use crate::ir::{BlockId, Instruction, Scalar, Terminator};
use crate::lower::state::{Switch, Value};
use crate::lower::tree::{called_name, identifier};
use crate::lower::{Lowering, Result, fold};
use crate::syntax::marker;

impl<'a> Lowering<'a> {
    pub fn begin_statement(&mut self) {
        for label in std::mem::take(&mut self.body.jumps.unplaced) {
            self.emit(Instruction::Label(label));
        }
        self.emit(Instruction::Statement);
    }

    /// Gives the labels that still wait for a statement an empty one.
    pub fn flush_labels(&mut self) {
        if !self.body.jumps.unplaced.is_empty() {
            self.begin_statement();
        }
    }

    pub fn block_items(&mut self, items: &'a [Node<BlockItem>]) -> Result<()> {
        let mut items = items.iter();
        while let Some(item) = items.next() {
            let outer = self.body.short_lived.len();
            match &item.node {
                BlockItem::Declaration(head) if self.is_nested_head(head) => {
                    if let Some(BlockItem::Statement(body)) = items.next().map(|body| &body.node) {
                        self.at(item.span.start, |this| this.nested_function(&head.node, body))?
                    }
                }
                BlockItem::Declaration(declaration) => {
                    self.at(item.span.start, |this| this.declaration(declaration))?
                }
                BlockItem::StaticAssert(assertion) => self.static_assertion(assertion)?,
                BlockItem::Statement(statement) => self.statement(statement)?,
            }
            self.at(item.span.start, |this| this.end_temporaries(outer));
        }
        Ok(())
    }

    /// Ends all but the first `outer` of the objects that last until the end of a full expression.
    fn end_temporaries(&mut self, outer: usize) {
        self.body.short_lived.split_off(outer).into_iter().for_each(|object| self.emit(Instruction::Leave(object)));
    }

    /// Runs `work` in a block of its own that ends with `statement`.
    fn block<T>(&mut self, statement: &Node<Statement>, work: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        self.body.open_scope();
        let result = work(self)?;
        self.at(statement.span.end - 1, |this| {
            this.flush_labels();
            this.close_scope()
        })?;
        Ok(result)
    }

    /// The body of a branch or loop is a block, with braces or without.
    fn substatement(&mut self, statement: &'a Node<Statement>) -> Result<()> {
        match statement.node {
            Statement::Compound(_) => self.statement(statement),
            _ => self.block(statement, |this| this.statement(statement)),
        }
    }

    fn statement(&mut self, statement: &'a Node<Statement>) -> Result<()> {
        self.at(statement.span.start, |this| match &statement.node {
            Statement::Compound(items) => this.block(statement, |this| this.block_items(items)),
            Statement::Labeled(labeled) => this.labeled(&labeled.node),
            Statement::Expression(None) if this.unit().is_inserted(statement.span.start) => Ok(()),
            Statement::Expression(expression) => this.expression_statement(expression.as_deref()),
            Statement::If(branch) => this.block(statement, |this| this.if_statement(&branch.node)),
            Statement::Switch(switch) => this.block(statement, |this| this.switch(&switch.node)),
            Statement::While(repeat) => this.block(statement, |this| {
                this.repeat_while(Some(&repeat.node.expression), &repeat.node.statement, None)
            }),
            Statement::DoWhile(repeat) => this.block(statement, |this| this.do_while(&repeat.node)),
            Statement::For(repeat) => this.block(statement, |this| this.for_statement(&repeat.node)),
            jump => {
                this.begin_statement();
                this.jump_statement(jump)
            }
        })
    }

    fn expression_statement(&mut self, expression: Option<&'a Node<Expression>>) -> Result<()> {
        if let Some((marker::LOCAL_LABELS, names)) = expression.and_then(called_name) {
            names.iter().filter_map(identifier).for_each(|name| self.body.jumps.declare_local_label(name));
            return Ok(());
        }
        self.begin_statement();
        expression.map_or(Ok(()), |expression| self.effect(expression))
    }

    fn jump_statement(&mut self, statement: &'a Statement) -> Result<()> {
        let (target, complaint) = match statement {
            Statement::Break => (self.body.jumps.breaks.last(), "`break` outside a loop or switch"),
            Statement::Continue => (self.body.jumps.continues.last(), "`continue` outside a loop"),
            Statement::Goto(label) => {
                self.body.goto(&label.node.name);
                return Ok(());
            }
            Statement::Return(value) => {
                let value = value.as_ref().map(|value| self.value(value)).transpose()?;
                return self.return_value(value);
            }
            _ => (None, "`asm` cannot stand here"),
        };
        self.jump(*target.ok_or_else(|| self.problem(complaint))?)
    }

    /// `({ ... })`: the value is that of the last statement, taken before the block's variables end.
    pub fn statement_expression(&mut self, statement: &'a Node<Statement>) -> Result<Value> {
        let Statement::Compound(items) = &statement.node else { return Ok(Value::void()) };
        self.block(statement, |this| {
            let Some((
                Node {
                    node: BlockItem::Statement(last @ Node { node: Statement::Expression(Some(result)), .. }), ..
                },
                others,
            )) = items.split_last()
            else {
                return this.block_items(items).map(|()| Value::void());
            };
            this.block_items(others)?;
            this.at(last.span.start, |this| {
                this.begin_statement();
                let value = this.value(result)?;
                this.snapshot(value)
            })
        })
    }

    fn branch(&mut self, condition: &'a Node<Expression>, then: BlockId, otherwise: BlockId) -> Result<()> {
        let outer = self.body.short_lived.len();
        let mut condition = self.condition(condition)?;
        if self.body.short_lived.len() > outer {
            condition = self.freeze_expr(condition, Scalar::Bool);
            self.end_temporaries(outer);
        }
        self.terminate(Terminator::Branch(condition, then, otherwise));
        Ok(())
    }

    fn if_statement(&mut self, statement: &'a IfStatement) -> Result<()> {
        self.begin_statement();
        let (then, otherwise) = (self.body.new_block(), self.body.new_block());
        self.branch(&statement.condition, then, otherwise)?;
        self.body.current = then;
        self.substatement(&statement.then_statement)?;
        let Some(alternative) = &statement.else_statement else {
            self.fall_into(otherwise);
            return Ok(());
        };
        let after = self.body.new_block();
        self.terminate(Terminator::Goto(after));
        self.body.current = otherwise;
        self.substatement(alternative)?;
        self.fall_into(after);
        Ok(())
    }

    fn loop_body(&mut self, body: &'a Node<Statement>, next: BlockId, after: BlockId) -> Result<()> {
        let jumps = &mut self.body.jumps;
        let (next_target, after_target) = (jumps.target(next), jumps.target(after));
        jumps.continues.push(next_target);
        jumps.breaks.push(after_target);
        self.substatement(body)?;
        self.body.jumps.continues.pop();
        self.body.jumps.breaks.pop();
        self.fall_into(next);
        Ok(())
    }

    fn repeat_while(
        &mut self,
        condition: Option<&'a Node<Expression>>,
        body: &'a Node<Statement>,
        step: Option<&'a Node<Expression>>,
    ) -> Result<()> {
        // A label on a loop is reached once, not at every test.
        self.flush_labels();
        let head = self.landing().block;
        let (first, next, after) = (self.body.new_block(), self.body.new_block(), self.body.new_block());
        self.begin_statement();
        match condition {
            Some(condition) => self.branch(condition, first, after)?,
            None => self.terminate(Terminator::Goto(first)),
        }
        self.body.current = first;
        self.loop_body(body, next, after)?;
        if let Some(step) = step {
            self.at(step.span.start, |this| this.expression_statement(Some(step)))?;
        }
        self.terminate(Terminator::Goto(head));
        self.body.current = after;
        Ok(())
    }

    fn for_statement(&mut self, statement: &'a ForStatement) -> Result<()> {
        match &statement.initializer.node {
            ForInitializer::Empty => {}
            ForInitializer::Expression(expression) => self.expression_statement(Some(expression))?,
            ForInitializer::Declaration(declaration) => self.declaration(declaration)?,
            ForInitializer::StaticAssert(assertion) => self.static_assertion(assertion)?,
        }
        self.repeat_while(statement.condition.as_deref(), &statement.statement, statement.step.as_deref())
    }

    fn do_while(&mut self, statement: &'a DoWhileStatement) -> Result<()> {
        self.begin_statement();
        let first = self.landing().block;
        let (test, after) = (self.body.new_block(), self.body.new_block());
        self.loop_body(&statement.statement, test, after)?;
        self.at(statement.expression.span.start, |this| {
            this.begin_statement();
            this.branch(&statement.expression, first, after)
        })?;
        self.body.current = after;
        Ok(())
    }

    fn switch(&mut self, statement: &'a SwitchStatement) -> Result<()> {
        self.begin_statement();
        let selector = self.integer_value(&statement.expression)?;
        let selector = self.promote(selector)?;
        let from = self.body.here();
        let after = self.body.new_block();
        let after = self.body.jumps.target(after);
        self.body.jumps.switches.push(Switch { from, ty: selector.ty, cases: Vec::new(), default: None });
        self.body.jumps.breaks.push(after);
        self.body.current = self.body.new_block();
        self.substatement(&statement.statement)?;
        self.terminate(Terminator::Goto(after.block));
        self.body.jumps.breaks.pop();
        let Switch { cases, default, ty, .. } = self.body.jumps.switches.pop().expect("it was pushed above");
        let mask = fold::mask(self.fixed_bits(&ty)?);
        let covers = |&(low, high, _): &(u128, u128, BlockId), value: u128| {
            value.wrapping_sub(low) & mask <= high.wrapping_sub(low) & mask
        };
        let mut sorted = cases.clone();
        sorted.sort();
        if sorted.len() > 1 && sorted.iter().zip(sorted.iter().cycle().skip(1)).any(|(case, next)| covers(case, next.0))
        {
            return Err(self.problem("this switch has two cases for one value"));
        }
        let default = default.unwrap_or_else(|| self.label_case(after.block, "no case"));
        self.body.current = from.block;
        self.terminate(match fold::constant(&selector.expr) {
            Some(value) => {
                Terminator::Goto(cases.iter().find(|case| covers(case, value)).map_or(default, |case| case.2))
            }
            None => Terminator::Switch { value: selector.expr, cases, default },
        });
        self.body.current = after.block;
        Ok(())
    }

    fn labeled(&mut self, statement: &'a LabeledStatement) -> Result<()> {
        match &statement.label.node {
            Label::Identifier(name) => self.define_label(&name.node.name)?,
            Label::Case(value) => self.case(Some((value, value)))?,
            Label::CaseRange(range) => self.case(Some((&range.node.low, &range.node.high)))?,
            Label::Default => self.case(None)?,
        }
        self.statement(&statement.statement)
    }

    /// `None` is `default`.
    fn case(&mut self, range: Option<(&'a Node<Expression>, &'a Node<Expression>)>) -> Result<()> {
        let Some(mut switch) = self.body.jumps.switches.pop() else {
            return Err(self.problem("this label is outside a switch"));
        };
        let landing = self.landing();
        let block = self.bridge(switch.from, landing)?;
        let block = self.label_case(block, if range.is_some() { "case" } else { "default" });
        if let Some((low, high)) = range {
            let bits = self.fixed_bits(&switch.ty)?;
            let (low, high) =
                (self.constant(low)? as u128 & fold::mask(bits), self.constant(high)? as u128 & fold::mask(bits));
            let is_empty = if switch.ty.is_signed() {
                fold::sign_extend(low, bits) > fold::sign_extend(high, bits)
            } else {
                low > high
            };
            switch.cases.extend((!is_empty).then_some((low, high, block)));
        } else if switch.default.replace(block).is_some() {
            return Err(self.problem("this switch has two defaults"));
        }
        self.body.jumps.switches.push(switch);
        Ok(())
    }
}
