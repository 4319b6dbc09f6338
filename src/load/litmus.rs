//! Litmus tests as input.

use cverify_model::text::TextError;
use cverify_model::{Check, Location, Model, Procedure, Span};
use cverify_weak::MemoryModel;
use cverify_weak::litmus::{Goal, Test};

use super::error::line_and_column;
use super::{Input, InputError, Statement, has_extension};
use crate::source::read_lines;

#[derive(Clone, Debug)]
pub struct Litmus {
    pub test: Test,
    pub goal: Goal,
    /// It only names the file, for reports.
    pub model: Model,
    text: String,
}

impl Litmus {
    pub fn is_in(input: &Input) -> bool {
        input.program.files.iter().any(|file| has_extension(file, "litmus"))
    }

    pub fn read(input: &Input) -> Result<Litmus, InputError> {
        let [file] = &input.program.files[..] else {
            return Err(InputError::new("a litmus test cannot be combined with other files"));
        };
        if !input.statements.iter().all(|statement| matches!(statement, Statement::Check(Check::Race))) {
            return Err(InputError::new("a litmus test states its own property; the only other is --check race"));
        }
        let goal = if input.statements.is_empty() { Goal::State } else { Goal::Race };
        let parse =
            |text: &str| Ok((Test::read(text).map_err(|it| TextError::new(it.offset, it.message))?, text.to_owned()));
        let (test, text) = InputError::parse_file(file, read_lines, parse)?;
        let locations = vec![Location { span: Span { line: 1, ..Span::default() }, ..Location::default() }];
        let procedures = vec![Procedure { locations, ..Procedure::default() }];
        Ok(Litmus {
            test,
            goal,
            model: Model { files: vec![file.to_string_lossy().into()], procedures, ..Model::default() },
            text,
        })
    }

    /// That of its dialect.
    pub fn memory_model(&self) -> MemoryModel {
        if self.test.is_c11 { MemoryModel::C11 } else { MemoryModel::Lkmm }
    }

    pub fn span(&self, offset: usize) -> Span {
        let (line, column) = line_and_column(&self.text[..offset]);
        Span { line, column: column as u32, ..Span::default() }
    }
}
