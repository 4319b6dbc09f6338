//! Recursive descent over a formula's tokens.

use super::patterns::{Pattern, Scope};
use super::tokens::{Role, Token, tokenize};
use super::{Atom, Formula, Logic, MAX_LENGTH, MAX_OPERATORS, Operator, Tree};
use crate::text::{MAX_NESTING, TextError};

type Parsed<T = Tree> = Result<T, TextError>;

/// Reads a formula. A pattern is LTL, even where CTL was asked for.
///
/// `is_expression` says whether a text is a valid atom. It settles whether `p->next` is an implication, and whether
/// the `G` of `G - 1 > 0` is a variable.
pub fn parse(text: &str, logic: Logic, is_expression: &dyn Fn(&str) -> bool) -> Result<Formula, TextError> {
    if text.len() > MAX_LENGTH {
        return Err(TextError::new(0, format!("the formula is longer than {MAX_LENGTH} bytes")));
    }
    let tokens = tokenize(text, is_expression)?;
    let has_pattern = tokens.windows(2).any(|pair| Pattern::arity(pair[0].text).is_some() && pair[1].text == "(");
    let logic = if logic == Logic::Ctl && has_pattern { Logic::Ltl } else { logic };
    let (atoms, premises, is_path) = (Vec::new(), Vec::new(), logic == Logic::Ltl);
    let mut parser = Parser { text, tokens, position: 0, depth: 0, logic, is_path, last_until: None, atoms, premises };
    let root = parser.formula()?;
    parser.expect("")?;
    Ok(Formula { logic, root, atoms: parser.atoms, premises: parser.premises })
}

struct Parser<'a> {
    text: &'a str,
    tokens: Vec<Token<'a>>,
    position: usize,
    depth: usize,
    logic: Logic,
    /// Whether temporal operators may stand here: in LTL, or under a quantifier.
    is_path: bool,
    /// The token of the `U` in `A[p U q]`, which binds more loosely than any other.
    last_until: Option<usize>,
    atoms: Vec<Atom>,
    premises: Vec<String>,
}

