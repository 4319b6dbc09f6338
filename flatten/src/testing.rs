//! Seeded random models with calls and threads, over two-bit data.

use cverify_model::Model;
use cverify_model::text::read_model;
use fastrand::Rng;

/// `main` starts up to so many threads in a loop, or any number. The seed alone decides the rest of the code.
/// The first two variables are scalar globals.
pub fn random_model(seed: u64, most_threads: Option<u32>) -> Model {
    let mut maker = Maker { rng: Rng::with_seed(seed), labels: 0, may_call: false };
    let callee = maker.statement("A", "Z", 1);
    maker.may_call = true;
    let worker = maker.statement("A", "B", 1) + &maker.statement("B", "Y", 0);
    let main = maker.statement("A", "S", 1) + &maker.statement("B", "Y", 2);
    let [in_worker, in_main] = [(); 2].map(|()| maker.fault("Y", "Z"));
    let (argument, end) = (maker.value(), maker.pick(&["Z program_end:", "Z thread_end:"]));
    let limit = most_threads.map_or(String::new(), |most| format!("when n < {most} do n := n + 1"));
    let text = format!(
        "cverify model 2; global x: u2 = 0; global y: u2 = 1; global a: u2[u1] = 0; process main;
         procedure f(own: u2 = 0) -> (u2) {{ local i: u2 = 0; start A; {callee} Z: -> Z return (own); }}
         module worker(own: u2 = 0) {{ local i: u2 = 0; start A; {worker} {in_worker} Z: -> Z return (); }}
         module main() {{ local own: u2 = 0; local i: u2 = 0; local n: u2 = 0; start A; {main} {in_main} {end}
             S: -> S {limit} spawn worker({argument}); -> B; }}"
    );
    read_model(&text).unwrap_or_else(|error| panic!("{error:?} in {text}"))
}

/// Three threads with critical sections, some of which break the rules. The first waits for the others' ends.
pub fn random_sections(seed: u64) -> Model {
    let mut maker = Maker { rng: Rng::with_seed(seed), labels: 0, may_call: false };
    let mut module = |name: &str, end: &str| {
        let inside = maker.statement("B", "C", 0) + &maker.statement("C", "D", 1);
        let take =
            maker.pick(&["when lock == 0 do lock := 1"; 7].into_iter().chain(["", "do lock := 0"]).collect::<Vec<_>>());
        let again = maker.pick(&["", "", "-> A;"]);
        format!(
            "module {name}() {{ local own: u2 = 0; local i: u2 = 0; start A; A waiting: -> B {take}; {inside}
             D: -> E do lock := 0; E: {again} -> Y {end}; {} Z thread_end: }} process {name};",
            maker.fault("Y", "Z")
        )
    };
    let all =
        [("main", "when p == 1 && q == 1"), ("one", "do p := 1"), ("two", "do q := 1")].map(|it| module(it.0, it.1));
    let text = format!(
        "cverify model 2; global x: u2 = 0; global y: u2 = 1; global a: u2[u1] = 0; global lock: u2 = 0;
         global p: u2 = 0; global q: u2 = 0; {}",
        all.concat()
    );
    read_model(&text).unwrap_or_else(|error| panic!("{error:?} in {text}"))
}

struct Maker {
    rng: Rng,
    labels: u32,
    may_call: bool,
}

impl Maker {
    fn pick(&mut self, choices: &[&'static str]) -> &'static str {
        choices[self.rng.usize(..choices.len())]
    }

    fn value(&mut self) -> &'static str {
        self.pick(&["0", "1", "2", "x", "own", "x + 1", "x + 1", "y + 1", "own + 1", "(y ^ own)", "a[0]", "a[1]"])
    }

    fn condition(&mut self) -> String {
        let left = self.pick(&["x", "x", "x", "y", "y", "own", "own", "a[1]", "a[(u1) own]"]);
        format!("{left} {} {}", self.pick(&["==", "==", "!=", "<", ">"]), self.pick(&["0", "1", "1", "2", "3", "y"]))
    }

    fn fault(&mut self, at: &str, next: &str) -> String {
        format!("{at}: fault assert \"\" when {} && {}; -> {next};", self.condition(), self.condition())
    }

    /// The locations of a statement that begins at one label and goes on at the other.
    fn statement(&mut self, at: &str, next: &str, depth: u32) -> String {
        self.labels += 1;
        let [first, second, third] = ["P", "Q", "R"].map(|letter| format!("{letter}{}", self.labels));
        let (place, value, condition) = (self.pick(&["x", "x", "y", "own"]), self.value(), self.condition());
        let (index, choice) = (self.pick(&["0", "1", "(u1) x"]), self.rng.u8(..if depth == 0 { 11 } else { 22 }));
        let mut inner = |at: &str, next: &str| self.statement(at, next, depth - 1);
        let branch = |then: &str, other: &str| format!("-> {then} when {condition}; -> {other} when !({condition});");
        match choice {
            0 => format!("{at}: -> {next} do a := a{{[{index}] = {value}}};"),
            1 => format!("{at}: -> {next} choose $any: u2 when $any <= {value} do {place} := $any;"),
            2 => format!("{at} waiting: -> {next} when {condition} do {place} := {value};"),
            3 => format!("{at}: reads x; writes a[{index}]; -> {next} when {condition};"),
            4 => format!("{at}: writes x; -> {next} do x := {value};"),
            11 | 12 => format!("{at}: {} {} {}", branch(&first, &second), inner(&first, next), inner(&second, next)),
            13 | 14 => format!("{at}: {} {}", branch(&first, next), inner(&first, at)),
            15 | 16 => format!(
                "{at}: -> {first} begin_atomic; {} {} {third}: -> {next} end_atomic;",
                inner(&first, &second),
                inner(&second, &third)
            ),
            17..=19 => format!(
                "{at}: -> {first} do i := 0; {first}: -> {next} when i >= 2; -> {second} when i < 2; {}
                 {third}: -> {first} do a := a{{[(u1) i] = {value}}}, i := i + 1;",
                inner(&second, &third)
            ),
            20 | 21 => inner(at, &first) + &inner(&first, next),
            5 | 6 if self.may_call => format!("{at}: -> {next} call f({value}) into {place};"),
            7 => self.fault(at, next),
            _ => format!("{at}: -> {next} do {place} := {value};"),
        }
    }
}
