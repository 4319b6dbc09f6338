//! The values of string and character literals (C11 6.4.4.4, 6.4.5).

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Encoding {
    Narrow,
    Utf16,
    Utf32,
    Wide,
}

/// The encoding that the literal's prefix asks for.
pub fn encoding(literal: &[u8]) -> Encoding {
    match literal {
        [b'L', ..] => Encoding::Wide,
        [b'U', ..] => Encoding::Utf32,
        [b'u', b'"' | b'\'', ..] => Encoding::Utf16,
        _ => Encoding::Narrow,
    }
}

/// The bytes of a narrow literal, without a terminator.
pub fn narrow(literal: &[u8]) -> Vec<u8> {
    units(literal, Encoding::Narrow).into_iter().map(|unit| unit as u8).collect()
}

/// The code units of a narrow string with these bytes, and its terminator.
pub fn terminated(bytes: &[u8]) -> Vec<u32> {
    bytes.iter().copied().chain([0]).map(u32::from).collect()
}

/// The code units of a literal (with its prefix and quotes) in `encoding`, without a terminator.
pub fn units(literal: &[u8], encoding: Encoding) -> Vec<u32> {
    let open = literal.iter().position(|byte| matches!(byte, b'"' | b'\'')).unwrap_or(0);
    unescape(literal.get(open + 1..literal.len().saturating_sub(1)).unwrap_or_default(), encoding)
}

/// The code units of text in which a backslash starts an escape sequence.
pub fn unescape(mut text: &[u8], encoding: Encoding) -> Vec<u32> {
    let mut units = Vec::new();
    while !text.is_empty() {
        let (plain, rest) = text.split_at(text.iter().position(|&byte| byte == b'\\').unwrap_or(text.len()));
        if encoding == Encoding::Narrow {
            units.extend(plain.iter().map(|&byte| u32::from(byte)));
        } else {
            String::from_utf8_lossy(plain).chars().for_each(|character| encode(character, encoding, &mut units));
        }
        text = rest.get(1..).map_or(rest, |sequence| escape(sequence, encoding, &mut units));
    }
    units
}

fn encode(character: char, encoding: Encoding, units: &mut Vec<u32>) {
    match encoding {
        Encoding::Narrow => units.extend(character.encode_utf8(&mut [0; 4]).bytes().map(u32::from)),
        Encoding::Utf16 => units.extend(character.encode_utf16(&mut [0; 2]).iter().map(|&unit| u32::from(unit))),
        Encoding::Utf32 | Encoding::Wide => units.push(character.into()),
    }
}

/// Reads the sequence after a backslash and returns what follows it.
fn escape<'a>(sequence: &'a [u8], encoding: Encoding, units: &mut Vec<u32>) -> &'a [u8] {
    let Some((&first, rest)) = sequence.split_first() else { return sequence };
    let (unit, rest) = match first {
        b'0'..=b'7' => digits(sequence, 8, 3),
        b'x' => digits(rest, 16, usize::MAX),
        b'u' | b'U' => {
            let (code, rest) = digits(rest, 16, if first == b'u' { 4 } else { 8 });
            encode(char::from_u32(code).unwrap_or(char::REPLACEMENT_CHARACTER), encoding, units);
            return rest;
        }
        b'a' => (7, rest),
        b'b' => (8, rest),
        b't' => (9, rest),
        b'n' => (10, rest),
        b'v' => (11, rest),
        b'f' => (12, rest),
        b'r' => (13, rest),
        b'e' | b'E' => (27, rest),
        other => (other.into(), rest),
    };
    units.push(unit);
    rest
}

fn digits(text: &[u8], radix: u32, most: usize) -> (u32, &[u8]) {
    let values = text.iter().take(most).map_while(|&byte| char::from(byte).to_digit(radix));
    let (value, count) = values.fold((0u32, 0), |(value, count), digit| (value.wrapping_mul(radix) | digit, count + 1));
    (value, &text[count..])
}
