//! Models saved as text as input.

use std::path::Path;

use cverify_frontend::Translation;
use cverify_model::text::{AtomReader, TextError, read_model};
use cverify_model::{Check, Model};

use super::{Fragment, InputError, Language, LoadError};
use crate::source::read_text;

pub struct SavedModel {
    model: Model,
    atoms: AtomReader,
    /// It was made from C, in format 1.
    is_early: bool,
}

impl SavedModel {
    pub fn read(path: &Path) -> Result<SavedModel, InputError> {
        InputError::parse_file(path, read_text, SavedModel::parse)
    }

    fn parse(text: &str) -> Result<SavedModel, TextError> {
        let model = read_model(text)?;
        let code = text.lines().filter_map(|line| line.split("//").next());
        let version = code.flat_map(|line| line.split([' ', '\t', ';'])).filter(|word| !word.is_empty()).nth(2);
        let is_early = version == Some("1") && !model.properties.is_empty() && !model.files.is_empty();
        Ok(SavedModel { atoms: AtomReader::new(&model), model, is_early })
    }
}

impl Language for SavedModel {
    fn accepts(&self, atom: &str) -> bool {
        self.atoms.condition(atom).is_ok()
    }

    fn default_checks(&self) -> Vec<Check> {
        if self.model.properties.is_empty() { Check::DEFAULT.into() } else { Vec::new() }
    }

    fn refusal(&self, check: Check) -> Option<String> {
        if matches!(check, Check::Wrap | Check::Conversion) && !self.model.has_faults(check) {
            return Some(format!("the model records nothing for `{0}`; save it with --check {0}", check.name()));
        }
        (self.is_early && matches!(check, Check::Uninit | Check::Abort))
            .then(|| format!("a model of format 1 does not record what `{}` checks; save it again", check.name()))
    }

    fn translate(self: Box<Self>, atoms: &[Fragment]) -> Result<Translation, LoadError> {
        let read = |atom: &Fragment| self.atoms.condition(atom.text).map_err(|it| atom.error(it.offset, it.message));
        let conditions = atoms.iter().map(read).collect::<Result<_, _>>()?;
        Ok(Translation { model: self.model, atoms: conditions, ..Translation::default() })
    }
}
