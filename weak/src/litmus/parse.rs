//! Reads a litmus test: a header, the first values, the threads, and the clauses about the final state.

use std::collections::BTreeMap;

use super::operations::{self, Form};
use super::tokens::Tokens;
use super::{Condition, Expression, Observed, Statement, SyntaxError, Test, Thread, Value};

type Read<T> = Result<T, SyntaxError>;

/// From the loosest to the tightest.
const OPERATORS: [&[&str]; 10] = [
    &["||"],
    &["&&"],
    &["|"],
    &["^"],
    &["&"],
    &["==", "!="],
    &["<", ">", "<=", ">="],
    &["<<", ">>"],
    &["+", "-"],
    &["*", "/", "%"],
];
const TYPE_WORDS: [&str; 15] = [
    "int",
    "long",
    "short",
    "char",
    "void",
    "unsigned",
    "signed",
    "volatile",
    "const",
    "bool",
    "_Bool",
    "_Atomic",
    "struct",
    "atomic_int",
    "__int128",
];
const LONGEST_ARRAY: i64 = 64;

struct Parser<'a> {
    tokens: Tokens<'a>,
    locations: Vec<(String, Value)>,
    /// The first values of each thread's registers.
    registers: BTreeMap<usize, BTreeMap<String, Value>>,
    /// Whether a primitive of the kernel's has been met, and one of C11's.
    dialects: [bool; 2],
}

pub fn parse(text: &str) -> Read<Test> {
    let mut parser =
        Parser { tokens: Tokens::new(text), locations: Vec::new(), registers: BTreeMap::new(), dialects: [false; 2] };
    parser.header()?;
    while !parser.tokens.eat("}") {
        parser.first_value()?;
    }
    let mut threads = Vec::new();
    while parser.tokens.eat("void")
        || parser.tokens.peek().strip_prefix('P').is_some_and(|it| it.parse::<u32>().is_ok())
        || threads.is_empty()
    {
        threads.push(parser.thread(threads.len())?);
    }
    let (mut filter, mut wanted, mut clause) =
        (Condition::All(Vec::new()), Condition::All(Vec::new()), "exists true".to_string());
    while !parser.tokens.peek().is_empty() {
        let start = parser.tokens.place();
        match (parser.tokens.eat("~"), parser.tokens.next()) {
            (false, "locations") => while !["]", ""].contains(&parser.tokens.next()) || parser.tokens.peek() == ";" {},
            (false, "filter") => filter = parser.condition(threads.len())?,
            (_, word @ ("exists" | "forall")) => {
                let condition = parser.condition(threads.len())?;
                wanted = if word == "forall" { Condition::Not(condition.into()) } else { condition };
                clause = words_of(&text[start..parser.tokens.offset]);
            }
            (false, ";") => {}
            _ => {
                return Err(SyntaxError {
                    offset: start,
                    message: "expected a thread, `locations`, `filter`, `exists` or `forall`".into(),
                });
            }
        }
    }
    Ok(Test { locations: parser.locations, threads, filter, wanted, clause, is_c11: parser.dialects == [false, true] })
}

/// On one line, and without comments.
fn words_of(text: &str) -> String {
    let (mut tokens, mut words) = (Tokens::new(text), String::new());
    loop {
        let is_apart = tokens.offset < tokens.place();
        match tokens.next() {
            "" => return words,
            word => words += &format!("{}{word}", if is_apart { " " } else { "" }),
        }
    }
}

fn number(value: i64) -> Expression {
    Expression::Constant(Value::Number(value))
}

fn binary(operator: &'static str, left: Expression, right: Expression) -> Expression {
    Expression::Binary(operator, [left, right].into())
}