impl<'a> Parser<'a> {
    fn peek(&self) -> Token<'a> {
        self.tokens[self.position]
    }

    fn error(&self, message: impl Into<String>) -> TextError {
        TextError::new(self.peek().offset, message)
    }

    fn eat(&mut self, text: &str) -> bool {
        let is_there = self.peek().text == text;
        self.position += usize::from(is_there && !text.is_empty());
        is_there
    }

    fn expect(&mut self, text: &str) -> Parsed<()> {
        let described =
            |text: &str| if text.is_empty() { "the end of the formula".into() } else { format!("`{text}`") };
        match self.peek().text {
            _ if self.eat(text) => Ok(()),
            "U" | "R" | "W" if !self.is_path => Err(self.misplaced(Logic::Ltl)),
            found => Err(self.error(format!("expected {}, found {}", described(text), described(found)))),
        }
    }

    /// The next token is an operator of another logic than the formula's.
    fn misplaced(&self, its_logic: Logic) -> TextError {
        let advice = match (self.logic, its_logic) {
            (Logic::State, _) => "is temporal, but this must be a condition on one state",
            (_, Logic::Ltl) => {
                "is LTL's: give the formula as LTL, or put `A` or `E` before it, as in `AG` and `A[p U q]`"
            }
            _ => "is CTL's, and cannot stand in LTL or beside a pattern",
        };
        self.error(format!("`{}` {advice}", self.peek().text))
    }

    fn require(&self, logic: Logic) -> Parsed<()> {
        if self.logic == logic { Ok(()) } else { Err(self.misplaced(logic)) }
    }

    fn limited(&self, tree: Tree) -> Parsed {
        if tree.size > MAX_OPERATORS {
            return Err(self.error(format!("written out, the formula has more than {MAX_OPERATORS} operators")));
        }
        Ok(tree)
    }

    fn nested(&mut self, parse: fn(&mut Self) -> Parsed) -> Parsed {
        self.depth += 1;
        if self.depth > MAX_NESTING {
            return Err(self.error(format!("the formula nests deeper than {MAX_NESTING} levels")));
        }
        let tree = parse(self)?;
        self.depth -= 1;
        self.limited(tree)
    }

    fn chain(&mut self, symbol: &str, operator: Operator, operand: fn(&mut Self) -> Parsed) -> Parsed {
        let mut left = operand(self)?;
        while self.eat(symbol) {
            let right = operand(self)?;
            left = self.limited(operator.of([&left, &right]))?;
        }
        Ok(left)
    }

    fn formula(&mut self) -> Parsed {
        self.nested(|parser| parser.chain("<->", Operator::Iff, Self::implication))
    }

    /// Marks what was read from the token at `start` as a premise.
    fn premise(&mut self, start: usize, tree: &Tree) -> Tree {
        self.premises.push(self.text[self.tokens[start].offset..self.peek().offset].trim_end().into());
        Operator::Premise(self.premises.len() - 1).of([tree])
    }

    fn implication(&mut self) -> Parsed {
        let start = self.position;
        let left = self.chain("||", Operator::Or, |parser| parser.chain("&&", Operator::And, Self::until))?;
        if self.peek().text != "->" {
            return Ok(left);
        }
        let left = self.premise(start, &left);
        self.position += 1;
        Ok(Operator::Or.of([&Operator::Not.of([&left]), &self.nested(Self::implication)?]))
    }

    fn until(&mut self) -> Parsed {
        let left = self.prefix()?;
        let operator = match self.peek().text {
            _ if !self.is_path || self.last_until == Some(self.position) => return Ok(left),
            "U" => Operator::Until,
            "R" => Operator::Release,
            "W" => Operator::WeakUntil,
            _ => return Ok(left),
        };
        self.position += 1;
        Ok(operator.of([&left, &self.nested(Self::until)?]))
    }

    /// The tokens from `start` that are outside brackets, as indices; a bracketed part counts as its first token.
    fn outer_tokens(&self, start: usize) -> impl Iterator<Item = usize> {
        std::iter::successors(Some(start), |&index| match self.tokens[index] {
            Token { role: Role::Open(close), .. } => Some(close + 1),
            Token { text: "" | ")" | "]" | "}", .. } => None,
            _ => Some(index + 1),
        })
    }

    /// Whether the bracket at `open` holds this token outside further brackets.
    fn encloses(&self, open: usize, text: &str, role: Role) -> bool {
        matches!(self.tokens[open].role, Role::Open(_))
            && self
                .outer_tokens(open + 1)
                .any(|index| self.tokens[index].text == text && self.tokens[index].role == role)
    }

    fn prefix(&mut self) -> Parsed {
        let (start, first) = (self.position, self.peek());
        if matches!(first.text, "A" | "E") && self.encloses(start + 1, "U", Role::Boundary) && self.logic != Logic::Ltl
        {
            return self.quantified_until();
        }
        if first.role == Role::Temporal {
            return self.temporal();
        }
        let end = self.outer_tokens(start).find(|&index| self.tokens[index].role == Role::Boundary).unwrap_or(start);
        let is_group = |open: usize| self.tokens[open].text == "(" && self.tokens[open].role == Role::Open(end - 1);
        match first.text {
            "" => Err(self.error("expected a condition, but the formula ends")),
            found if start == end => Err(self.error(format!("expected a condition, found `{found}`"))),
            "!" if self.negates_all(end) => {
                self.position += 1;
                Ok(Operator::Not.of([&self.nested(Self::prefix)?]))
            }
            "(" if is_group(start) && !self.is_c_group(start) => {
                self.position += 1;
                let inner = self.formula()?;
                self.expect(")").map(|()| inner)
            }
            "A" | "E" if self.encloses_path(start + 1) => self.quantified_brackets(),
            word if is_group(start + 1) && Pattern::arity(word).is_some() => self.pattern(),
            _ => self.atom(end),
        }
    }

    /// In `!x == 1` the `!` is C's and negates `x` alone.
    fn negates_all(&self, end: usize) -> bool {
        let mut roles =
            self.outer_tokens(self.position).take_while(|&index| index < end).map(|at| self.tokens[at].role);
        roles.find(|role| matches!(role, Role::Temporal | Role::Arithmetic)) != Some(Role::Arithmetic)
    }

    /// Whether the parentheses hold something that binds more loosely than `&&` in an expression.
    fn is_c_group(&self, open: usize) -> bool {
        let is_let = self.tokens[open + 1].text == "let" && self.tokens[open + 2].text.starts_with('$');
        is_let || self.encloses(open, "?", Role::Arithmetic)
    }

    /// Whether square brackets hold a temporal operator, and so no index.
    fn encloses_path(&self, open: usize) -> bool {
        let Role::Open(close) = self.tokens[open].role else { return false };
        let is_infix = |token: &Token| token.role == Role::Boundary && matches!(token.text, "U" | "R" | "W");
        self.tokens[open..close].iter().any(|token| token.role == Role::Temporal || is_infix(token))
    }

    fn as_path<T>(&mut self, parse: impl FnOnce(&mut Self) -> Parsed<T>) -> Parsed<T> {
        let outside = std::mem::replace(&mut self.is_path, true);
        let parsed = parse(self);
        self.is_path = outside;
        parsed
    }

    fn temporal(&mut self) -> Parsed {
        let word = self.peek().text.replace("[]", "G").replace("<>", "F");
        if !self.is_path && !word.starts_with(['A', 'E']) {
            return Err(self.misplaced(Logic::Ltl));
        }
        if word.contains(['A', 'E']) {
            self.require(Logic::Ctl)?;
        }
        self.position += 1;
        let operand = self.as_path(|parser| parser.nested(Self::prefix))?;
        word.chars().rev().try_fold(operand, |tree, letter| self.limited(prefix_operator(letter).of([&tree])))
    }

    /// Reads the quantifier, and what `inside` does between the brackets after it.
    fn quantified(&mut self, inside: impl FnOnce(&mut Self) -> Parsed) -> Parsed {
        self.require(Logic::Ctl)?;
        let quantifier = if self.peek().text == "A" { Operator::AllPaths } else { Operator::SomePath };
        let close = if self.tokens[self.position + 1].text == "[" { "]" } else { ")" };
        self.position += 2;
        let path = self.as_path(inside)?;
        self.expect(close)?;
        self.limited(quantifier.of([&path]))
    }

    fn quantified_brackets(&mut self) -> Parsed {
        self.quantified(Self::formula)
    }

    fn quantified_until(&mut self) -> Parsed {
        self.quantified(|parser| {
            let is_until = |&at: &usize| parser.tokens[at].text == "U" && parser.tokens[at].role == Role::Boundary;
            let until = parser.outer_tokens(parser.position).find(is_until);
            let outer = std::mem::replace(&mut parser.last_until, until);
            let held = parser.formula()?;
            parser.last_until = outer;
            parser.expect("U")?;
            Ok(Operator::Until.of([&held, &parser.formula()?]))
        })
    }

    fn pattern(&mut self) -> Parsed {
        self.require(Logic::Ltl)?;
        let name = self.peek().text;
        self.position += 2;
        let start = self.position;
        let first = self.formula()?;
        let mut operands = vec![if name == "response" { self.premise(start, &first) } else { first }];
        if Pattern::arity(name) == Some(2) {
            self.expect(",")?;
            operands.push(self.formula()?);
        }
        self.expect(")")?;
        Ok(Pattern::new(name, &operands).within(self.scope()?))
    }

    fn scope(&mut self) -> Parsed<Scope> {
        if self.eat("before") {
            return Ok(Scope::Before(self.nested(Self::prefix)?));
        }
        if self.eat("between") {
            let open = self.nested(Self::prefix)?;
            self.expect("and")?;
            return Ok(Scope::Between(open, self.nested(Self::prefix)?));
        }
        if !self.eat("after") {
            return Ok(Scope::Globally);
        }
        let open = self.nested(Self::prefix)?;
        Ok(if self.eat("until") { Scope::AfterUntil(open, self.nested(Self::prefix)?) } else { Scope::After(open) })
    }

    fn atom(&mut self, end: usize) -> Parsed {
        let tokens = &self.tokens[self.position..end];
        let is_foreign = |token: &&Token| {
            token.role == Role::Temporal || (token.role == Role::Boundary && matches!(token.text, "->" | "<->"))
        };
        if let Some(token) = tokens.iter().find(is_foreign) {
            return Err(TextError::new(
                token.offset,
                format!("a formula's `{}` cannot stand inside an expression", token.text),
            ));
        }
        let outer = self.outer_tokens(self.position).take_while(|&index| index < end);
        if let Some(token) = outer.map(|index| self.tokens[index]).find(|token| token.text == "?") {
            return Err(TextError::new(token.offset, "put parentheses round a conditional expression"));
        }
        let (offset, last) = (tokens[0].offset, tokens[tokens.len() - 1]);
        self.atoms.push(Atom { offset, text: self.text[offset..last.offset + last.text.len()].into() });
        self.position = end;
        Ok(Operator::Atom(self.atoms.len() - 1).of([]))
    }
}

fn prefix_operator(letter: char) -> Operator {
    match letter {
        'A' => Operator::AllPaths,
        'E' => Operator::SomePath,
        'G' => Operator::Globally,
        'F' => Operator::Finally,
        _ => Operator::Next,
    }
}
