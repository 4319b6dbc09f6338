//! Models saved as text as input.

use std::path::Path;

use cverify_frontend::Translation;
use cverify_model::text::{AtomReader, read_model};
use cverify_model::{Check, Model};

use super::{Fragment, InputError, Language, LoadError};
use crate::source::read_text;

pub struct SavedModel {
    model: Model,
    atoms: AtomReader,
}

impl SavedModel {
    pub fn read(path: &Path) -> Result<SavedModel, InputError> {
        let text = read_text(path).map_err(|cause| InputError::unreadable(path, &cause))?;
        let model = read_model(&text)
            .map_err(|error| InputError::in_text(&path.to_string_lossy(), &text, error.offset, error.message))?;
        Ok(SavedModel { atoms: AtomReader::new(&model), model })
    }
}

impl Language for SavedModel {
    fn accepts(&self, atom: &str) -> bool {
        self.atoms.condition(atom).is_ok()
    }

    fn default_checks(&self) -> Vec<Check> {
        if self.model.properties.is_empty() { Check::DEFAULT.into() } else { Vec::new() }
    }

    fn translate(self: Box<Self>, atoms: &[Fragment]) -> Result<Translation, LoadError> {
        let read = |atom: &Fragment| self.atoms.condition(atom.text).map_err(|it| atom.error(it.offset, it.message));
        let conditions = atoms.iter().map(read).collect::<Result<_, _>>()?;
        Ok(Translation { model: self.model, atoms: conditions, ..Translation::default() })
    }
}
