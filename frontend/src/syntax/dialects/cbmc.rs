//! What CBMC adds to C's syntax: types, implication and quantifiers.

use std::ops::Range;

use crate::error::Problem;
use crate::syntax::lexer::glue;
use crate::syntax::outline::Outline;
use crate::syntax::token::Token;

pub fn is_reserved(token: &Token) -> bool {
    token.text.starts_with(b"__CPROVER_")
}

pub fn translate<'a>(tokens: &[Token<'a>]) -> Result<Vec<Token<'a>>, Problem> {
    let mut translator = Translator { outline: Outline::new(tokens)?, tokens, out: Vec::new() };
    translator.list(0..tokens.len())?;
    Ok(translator.out)
}

struct Translator<'t, 'a> {
    outline: Outline<'t>,
    tokens: &'t [Token<'a>],
    out: Vec<Token<'a>>,
}

impl Translator<'_, '_> {
    fn write(&mut self, at: usize, text: &'static str) {
        self.out.extend(glue(text, self.tokens[at].span, self.tokens[at].settings));
    }

    /// The tokens of the range that are in no inner group.
    fn outermost(&self, range: Range<usize>) -> impl Iterator<Item = usize> {
        std::iter::successors(Some(range.start), |&at| Some(self.outline.skip(at)))
            .take_while(move |&at| at < range.end)
    }

    fn implication(&self, range: Range<usize>) -> Option<usize> {
        self.outermost(range).find(|&at| self.outline.text(at) == b"==" && self.outline.text(at + 1) == b">")
    }

    /// Splits at what binds less tightly than `==>`.
    fn list(&mut self, range: Range<usize>) -> Result<(), Problem> {
        let separates = |&at: &usize| matches!(self.outline.text(at), b"," | b";" | b"?" | b":" | b"=" | b"return");
        let mut start = range.start;
        for end in Vec::from_iter(self.outermost(range.clone()).filter(separates)) {
            self.operand(start..end)?;
            self.out.push(self.tokens[end]);
            start = end + 1;
        }
        self.operand(start..range.end)
    }

    fn operand(&mut self, range: Range<usize>) -> Result<(), Problem> {
        if let Some(arrow) = self.implication(range.clone()) {
            self.write(arrow, "!(");
            self.operand(range.start..arrow)?;
            self.write(arrow, ") || (");
            self.operand(arrow + 2..range.end)?;
            self.write(arrow, ")");
            return Ok(());
        }
        let mut at = range.start;
        while at < range.end {
            at = self.word(at)?;
        }
        Ok(())
    }

    /// Returns the index after what it has translated.
    fn word(&mut self, at: usize) -> Result<usize, Problem> {
        let (after_group, next) = (self.outline.skip(at + 1), self.outline.text(at + 1));
        match self.outline.text(at) {
            b"__CPROVER_bool" => self.write(at, "_Bool"),
            b"__CPROVER_size_t" => self.write(at, "__typeof__(sizeof 0)"),
            b"__CPROVER_ssize_t" => self.write(at, "__typeof__((char *)0 - (char *)0)"),
            b"__CPROVER_thread_local" => self.write(at, "_Thread_local"),
            b"__CPROVER_max_malloc_size" => self.write(at, "((__typeof__(sizeof 0))-1 >> 9)"),
            b"__CPROVER_bitvector" if next == b"[" => {
                self.write(at, "_BitInt(");
                self.list(at + 2..after_group - 1)?;
                self.write(at, ")");
                return Ok(after_group);
            }
            b"__CPROVER_forall" | b"__CPROVER_exists" if next == b"{" => {
                return self.quantifier(at).map(|()| after_group);
            }
            word if word.starts_with(b"__CPROVER_ASYNC") => {
                return Err(Problem::new(
                    self.tokens[at].span,
                    "this way to start a thread is not supported: use pthread_create",
                ));
            }
            _ => {
                let close = self.outline.partner(at);
                self.out.push(self.tokens[at]);
                if close > at {
                    self.list(at + 1..close)?;
                    self.out.push(self.tokens[close]);
                }
            }
        }
        Ok(self.outline.skip(at))
    }

