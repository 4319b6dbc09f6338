//! Reads expressions, by precedence climbing.

use indexmap::IndexSet;
use rustc_hash::FxHashMap;

use super::scanner::{Read, Scanner};
use super::term::{Term, Typed};
use super::{Dialect, MAX_NESTING, TextError, names};
use crate::expr::MAX_WIDTH;
use crate::float::Operation;
use crate::{BLOCK_BITS, Expr, FileId, Mark, MarkId, Model, Notation, OFFSET_BITS, POINTER_BITS, Scope, Sort, VarId};

/// From the loosest to the tightest, as in C.
const BINARY: [&[&str]; 10] = [
    &["||"],
    &["&&"],
    &["|"],
    &["^"],
    &["&"],
    &["==", "!="],
    &["<", "<=", ">", ">="],
    &["<<", ">>"],
    &["+", "-"],
    &["*", "/", "%"],
];

/// What the names in an expression stand for.
#[derive(Clone, Default)]
pub(super) struct Symbols {
    /// By spelling: variables, constants, inputs and the names that a `let` binds.
    pub values: FxHashMap<String, (Expr, Notation)>,
    pub files: IndexSet<String>,
    pub marks: IndexSet<Mark>,
}

impl Symbols {
    pub fn lookup(&self, offset: usize, spelling: &str) -> Read<(Expr, Notation)> {
        let unknown = || TextError::unknown(offset, "name", spelling, self.values.keys().map(String::as_str));
        self.values.get(spelling).copied().ok_or_else(unknown)
    }

    /// An optional file name and a colon.
    pub fn file(&self, scanner: &mut Scanner) -> Read<FileId> {
        let offset = scanner.offset;
        let Some(name) = scanner.quoted('"') else { return Ok(FileId(0)) };
        scanner.expect(":")?;
        let unknown = || TextError::unknown(offset, "file", &name, self.files.iter().map(String::as_str));
        self.files.get_index_of(&name).map(FileId::new).ok_or_else(unknown)
    }

    /// Reads `reach(...)`, `call(...)` or `return(...)`.
    pub fn mark(&self, scanner: &mut Scanner) -> Read<Mark> {
        let word = ["reach", "call", "return"].into_iter().find(|word| scanner.eat(word));
        let word = word.ok_or_else(|| scanner.expected("`reach`, `call` or `return`"))?;
        scanner.expect("(")?;
        let mark = match word {
            "call" => Mark::Call(scanner.name()?.text),
            "return" => Mark::Return(scanner.name()?.text),
            _ if scanner.is_at_number() || scanner.rest().starts_with('"') => {
                Mark::Line(self.file(scanner)?, scanner.number()?)
            }
            _ => Mark::Label(scanner.name()?.text),
        };
        scanner.expect(")")?;
        Ok(mark)
    }

    /// An expression of a model file, of this type.
    pub fn expression(&self, scanner: &mut Scanner, sort: Sort, notation: Notation) -> Read<Expr> {
        let offset = scanner.offset;
        located(offset, self.term(scanner, Dialect::Exact)?.exactly(sort, notation))
    }

    pub fn condition(&self, scanner: &mut Scanner) -> Read<Expr> {
        self.expression(scanner, Sort::Bool, Notation::Unsigned)
    }

    pub fn term(&self, scanner: &mut Scanner, dialect: Dialect) -> Read<Term> {
        Reader { symbols: self, dialect, bound: FxHashMap::default(), depth: 0 }.choice(scanner)
    }
}

pub(super) fn located<T>(offset: usize, typed: Typed<T>) -> Read<T> {
    typed.map_err(|message| TextError::new(offset, message))
}

/// Reads conditions over the globals and constants of a model, with C's promotions and conversions.
pub struct AtomReader(Symbols);

impl AtomReader {
    pub fn new(model: &Model) -> AtomReader {
        let mut symbols = Symbols::default();
        for (name, value) in &model.constants {
            let (width, notation) = match *value {
                value if i32::try_from(value).is_ok() => (32, Notation::Signed),
                value if i64::try_from(value).is_ok() => (64, Notation::Signed),
                value if u64::try_from(value).is_ok() => (64, Notation::Unsigned),
                _ => (128, Notation::Signed),
            };
            symbols.values.insert(names::spell(name), (Expr::bits(*value as u128, width), notation));
        }
        for ((id, variable), spelling) in VarId::enumerate(&model.variables).zip(names::variable_names(model)) {
            if variable.scope == Scope::Global {
                symbols.values.insert(spelling, (model.var(id), variable.notation));
            }
        }
        AtomReader(symbols)
    }

    pub fn condition(&self, text: &str) -> Result<Expr, TextError> {
        let mut scanner = Scanner::new(text);
        let term = self.0.term(&mut scanner, Dialect::C)?;
        scanner.expect_end()?;
        located(0, Dialect::C.condition(term))
    }
}

struct Reader<'a> {
    symbols: &'a Symbols,
    dialect: Dialect,
    bound: FxHashMap<String, (Expr, Notation)>,
    depth: usize,
}

