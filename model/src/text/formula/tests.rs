use fastrand::Rng;

use super::*;
use crate::text::{MAX_NESTING, Printer, TextError};
use crate::{Sort, VarId, Variable};

const NAMES: [&str; 6] = ["p", "q", "r", "s", "G", "dev->busy"];

fn variable(name: &str) -> Expr {
    Expr::var(VarId::new(NAMES.iter().position(|known| *known == name).expect(name)), Sort::Bool)
}

fn try_parse(text: &str, logic: Logic) -> Result<Formula, TextError> {
    parse(text, logic, &|atom| NAMES.contains(&atom))
}

fn property(text: &str, logic: Logic) -> Property {
    let formula = try_parse(text, logic).unwrap_or_else(|error| panic!("{text}: {error}"));
    let value = |atom: &Atom| if atom.is_control() { Expr::bool(atom.text == "true") } else { variable(&atom.text) };
    formula.property("", &formula.atoms().iter().map(value).collect::<Vec<_>>())
}

fn ltl(text: &str) -> Ltl {
    let Specification::Ltl(formula) = property(text, Logic::Ltl).specification else { unreachable!() };
    formula
}

#[test]
fn operators_bind_as_documented() {
    let cases = [
        (Logic::Ctl, "AF p && q", "(AF p) && q"),
        (Logic::Ctl, "AGEF !p", "AG (EF (!p))"),
        (Logic::Ctl, "A[p && q U r || EX s]", "A[(p && q) U (r || (EX s))]"),
        (Logic::Ctl, "A (F G p) || AG EF q", "(A F G p) || (A G E F q)"),
        (Logic::Ctl, "AGF p && E[G q && F r]", "(A (G (F p))) && (E ((G q) && (F r)))"),
        (Logic::Ctl, "E(F p && q U r U s)", "E[((F p) && q) U (r U s)]"),
        (Logic::Ctl, "A !F p || E p", "AG !p || p"),
        (Logic::Ltl, "p U q U r", "p U (q U r)"),
        (Logic::Ltl, "G p U q && r", "((G p) U q) && r"),
        (Logic::Ltl, "F p || q && r -> s <-> X p", "(((F p) || (q && r)) -> s) <-> (X p)"),
        (Logic::Ltl, "p -> F q -> F r", "p -> ((F q) -> (F r))"),
        (Logic::Ltl, "[]<>p", "G (F p)"),
    ];
    for (logic, bare, bracketed) in cases {
        assert_eq!(property(bare, logic).specification, property(bracketed, logic).specification, "{bare}");
    }
    assert_eq!(ltl("p U !q"), Ltl::Atom(variable("p")).until(Ltl::Atom(!variable("q"))));
}

#[test]
fn a_printed_formula_of_ctl_star_reads_back() {
    let variables = NAMES.map(|name| Variable::new(name, Sort::Bool, crate::Scope::Global));
    for text in ["A F G p", "E (G F p && F AG q)", "E ((p && q U r) || X X s)", "A (F EX p -> (q R E G F r))"] {
        let Specification::Ctl(formula) = property(text, Logic::Ctl).specification else { unreachable!() };
        let printed = Printer::new(&variables).ctl(&formula);
        assert!(formula.is_starred(), "{text}");
        assert_eq!(property(&printed, Logic::Ctl).specification, Specification::Ctl(formula), "{printed}");
    }
}

#[test]
fn atoms_keep_what_is_c() {
    let cases: [(&str, &[&str]); 7] = [
        ("F x == 1 && y", &["x == 1", "y"]),
        ("G (dev->busy -> p->q)", &["dev->busy", "p", "q"]),
        ("G (G != 1) && G - 1 > 0", &["G != 1", "G - 1 > 0"]),
        ("!x == 1 U !(a[i && j] < 2)", &["!x == 1", "a[i && j] < 2"]),
        ("F (a + b) * 2 > (int)c", &["(a + b) * 2 > (int)c"]),
        ("G (a ? b && c : ')')", &["(a ? b && c : ')')"]),
        ("reach(dir/a.c:10) W main::i", &["reach(dir/a.c:10)", "main::i"]),
    ];
    for (text, expected) in cases {
        let formula = try_parse(text, Logic::Ltl).unwrap();
        assert_eq!(formula.atoms().iter().map(|atom| &*atom.text).collect::<Vec<_>>(), expected);
        assert!(formula.atoms().iter().all(|atom| text[atom.offset..].starts_with(&atom.text)));
    }
}