    /// The lower and the upper bounds of `name` among the conjuncts, each upper one with its operator.
    fn bounds(&self, mut range: Range<usize>, name: &[u8], found: &mut [Option<(Range<usize>, &'static str)>; 2]) {
        while self.outline.text(range.start) == b"(" && self.outline.skip(range.start) == range.end {
            range = range.start + 1..range.end - 1;
        }
        let find = |words: &[&[u8]]| self.outermost(range.clone()).find(|&at| words.contains(&self.outline.text(at)));
        if find(&[b"||", b"?", b",", b"==", b"!="]).is_some() && find(&[b"&&"]).is_none()
            || find(&[b"||", b"?", b","]).is_some()
        {
            return;
        }
        if let Some(and) = find(&[b"&&"]) {
            self.bounds(range.start..and, name, found);
            return self.bounds(and + 1..range.end, name, found);
        }
        let Some(operator) = find(&[b"<", b"<=", b">", b">="]).filter(|_| find(&[b"&", b"|", b"^"]).is_none()) else {
            return;
        };
        let (left, right, text) = (range.start..operator, operator + 1..range.end, self.outline.text(operator));
        let (low, high) = if text[0] == b'<' { (left, right) } else { (right, left) };
        let words = |side: &Range<usize>| {
            Vec::from_iter(self.tokens[side.clone()].iter().map(|it| it.text).filter(|it| !matches!(*it, b"(" | b")")))
        };
        let (is_name, is_free) = (|side| words(side) == [name], |side| !words(side).contains(&name));
        if is_name(&high) && is_free(&low) {
            found[0] = Some((low.clone(), ""));
        } else if is_name(&low) && is_free(&high) {
            found[1] = Some((high.clone(), if text.len() == 1 { "<" } else { "<=" }));
        }
    }

    /// `{ T i; range ==> claim }`, or `{ T i; range && claim }` for `exists`, as a loop over the range.
    fn quantifier(&mut self, at: usize) -> Result<(), Problem> {
        let (is_universal, semicolon) =
            (self.outline.text(at) == b"__CPROVER_forall", self.outline.find(at + 2, &[b";"]));
        let (name, mut body) = (semicolon - 1, semicolon + 1..self.outline.partner(at + 1));
        body.end -= usize::from(self.outline.before(body.end) == b";" && body.end > body.start);
        while self.outline.text(body.start) == b"(" && self.outline.skip(body.start) == body.end {
            body = body.start + 1..body.end - 1;
        }
        let mut found = [None, None];
        match (is_universal, self.implication(body.clone())) {
            (true, Some(arrow)) => self.bounds(body.start..arrow, self.outline.text(name), &mut found),
            (false, None) => self.bounds(body.clone(), self.outline.text(name), &mut found),
            _ => {}
        }
        let [low, Some((high, operator))] = found else {
            self.write(at, "(__cverify_unsupported(\"a quantifier without an upper bound on its variable\"), 0)");
            return Ok(());
        };
        let variable = self.tokens[name];
        self.write(at, "({ _Bool __cverify_found = 0;");
        self.list(at + 2..semicolon)?;
        match low {
            Some((low, _)) => {
                self.write(at, "=");
                self.list(low)?;
            }
            None => {
                self.write(at, "= -1; if (");
                self.out.push(variable);
                self.write(at, "< 0) __cverify_unsupported(\"a quantifier without a lower bound on its variable\");");
                self.out.push(variable);
                self.write(at, "= 0");
            }
        }
        self.write(at, "; for (;");
        self.out.push(variable);
        self.write(at, operator);
        self.write(at, "(");
        self.list(high)?;
        self.write(at, if is_universal { ");) { __cverify_found = !(" } else { ");) { __cverify_found = (" });
        self.list(body)?;
        self.write(at, "); if (__cverify_found) break; ++");
        self.out.push(variable);
        self.write(at, if is_universal { "; } !__cverify_found; })" } else { "; } __cverify_found; })" });
        Ok(())
    }
}
