//! Seeded C programs with inputs, threads and properties, with few enough states to list them all.
//!
//! Each statement stands on a line of its own and needs no other, so that a failure shrinks by deleting lines.

use cverify::Check;
use cverify::load::Statement;
use fastrand::Rng;

pub struct Program {
    pub lines: Vec<Line>,
    pub statements: Vec<Statement>,
    pub weak_fairness: bool,
    /// Limits for a second try, which may cost a verdict but never change one.
    pub contexts: Option<usize>,
    pub bound: usize,
}

#[derive(Clone)]
pub struct Line {
    pub text: String,
    pub is_optional: bool,
}

const PRELUDE: &str = "\
extern _Bool __VERIFIER_nondet_bool(void); extern void __VERIFIER_assume(int); extern void reach_error(void);
extern void __VERIFIER_atomic_begin(void); extern void __VERIFIER_atomic_end(void);
unsigned char x, y = 1, z, table[3], *p = &x;
int twice(int n) { return n ? twice(n - 1) + 2 : 0; }
void put(unsigned char *to, int value) { if (value < 3) *to = value; }";

struct Maker {
    rng: Rng,
    is_threaded: bool,
    lines: Vec<Line>,
}

pub fn program(seed: u64) -> Program {
    let mut rng = Rng::with_seed(seed);
    let workers = [0, 0, 1, 1, 2][rng.usize(..5)];
    let mut maker = Maker { rng, is_threaded: workers > 0, lines: Vec::new() };
    if maker.is_threaded {
        maker.fixed("#include <pthread.h>\npthread_mutex_t first, second; pthread_t threads[2];");
    }
    maker.fixed(PRELUDE);
    let are_alike = maker.rng.bool();
    for worker in 0..if are_alike { workers.min(1) } else { workers } {
        maker.fixed(&format!("void *worker{worker}(void *argument) {{ unsigned char own = 0;"));
        maker.statements(3);
        maker.fixed("return 0; }");
    }
    maker.fixed("int main(void) { unsigned char own = 0;");
    maker.statements(if maker.is_threaded { 1 } else { 3 });
    for worker in 0..workers {
        maker
            .fixed(&format!("pthread_create(&threads[{worker}], 0, worker{}, 0);", if are_alike { 0 } else { worker }));
    }
    maker.statements(if maker.is_threaded { 1 } else { 3 });
    for worker in (0..workers).filter(|_| maker.rng.u8(..4) > 0).collect::<Vec<_>>() {
        maker.fixed(&format!("pthread_join(threads[{worker}], 0);"));
    }
    maker.fixed("last: own = 0;");
    maker.statements(1);
    maker.fixed("return 0; }");
    let mut statements = vec![maker.property()];
    if !matches!(statements[0], Statement::Check(_)) && maker.rng.u8(..8) == 0 {
        statements.push(Statement::Fair(maker.atom()));
    }
    let weak_fairness = maker.rng.u8(..4) > 0;
    let (contexts, bound) = (maker.is_threaded.then(|| maker.rng.usize(1..=4)), maker.rng.usize(1..20));
    Program { lines: maker.lines, statements, weak_fairness, contexts, bound }
}

