//! The pragmas that gcc obeys on x86 Linux. The rest concern diagnostics, loops or visibility, or gcc ignores them too.

use super::literal;
use super::token::{Kind, Settings, Token};
use crate::error::Problem;
use crate::ir::Span;

/// What a pragma says about a name with linkage, wherever in the file that is declared.
#[derive(Clone, Debug)]
pub struct Naming {
    pub name: String,
    /// From `#pragma weak`, and else from `#pragma redefine_extname`.
    pub is_weak: bool,
    pub target: Option<String>,
}

#[derive(Default)]
pub struct Pragmas {
    pub settings: Settings,
    pub namings: Vec<Naming>,
    pub has_openmp: bool,
    /// The arguments of all `GCC optimize`, as they are spelt.
    pub optimisations: String,
    /// The first that is not modelled.
    pub refused: Option<Problem>,
    /// The first `GCC target` and `GCC optimize`. They define macros as gcc compiles, but not under `cc -E`.
    target: Option<Span>,
    optimize: Option<Span>,
    saved_packs: Vec<(Option<String>, u8)>,
    saved_wraps: Vec<Option<bool>>,
}

/// Obeys one argument of the `optimize` pragma or attribute. An error is the message.
pub fn optimize(options: &str, wraps: &mut Option<bool>) -> Result<(), String> {
    for option in options.split(',').map(str::trim) {
        match option.strip_prefix("-f").unwrap_or(option) {
            "wrapv" | "no-strict-overflow" => *wraps = Some(true),
            "no-wrapv" | "strict-overflow" | "trapv" => *wraps = Some(false),
            other if ["pack-struct", "short-", "single-precision"].iter().any(|start| other.starts_with(start)) => {
                return Err(format!("the optimisation option `{option}` is not supported"));
            }
            _ => {}
        }
    }
    Ok(())
}

impl Pragmas {
    /// `tokens` follow the word `pragma`.
    pub fn obey(&mut self, tokens: &[Token], span: Span, in_system_header: bool) {
        let spellings: Vec<_> = tokens.iter().map(Token::spelling).collect();
        let words: Vec<&str> = spellings.iter().map(|word| &**word).collect();
        let mut name = |name: &str, is_weak, target: Option<&str>| {
            self.namings.push(Naming { name: name.into(), is_weak, target: target.map(String::from) });
        };
        let own_place = Some(span).filter(|_| !in_system_header);
        match words[..] {
            ["weak", alias, "=", target, ..] => name(alias, true, Some(target)),
            ["weak", weak, ..] => name(weak, true, None),
            ["redefine_extname", old, new, ..] => name(old, false, Some(new)),
            ["pack", "(", ref arguments @ ..] => self.pack(arguments),
            ["scalar_storage_order", order, ..] => self.settings.big_endian = order == "big",
            ["omp", ..] => self.has_openmp = true,
            ["GCC", "push_options", ..] => self.saved_wraps.push(self.settings.wraps),
            ["GCC", "pop_options", ..] => self.settings.wraps = self.saved_wraps.pop().unwrap_or(self.settings.wraps),
            ["GCC", "reset_options", ..] => self.settings.wraps = None,
            ["GCC", "target", ..] => self.target = self.target.or(own_place),
            ["GCC", "optimize", ..] => {
                self.optimize = self.optimize.or(own_place);
                self.optimisations.extend(words[2..].iter().copied());
                if let Err(message) = self.optimize(&tokens[2..]) {
                    self.refuse(span, message);
                }
            }
            ["GCC", "pch_preprocess", ..] | ["STDC", "FLOAT_CONST_DECIMAL64", "ON", ..] => {
                self.refuse(span, format!("`#pragma {} {}` is not supported", words[0], words[1]));
            }
            _ => {}
        }
    }

    /// Refuses a pragma whose macros may have selected other code, given the `source` that was preprocessed.
    pub fn stale_macros(&self, source: &[u8]) -> Option<Problem> {
        let is_tested = |name: &&str| source.windows(name.len()).any(|part| part == name.as_bytes());
        let optimize = self.optimize.filter(|_| ["__OPTIMIZE", "__NO_INLINE__", "_MATH_"].iter().any(is_tested));
        let (span, name) = self.target.map(|span| (span, "target")).or(optimize.map(|span| (span, "optimize")))?;
        Some(Problem::new(span, format!("the macros that `#pragma GCC {name}` defines are not modelled: use a flag")))
    }

    fn refuse(&mut self, span: Span, message: String) {
        self.refused.get_or_insert(Problem::new(span, message));
    }

    fn optimize(&mut self, arguments: &[Token]) -> Result<(), String> {
        arguments.iter().try_for_each(|token| match token.kind {
            Kind::String => optimize(&String::from_utf8_lossy(&literal::narrow(token.text)), &mut self.settings.wraps),
            Kind::Word => Err("`#pragma GCC optimize` is supported with literal arguments only".into()),
            _ => Ok(()),
        })
    }

    /// gcc ignores one that is malformed.
    fn pack(&mut self, arguments: &[&str]) {
        let Some(end) = arguments.iter().position(|word| *word == ")") else { return };
        let (numbers, words): (Vec<&str>, Vec<&str>) = (arguments[..end].iter().filter(|word| **word != ","))
            .partition(|word| word.starts_with(|first: char| first.is_ascii_digit()));
        let limit = match numbers[..] {
            [] => None,
            [number] if pack_limit(number).is_some() => pack_limit(number),
            _ => return,
        };
        let label = words.get(1).map(ToString::to_string);
        match (&words[..], limit) {
            ([], _) => self.settings.pack = limit.unwrap_or(0),
            (["push"] | ["push", _], _) => {
                self.saved_packs.push((label, self.settings.pack));
                self.settings.pack = limit.unwrap_or(self.settings.pack);
            }
            (["pop"] | ["pop", _], None) => {
                if let Some(named) = self.saved_packs.iter().rposition(|saved| label.is_some() && saved.0 == label) {
                    self.saved_packs.truncate(named + 1);
                }
                self.settings.pack = self.saved_packs.pop().map_or(self.settings.pack, |saved| saved.1);
            }
            _ => {}
        }
    }
}

fn pack_limit(number: &str) -> Option<u8> {
    let number = number.to_ascii_lowercase();
    let (digits, radix) = match number.trim_end_matches(['u', 'l']) {
        digits if digits.starts_with("0x") => (&digits[2..], 16),
        digits if digits.starts_with("0b") => (&digits[2..], 2),
        digits => (digits, if digits.starts_with('0') { 8 } else { 10 }),
    };
    u8::from_str_radix(digits, radix).ok().filter(|limit| limit.count_ones() <= 1 && *limit <= 16)
}
