//! The frame of a generated program: its types, its objects, and expressions over them.
//!
//! Every object in [`Program::arrays`] is live and fully written, and expressions have no side effects.

use fastrand::Rng;

use crate::faults::{FAULTS, Fault};
use crate::statements::STATEMENTS;

const PRELUDE: &str = "\
#include <assert.h>
#include <limits.h>
#include <stddef.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
static unsigned sum = 1;
static void fold(unsigned long value) { sum = (sum ^ value ^ value >> 32) * 16777619u + (sum >> 15); }
static int sign(int value) { return (value > 0) - (value < 0); }
";

const ENDING: &str = "\
#ifdef CHECKSUM
  assert(sum == CHECKSUM);
#else
  printf(\"%u\\n\", sum);
#endif
}
";

#[derive(Clone, Copy)]
pub struct Integer {
    pub name: &'static str,
    pub bytes: usize,
}

const INTEGERS: [(&str, usize); 8] = [
    ("signed char", 1),
    ("unsigned char", 1),
    ("short", 2),
    ("unsigned short", 2),
    ("int", 4),
    ("unsigned", 4),
    ("long", 8),
    ("unsigned long", 8),
];

#[derive(Clone, Copy, PartialEq)]
pub enum Home {
    Global,
    Stack,
    Heap,
    Member,
}

#[derive(Clone)]
pub struct Array {
    pub name: String,
    pub element: Integer,
    pub length: usize,
    pub home: Home,
}

impl Array {
    pub fn bytes(&self) -> usize {
        self.length * self.element.bytes
    }
}

pub struct Program {
    pub rng: Rng,
    pub arrays: Vec<Array>,
    /// Lvalues of type `struct record`.
    pub records: Vec<&'static str>,
    /// Members of records and unions, most of them bit-fields.
    pub fields: Vec<String>,
    file_scope: String,
    body: String,
    names: usize,
}

pub fn generate(seed: u64, statements: usize, planted: Option<&Fault>) -> String {
    let mut program = Program {
        rng: Rng::with_seed(seed),
        arrays: Vec::new(),
        records: vec!["global", "local", "(*block)"],
        fields: Vec::new(),
        file_scope: PRELUDE.into(),
        body: String::new(),
        names: 0,
    };
    for home in [Home::Global, Home::Stack, Home::Heap] {
        program.declare_array(home);
    }
    program.declare_records();
    program.declare_union();
    let position = program.rng.usize(..statements);
    for at in 0..statements {
        let statement = match planted {
            Some(fault) if at == position => (fault.write)(&mut program, true) + " /* planted */",
            _ if program.rng.u8(..3) == 0 => (program.pick(&FAULTS).write)(&mut program, false),
            _ => program.pick(&STATEMENTS)(&mut program),
        };
        program.line(format!("{{ {statement} }}"));
    }
    program.finish()
}

impl Program {
    pub fn pick<T: Clone>(&mut self, choices: &[T]) -> T {
        choices[self.rng.usize(..choices.len())].clone()
    }

    pub fn integer(&mut self) -> Integer {
        let (name, bytes) = self.pick(&INTEGERS);
        Integer { name, bytes }
    }

    pub fn array(&mut self) -> Array {
        self.array_where(|_| true)
    }

    pub fn array_where(&mut self, fits: impl Fn(&Array) -> bool) -> Array {
        let fitting: Vec<_> = self.arrays.iter().filter(|it| fits(it)).cloned().collect();
        self.pick(&fitting)
    }

    pub fn field(&mut self) -> String {
        self.pick(&self.fields.clone())
    }

    /// A number below `end`, which is a constant or is only known when the program runs.
    pub fn below(&mut self, end: usize) -> String {
        if self.rng.bool() { self.rng.usize(..end).to_string() } else { format!("(int)(sum % {end})") }
    }

    /// An `int` of this value, which neither compiler is likely to fold.
    pub fn hidden(&mut self, value: i64) -> String {
        let name = self.fresh("number");
        self.define(format!("int {name} = {value};"));
        name
    }

    pub fn element(&mut self) -> String {
        let array = self.array();
        format!("{}[{}]", array.name, self.below(array.length))
    }

    pub fn lvalue(&mut self) -> String {
        if self.rng.bool() { self.element() } else { self.field() }
    }