impl Maker {
    fn pick(&mut self, choices: &[&'static str]) -> &'static str {
        choices[self.rng.usize(..choices.len())]
    }

    fn fixed(&mut self, text: &str) {
        self.lines.push(Line { text: text.into(), is_optional: false });
    }

    fn statements(&mut self, most: usize) {
        for _ in 0..self.rng.usize(1..=most) {
            let text = self.statement(2);
            self.lines.push(Line { text, is_optional: true });
        }
    }

    fn place(&mut self) -> &'static str {
        self.pick(&["x", "x", "y", "y", "z", "own", "own", "*p", "table[1]", "table[own % 3]", "table[x % 3]"])
    }

    fn value(&mut self) -> String {
        let (place, other) = (self.place(), self.place());
        match self.rng.u8(..12) {
            0..=2 => self.rng.u8(..4).to_string(),
            3 => place.into(),
            4..=6 => format!("({place} + 1) % 4"),
            7 => format!("({place} - {other}) & 3"),
            8 => format!("{place} ^ 1"),
            9 => "twice(own & 1)".into(),
            _ => "__VERIFIER_nondet_bool()".into(),
        }
    }

    fn condition(&mut self) -> String {
        let (place, comparison) = (self.place(), self.pick(&["==", "==", "!=", "<", ">"]));
        match self.rng.u8(..8) {
            0 => "__VERIFIER_nondet_bool()".into(),
            1 => format!("{place} {comparison} {}", self.place()),
            2 => format!("({} {} {})", self.condition(), self.pick(&["&&", "||"]), self.condition()),
            _ => format!("{place} {comparison} {}", self.rng.u8(..3)),
        }
    }

    fn statement(&mut self, depth: u32) -> String {
        let choice = self.rng.u8(..if depth == 0 {
            12
        } else if self.is_threaded {
            27
        } else {
            21
        });
        let mut inner = || self.statement(depth.saturating_sub(1));
        let (body, more) = if choice >= 12 { (inner(), inner()) } else { Default::default() };
        match choice {
            0..=6 => format!("{} = {};", self.place(), self.value()),
            7 => format!("p = &{};", self.pick(&["x", "y", "table[2]"])),
            8 => format!("put(&{}, {});", self.pick(&["x", "z", "*p"]), self.value()),
            9 | 10 => format!("if ({} && {}) reach_error();", self.condition(), self.condition()),
            11 => match self.rng.u8(..3) {
                0 => format!("__VERIFIER_assume({});", self.condition()),
                1 => "table[y] = 1;".into(),
                _ => "z = 2 / (x ^ 2);".into(),
            },
            12..=14 => format!("if ({}) {{ {body} }}", self.condition()),
            15 | 16 => format!("if ({}) {{ {body} }} else {{ {more} }}", self.condition()),
            17 | 18 => format!("while ({}) {{ {body} {more} }}", self.condition()),
            19 => format!("for (int i = 0; i < 2; i++) {{ table[i] = {}; {body} }}", self.value()),
            20 => format!("while (1) {{ {body} if ({}) break; }}", self.condition()),
            21 | 22 => {
                let (place, value) = (self.place(), self.value());
                format!("__VERIFIER_atomic_begin(); {place} = {value}; {} = 1; __VERIFIER_atomic_end();", self.place())
            }
            _ => {
                let lock = self.pick(&["first", "first", "second"]);
                format!("pthread_mutex_lock(&{lock}); {body} pthread_mutex_unlock(&{lock});")
            }
        }
    }

    fn atom(&mut self) -> String {
        match self.rng.u8(..8) {
            0 => "terminated".into(),
            1 => "reach(last)".into(),
            _ => {
                let (variable, comparison) =
                    (self.pick(&["x", "x", "y", "z", "table[1]"]), self.pick(&["==", "!=", "<"]));
                format!("{variable} {comparison} {}", self.rng.u8(1..4))
            }
        }
    }

    fn formula(&mut self, unary: &[&'static str], binary: &[&'static str], depth: u32) -> String {
        if depth == 0 {
            return format!("({})", self.atom());
        }
        let first = self.formula(unary, binary, depth - 1);
        if self.rng.u8(..3) > 0 {
            return format!("({} {first})", self.pick(unary));
        }
        let depth = self.rng.u32(..depth);
        let second = self.formula(unary, binary, depth);
        match self.pick(binary) {
            quantifier @ ("A" | "E") => format!("{quantifier}[{first} U {second}]"),
            operator => format!("({second} {operator} {first})"),
        }
    }

    fn property(&mut self) -> Statement {
        let depth = self.rng.u32(1..=3);
        match self.rng.u8(..if self.is_threaded { 16 } else { 12 }) {
            0..=2 => Statement::Check(Check::ErrorCall),
            3 => Statement::Check([Check::Memory, Check::Overflow][self.rng.usize(..2)]),
            4 => Statement::Check(Check::Termination),
            5 => Statement::Ctl(format!("AG !({} && {})", self.atom(), self.atom())),
            6..=8 => Statement::Ctl(self.formula(&["AG", "AF", "EG", "EF"], &["->", "&&", "A", "E"], depth)),
            9..=11 => Statement::Ltl(self.formula(&["G", "F"], &["->", "||", "U", "R"], depth)),
            12 | 13 => Statement::Check(Check::Race),
            _ => Statement::Check(Check::Deadlock),
        }
    }
}
