//! Tokens back to C text, each on its own line of its own file.

use super::files::Files;
use super::pragmas::Naming;
use super::token::Token;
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

pub fn text(tokens: &[Token], namings: &[Naming], files: &Files) -> Vec<u8> {
    let (mut text, mut last, mut pack) = (Vec::new(), Span::default(), 0);
    for Naming { name, is_weak, target } in namings {
        let (pragma, joint) = if *is_weak { ("weak", " = ") } else { ("redefine_extname", " ") };
        let target = target.as_ref().map(|target| format!("{joint}{target}")).unwrap_or_default();
        text.extend(format!("\n#pragma {pragma} {name}{target}").bytes());
    }
    for token in tokens {
        if token.settings.pack != pack {
            (pack, last) = (token.settings.pack, Span::default());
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