impl Reader<'_> {
    fn nested(&mut self, scanner: &mut Scanner, read: fn(&mut Self, &mut Scanner) -> Read<Term>) -> Read<Term> {
        self.depth += 1;
        if self.depth > MAX_NESTING {
            return Err(TextError::new(
                scanner.offset,
                format!("the expression nests deeper than {MAX_NESTING} levels"),
            ));
        }
        let term = read(self, scanner);
        self.depth -= 1;
        term
    }

    fn inner(&mut self, scanner: &mut Scanner) -> Read<Term> {
        self.nested(scanner, Self::choice)
    }

    fn choice(&mut self, scanner: &mut Scanner) -> Read<Term> {
        let condition = self.binary(scanner, 0)?;
        let offset = scanner.offset;
        if !scanner.eat("?") {
            return Ok(condition);
        }
        let then = self.inner(scanner)?;
        scanner.expect(":")?;
        let otherwise = self.inner(scanner)?;
        located(offset, self.dialect.choice(condition, then, otherwise))
    }

    fn binary(&mut self, scanner: &mut Scanner, loosest: usize) -> Read<Term> {
        let mut left = self.prefix(scanner)?;
        loop {
            let (offset, symbol) = (scanner.offset, scanner.peek());
            let level = BINARY.iter().position(|symbols| symbols.contains(&symbol));
            let Some(level) = level.filter(|&level| level >= loosest) else { return Ok(left) };
            scanner.take();
            let right = self.binary(scanner, level + 1)?;
            left = located(offset, self.dialect.binary(symbol, left, right))?;
        }
    }

    fn prefix(&mut self, scanner: &mut Scanner) -> Read<Term> {
        let (offset, mut ahead) = (scanner.offset, *scanner);
        match ahead.take() {
            symbol @ ("!" | "~" | "-") => {
                *scanner = ahead;
                let operand = self.nested(scanner, Self::prefix)?;
                located(offset, self.dialect.unary(symbol, operand))
            }
            "(" if ahead.is_at_type() && self.dialect == Dialect::Exact => {
                *scanner = ahead;
                let (sort, notation) = scanner.type_name()?;
                scanner.expect(")")?;
                let operand = self.nested(scanner, Self::prefix)?;
                Ok(Term::Typed(located(offset, operand.cast(sort, notation))?, notation))
            }
            _ => self.postfix(scanner),
        }
    }

    fn postfix(&mut self, scanner: &mut Scanner) -> Read<Term> {
        let mut term = self.primary(scanner)?;
        while matches!(scanner.peek(), "[" | "{") {
            let not_an_array = TextError::new(scanner.offset, "this is not an array");
            let Term::Typed(mut array, notation) = term else { return Err(not_an_array) };
            let Sort::Array { index, element } = array.sort() else { return Err(not_an_array) };
            if !scanner.eat("{") {
                term = Term::Typed(array.select(self.subscript(scanner, index)?), notation);
                continue;
            }
            scanner.list("}", |scanner| {
                let at = self.subscript(scanner, index)?;
                scanner.expect("=")?;
                array = array.store(at, self.of_width(scanner, element, notation)?);
                Ok(())
            })?;
            term = Term::Typed(array, notation);
        }
        Ok(term)
    }

    fn subscript(&mut self, scanner: &mut Scanner, width: u32) -> Read<Expr> {
        scanner.expect("[")?;
        let index = self.of_width(scanner, width, Notation::Unsigned)?;
        scanner.expect("]")?;
        Ok(index)
    }

    fn of_width(&mut self, scanner: &mut Scanner, width: u32, notation: Notation) -> Read<Expr> {
        let offset = scanner.offset;
        let term = self.inner(scanner)?;
        located(offset, self.dialect.converted(term, Sort::Bits(width), notation))
    }

    fn number(&mut self, scanner: &mut Scanner) -> Read<Expr> {
        let offset = scanner.offset;
        Ok(located(offset, self.inner(scanner)?.number())?.0)
    }

    fn primary(&mut self, scanner: &mut Scanner) -> Read<Term> {
        let (offset, mut ahead) = (scanner.offset, *scanner);
        let word = ahead.take();
        let is_call = ahead.eat("(");
        let (expr, notation) = match word {
            _ if scanner.is_at_number() => {
                let magnitude: u128 = scanner.number()?;
                // In C an octal or hexadecimal constant is `unsigned` before it is `long` (C11 6.4.4.1).
                let is_unsigned = self.dialect == Dialect::C && word.starts_with('0') && magnitude >> 31 == 1;
                if !is_unsigned {
                    return Ok(Term::Literal { negative: false, magnitude });
                }
                (Expr::bits(magnitude, 32), Notation::Unsigned)
            }
            "(" => return self.group(scanner),
            "true" | "false" => (Expr::bool(scanner.take() == "true"), Notation::Unsigned),
            "terminated" if self.dialect == Dialect::Exact && scanner.eat(word) => {
                (Expr::terminated(), Notation::Unsigned)
            }
            "$thread" if self.dialect == Dialect::Exact && scanner.eat(word) => (Expr::thread(), Notation::Unsigned),
            "reach" | "call" | "return" if is_call && self.dialect == Dialect::Exact => {
                let id = self.symbols.marks.get_index_of(&self.symbols.mark(scanner)?);
                (
                    Expr::at(MarkId::new(id.ok_or(TextError::new(offset, "no location has this mark"))?)),
                    Notation::Unsigned,
                )
            }
            "concat" | "bits" | "block" | "offset" | "pointer" | "filled" if is_call => {
                *scanner = ahead;
                let result = self.function(scanner, word)?;
                scanner.expect(")")?;
                result
            }
            _ if is_call && let Some(operation) = Operation::named(word) => {
                *scanner = ahead;
                (self.float_operation(scanner, operation)?, Notation::Unsigned)
            }
            _ if word.starts_with('$') => match self.bound.get(scanner.take()) {
                Some(&value) => value,
                None => self.symbols.lookup(offset, word)?,
            },
            _ => self.variable(scanner)?,
        };
        Ok(Term::Typed(expr, notation))
    }

    fn group(&mut self, scanner: &mut Scanner) -> Read<Term> {
        scanner.expect("(")?;
        if self.dialect == Dialect::Exact && scanner.eat("let") {
            scanner.list("in", |scanner| {
                if !scanner.peek().starts_with('$') {
                    return Err(scanner.expected("a name that starts with `$`"));
                }
                let (offset, name) = (scanner.offset, scanner.take());
                scanner.expect("=")?;
                let value = located(offset, self.inner(scanner)?.settled())?;
                match self.bound.insert(name.into(), value) {
                    Some(other) if other != value => Err(TextError::new(offset, format!("`{name}` is bound twice"))),
                    _ => Ok(()),
                }
            })?;
        }
        let term = self.inner(scanner)?;
        scanner.expect(")")?;
        Ok(term)
    }

    /// A cell such as `flags[0]` or `queue[1].head` may be a variable of its own.
    fn variable(&mut self, scanner: &mut Scanner) -> Read<(Expr, Notation)> {
        let is_part = |letter: char| letter.is_alphanumeric() || "_.:[]".contains(letter);
        let path = scanner.rest().split(|letter| !is_part(letter)).next().filter(|_| self.dialect == Dialect::C);
        if let Some((path, &cell)) = path.and_then(|path| Some((path, self.symbols.values.get(&names::spell(path))?))) {
            scanner.advance(path.len());
            return Ok(cell);
        }
        let name = scanner.name().map_err(|_| scanner.expected("an expression"))?;
        self.symbols.lookup(name.offset, &name.spelling)
    }

    fn float_operation(&mut self, scanner: &mut Scanner, operation: Operation) -> Read<Expr> {
        let too_narrow = TextError::new(scanner.offset, format!("this is too narrow for `{}`", operation.name()));
        let left = Some(self.number(scanner)?).filter(|it| it.width() >= operation.least_width()).ok_or(too_narrow)?;
        let mut right = Expr::zero(left.sort());
        if !operation.function.is_unary() {
            scanner.expect(",")?;
            right = self.of_width(scanner, left.width(), Notation::Unsigned)?;
        }
        scanner.expect(")").map(|()| operation.of(left, right))
    }

    fn function(&mut self, scanner: &mut Scanner, name: &str) -> Read<(Expr, Notation)> {
        let out_of_range = TextError::new(scanner.offset, format!("the widths do not suit `{name}`"));
        let bits = match name {
            "filled" => {
                let (Sort::Array { index, element }, notation) = scanner.type_name()? else { return Err(out_of_range) };
                scanner.expect(",")?;
                return Ok((Expr::filled(index, self.of_width(scanner, element, notation)?), notation));
            }
            "block" => self.of_width(scanner, POINTER_BITS, Notation::Pointer)?.extract(OFFSET_BITS, BLOCK_BITS),
            "offset" => self.of_width(scanner, POINTER_BITS, Notation::Pointer)?.extract(0, OFFSET_BITS),
            "pointer" => {
                let block = self.of_width(scanner, BLOCK_BITS, Notation::Unsigned)?;
                scanner.expect(",")?;
                block.concat(self.of_width(scanner, OFFSET_BITS, Notation::Unsigned)?)
            }
            "concat" => {
                let upper = self.number(scanner)?;
                scanner.expect(",")?;
                let lower = self.number(scanner)?;
                (upper.width() + lower.width() <= MAX_WIDTH).then(|| upper.concat(lower)).ok_or(out_of_range)?
            }
            _ => {
                let whole = self.number(scanner)?;
                let mut position = || scanner.expect(",").and_then(|()| scanner.number::<u32>());
                let (high, low) = (position()?, position()?);
                (low <= high && high < whole.width()).then(|| whole.extract(low, high - low + 1)).ok_or(out_of_range)?
            }
        };
        Ok((bits, Notation::Unsigned))
    }
}
