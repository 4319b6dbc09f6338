//! The clauses of a contract, as C.

use std::ops::Range;

use crate::error::Problem;
use crate::syntax::outline::Outline;
use crate::syntax::token::{Kind, Token};

const KEYWORDS: [&[u8]; 3] = [b"requires", b"ensures", b"assigns"];

#[derive(Default)]
pub struct Contract {
    pub requires: Vec<String>,
    pub ensures: Vec<String>,
    /// The start and the size of each part of memory.
    pub assigns: Option<Vec<(String, String)>>,
    /// Declares what the clauses need to keep from before the call.
    pub old_values: String,
    /// Of a loop, whose `assigns` are as above.
    pub invariants: Vec<String>,
    kept: usize,
}

/// False for an annotation of another kind, such as an assertion.
pub fn has_clause(tokens: &[Token]) -> bool {
    tokens.split(|token| token.text == b";").any(|clause| match clause {
        [first, second, ..] if first.text == b"loop" => second.text == b"invariant",
        clause => clause.first().is_some_and(|first| KEYWORDS.contains(&first.text) || first.text == b"behavior"),
    })
}

impl Contract {
    /// A name for the value that an expression has before the call or the loop.
    pub fn keep(&mut self, value: &str) -> String {
        self.kept += 1;
        self.old_values += &format!("__auto_type __cverify_old{} = {value};", self.kept);
        format!("__cverify_old{}", self.kept)
    }

    pub fn read(tokens: &[Token]) -> Result<Contract, Problem> {
        // The lexer takes `0..n` for one number.
        let split = |token: &Token<'_>| token.text.windows(2).position(|pair| pair == b"..");
        let mut words = Vec::new();
        for token in tokens {
            match split(token).filter(|_| token.text[0].is_ascii_digit()) {
                Some(at) => {
                    let parts = [&token.text[..at], b".", b".", &token.text[at + 2..]];
                    words
                        .extend(parts.into_iter().filter(|text| !text.is_empty()).map(|text| Token { text, ..*token }));
                }
                None if token.text == b"\\" => words.push(Token { kind: Kind::Punctuator, ..*token }),
                None => words.push(*token),
            }
        }
        let mut reader = Reader { outline: Outline::new(&words)?, contract: Contract::default(), is_after_call: false };
        for clause in reader.outline.split(0..words.len(), b";") {
            reader.clause(clause.start, clause.start + 1..clause.end)?;
        }
        Ok(reader.contract)
    }
}

struct Reader<'a> {
    outline: Outline<'a>,
    contract: Contract,
    is_after_call: bool,
}

