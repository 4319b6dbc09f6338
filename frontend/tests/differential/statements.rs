//! Statements. Each loop has a counter that nothing else assigns.

use crate::program::{Function, Generator, Place};
use crate::types::{SPAN, Type};

impl Generator {
    pub fn block(&mut self, depth: usize, most: usize) -> String {
        let outer = self.locals.len();
        let statements: String =
            (0..self.rng.usize(most.div_ceil(2)..=most)).filter_map(|_| self.statement(depth)).collect();
        self.locals.truncate(outer);
        format!("{{\n{statements}}}\n")
    }

    fn statement(&mut self, depth: usize) -> Option<String> {
        let kinds = if depth == 0 { 16 } else { 25 };
        Some(match self.rng.usize(..kinds) {
            0..3 => {
                let Place { text, ty, .. } = self.place(|ty| !matches!(ty, Type::Array(..)))?;
                format!("{text} = {};\n", self.value(&ty, true))
            }
            3 | 4 => {
                let operator = self.pick(&["=", "+=", "-=", "*=", "^=", "|="]);
                format!("{} {operator} {};\n", self.place(Type::is_integer)?.text, self.integer(2))
            }
            5 => format!("mix({}{});\n", self.place(Type::is_integer)?.text, self.pick(&["++", "--"])),
            6 | 7 => format!("mix({});\n", self.integer(3)),
            8 | 9 => {
                let (ty, name) = (self.any_type(), self.name("local"));
                let declaration = format!("{} = {};\n", ty.declare(&name), self.initialiser(&ty, false));
                self.locals.push(Place { text: name, ty, lasts: false });
                declaration
            }
            10 => {
                let ty = Type::Pointer(self.place(|ty| !matches!(ty, Type::BitField(..)))?.ty.into());
                let value = self.value(&ty, false);
                format!("{} = {value};\n", self.constant_if_pointer(&ty))
            }
            11 => format!("{} = {};\n", self.byte()?, self.integer(1)),
            12 | 13 => self.bulk()?,
            14 => self.container()?,
            15..18 if !self.functions.is_empty() => {
                let function = self.pick(&self.functions.clone());
                self.call(&function, "1")
            }
            18 => format!("if ({}) {}else {}", self.integer(2), self.block(depth - 1, 3), self.block(depth - 1, 2)),
            19 | 20 => self.repetition(depth - 1),
            21 => {
                let case = |label| format!("{label}: {}{}", self.block(depth - 1, 2), self.pick(&["break;\n", ""]));
                let cases = ["case 0", "default", "case 2 ... 4"].map(case).concat();
                format!("switch ({} & 7) {{\n{cases}}}\n", self.integer(1))
            }
            22 | 23 => self.allocation(depth - 1),
            24 => self.list(),
            _ => return None,
        })
    }

    pub fn call(&mut self, function: &Function, depth: &str) -> String {
        let arguments: Vec<_> = function.parameters.iter().map(|ty| self.value(ty, false)).collect();
        let (name, result) = (&function.name, self.name("result"));
        let (pointer, callee) = match self.rng.bool() {
            true => (
                format!("__typeof__({name}) *callees[2] = {{{name}, &{name}}};\n"),
                format!("callees[{}]", self.index(2)),
            ),
            false => (String::new(), name.clone()),
        };
        let call = format!("{} = {callee}({depth}, {});\n", function.result.declare(&result), arguments.join(", "));
        let target = self.place(|ty| *ty == function.result).map_or(result.clone(), |place| place.text);
        format!("{{\n{pointer}{call}{target} = {result};\n}}\n")
    }

    fn repetition(&mut self, depth: usize) -> String {
        let (counter, rounds, condition) = (self.name("round"), self.rng.usize(1..4), self.integer(1));
        let body = self.block(depth, 3);
        let jump = self.pick(&["break", "continue"]);
        match self.rng.usize(..3) {
            0 => format!(
                "for (int {counter} = 0; {counter} < {rounds}; {counter}++) {{\n{body}if ({condition}) {jump};\nmix({counter});\n}}\n"
            ),
            1 => format!("{{\nint {counter} = {rounds};\ndo {body}while (--{counter} && {condition});\n}}\n"),
            _ => {
                let jump_in = format!("if ({condition}) goto test_{counter};\n");
                format!(
                    "{{\nint {counter} = {rounds};\n{jump_in}again_{counter}: {body}test_{counter}: if ({counter}--) goto again_{counter};\n}}\n"
                )
            }
        }
    }