#[test]
fn antecedents_are_the_premises_that_can_make_a_formula_vacuous() {
    let texts = |text| property(text, Logic::Ltl).antecedents.into_iter().map(|(text, _)| text).collect::<Vec<_>>();
    assert_eq!(texts("G (p && !q -> F (r -> s))"), ["p && !q", "r"]);
    assert_eq!(texts("response(p, q) after r"), ["p"]);
    assert!(texts("!G (p -> q) && (F p -> F q) && ((p -> q) <-> F r)").is_empty());
}

#[test]
fn errors_have_their_offset() {
    let cases = [
        (Logic::Ctl, "AG (p &&", 3, "never closed"),
        (Logic::Ctl, "AG p &&", 7, "the formula ends"),
        (Logic::Ctl, "AG p && F q", 8, "LTL's"),
        (Logic::Ltl, "G E (F p)", 2, "CTL's"),
        (Logic::Ctl, "p U q", 2, "LTL's"),
        (Logic::Ltl, "G EF p", 2, "CTL's"),
        (Logic::Ltl, "1 + (F p) > 0", 5, "inside an expression"),
        (Logic::Ltl, "response(p)", 10, "expected `,`"),
        (Logic::State, "p && X q", 5, "temporal"),
    ];
    for (logic, text, offset, part) in cases {
        let error = try_parse(text, logic).unwrap_err();
        assert!(error.offset == offset && error.message.contains(part), "{text}: {error:?}");
    }
}

#[test]
fn formulas_past_the_limits_are_refused() {
    let check = || {
        let refusal = |text: String| try_parse(&text, Logic::Ltl).unwrap_err().message;
        assert!(refusal("X ".repeat(MAX_NESTING) + "p").contains("nests deeper"));
        assert!(refusal("(".repeat(100_000) + "p" + &")".repeat(100_000)).contains("nests deeper"));
        assert!(refusal("F p <-> ".repeat(40) + "p").contains("operators"));
        assert!(refusal(" ".repeat(MAX_LENGTH) + "p").contains("longer"));
        assert!(try_parse(&("X ".repeat(MAX_NESTING - 1) + "p"), Logic::Ltl).is_ok());
    };
    std::thread::Builder::new().stack_size(64 << 20).spawn(check).unwrap().join().unwrap();
}

/// A word of which the last state repeats for ever. Bit `i` of a state is the truth of `NAMES[i]`.
fn holds(formula: &Ltl, word: &[u8]) -> bool {
    let truth = |atom: Expr, at: usize| {
        atom.holds(&mut |leaf| crate::Value::Scalar(u128::from(word[at] >> leaf.as_var().unwrap().index() & 1)))
    };
    formula.holds_on_lasso(word.len(), word.len() - 1, &truth)
}

/// The stretches of the word that a scope over `r` and `s` selects.
fn stretches<'a>(scope: &str, word: &'a [u8]) -> Vec<&'a [u8]> {
    let (opens, closes) = (|state: &u8| state & 4 != 0, |state: &u8| state & 8 != 0);
    let until_closed = |rest: &'a [u8]| rest.iter().position(closes).map(|end| &rest[..end]);
    let opened = (0..word.len()).filter(|&at| opens(&word[at]) && !closes(&word[at])).map(|at| &word[at..]);
    match scope {
        "" => vec![word],
        "before s" => until_closed(word).into_iter().collect(),
        "after r" => word.iter().position(opens).map(|start| &word[start..]).into_iter().collect(),
        "between r and s" => opened.filter_map(until_closed).collect(),
        _ => opened.map(|rest| until_closed(rest).unwrap_or(rest)).collect(),
    }
}