impl Reader<'_> {
    fn problem(&self, message: impl Into<String>) -> Problem {
        Problem::new(self.outline.span(0), message)
    }

    fn clause(&mut self, keyword: usize, body: Range<usize>) -> Result<(), Problem> {
        let word = self.outline.text(keyword);
        match (word, self.outline.text(keyword + 1)) {
            (b"loop", b"invariant") => {
                let condition = self.expression(body.start + 1..body.end)?;
                self.contract.invariants.push(condition);
                return Ok(());
            }
            (b"loop", b"assigns") => return self.clause(keyword + 1, body.start + 1..body.end),
            (b"loop", b"variant") => return Ok(()),
            _ => {}
        }
        self.is_after_call = word == b"ensures";
        if !KEYWORDS.contains(&word) || body.is_empty() {
            let found = self.outline.tokens[keyword].spelling();
            return Err(
                self.problem(format!("expected `requires`, `ensures` or `assigns` and what it says, not `{found}`"))
            );
        }
        if word != b"assigns" {
            let condition = self.expression(body)?;
            (if self.is_after_call { &mut self.contract.ensures } else { &mut self.contract.requires }).push(condition);
            return Ok(());
        }
        let mut ranges = Vec::new();
        for part in self.parts(body, &[&[b","]]).0 {
            if !self.is_at(part.start, &[b"\\", b"nothing"]) && !self.is_at(part.start, &[b"\\", b"result"]) {
                ranges.push(self.memory(part)?);
            }
        }
        self.contract.assigns.get_or_insert_default().extend(ranges);
        Ok(())
    }

    fn is_at(&self, at: usize, words: &[&[u8]]) -> bool {
        words.iter().zip(at..).all(|(word, at)| self.outline.text(at) == *word)
    }

    /// Splits at the operators that are in no brackets, and gives those too. Some are more than one of C's tokens.
    fn parts(&self, range: Range<usize>, operators: &[&[&[u8]]]) -> (Vec<Range<usize>>, Vec<String>) {
        let (mut parts, mut found, mut start, mut at) = (Vec::new(), Vec::new(), range.start, range.start);
        while at < range.end {
            let Some(operator) = operators.iter().find(|operator| self.is_at(at, operator)) else {
                at = self.outline.skip(at);
                continue;
            };
            parts.push(start..at);
            found.push(String::from_utf8_lossy(&operator.concat()).into_owned());
            (start, at) = (at + operator.len(), at + operator.len());
        }
        parts.push(start..range.end);
        (parts, found)
    }

    /// An lvalue, or `array[low .. high]`.
    fn memory(&mut self, range: Range<usize>) -> Result<(String, String), Problem> {
        let open = self.outline.partner(range.end - 1);
        let bounds = if self.outline.text(open) == b"[" {
            self.parts(open + 1..range.end - 1, &[&[b".", b"."]]).0
        } else {
            Vec::new()
        };
        let [low, high] = &bounds[..] else {
            let place = self.expression(range)?;
            return Ok((self.contract.keep(&format!("(void *)&({place})")), format!("sizeof({place})")));
        };
        let (array, low, high) =
            (self.expression(range.start..open)?, self.expression(low.clone())?, self.expression(high.clone())?);
        let count = format!("(long long)({high}) + 1 - ({low})");
        let bytes = self.contract.keep(&format!("(unsigned long)({count} > 0 ? {count} : 0) * sizeof *({array})"));
        Ok((self.contract.keep(&format!("(void *)(({array}) + ({low}))")), bytes))
    }

    fn expressions(&mut self, parts: Vec<Range<usize>>) -> Result<Vec<String>, Problem> {
        parts.into_iter().map(|part| self.expression(part)).collect()
    }

    /// The first `&` outside brackets that follows an operand, not an operator or a cast.
    fn bitwise_and(&self, range: Range<usize>) -> Option<usize> {
        let outline = &self.outline;
        let follows_operand = |at: usize| match outline.before(at) {
            b")" => {
                let open = outline.partner(at - 1);
                outline.before(open) == b"sizeof"
                    || !(outline.may_start_type(open + 1) || outline.before(at - 1) == b"*")
            }
            word => word == b"]" || (word != b"sizeof" && outline.tokens[at - 1].kind != Kind::Punctuator),
        };
        let parts = self.parts(range.clone(), &[&[b"&"]]).0;
        parts.iter().map(|part| part.end).find(|&at| range.start < at && at < range.end && follows_operand(at))
    }

    /// From the loosest operators to the tightest.
    fn expression(&mut self, range: Range<usize>) -> Result<String, Problem> {
        const LEVELS: [&[&[&[u8]]]; 5] = [
            &[&[b","], &[b"?"], &[b":"]],
            &[&[b"<=", b"=", b">"]],
            &[&[b"==", b">"]],
            &[&[b"||"], &[b"&&"], &[b"|"], &[b"^"]],
            &[&[b"<"], &[b"<="], &[b">"], &[b">="], &[b"=="], &[b"!="]],
        ];
        let split = LEVELS.iter().map(|operators| self.parts(range.clone(), operators)).enumerate();
        let Some((level, (parts, operators))) = split.into_iter().find(|(_, (parts, _))| parts.len() > 1) else {
            return self.operand(range);
        };
        // `&` is looser than a comparison, so it ends a chain.
        if level == 4
            && parts.len() > 2
            && let Some(and) = self.bitwise_and(range.clone())
        {
            return Ok(self.expressions(vec![range.start..and, and + 1..range.end])?.join(" & "));
        }
        let mut parts = self.expressions(parts)?;
        let last = parts.pop().unwrap_or_default();
        Ok(match level {
            1 => parts.iter().rfold(last, |right, left| format!("(!({left}) == !({right}))")),
            2 => parts.iter().rfold(last, |right, left| format!("(!({left}) || ({right}))")),
            // `a <= b < c` is a conjunction.
            4 => {
                let rights = parts.iter().skip(1).chain([&last]);
                let links =
                    parts.iter().zip(&operators).zip(rights).map(|((left, is), right)| format!("{left} {is} {right}"));
                format!("({})", links.collect::<Vec<_>>().join(" && "))
            }
            _ => {
                parts.iter().zip(&operators).map(|(part, operator)| format!("{part} {operator} ")).collect::<String>()
                    + &last
            }
        })
    }

    fn operand(&mut self, range: Range<usize>) -> Result<String, Problem> {
        let (mut words, mut at) = (Vec::new(), range.start);
        while at < range.end {
            let (word, mut next) = (self.outline.tokens[at].spelling().into_owned(), self.outline.skip(at));
            words.push(match word.as_str() {
                "(" | "[" | "{" => {
                    format!("{word}{}{}", self.expression(at + 1..next - 1)?, self.outline.tokens[next - 1].spelling())
                }
                "\\" => {
                    next = if self.outline.text(at + 2) == b"(" { self.outline.skip(at + 2) } else { at + 2 };
                    self.built_in(at + 1, at + 3..next - 1)?
                }
                "=" | "++" | "--" => {
                    return Err(self.problem(format!("a contract cannot change anything, as `{word}` does")));
                }
                _ => word,
            });
            at = next;
        }
        Ok(words.join(" "))
    }

    fn built_in(&mut self, name: usize, inside: Range<usize>) -> Result<String, Problem> {
        Ok(match self.outline.text(name) {
            b"true" => "1".into(),
            b"false" => "0".into(),
            b"null" => "((void *)0)".into(),
            b"result" if self.is_after_call => "__cverify_result".into(),
            b"old" if self.is_after_call => {
                self.is_after_call = false;
                let value = self.expression(inside)?;
                self.is_after_call = true;
                self.contract.keep(&format!("({value})"))
            }
            b"valid" | b"valid_read" => {
                let pointer = self.parts(inside, &[&[b"+"]]).0.swap_remove(0);
                format!("(({}) != 0)", self.expression(pointer)?)
            }
            word @ (b"result" | b"old") => {
                return Err(self.problem(format!("`\\{}` can only stand in `ensures`", String::from_utf8_lossy(word))));
            }
            word => {
                return Err(
                    self.problem(format!("`\\{}` is not supported in a contract", String::from_utf8_lossy(word)))
                );
            }
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::syntax::lexer::lex;

    #[test]
    fn a_bitwise_and_ends_a_chain_of_comparisons() {
        let read = |text: &str| {
            Contract::read(&lex(format!("requires {text};").as_bytes(), 0, None).tokens).unwrap().requires.concat()
        };
        assert_eq!(read("a < 5 & c > d"), "(a < 5) & (c > d)");
        assert_eq!(read("a < b < c & d"), "(a < b && b < c) & d");
        assert_eq!(read("&a <= p < (T *)&b"), "(& a <= p && p < (T *) & b)");
    }
}
