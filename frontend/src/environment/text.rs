//! Writes C: indented lines, and types as declarations.

use std::fmt::Write;

use super::Driver;
use crate::lower::types::{Kind, Length, Rank, Signature, Type};

#[derive(Default)]
pub struct Code(String);

impl Code {
    /// Adds each line of the text that is not blank.
    pub fn line(&mut self, text: impl AsRef<str>) {
        for line in text.as_ref().lines().map(str::trim).filter(|line| !line.is_empty()) {
            self.0.extend([line, "\n"]);
        }
    }

    /// Adds the C of a row, if it has any.
    pub fn row(&mut self, text: &Option<String>) {
        for text in text.iter() {
            self.line(text);
        }
    }

    pub fn block(&mut self, head: impl AsRef<str>, body: &Code) {
        self.line(format!("{} {{\n{}}}", head.as_ref(), body.0));
    }

    pub fn append(&mut self, other: &Code) {
        self.0 += &other.0;
    }

    pub fn as_str(&self) -> &str {
        &self.0
    }

    pub fn mentions(&self, word: &str) -> bool {
        words(&self.0).any(|other| other == word)
    }

    /// Indented by its braces, with a blank line after each definition.
    pub fn laid_out(&self) -> String {
        let (mut text, mut depth) = (String::new(), 0_usize);
        for line in self.0.lines() {
            let indent = "  ".repeat(depth.saturating_sub(line.starts_with('}').into()));
            depth = (depth + line.matches('{').count()).saturating_sub(line.matches('}').count());
            let _ = writeln!(text, "{indent}{line}{}", if depth == 0 && line.starts_with('}') { "\n" } else { "" });
        }
        text
    }
}

pub fn words(text: &str) -> impl Iterator<Item = &str> {
    text.split(|it: char| !it.is_ascii_alphanumeric() && it != '_').filter(|word| !word.is_empty())
}

/// The members that the text names, each with whether it is assigned to there.
pub fn members(text: &str) -> impl Iterator<Item = (&str, bool)> {
    let starts = text.match_indices("->").chain(text.match_indices(".")).map(|(at, mark)| &text[at + mark.len()..]);
    starts.filter_map(|rest| {
        let name = words(rest).next().filter(|name| rest.starts_with(name))?;
        let after = rest[name.len()..].trim_start();
        Some((name, after.starts_with('=') && !after.starts_with("==")))
    })
}

impl Driver<'_> {
    /// A declaration of `name`, or a type's name if that is empty. Only what a pointer leads to keeps `const`.
    pub fn declare(&self, ty: &Type, name: &str) -> String {
        let based = |base: &str| format!("{base} {name}").trim_end().to_string();
        match &ty.kind {
            Kind::Pointer(pointee) => match &pointee.kind {
                Kind::Function(_) | Kind::Array(..) => self.declare(pointee, &format!("(*{name})")),
                Kind::Record(_) if pointee.tag().is_none() && self.typedef_of(pointee).is_none() => {
                    format!("void *{name}")
                }
                Kind::Pointer(_) => self.declare(pointee, &format!("*{name}")),
                _ => {
                    let constant = if pointee.qualifiers.constant { "const " } else { "" };
                    format!("{constant}{}", self.declare(pointee, &format!("*{name}")))
                }
            },
            Kind::Array(element, Length::Fixed(length)) => self.declare(element, &format!("{name}[{length}]")),
            Kind::Array(element, _) => self.declare(element, &format!("{name}[]")),
            Kind::Function(signature) => self.head(name, signature, |_| String::new()),
            Kind::Record(record) if record.name.is_empty() => based(self.typedef_of(ty).unwrap_or("int")),
            _ => match ty.integer() {
                Some(integer) if integer.rank == Rank::PlainChar => based("char"),
                Some(integer) if integer.rank == Rank::Char && integer.signed => based("signed char"),
                Some(integer) => based(&Type::from(integer).to_string()),
                None => based(&ty.to_string()),
            },
        }
    }

    /// A function's declarator and result, with the parameters that `parameter` names by their index.
    pub fn head(&self, name: &str, signature: &Signature, parameter: impl Fn(usize) -> String) -> String {
        let types = signature.parameters.iter().flatten().enumerate();
        let mut list: Vec<_> = types.map(|(index, ty)| self.declare(ty, &parameter(index))).collect();
        list.extend(signature.variadic.then(|| "...".into()));
        let list = if list.is_empty() { "void".into() } else { list.join(", ") };
        self.declare(&signature.result, &format!("{name}({list})"))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_single_equals_sign_assigns() {
        let found: Vec<_> = members("if (a->b == 1) result->dev.parent = a1;").collect();
        assert_eq!(found, [("b", false), ("dev", false), ("parent", true)]);
    }
}