impl Parser<'_> {
    fn header(&mut self) -> Read<()> {
        if self.tokens.peek() != "C" {
            return Err(self.tokens.expected("`C` and the test's name, since only tests in C are read"));
        }
        // The name and the generator's notes take whole lines.
        while !self.tokens.eat("{") {
            if self.tokens.peek().is_empty() {
                return Err(self.tokens.expected("`{` and the first values"));
            }
            self.tokens.skip_line();
        }
        Ok(())
    }

    fn location(&mut self, name: &str) -> usize {
        self.locations.iter().position(|it| it.0 == name).unwrap_or_else(|| {
            self.locations.push((name.into(), Value::Number(0)));
            self.locations.len() - 1
        })
    }

    fn skip_type(&mut self) -> bool {
        let start = self.tokens.place();
        while TYPE_WORDS.contains(&self.tokens.peek()) || self.tokens.peek().ends_with("_t") {
            if self.tokens.next() == "struct" {
                self.tokens.next();
            }
            while self.tokens.eat("*") {}
        }
        self.tokens.place() != start
    }

    /// A number, or a location for its address.
    fn constant(&mut self) -> Read<Value> {
        if self.tokens.eat("ATOMIC_INIT") {
            self.tokens.expect("(")?;
            let value = self.signed()?;
            return self.tokens.expect(")").map(|()| value);
        }
        if self.tokens.eat("&") || self.tokens.is_at_name() {
            self.tokens.name().map(|name| Value::Address(self.location(name)))
        } else {
            self.signed()
        }
    }

    fn signed(&mut self) -> Read<Value> {
        let sign = if self.tokens.eat("-") { -1 } else { 1 };
        Ok(Value::Number(sign * self.tokens.number()?))
    }

    fn first_value(&mut self) -> Read<()> {
        if self.tokens.eat(";") {
            return Ok(());
        }
        self.skip_type();
        if self.tokens.is_at_number() {
            let (thread, (), name) = (self.tokens.number()?, self.tokens.expect(":")?, self.tokens.name()?);
            let value = if self.tokens.eat("=") { self.constant()? } else { Value::Number(0) };
            self.registers.entry(thread as usize).or_default().insert(name.into(), value);
            return Ok(());
        }
        let (is_bracketed, name) = (self.tokens.eat("["), self.tokens.name()?);
        let first = self.location(name);
        if !is_bracketed && self.tokens.eat("[") {
            let length = self.tokens.number()?;
            if !(1..=LONGEST_ARRAY).contains(&length) || first + 1 != self.locations.len() {
                return Err(self
                    .tokens
                    .error(format!("an array has 1 to {LONGEST_ARRAY} elements, and is declared before it is used")));
            }
            self.locations.extend((1..length).map(|index| (format!("{name}[{index}]"), Value::Number(0))));
        }
        self.tokens.eat("]");
        if self.tokens.eat("=") {
            let is_list = self.tokens.eat("{");
            for location in first..self.locations.len() {
                self.locations[location].1 = self.constant()?;
                if !(is_list && self.tokens.eat(",")) {
                    break;
                }
            }
            is_list.then(|| self.tokens.expect("}")).transpose()?;
        }
        Ok(())
    }

    fn thread(&mut self, index: usize) -> Read<Thread> {
        self.tokens.expect(&format!("P{index}"))?;
        self.tokens.expect("(")?;
        let mut registers = self.registers.remove(&index).unwrap_or_default();
        while !self.tokens.eat(")") {
            if self.skip_type() && self.tokens.peek() == ")" {
                continue;
            }
            let name = self.tokens.name()?;
            registers.insert(name.into(), Value::Address(self.location(name)));
            self.tokens.eat(",");
        }
        if self.tokens.peek() != "{" {
            return Err(self.tokens.expected("`{`"));
        }
        self.tokens.is_in_code = true;
        let body = self.statement()?;
        self.tokens.is_in_code = false;
        Ok(Thread { registers, body })
    }

    fn statement(&mut self) -> Read<Vec<Statement>> {
        self.tokens.enter()?;
        let (start, mut all) = (self.tokens.place(), Vec::new());
        if self.tokens.eat("{") {
            while !self.tokens.eat("}") {
                all.extend(self.statement()?);
            }
        } else if self.tokens.eat("if") {
            let ((), condition, (), then) =
                (self.tokens.expect("(")?, self.expression()?, self.tokens.expect(")")?, self.statement()?);
            all.push(Statement::If(
                condition,
                start,
                [then, if self.tokens.eat("else") { self.statement()? } else { Vec::new() }],
            ));
        } else if ["while", "for", "do", "goto"].contains(&self.tokens.peek()) {
            return Err(self.tokens.error("a litmus test has no loops: check this code as a C program"));
        } else if !self.tokens.eat(";") {
            let declares = self.skip_type();
            loop {
                while declares && self.tokens.eat("*") {}
                all.push(Statement::Do(self.expression()?, start));
                if !self.tokens.eat(",") {
                    break self.tokens.expect(";")?;
                }
            }
        }
        self.tokens.leave(1, all)
    }

    fn expression(&mut self) -> Read<Expression> {
        self.tokens.enter()?;
        let mut left = self.operand(0)?;
        if self.tokens.peek() == "=" {
            if !matches!(left, Expression::Register(_) | Expression::Dereference(_)) {
                return Err(self.tokens.error("only a variable or what a pointer leads to can be assigned"));
            }
            self.tokens.next();
            left = Expression::Assign([left, self.expression()?].into());
        }
        self.tokens.leave(1, left)
    }

    fn operand(&mut self, level: usize) -> Read<Expression> {
        let Some(operators) = OPERATORS.get(level) else { return self.unary() };
        let (mut left, mut depth) = (self.operand(level + 1)?, 0);
        while let Some(operator) = operators.iter().find(|it| self.tokens.eat(it)) {
            depth += self.tokens.enter().map(|()| 1)?;
            left = binary(operator, left, self.operand(level + 1)?);
        }
        self.tokens.leave(depth, left)
    }

    fn unary(&mut self) -> Read<Expression> {
        self.tokens.enter()?;
        let mut value = match self.tokens.peek() {
            sign @ ("*" | "-" | "!" | "~" | "&") => match (self.tokens.next(), self.unary()?) {
                (_, of) if sign == "*" => Expression::Dereference(of.into()),
                ("-", of) => binary("-", number(0), of),
                ("!", of) => binary("==", of, number(0)),
                ("~", of) => binary("^", of, number(-1)),
                (_, of) => self.address_of(of)?,
            },
            "(" if self.tokens.eat("(") && self.skip_type() => self.tokens.expect(")").and_then(|()| self.unary())?,
            "(" => self.expression().and_then(|inner| self.tokens.expect(")").map(|()| inner))?,
            "NULL" => (self.tokens.next(), number(0)).1,
            _ if self.tokens.is_at_number() => number(self.tokens.number()?),
            _ if !self.tokens.is_at_name() => return Err(self.tokens.expected("an expression")),
            _ if self.tokens.second() == "(" => self.call()?,
            _ => Expression::Register(self.tokens.next().into()),
        };
        if self.tokens.eat("[") {
            value = Expression::Dereference(binary("+", value, self.expression()?).into());
            self.tokens.expect("]")?;
        }
        self.tokens.leave(1, value)
    }

    fn address_of(&mut self, object: Expression) -> Read<Expression> {
        match object {
            Expression::Dereference(address) => Ok(*address),
            _ => Err(self.tokens.error("expected shared memory before this, as in `*x`")),
        }
    }

    fn call(&mut self) -> Read<Expression> {
        let name = self.tokens.peek();
        let form = operations::named(name)
            .ok_or_else(|| self.tokens.error(format!("`{name}` is no primitive of the kernel's model or of C11")));
        let Form { mut operation, arguments: count, orders, takes_object, is_reversed, counts } = form?;
        self.dialects[usize::from(operation.is_c11)] = true;
        let (mut arguments, _, _) = (Vec::new(), self.tokens.next(), self.tokens.next());
        for position in 0..count + orders {
            (position > 0).then(|| self.tokens.expect(",")).transpose()?;
            if position < count {
                let argument = self.expression()?;
                arguments.push(if takes_object && position == 0 { self.address_of(argument)? } else { argument });
                continue;
            }
            let order =
                operations::order_named(self.tokens.peek()).ok_or_else(|| self.tokens.expected("a memory order"))?;
            self.tokens.next();
            *(if position == count { &mut operation.order } else { &mut operation.on_failure }) = order;
        }
        if is_reversed {
            arguments.reverse();
        }
        arguments.extend(counts.then(|| number(1)));
        self.tokens.expect(")").map(|()| Expression::Call(operation, arguments))
    }

    fn condition(&mut self, threads: usize) -> Read<Condition> {
        let not = |condition: Condition| Condition::Not(condition.into());
        let mut excluded = Vec::new();
        loop {
            let mut all = vec![self.literal(threads)?];
            while self.tokens.eat("/\\") {
                all.push(self.literal(threads)?);
            }
            excluded.push(not(Condition::All(all)));
            if !self.tokens.eat("\\/") {
                return Ok(not(Condition::All(excluded)));
            }
        }
    }

    fn literal(&mut self, threads: usize) -> Read<Condition> {
        self.tokens.enter()?;
        let literal = if self.tokens.eat("~") || self.tokens.eat("not") {
            Condition::Not(self.literal(threads)?.into())
        } else if self.tokens.eat("(") {
            self.condition(threads).and_then(|inner| self.tokens.expect(")").map(|()| inner))?
        } else if self.tokens.eat("true") {
            Condition::All(Vec::new())
        } else if self.tokens.eat("false") {
            Condition::Not(Condition::All(Vec::new()).into())
        } else {
            let (left, differs) = (self.observed(threads, true)?, self.tokens.eat("!="));
            (!differs && !self.tokens.eat("==")).then(|| self.tokens.expect("=")).transpose()?;
            let equal = Condition::Equal(left, self.observed(threads, false)?);
            if differs { Condition::Not(equal.into()) } else { equal }
        };
        self.tokens.leave(1, literal)
    }

    /// On the left a name means the location's value, and on the right its address.
    fn observed(&mut self, threads: usize, is_left: bool) -> Read<Observed> {
        if self.tokens.is_at_number() && self.tokens.second() == ":" {
            let Some(thread) = self.tokens.peek().parse().ok().filter(|&thread: &usize| thread < threads) else {
                return Err(self.tokens.error("there is no such thread"));
            };
            let (_, _, name) = (self.tokens.next(), self.tokens.next(), self.tokens.name()?);
            return Ok(Observed::Register(thread, name.into()));
        }
        if !is_left {
            return self.constant().map(Observed::Constant);
        }
        let (is_bracketed, start, mut name) =
            (self.tokens.eat("["), self.tokens.place(), self.tokens.name()?.to_string());
        if self.tokens.eat("[") {
            let index = self.tokens.number()?;
            self.tokens.expect("]")?;
            name += &if index > 0 { format!("[{index}]") } else { String::new() };
        }
        is_bracketed.then(|| self.tokens.expect("]")).transpose()?;
        let location = self.locations.iter().position(|it| it.0 == name);
        location
            .map(Observed::Location)
            .ok_or(SyntaxError { offset: start, message: format!("the test has no location `{name}`") })
    }
}
