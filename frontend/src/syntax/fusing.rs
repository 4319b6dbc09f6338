//! What a file's `target` and `optimize` attributes say about fusing a product with a sum.

use super::token::{Kind, Token};

#[derive(Default)]
pub struct Fusing {
    /// Some function may be built for a processor that has the instruction.
    pub asks_for_instruction: bool,
    /// Some function may be fused despite `-ffp-contract=off`.
    pub asks_for_contraction: bool,
}

impl Fusing {
    /// It reads the tokens, since the rewrite drops `target`.
    pub(super) fn of(tokens: &[Token]) -> Fusing {
        let mut fusing = Fusing::default();
        for (at, _) in tokens.iter().enumerate().skip(2).filter(|(_, token)| token.kind == Kind::String) {
            let is_given_to =
                |name| tokens[at - 1].text == b"(" && tokens[at - 2].spelling().trim_matches('_').starts_with(name);
            let has = |words: &[&str]| {
                let mut options = tokens[at..].iter().take_while(|token| token.text != b")");
                options.any(|option| words.iter().any(|word| option.spelling().contains(word)))
            };
            fusing.asks_for_instruction |= is_given_to("target") && has(&["fma", "avx512", "xop", "arch=", "fpu="]);
            fusing.asks_for_contraction |= is_given_to("optimize") && has(&["fp-contract=fast", "fp-contract=on"]);
        }
        fusing
    }
}
