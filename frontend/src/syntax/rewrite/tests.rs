use super::rewrite;
use crate::syntax::lexer::lex;
use crate::syntax::token::{Token, spelled};
use crate::syntax::unit::Unit;

fn rewritten(text: &str) -> String {
    rewrite(&lex(text.as_bytes(), 0, None).tokens).unwrap().text.trim_end().to_string()
}

#[test]
fn what_the_parser_refuses_is_spelled_otherwise() {
    assert_eq!(rewritten("int x = a ?: b;"), "int x = a ? __cverify_omitted : b ;");
    assert_eq!(rewritten("static count;"), "static int count ;");
    assert_eq!(rewritten("int a$ __attribute__((unused));"), "int __cverify_name_6124 ;");
    assert_eq!(rewritten("void f() { end: }"), "void f ( ) { end : ; }");
    assert_eq!(rewritten("void *p = &&end;"), "void * p = __cverify_label_address( end ) ;");
    assert_eq!(rewritten("int x = (a) && b;"), "int x = ( a ) && b ;");
    assert!(rewritten("typedef int T; int f(T T) { return (T) && b; }").contains("( T ) && b"));
    assert!(rewritten("typedef long T; T f() { end: return (T) &&end; }").contains("__cverify_label_address( end )"));
}

const SAMPLES: [&str; 3] = [
    include_str!("../../../tests/dialect/gnu.c"),
    include_str!("../../../tests/dialect/old.c"),
    include_str!("../../../tests/dialect/layout.c"),
];

const TROUBLE: &str = "asm case goto * __label__ __attribute__ typeof _Alignof __builtin_types_compatible_p struct enum \
    _Static_assert typedef __declspec sizeof ? : , ; && = else register int x \"s\"";

/// Changes tokens but keeps the brackets paired, or most inputs would not get past the outline.
fn mutate<'a>(tokens: &mut Vec<Token<'a>>, trouble: &[Token<'a>], random: &mut fastrand::Rng) {
    let at = random.usize(..tokens.len());
    let (span, is_bracket) = (tokens[at].span, b"()[]{}".contains(&tokens[at].text[0]));
    let other = Token { span, ..trouble[random.usize(..trouble.len())] };
    match random.u8(..4) {
        0 if !is_bracket => tokens[at] = other,
        1 if !is_bracket => drop(tokens.remove(at)),
        2 => {
            let pair = random.choice(["()", "[]", "{}", "(())"]).unwrap();
            tokens.splice(at..at, lex(pair.as_bytes(), 0, None).tokens.into_iter().map(|it| Token { span, ..it }));
            tokens.insert(at, other);
        }
        _ => tokens.insert(at, other),
    }
}

#[test]
fn damaged_programs_are_rewritten_or_refused_at_a_place() {
    let (mut random, trouble) = (fastrand::Rng::with_seed(1), lex(TROUBLE.as_bytes(), 0, None).tokens);
    let mut accepted = 0;
    for round in 0..6_000 {
        let sample = if round % 20 == 0 { SAMPLES[random.usize(..SAMPLES.len())] } else { "void f() { x; x; } int x;" };
        let mut tokens = lex(sample.as_bytes(), 0, None).tokens;
        (0..random.usize(1..6)).for_each(|_| mutate(&mut tokens, &trouble, &mut random));
        let text = || spelled(&tokens);
        let outcome = std::panic::catch_unwind(|| Unit::parse(&tokens).map(|unit| unit.origins));
        match outcome.unwrap_or_else(|_| panic!("{}", text())) {
            Ok(origins) => {
                assert!(origins.is_sorted_by_key(|origin| origin.offset), "{}", text());
                accepted += 1;
            }
            Err(problem) => assert!(problem.span.line > 0, "{}", text()),
        }
    }
    assert!(accepted > 100, "only {accepted} were accepted");
}
