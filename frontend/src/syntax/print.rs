//! Tokens back to C text, each on its own line of its own file.

use super::Files;
use super::lexer::Token;
use crate::ir::Span;

/// A string literal for C or the assembler, spelled as gcc spells it.
pub fn quoted(text: &str) -> String {
    let escaped = text.bytes().map(|byte| match byte {
        b'"' | b'\\' => format!("\\{}", byte as char),
        b' '..=b'~' => (byte as char).to_string(),
        _ => format!("\\{byte:03o}"),
    });
    format!("\"{}\"", escaped.collect::<String>())
}

pub fn text(tokens: &[Token], files: &Files) -> Vec<u8> {
    let (mut text, mut last, mut pack) = (Vec::new(), Span::default(), 0);
    for token in tokens {
        if token.pack != pack {
            (pack, last) = (token.pack, Span::default());
            text.extend(format!("\n#pragma pack({pack})").bytes());
        }
        if (token.span.file, token.span.line) != (last.file, last.line) {
            let name = if token.span.file == last.file && last.line > 0 {
                String::new()
            } else {
                quoted(files.name(token.span.file))
            };
            text.extend(format!("\n# {} {name}\n", token.span.line).bytes());
        }
        text.extend(token.text.iter().chain(b" "));
        last = token.span;
    }
    text.push(b'\n');
    text
}
