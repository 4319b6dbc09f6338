//! The keywords of IAR's, Keil's and SDCC's compilers for microcontrollers.

use crate::syntax::lexer::glue;
use crate::syntax::outline::is_tag_keyword;
use crate::syntax::token::{Kind, Token};

fn replacement(word: &[u8]) -> Option<&'static str> {
    Some(match word {
        b"__no_init" => "__attribute__((noinit))",
        b"__root" => "__attribute__((used))",
        b"__weak" => "__attribute__((weak))",
        b"__noreturn" => "__attribute__((noreturn))",
        b"__interrupt" | b"__irq" | b"__fiq" => "__attribute__((signal))",
        b"__packed" => "__attribute__((packed))",
        b"__forceinline" => "inline",
        b"__ramfunc" | b"__intrinsic" | b"__stackless" | b"__task" | b"__nested" | b"__pure" | b"__near" | b"__far"
        | b"__huge" | b"__tiny" | b"__eeprom" | b"__farflash" | b"__io" | b"__thumb" | b"__arm" => "",
        _ => return None,
    })
}

/// How many tokens the address at the start has: a group, or what comes before the declarator ends.
fn address_length(tokens: &[Token], may_be_long: bool) -> usize {
    let mut depth = 0;
    let is_past = |(index, token): (usize, &Token)| {
        let is_past = depth == 0 && (matches!(token.text, b";" | b"," | b"=" | b"{") || (index > 0 && !may_be_long));
        depth += i32::from(token.text == b"(") - i32::from(token.text == b")");
        is_past
    };
    tokens.iter().enumerate().position(is_past).unwrap_or(tokens.len())
}

pub fn translate<'a>(mut rest: &[Token<'a>]) -> Vec<Token<'a>> {
    let mut tokens = Vec::with_capacity(rest.len());
    while let Some(&token) = rest.split_off_first() {
        let glue = |text| glue(text, token.span, token.settings);
        let attribute = match token.text {
            b"@" | b"__at" | b"_at_" if rest.first().is_some_and(|it| it.kind == Kind::String) => {
                "__attribute__((section("
            }
            b"@" | b"__at" | b"_at_" => "__attribute__((at(",
            b"__align" => "__attribute__((aligned(",
            word => {
                // Before `struct` it is about the type, which gcc wants said after that keyword.
                if word == b"__packed" && rest.first().is_some_and(|next| is_tag_keyword(next.text)) {
                    tokens.extend(rest.split_off_first());
                }
                match replacement(word) {
                    Some(text) => tokens.extend(glue(text)),
                    None => tokens.push(token),
                }
                continue;
            }
        };
        let operand = rest.split_off(..address_length(rest, token.text == b"@")).unwrap_or_default();
        tokens.extend(glue(attribute).chain(operand.iter().copied()).chain(glue(")))")));
    }
    tokens
}
