//! Lists all that is not modelled, so that one run shows the user every obstacle and not only the first.

use std::collections::BTreeSet;

use cverify_analysis::FlowGraph;

use crate::ir::{BlockId, Expr, Function, FunctionId, Gap, Instruction, Span, Terminator, Text};
use crate::lower::Lowering;

impl Lowering<'_> {
    /// Why each call of a model ends at once, if it does.
    fn refusal(&self, id: FunctionId, depth: usize) -> Option<&Text> {
        let first = &self.program.functions[id.index()].as_ref().filter(|it| it.library && depth < 4)?.blocks[0];
        let inner = first.instructions.iter().find_map(|(instruction, _)| match instruction {
            Instruction::Call { callee: Expr::Function(callee), .. } => self.refusal(*callee, depth + 1),
            _ => None,
        });
        inner.or(if let Terminator::Unsupported(what) = &first.terminator.0 { Some(what) } else { None })
    }

    fn gaps_in(&self, id: FunctionId, function: &Function, gaps: &mut BTreeSet<Gap>) {
        let mut add = |span: Span, what: &Text, remedy: String| {
            gaps.insert(Gap {
                file: self.files.name(span.file).into(),
                line: span.line,
                what: what.to_string(),
                remedy,
            })
        };
        let resumptions =
            || self.program.resumptions.iter().filter(|it| it.0 == id && it.2.index() < function.blocks.len());
        // What follows a gap is listed too, though no run of the model gets there.
        let reached = function.reached_from(resumptions().map(|it| it.2).chain([BlockId(0)]));
        for block in function.blocks.iter().zip(reached).filter(|it| it.1).map(|it| it.0) {
            for (instruction, span) in &block.instructions {
                if let Instruction::Call { callee: Expr::Function(callee), .. } = instruction
                    && let Some(what) = self.refusal(*callee, 0)
                {
                    let name = self.program.functions[callee.index()].as_ref().map_or("", |it| &it.name);
                    add(*span, what, format!("define {name} in a further file, or pass --stub {name}"));
                }
            }
            if let (Terminator::Unsupported(what), span) = &block.terminator
                && !what.starts_with("what happens at")
                && !what.contains("of zero")
            {
                let name = &function.name;
                let is_entry = self.program.startup.entry.is_some_and(|it| self.symbols[it].function == Some(id));
                let remedy = format!(
                    "write it in plain C under `#ifdef __CVERIFY__`{}",
                    if is_entry { String::new() } else { format!(", or pass --stub {name}") }
                );
                add(*span, what, remedy);
            }
        }
    }

    pub fn gaps(&self) -> Vec<Gap> {
        let mut gaps = BTreeSet::new();
        for (id, function) in FunctionId::enumerate(&self.program.functions).filter(|_| self.kernel.is_none()) {
            function.iter().filter(|it| !it.library).for_each(|function| self.gaps_in(id, function, &mut gaps));
        }
        gaps.into_iter().collect()
    }
}
