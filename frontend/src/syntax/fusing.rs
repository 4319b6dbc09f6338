//! What a file's `target` and `optimize` attributes and pragmas let the compiler do to floating point.

use super::pragmas::Pragmas;
use super::token::{Kind, Token};

/// Options of `optimize` under which results are not IEEE 754's.
const INEXACT: [&str; 7] =
    ["fast-math", "Ofast", "unsafe-math", "associative-math", "reciprocal-math", "finite-math", "no-signed-zeros"];

#[derive(Default)]
pub struct Fusing {
    /// Some function may be built for a processor that has the instruction.
    pub asks_for_instruction: bool,
    /// Some function may be fused despite `-ffp-contract=off`.
    pub asks_for_contraction: bool,
    /// Some function may be built as with `-ffast-math`, or a part of that.
    pub asks_for_fast_math: bool,
}

impl Fusing {
    /// It reads the tokens, since the rewrite drops `target`.
    pub(super) fn of(tokens: &[Token], pragmas: &Pragmas) -> Fusing {
        let (mut target, mut optimize) = (String::new(), pragmas.optimisations.clone());
        for (at, _) in
            tokens.iter().enumerate().skip(2).filter(|(at, it)| it.kind == Kind::String && tokens[at - 1].text == b"(")
        {
            let options = tokens[at..].iter().take_while(|token| token.text != b")").map(Token::spelling);
            match tokens[at - 2].spelling().trim_matches('_') {
                name if name.starts_with("target") => target.extend(options),
                "optimize" => optimize.extend(options),
                _ => {}
            }
        }
        let has = |options: &str, words: &[&str]| {
            words.iter().flat_map(|word| options.match_indices(word)).any(|(at, _)| !options[..at].ends_with("no-"))
        };
        Fusing {
            asks_for_instruction: has(&target, &["fma", "avx512", "xop", "arch=", "fpu="]),
            asks_for_contraction: has(&optimize, &["fp-contract=fast", "fp-contract=on"]),
            asks_for_fast_math: has(&optimize, &INEXACT),
        }
    }
}
