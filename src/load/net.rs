//! Petri nets as input.

use std::cell::RefCell;
use std::path::Path;

use cverify_frontend::Translation;
use cverify_model::{Check, Property};
use cverify_petri::{Net, Vocabulary, read_pnml, read_properties};

use super::{Fragment, InputError, Language, LoadError};
use crate::source::read_xml;

pub struct NetFile {
    name: String,
    vocabulary: RefCell<Vocabulary>,
}

/// The net, and the properties of the contest's files.
pub fn read(path: &Path, property_sets: &[impl AsRef<Path>]) -> Result<(NetFile, Vec<Property>), InputError> {
    let net: Net = InputError::parse_file(path, read_xml, read_pnml)?;
    let mut properties = Vec::new();
    for set in property_sets {
        properties.extend(InputError::parse_file(set.as_ref(), read_xml, |text| read_properties(text, &net))?);
    }
    Ok((NetFile { name: path.to_string_lossy().into(), vocabulary: Vocabulary::new(net).into() }, properties))
}

impl Language for NetFile {
    fn accepts(&self, atom: &str) -> bool {
        self.vocabulary.borrow_mut().condition(atom).is_ok()
    }

    fn default_checks(&self) -> Vec<Check> {
        vec![Check::Deadlock]
    }

    fn translate(self: Box<Self>, atoms: &[Fragment]) -> Result<Translation, LoadError> {
        let mut vocabulary = self.vocabulary.into_inner();
        let read = |atom: &Fragment| vocabulary.condition(atom.text).map_err(|it| atom.error(it.offset, it.message));
        let conditions = atoms.iter().map(read).collect::<Result<_, _>>()?;
        Ok(Translation { model: vocabulary.into_model(&self.name), atoms: conditions, ..Translation::default() })
    }
}