    /// `memcpy`, `memmove` or `memset`.
    fn bulk(&mut self) -> Option<String> {
        if self.rng.usize(..3) == 0 {
            let to = self.place(|ty| !matches!(ty, Type::BitField(..)))?;
            let from = self.place(|ty| *ty == to.ty)?;
            return Some(format!("memmove(&{0}, &{1}, sizeof {0});\n", to.text, from.text));
        }
        let is_plain = |ty: &Type| ty.plain_bytes().is_some_and(|bytes| bytes >= 4);
        let to = self.place(is_plain)?;
        let from = if self.rng.bool() { to.clone() } else { self.place(is_plain)? };
        let half = to.ty.plain_bytes()?.min(from.ty.plain_bytes()?) / 2;
        let mut start = |place: &Place| format!("(char *)&{} + {}", place.text, self.index(half));
        let (to, from) = (start(&to), start(&from));
        Some(match self.rng.bool() {
            true => format!("memmove({to}, {from}, {});\n", self.index(half + 1)),
            false => format!("memset({to}, {}, {});\n", self.integer(1), self.index(half + 1)),
        })
    }

    /// Finds a struct from one of its members.
    fn container(&mut self) -> Option<String> {
        let whole = self.place(|ty| matches!(ty, Type::Record(_)))?;
        let Type::Record(record) = &whole.ty else { return None };
        let member = record.members.iter().rposition(|member| !matches!(member, Type::BitField(..)))?;
        let offset = format!("__builtin_offsetof({}, m{member})", record.name);
        let value = format!("(void *)((char *)&{}.m{member} - {offset})", whole.text);
        Some(format!("{} = {value};\n", self.constant_if_pointer(&Type::Pointer(whole.ty.into()))))
    }

    /// An array on the heap or of variable length, and a block that uses it.
    fn allocation(&mut self, depth: usize) -> String {
        let element = self.passable_type();
        let (name, count) = (self.name("block"), format!("{SPAN} + {}", self.index(3)));
        let pointer = Type::PointerToMany(element.clone().into());
        let (mut text, end) = match self.rng.usize(..3) {
            0 => (format!("{};\n", element.declare(&format!("{name}[{count}]"))), String::new()),
            1 => {
                (format!("{} = calloc({count}, sizeof *{name});\n", pointer.declare(&name)), format!("free({name});\n"))
            }
            _ => (
                format!("{} = malloc(({count}) * sizeof *{name});\n", pointer.declare(&name)),
                format!("free({name});\n"),
            ),
        };
        if !(text.contains("calloc") && element.is_integer()) {
            text += &format!("for (int i = 0; i < {SPAN}; i++) {name}[i] = {};\n", self.value(&element, true));
        }
        if !end.is_empty() && self.rng.usize(..3) == 0 {
            text += &format!("{name} = realloc({name}, 8 * sizeof *{name});\n");
        }
        let alias = self.constant_if_pointer(&pointer);
        let body = self.block(depth, 4);
        self.locals.pop();
        format!("{{\n{text}{alias} = {name};\n{body}{end}}}\n")
    }

    fn list(&mut self) -> String {
        let (value, length) = (self.integer_type().declare("value"), self.index(4));
        format!(
            "{{\nstruct node {{ {value}; struct node *next; }} *head = 0, **end = &head;
for (int i = {length}; i >= 0; i--) {{ *end = malloc(sizeof **end); **end = (struct node){{i + {}}}; end = &(*end)->next; }}
while (head) {{ struct node *old = head; mix(old->value); head = old->next; free(old); }}\n}}\n",
            self.integer(1)
        )
    }
}
