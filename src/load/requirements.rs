//! Properties, fluents and fairness constraints, from their text into a model.
//!
//! Formulas are parsed before the model exists, since the front end has to know the atoms that it must keep visible.

use std::path::Path;

use cverify_model::text::formula::{self, Atom, Formula, Logic, resolve_control};
use cverify_model::{Check, Expr, FileId, Mark, Model, Property, Specification};
use cverify_petri::Examination;
use indexmap::IndexMap;

use super::error::InputError;

/// Something that the user says about a program.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Statement {
    Check(Check),
    /// A built-in property of nets.
    Examination(Examination),
    Ctl(String),
    Ltl(String),
    /// Only runs on which this condition is true infinitely often count.
    Fair(String),
    /// `NAME = START, STOP`: an atom that turns true where START holds and false where STOP does.
    Fluent(String),
}

impl Statement {
    pub fn is_property(&self) -> bool {
        matches!(self, Statement::Check(_) | Statement::Examination(_) | Statement::Ctl(_) | Statement::Ltl(_))
    }

    /// For a property, this is the name of its result.
    pub fn text(&self) -> &str {
        match self {
            Statement::Check(check) => check.name(),
            Statement::Examination(examination) => examination.name(),
            Statement::Ctl(text) | Statement::Ltl(text) | Statement::Fair(text) | Statement::Fluent(text) => text,
        }
    }
}

#[derive(Clone, Debug)]
pub(super) enum Origin {
    Option(&'static str),
    /// Where the statement's text starts.
    Comment {
        file: String,
        line: u32,
        column: usize,
    },
}

pub(super) struct Written {
    pub statement: Statement,
    pub origin: Origin,
}

impl Written {
    pub fn as_option(statement: Statement) -> Written {
        let option = match statement {
            Statement::Check(_) | Statement::Examination(_) => "--check",
            Statement::Ctl(_) => "--spec",
            Statement::Ltl(_) => "--ltl",
            Statement::Fair(_) => "--fair",
            Statement::Fluent(_) => "--fluent",
        };
        Written { statement, origin: Origin::Option(option) }
    }
}

/// A part of a statement's text, which can say where an error in it lies.
#[derive(Clone, Copy)]
pub(super) struct Fragment<'a> {
    pub text: &'a str,
    start: usize,
    whole: &'a str,
    origin: &'a Origin,
}

impl<'a> Fragment<'a> {
    fn whole(text: &'a str, origin: &'a Origin) -> Fragment<'a> {
        Fragment { text, start: 0, whole: text, origin }
    }

    fn part(self, start: usize, length: usize) -> Fragment<'a> {
        Fragment { text: &self.text[start..start + length], start: self.start + start, ..self }
    }

    pub fn error(&self, offset: usize, message: impl Into<String>) -> InputError {
        let offset = self.start + offset;
        match self.origin {
            Origin::Option(option) => {
                let mut error = InputError::in_text(option, self.whole, offset, message);
                error.place.iter_mut().for_each(|place| place.line = None);
                error
            }
            Origin::Comment { file, line, column } => {
                let letters = self.whole.char_indices().take_while(|&(at, _)| at < offset).count();
                InputError::in_file(file, *line, column + letters, message)
            }
        }
    }
}

struct Parsed<'a> {
    source: Fragment<'a>,
    formula: Formula,
}

enum Requirement<'a> {
    Fluent { name: &'a str, start: Parsed<'a>, stop: Parsed<'a> },
    Check(Check),
    Formula(Parsed<'a>),
    Fair(Parsed<'a>),
    Predicate(Parsed<'a>),
}

/// Fluents come first, since the others may name them.
pub(super) struct Requirements<'a>(Vec<Requirement<'a>>);

impl<'a> Requirements<'a> {
    pub fn parse(
        written: &'a [Written],
        predicates: &'a [String],
        is_atom: &dyn Fn(&str) -> bool,
    ) -> Result<Requirements<'a>, InputError> {
        let parse = |source: Fragment<'a>, logic| match formula::parse(source.text, logic, is_atom) {
            Ok(formula) => Ok(Parsed { source, formula }),
            Err(error) => Err(source.error(error.offset, error.message)),
        };
        let mut all = Requirements(Vec::new());
        for Written { statement, origin } in written {
            let source = Fragment::whole(statement.text(), origin);
            let requirement = match statement {
                Statement::Check(check) => Requirement::Check(*check),
                // It comes with the net.
                Statement::Examination(_) => continue,
                Statement::Ctl(_) => Requirement::Formula(parse(source, Logic::Ctl)?),
                Statement::Ltl(_) => Requirement::Formula(parse(source, Logic::Ltl)?),
                Statement::Fair(_) => Requirement::Fair(parse(source, Logic::State)?),
                Statement::Fluent(_) => {
                    let (name, start, stop) = split_fluent(source)?;
                    if all.is_fluent(name) || is_atom(name) {
                        return Err(source.error(0, format!("the name `{name}` is in use")));
                    }
                    Requirement::Fluent { name, start: parse(start, Logic::State)?, stop: parse(stop, Logic::State)? }
                }
            };
            all.0.push(requirement);
        }
        for text in predicates {
            let source = Fragment::whole(text, &Origin::Option("--predicate"));
            all.0.push(Requirement::Predicate(parse(source, Logic::State)?));
        }
        all.0.sort_by_key(|requirement| !matches!(requirement, Requirement::Fluent { .. }));
        Ok(all)
    }

    fn is_fluent(&self, text: &str) -> bool {
        self.0.iter().any(|requirement| matches!(requirement, Requirement::Fluent { name, .. } if *name == text))
    }

    /// The atoms whose meaning the language gives, in the order in which [`Requirements::add_to`] needs them.
    pub fn data_atoms(&self) -> Vec<Fragment<'a>> {
        let formulas = self.0.iter().flat_map(|requirement| match requirement {
            Requirement::Check(_) => Vec::new(),
            Requirement::Fluent { start, stop, .. } => vec![start, stop],
            Requirement::Formula(parsed) | Requirement::Fair(parsed) | Requirement::Predicate(parsed) => vec![parsed],
        });
        let atoms = formulas.flat_map(|parsed| parsed.formula.atoms().iter().map(|atom| (parsed.source, atom)));
        let data = atoms.filter(|(_, atom)| !atom.is_control() && !self.is_fluent(&atom.text));
        data.map(|(source, atom)| source.part(atom.offset, atom.text.len())).collect()
    }

    /// Adds everything to the model, given a condition for each data atom. Returns the predicates.
    pub fn add_to(&self, model: &mut Model, conditions: Vec<Expr>) -> Result<Vec<Expr>, InputError> {
        let mut meaning = Meaning { all: self, conditions: conditions.into_iter(), fluents: IndexMap::new() };
        let mut predicates = Vec::new();
        for requirement in &self.0 {
            match requirement {
                Requirement::Fluent { name, start, stop } => {
                    let (start, stop) = (meaning.condition(model, start)?, meaning.condition(model, stop)?);
                    meaning.fluents.insert(name, model.add_fluent(name, start, stop));
                }
                Requirement::Check(check) => {
                    add_property(model, Property::new(check.name(), Specification::Check(*check)))
                }
                Requirement::Formula(parsed) => {
                    let property = parsed.formula.property(parsed.name(), &meaning.atoms(model, parsed)?);
                    add_property(model, property);
                }
                Requirement::Fair(parsed) => {
                    let condition = meaning.condition(model, parsed)?;
                    model.fairness.recurring.push(condition);
                    model.assumptions.push(format!("`{}` is true infinitely often", parsed.source.text.trim()));
                }
                Requirement::Predicate(parsed) => predicates.push(meaning.condition(model, parsed)?),
            }
        }
        Ok(predicates)
    }
}

