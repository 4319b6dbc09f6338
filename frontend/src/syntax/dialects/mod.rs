//! Other compilers' and tools' syntax, turned into gcc's before the tokens are parsed.

mod cbmc;
mod vendors;

use super::macros;
use super::token::{Kind, Token};
use crate::error::Problem;
use crate::options::Options;

pub fn translate<'a>(mut tokens: Vec<Token<'a>>, options: &Options) -> Result<Vec<Token<'a>>, Problem> {
    if options.abi().is_bare {
        tokens = vendors::translate(&tokens);
    }
    if macros::is_c23(options) {
        infer_types(&mut tokens);
    }
    if tokens.iter().any(cbmc::is_reserved) { cbmc::translate(&tokens) } else { Ok(tokens) }
}

/// C23's `auto name = ...`, where the older standards mean `int`.
fn infer_types(tokens: &mut [Token]) {
    for index in 0..tokens.len() {
        let mut rest = tokens[index + 1..].iter().filter(|it| !matches!(it.text, b"const" | b"volatile" | b"static"));
        if tokens[index].text == b"auto"
            && rest.next().is_some_and(|name| name.kind == Kind::Word)
            && rest.next().is_some_and(|next| next.text == b"=")
        {
            tokens[index].text = b"__auto_type";
        }
    }
}