#[test]
fn patterns_mean_what_their_words_say() {
    fn p(state: &u8) -> bool {
        state & 1 != 0
    }
    fn q(state: &u8) -> bool {
        state & 2 != 0
    }
    type Meaning = fn(&[u8]) -> bool;
    let patterns: [(&str, Meaning); 5] = [
        ("absence(p)", |part| !part.iter().any(p)),
        ("existence(p)", |part| part.iter().any(p)),
        ("universality(p)", |part| part.iter().all(p)),
        ("response(p, q)", |part| (0..part.len()).all(|at| !p(&part[at]) || part[at..].iter().any(q))),
        ("precedence(p, q)", |part| !part.iter().take_while(|state| !p(state)).any(q)),
    ];
    let mut rng = Rng::with_seed(1);
    for (pattern, meaning) in patterns {
        for scope in ["", "before s", "after r", "between r and s", "after r until s"] {
            let formula = ltl(&format!("{pattern} {scope}"));
            for _ in 0..200 {
                let word: Vec<u8> = (0..rng.usize(1..7)).map(|_| rng.u8(..16) & (rng.u8(..16) | 7)).collect();
                let expected = stretches(scope, &word).into_iter().all(meaning);
                assert_eq!(holds(&formula, &word), expected, "{pattern} {scope} on {word:?}");
            }
        }
    }
}

fn random_formula(rng: &mut Rng, depth: usize) -> String {
    let mut operand = || random_formula(&mut rng.fork(), depth - 1);
    if depth == 0 {
        return NAMES[rng.usize(..4)].into();
    }
    let (left, right) = (operand(), operand());
    match rng.choice(["!", "X", "F", "G", "&&", "||", "->", "<->", "U", "R", "W"]).unwrap() {
        prefix @ ("!" | "X" | "F" | "G") => format!("{prefix} ({left})"),
        infix => format!("({left}) {infix} ({right})"),
    }
}

#[test]
fn a_printed_formula_reads_back_with_the_same_meaning() {
    let variables: Vec<_> = NAMES.iter().map(|name| Variable::new(*name, Sort::Bool, crate::Scope::Global)).collect();
    let atoms = crate::text::AtomReader::new(&crate::Model { variables: variables.clone(), ..Default::default() });
    let mut rng = Rng::with_seed(2);
    for _ in 0..300 {
        let formula = ltl(&random_formula(&mut rng, 3));
        let printed = Printer::new(&variables).ltl(&formula);
        let parsed = try_parse(&printed, Logic::Ltl).unwrap_or_else(|error| panic!("{printed}: {error}"));
        let values: Vec<Expr> = parsed.atoms().iter().map(|atom| atoms.condition(&atom.text).unwrap()).collect();
        let Specification::Ltl(again) = parsed.property("", &values).specification else { unreachable!() };
        for _ in 0..10 {
            let word: Vec<u8> = (0..rng.usize(1..5)).map(|_| rng.u8(..16)).collect();
            assert_eq!(holds(&formula, &word), holds(&again, &word), "{printed} on {word:?}");
        }
    }
}

#[test]
fn no_text_makes_the_parser_panic() {
    let pieces: Vec<&str> =
        "p G F X U R W A E AG EF ( ( ) ) [ ] { } [] <> ! && || -> <-> , ? : :: . - * == 1 ' \" ` é $ let \
        response( absence( before after between and until reach("
            .split(' ')
            .collect();
    let mut rng = Rng::with_seed(3);
    for _ in 0..30_000 {
        let words: Vec<&str> = (0..rng.usize(..9)).map(|_| pieces[rng.usize(..pieces.len())]).collect();
        let text = words.join(if rng.u8(..4) == 0 { "" } else { " " });
        match try_parse(&text, rng.choice([Logic::Ctl, Logic::Ltl, Logic::State]).unwrap()) {
            Ok(formula) => drop(formula.property("", &vec![variable("p"); formula.atoms().len()])),
            Err(error) => assert!(text.is_char_boundary(error.offset), "{text}"),
        }
    }
}