fn add_property(model: &mut Model, property: Property) {
    if !model.properties.contains(&property) {
        model.properties.push(property);
    }
}

impl Parsed<'_> {
    /// The text, and its place if the same text means something else elsewhere.
    fn name(&self) -> String {
        match self.source.origin {
            Origin::Comment { file, line, .. } if self.formula.atoms().iter().any(is_here) => {
                format!("{} at {file}:{line}", self.source.text)
            }
            _ => self.source.text.into(),
        }
    }
}

fn is_here(atom: &Atom) -> bool {
    atom.text.split_whitespace().collect::<String>() == "reach(here)"
}

struct Meaning<'a> {
    all: &'a Requirements<'a>,
    conditions: std::vec::IntoIter<Expr>,
    fluents: IndexMap<&'a str, Expr>,
}

impl Meaning<'_> {
    fn condition(&mut self, model: &Model, parsed: &Parsed) -> Result<Expr, InputError> {
        Ok(parsed.formula.condition(&self.atoms(model, parsed)?))
    }

    fn atoms(&mut self, model: &Model, parsed: &Parsed) -> Result<Vec<Expr>, InputError> {
        parsed.formula.atoms().iter().map(|atom| self.atom(model, parsed.source, atom)).collect()
    }

    fn atom(&mut self, model: &Model, source: Fragment, atom: &Atom) -> Result<Expr, InputError> {
        let here = match source.origin {
            Origin::Comment { file, line, .. } if is_here(atom) => Some((&**file, *line)),
            _ => None,
        };
        if let Some(renumbered) = super::lines::reach(model, &atom.text, here) {
            return renumbered.map_err(|message| source.error(atom.offset, message));
        }
        match source.origin {
            Origin::Comment { file, line, .. } if is_here(atom) => statement_from(model, file, *line)
                .ok_or_else(|| source.error(atom.offset, "no statement starts on this line or after it")),
            _ if atom.is_control() => resolve_control(model, atom).map_err(|it| source.error(it.offset, it.message)),
            _ if self.all.is_fluent(&atom.text) => self.fluents.get(&*atom.text).copied().ok_or_else(|| {
                source.error(atom.offset, "a fluent can only use the fluents that are defined before it")
            }),
            _ => Ok(self.conditions.next().expect("the language gave a condition for each atom")),
        }
    }
}

/// `reach` of the first statement that starts on the line or after it.
fn statement_from(model: &Model, file: &str, line: u32) -> Option<Expr> {
    let file = FileId::new(model.files.iter().position(|name| Path::new(name) == Path::new(file))?);
    let later = model.marks.iter().filter(|mark| matches!(mark, Mark::Line(of, at) if *of == file && *at >= line));
    model.find_mark(later.min()?).map(Expr::at)
}

fn split_fluent(source: Fragment<'_>) -> Result<(&str, Fragment<'_>, Fragment<'_>), InputError> {
    let malformed = |offset| source.error(offset, "a fluent is written `NAME = START, STOP`");
    let (head, events) = source.text.split_once('=').ok_or_else(|| malformed(0))?;
    let name = head.trim();
    let is_word = name.chars().all(|letter| letter.is_alphanumeric() || letter == '_');
    if !is_word || !name.starts_with(|letter: char| !letter.is_numeric()) {
        return Err(malformed(0));
    }
    let mut depth = 0;
    let comma = events.find(|letter| {
        depth += i32::from("([{".contains(letter)) - i32::from(")]}".contains(letter));
        letter == ',' && depth == 0
    });
    let (start, comma) = (head.len() + 1, comma.ok_or_else(|| malformed(source.text.len()))?);
    Ok((name, source.part(start, comma), source.part(start + comma + 1, events.len() - comma - 1)))
}
