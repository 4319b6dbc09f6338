//! Writes lines of C, and finds the words and members in them.

use std::fmt::Write;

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
        if let Some(text) = text {
            self.line(text);
        }
    }

    pub fn block(&mut self, head: impl AsRef<str>, body: &Code) {
        self.line(format!("{} {{\n{}}}", head.as_ref(), body.0));
    }

    pub fn block_unless_empty(&mut self, head: impl AsRef<str>, body: &Code) {
        if !body.0.is_empty() {
            self.block(head, body);
        }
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

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_single_equals_sign_assigns() {
        let found: Vec<_> = members("if (a->b == 1) result->dev.parent = a1;").collect();
        assert_eq!(found, [("b", false), ("dev", false), ("parent", true)]);
    }
}
