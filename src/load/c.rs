//! C programs as input.

use cverify_frontend::{Error, Landmark, Position, Program, Translation};
use cverify_model::{Check, Stop};

use super::{Fragment, Input, InputError, Language, LoadError};

pub fn read(input: &Input, is_checked: impl Fn(Check) -> bool) -> Result<Program, LoadError> {
    let mut options = input.program_with_flags()?;
    options.overflow_faults |= is_checked(Check::Overflow);
    let asks_for_access = is_checked(Check::Memory) || is_checked(Check::Access);
    options.checks_leaks |= is_checked(Check::Memory) || is_checked(Check::Leak);
    options.checks_memory |= asks_for_access || options.checks_leaks || !options.assume_defined;
    options.checks_uninit |= is_checked(Check::Uninit);
    options.trusts_uninitialised_pointers = options.assume_defined && !asks_for_access;
    options.checks_races |= is_checked(Check::Race);
    options.checks_wrap |= is_checked(Check::Wrap);
    options.checks_conversions |= is_checked(Check::Conversion);
    Program::read(&options).map_err(|error| locate(error, &[]))
}

impl Language for Program {
    fn accepts(&self, atom: &str) -> bool {
        Program::accepts(self, atom)
    }

    fn has_one_core(&self) -> bool {
        self.options().has_one_core()
    }

    fn default_checks(&self) -> Vec<Check> {
        Check::DEFAULT.into()
    }

    fn translate(self: Box<Self>, atoms: &[Fragment]) -> Result<Translation, LoadError> {
        let texts: Vec<String> = atoms.iter().map(|atom| atom.text.into()).collect();
        Program::translate(*self, &texts).map_err(|error| locate(error, atoms))
    }
}

/// The C that stands for the kernel around a driver.
pub fn environment(input: &Input) -> Result<String, LoadError> {
    read(input, |_| true)?.environment().map_err(|error| locate(error, &[]))
}

/// The places in the files that a witness can name.
pub fn landmarks(input: &Input) -> Result<Vec<Landmark>, LoadError> {
    cverify_frontend::landmarks(&input.program_with_flags()?).map_err(|error| locate(error, &[]))
}

/// Whether the files define a module's init function.
pub fn is_module(input: &Input) -> Result<bool, LoadError> {
    Ok(read(input, |_| false)?.is_module())
}

fn locate(mut error: Error, atoms: &[Fragment]) -> LoadError {
    let place = std::mem::replace(&mut error.place, Position::Nowhere);
    let message = error.to_string();
    LoadError::Input(match place {
        Position::Deadline => return Stop::Time.into(),
        Position::Nowhere => InputError::new(message),
        Position::Source { file, line, column } => InputError::in_file(&file, line, column as usize, message),
        Position::Atom { index, column } => atoms[index].error(column.saturating_sub(1) as usize, message),
    })
}