    pub fn value(&mut self) -> String {
        match self.rng.u8(..7) {
            0 => self.constant(),
            1 => format!("({})sum", self.integer().name),
            2 => format!("({} {} {})", self.lvalue(), self.pick(&["^", "|", "&", "<", ">=", "=="]), self.value()),
            3 => format!("((unsigned long){} {} {})", self.lvalue(), self.pick(&["+", "-", "*"]), self.value()),
            4 => format!("({} {} {})", self.lvalue(), self.pick(&[">>", "/", "%"]), self.rng.u8(1..8)),
            _ => self.lvalue(),
        }
    }

    pub fn constant(&mut self) -> String {
        (self.rng.i64(..) >> self.pick(&[1, 32, 48, 56, 62])).to_string()
    }

    pub fn constants(&mut self, count: usize) -> String {
        (0..count).map(|_| self.constant()).collect::<Vec<_>>().join(", ")
    }

    pub fn fresh(&mut self, stem: &str) -> String {
        self.names += 1;
        format!("{stem}{}", self.names)
    }

    pub fn define(&mut self, definition: String) {
        self.file_scope += &(definition + "\n");
    }

    fn line(&mut self, line: String) {
        self.body += &format!("  {line}\n");
    }

    fn declare_array(&mut self, home: Home) {
        let (name, element, length) = (self.fresh("array"), self.integer(), self.rng.usize(2..7));
        let (ty, given) = (element.name, self.rng.usize(1..=length));
        let definition = format!("{ty} {name}[{length}] = {{{}}};", self.constants(given));
        match home {
            Home::Global => self.define(definition),
            Home::Heap => self.line(format!("{ty} *{name} = calloc({length}, sizeof({ty})); if (!{name}) exit(0);")),
            _ => self.line(definition),
        }
        self.arrays.push(Array { name, element, length, home });
    }

    fn bit_fields(&mut self, count: usize) -> String {
        let declare = |index| {
            let ty = self.integer();
            let gap = self.pick(&["", "", "", "", " int : 0;", " unsigned : 3;"]);
            format!("{} bits{index} : {};{gap}", ty.name, self.rng.usize(1..=ty.bytes * 8))
        };
        (0..count).map(declare).collect::<Vec<_>>().join(" ")
    }

    fn declare_records(&mut self) {
        let (head, element, length, bits) = (self.integer(), self.integer(), self.rng.usize(2..5), self.bit_fields(2));
        let members = format!("{} head; {} items[{length}]; {bits} long tail;", head.name, element.name);
        self.define(format!("struct record {{ {members} }};"));
        let [head, items, bits] = [1, length, 1].map(|count| self.constants(count));
        self.define(format!("struct record global = {{{head}, {{{items}}}, {bits}}};"));
        self.line(format!("struct record local = {{.items[1] = {head}, .bits1 = {bits}}};"));
        self.line("struct record *block = malloc(sizeof *block); if (!block) exit(0); *block = global;".into());
        for record in self.records.clone() {
            self.arrays.push(Array { name: format!("{record}.items"), element, length, home: Home::Member });
            self.fields.extend(["head", "bits0", "bits1"].map(|member| format!("{record}.{member}")));
        }
    }

    fn declare_union(&mut self) {
        let (element, bits, packing) =
            (self.integer(), self.bit_fields(3), self.pick(&["", "__attribute__((packed)) "]));
        let length = 8 / element.bytes;
        let members = format!("long words[4]; {} parts[{length}]; struct {packing}{{ {bits} }};", element.name);
        let (storage, words) = (self.pick(&["", "static "]), self.constants(4));
        self.line(format!("{storage}union {{ {members} }} pun = {{{{{words}}}}};"));
        self.arrays.push(Array { name: "pun.parts".into(), element, length, home: Home::Member });
        self.fields.extend(["bits0", "bits1", "bits2", "words[0]", "words[1]"].map(|member| format!("pun.{member}")));
    }

    fn finish(mut self) -> String {
        for Array { name, length, home, .. } in self.arrays.clone() {
            self.line(format!("for (int i = 0; i < {length}; i++) fold({name}[i]);"));
            if home == Home::Heap {
                self.line(format!("free({name});"));
            }
        }
        let folds: String = self.fields.iter().map(|field| format!("fold({field}); ")).collect();
        format!("{}int main(void) {{\n{}  {folds}free(block);\n{ENDING}", self.file_scope, self.body)
    }
}
