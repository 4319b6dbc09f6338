//! The text of inline assembly, as labels and instructions.

#[derive(Clone, Debug, PartialEq)]
pub enum Argument {
    /// `%0`, `%w1` or `%[name]`, by its number.
    Operand(usize),
    Number(i128),
    /// `[%0]` or `(%0)`: what an operand points to.
    At(usize),
    /// A register, a label or anything else, in lower case.
    Word(String),
}

#[derive(Debug, PartialEq)]
pub enum Line {
    Label(String),
    Instruction(String, Vec<Argument>),
}

fn operand(text: &str, names: &[String]) -> Option<usize> {
    let text = text.strip_prefix('%')?;
    // The capitals pick one part of a value, and the other letters only a register's name.
    let text = text.strip_prefix(['b', 'w', 'k', 'q', 'x', 'z', 'c']).unwrap_or(text);
    let named =
        || names.iter().position(|name| Some(&**name) == text.strip_prefix('[').and_then(|it| it.strip_suffix(']')));
    text.parse().ok().or_else(named).filter(|number| *number < names.len())
}

fn argument(text: &str, names: &[String]) -> Argument {
    let digits = text.trim_start_matches(['#', '$']);
    let number = digits.strip_prefix("0x").map_or(digits.parse().ok(), |it| i128::from_str_radix(it, 16).ok());
    let inside = text.strip_prefix('[').and_then(|it| it.strip_suffix(']'));
    let inside = inside.or(text.trim_start_matches('0').strip_prefix('(').and_then(|it| it.strip_suffix(')')));
    let pointer = inside.and_then(|it| operand(it.trim(), names)).map(Argument::At);
    let known = operand(text, names).map(Argument::Operand).or(pointer).or(number.map(Argument::Number));
    known.unwrap_or_else(|| Argument::Word(text.to_lowercase()))
}

/// `names` has an entry for each operand, which is empty if that has no name.
pub fn parse(template: &str, names: &[String]) -> Vec<Line> {
    let mut lines = Vec::new();
    let statements =
        template.lines().flat_map(|line| line.split("//").next()?.split('@').next()).flat_map(|line| line.split(';'));
    for mut statement in statements.map(str::trim) {
        while let Some((label, rest)) = statement.split_once(':').filter(|(label, _)| !label.contains([' ', '\t'])) {
            lines.push(Line::Label(label.to_lowercase()));
            statement = rest.trim();
        }
        while !statement.is_empty() {
            let (mnemonic, rest) = statement.split_once([' ', '\t']).unwrap_or((statement, ""));
            let is_prefix = matches!(mnemonic, "lock" | "rep");
            let arguments = rest.split(',').map(str::trim).filter(|it| !it.is_empty() && !is_prefix);
            lines.push(Line::Instruction(mnemonic.to_lowercase(), arguments.map(|it| argument(it, names)).collect()));
            statement = if is_prefix { rest.trim() } else { "" };
        }
    }
    without_tables(lines)
}

/// Leaves out the tables that change nothing in a run: where the lock prefixes are, and the place of a `BUG`, whose flags are 0.
fn without_tables(mut lines: Vec<Line>) -> Vec<Line> {
    let is = |line: &Line, names: &[&str]| matches!(line, Line::Instruction(name, _) if names.contains(&&**name));
    while let Some(start) = lines.iter().position(|line| is(line, &[".section", ".pushsection"]))
        && let Some(length) = lines[start..].iter().position(|line| is(line, &[".previous", ".popsection"]))
        && let [Line::Instruction(_, section), table @ ..] = &lines[start..start + length]
    {
        let has_no_flags = |line: &Line| matches!(line, Line::Instruction(name, words) if name == ".word" && words[1.min(words.len())..] == [Argument::Number(0)]);
        let is_inert = match section.first() {
            Some(Argument::Word(name)) if name == "__bug_table" => table.iter().any(has_no_flags),
            name => name == Some(&Argument::Word(".smp_locks".into())),
        };
        if !is_inert {
            break;
        }
        lines.drain(start..=start + length);
    }
    lines
}

#[cfg(test)]
mod tests {
    use super::Argument::*;
    use super::*;

    #[test]
    fn labels_prefixes_and_operands_are_told_apart() {
        let names = ["old", ""].map(String::from);
        let instruction = |name: &str, arguments: &[Argument]| Line::Instruction(name.into(), arguments.into());
        let expected = [
            Line::Label("1".into()),
            instruction("ldrex", &[Operand(0), At(1)]),
            instruction("lock", &[]),
            instruction("addl", &[Number(16), Word("%%rax".into())]),
        ];
        assert_eq!(parse("1: LDREX %w[old], [%1] @ a comment\n\tlock addl $0x10, %%rax;", &names), expected);
    }
}
