//! The heads of statements: labels, computed `goto` and `asm`.

use super::{Context, Rewriter, Standing, marker};
use crate::error::Problem;

impl Rewriter<'_> {
    /// Rewrites the head of the statement at `index`, if it is more than an expression or declaration.
    pub(super) fn statement(&mut self, index: usize, place: Standing) -> Result<Option<(usize, Standing)>, Problem> {
        let (word, next) = (self.outline.text(index), self.outline.text(index + 1));
        let semicolon = || self.outline.find(index, &[b";"]);
        Ok(Some(match word {
            b"{" => (self.group(index, Context::Block)?, Standing::Item),
            b"if" | b"while" | b"for" | b"switch" if next == b"(" => {
                self.chain += 1;
                self.copy(index);
                (self.group(index + 1, Context::Inner)?, Standing::Substatement)
            }
            b"else" | b"do" => {
                self.copy(index);
                (index + 1, Standing::Substatement)
            }
            b"goto" if next == b"*" => {
                let end = semicolon();
                self.replace(index, &format!("{}((", marker::COMPUTED_GOTO));
                self.sequence(index + 2..end, Context::Inner)?;
                self.insert("))");
                (end, Standing::Within)
            }
            b"__label__" => (self.call(index, marker::LOCAL_LABELS, semicolon())?, Standing::Within),
            b"asm" | b"__asm" | b"__asm__" => (self.assembly(index)?, Standing::Within),
            b"case" => (self.label(index, self.case_colon(index), place)?, place),
            _ if next == b":" && self.outline.is_word(index) => (self.label(index, index + 1, place)?, place),
            _ => return Ok(self.nested_function(index)?.map(|end| (end, Standing::Item))),
        }))
    }

    fn case_colon(&self, mut index: usize) -> usize {
        let mut open_conditionals = 1;
        while open_conditionals > 0 {
            index = self.outline.find(index + 1, &[b"?", b":", b";"]);
            match self.outline.text(index) {
                b"?" => open_conditionals += 1,
                b":" => open_conditionals -= 1,
                _ => break,
            }
        }
        index
    }

    /// A label in a block gets an empty statement of its own, so that a declaration or `}` may follow.
    fn label(&mut self, start: usize, colon: usize, place: Standing) -> Result<usize, Problem> {
        if self.outline.text(colon) != b":" {
            return Err(Problem::new(self.outline.span(start), "expected `:` after `case`"));
        }
        self.chain += 1;
        self.sequence(start..colon + 1, Context::Inner)?;
        if place == Standing::Item {
            self.insert(";");
        }
        Ok(colon + 1)
    }

    /// Skips `asm` at file scope. What it defines counts as defined nowhere, so only code that runs by itself is lost.
    pub(super) fn file_assembly(&self, keyword: usize) -> Result<usize, Problem> {
        let end = self.outline.find(keyword, &[b";"]);
        let text: String = self.outline.tokens[keyword..end].iter().map(|token| token.spelling()).collect();
        match ["init_array", ".fini_array", ".ctors", ".dtors"].iter().any(|section| text.contains(section)) {
            true => Err(Problem::new(self.outline.span(keyword), "a constructor in assembly is not supported")),
            false => Ok(end),
        }
    }

    fn insert_literal(&mut self, text: &str) {
        self.insert(&format!("\"{}\"", self.out.literals.len()));
        self.out.literals.push(format!("\"{text}\"").as_bytes().into());
    }

    fn assembly(&mut self, keyword: usize) -> Result<usize, Problem> {
        let open = self.outline.find(keyword, &[b"(", b";"]);
        if self.outline.text(open) != b"(" {
            return Err(Problem::new(self.outline.span(keyword), "expected `(` after `asm`"));
        }
        let close = self.outline.partner(open);
        let mut index = self.outline.find(open + 1, &[b":"]);
        self.replace(keyword, &format!("{}(", marker::ASM));
        self.sequence(open + 1..index, Context::Inner)?;
        let mut section = 0;
        while index < close {
            let end = self.outline.find(index + 1, &[b":", b","]);
            section += usize::from(self.outline.text(index) == b":");
            let start = if self.outline.text(index + 1) == b"[" { self.outline.skip(index + 1) } else { index + 1 };
            if self.outline.before(end) == b")" {
                let operand = self.outline.partner(end - 1);
                self.insert(",");
                if start > index + 1 {
                    self.insert_literal(&format!("[{}]", self.outline.tokens[index + 2].spelling()));
                }
                self.sequence(start..operand, Context::Inner)?;
                self.insert(",");
                self.sequence(operand..end, Context::Inner)?;
            } else if section > 2 && start < end {
                self.insert(",");
                self.insert_literal(if section == 3 { "clobber" } else { "goto" });
                self.insert(",");
                self.sequence(start..end, Context::Inner)?;
            }
            index = end;
        }
        self.insert(")");
        Ok(close + 1)
    }
}
