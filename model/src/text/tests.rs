use fastrand::Rng;

use super::*;
use crate::expr::mask;
use crate::{ArrayValue, BinaryOp, Expr, Model, Sort, Value, VarId};

/// Every kind of item, in the form that is printed.
const MODEL: &str = r#"cverify model 2;

file "a.c";
file "dir/b \"2\".c";

assumption "probe has no body";

record device { busy: bool, count: i32 } dev;

constant LOW = -1;

global dev.busy: bool = false;
global dev.count: i32;
global cells: u8[u64] = 0 length 4 block 2;
global `G`: ptr64 = 0 hidden;
thread errno: i32 = 0;

process main;

module main() {
  local errno#2: i32 = 0;
  start L0;
  L0 at 3:5 reach(3) call(main):
    fault overflow "it overflows" when dev.count > 5;
    writes cells[1] atomically as "cells[1]";
    -> L1 choose $input0: u32 from "rand" when $input0 != 0 do errno#2 := 1, dev.busy := true spawn worker(7);
  L1 at "dir/b \"2\".c":4:1 waiting reach(done):
    -> L2 optional when dev.busy call twice(errno#2) into errno;
  L2 program_end:
}

module worker(n: u8 = 0) {
  start L0;
  L0:
    -> L1 named "t1" do cells := cells{[0] = n} begin_atomic;
  L1 unsupported "assembly":
}

procedure twice(x: i32 = 0) -> (i32) library {
  start L0;
  L0:
    -> L0 return (x + dev.count);
}

unreached reach(9), return(probe);

fairness weak;
fair dev.busy;
property "race": check race;
property "resets": ctl AG EF (dev.count == 0);
property "ends": ltl G (reach(done) -> F terminated);
"#;

fn print(model: &Model) -> String {
    print_model(model, &|_| None)
}

#[test]
fn a_model_is_printed_as_it_was_read() {
    assert_eq!(print(&read_model(MODEL).unwrap()), MODEL);
    assert_eq!(print(&read_model(&MODEL.replace('\n', " // note\r\n")).unwrap()), MODEL);
}

#[test]
fn errors_have_their_offset() {
    let cases = [
        ("dev.count > 5", "dev.cuont > 5", "did you mean `dev.count`?"),
        ("L2 optional", "L7 optional", "unknown location"),
        ("errno: i32", "cells: i32", "declared twice"),
        ("true spawn", "7 spawn", "bool"),
        ("race;", "rase;", "did you mean `race`?"),
    ];
    for (good, bad, part) in cases {
        let error = read_model(&MODEL.replace(good, bad)).unwrap_err();
        assert!(Some(error.offset) == MODEL.find(good) && error.message.contains(part), "{bad}: {error:?}");
    }
}

#[test]
fn accesses_and_idle_guards_cannot_ask_where_threads_are() {
    for location in ["idle: -> A when terminated;", "idle reach(a): -> A when reach(a);", ": reads x when terminated;"]
    {
        let text = format!("cverify model 1; global x: i32; process main; module main() {{ start A; A {location} }}");
        assert!(read_model(&text).unwrap_err().message.contains("a mark or `terminated`"), "{location}");
    }
}

#[test]
fn a_damaged_model_is_refused_or_read_whole() {
    let words: Vec<&str> = MODEL.split_inclusive([' ', '\n', '(', ';']).collect();
    let mut rng = Rng::with_seed(1);
    for _ in 0..3000 {
        let mut damaged = words.clone();
        for _ in 0..rng.usize(1..3) {
            let (at, other) = (rng.usize(..damaged.len()), words[rng.usize(..words.len())]);
            match rng.u8(..8) {
                0 => damaged.truncate(at + 1),
                1 | 2 => damaged[at] = "",
                3 | 4 => damaged.insert(at, other),
                _ => damaged[at] = other,
            }
        }
        let text = damaged.concat();
        match read_model(&text) {
            Ok(model) => assert!(read_model(&print(&model)).is_ok(), "{text}"),
            Err(error) => assert!(text.is_char_boundary(error.offset), "{text}"),
        }
    }
}

const VARIABLES: &str = "cverify model 1; constant LIMIT = 3;
    global flag: bool; global small: i8; global byte: u8; global int: i32; global word: u32; global long: i64;
    global address: ptr64; global table: i32[u8];
    process main; module main() { start L0; L0: }";

fn random_value(rng: &mut Rng, sort: Sort) -> Value {
    let bits = if rng.bool() { rng.u128(..) } else { rng.i128(-3..4) as u128 } & mask(sort.width());
    if sort.is_array() { ArrayValue::filled(bits).into() } else { Value::Scalar(bits) }
}

fn random_expression(rng: &mut Rng, model: &Model, sort: Sort, depth: usize) -> Expr {
    use BinaryOp::*;
    let mut inner_rng = rng.fork();
    let mut inner = |sort| random_expression(&mut inner_rng, model, sort, depth - 1);
    if depth == 0 {
        let variables: Vec<Expr> = VarId::range(model.variables.len()).map(|id| model.var(id)).collect();
        let variable = rng.choice(variables.into_iter().filter(|it| it.sort() == sort).collect::<Vec<_>>());
        return variable.filter(|_| rng.u8(..4) > 0).unwrap_or_else(|| random_value(rng, sort).to_expr(sort));
    }
    let other = Sort::Bits(rng.choice([5, 8, 32, 64]).unwrap());
    match (sort, rng.u8(..9)) {
        (_, 0) => inner(Sort::Bool).ite(inner(sort), inner(sort)),
        (Sort::Array { index, element }, _) => inner(sort).store(inner(Sort::Bits(index)), inner(Sort::Bits(element))),
        (_, 1) => !inner(sort),
        (Sort::Bool, 2..=4) => Expr::binary(rng.choice([And, Or, Xor, Eq]).unwrap(), inner(sort), inner(sort)),
        (Sort::Bool, _) => Expr::binary(rng.choice([Eq, Ult, Slt]).unwrap(), inner(other), inner(other)),
        (Sort::Bits(width), 2) => inner(other).resize(width, rng.bool()),
        (Sort::Bits(width), 3) => inner(other).concat(inner(Sort::Bits(64))).extract(rng.u32(..6), width),
        (Sort::Bits(32), 4) => inner(Sort::Array { index: 8, element: 32 }).select(inner(Sort::Bits(8))),
        (Sort::Bits(width @ (32 | 64)), 5) => {
            let fitting: Vec<_> = crate::float::Operation::all().filter(|it| it.least_width() <= width).collect();
            let (left, right) =
                (random_expression(rng, model, sort, depth - 1), random_expression(rng, model, sort, 0));
            fitting[rng.usize(..fitting.len())].of(left, right)
        }
        _ => {
            let operator = rng.choice([And, Or, Xor, Add, Sub, Mul, UDiv, SDiv, URem, SRem, Shl, LShr, AShr]).unwrap();
            Expr::binary(operator, inner(sort), inner(sort))
        }
    }
}

#[test]
fn a_printed_expression_reads_back_with_the_same_value() {
    let mut model = read_model(VARIABLES).unwrap();
    let mut rng = Rng::with_seed(2);
    for round in 0..3000 {
        let condition = random_expression(&mut rng, &model, Sort::Bool, 1 + round % 4);
        model.fairness.recurring = vec![condition];
        let text = print(&model);
        let again = read_model(&text).unwrap_or_else(|error| panic!("{error}\n{text}")).fairness.recurring[0];
        for _ in 0..if again == condition { 0 } else { 50 } {
            let values: Vec<Value> = model.variables.iter().map(|it| random_value(&mut rng, it.sort)).collect();
            let mut value = |leaf: Expr| values[leaf.as_var().unwrap()].clone();
            assert_eq!(again.holds(&mut value), condition.holds(&mut value), "{condition:?}\n{text}");
        }
    }
}

#[test]
fn atoms_follow_the_conversions_of_c() {
    let model = read_model(VARIABLES).unwrap();
    let reader = AtomReader::new(&model);
    let with_all_bits_set = |text: &str| {
        reader.condition(text).unwrap_or_else(|error| panic!("{text}: {error}")).holds(&mut |leaf| match leaf.sort() {
            Sort::Array { .. } => ArrayValue::filled(7).into(),
            sort => Value::Scalar(mask(sort.width())),
        })
    };
    let truths = ["small == -1", "byte + 1 == 256", "small != byte", "word == int", "word != long", "flag + flag == 2"];
    let more = ["!(int < word)", "int >> 1 == -1", "word >> 31 == 1", "table[2] % LIMIT", "word == 0xffffffff"];
    let literals = ["int == 0xffffffff", "int != 4294967295", "long != 0xffffffff"];
    for text in truths.into_iter().chain(more).chain(literals) {
        assert!(with_all_bits_set(text), "{text}");
    }
}
