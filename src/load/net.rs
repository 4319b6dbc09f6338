//! Petri nets as input.

use std::cell::RefCell;
use std::path::Path;
use std::str::FromStr;

use cverify_frontend::Translation;
use cverify_model::text::TextError;
use cverify_model::{Check, Expr, Model, Property, Specification, VarId};
use cverify_petri::{
    ARCS_WORTH_EXPANDING, Examination, MOST_EXPANDED_ARCS, MOST_TOKENS, Net, Vocabulary, read_bounds, read_net,
    read_properties,
};

use super::{Fragment, Input, InputError, Language, LoadError, Statement};
use crate::nets::Origin;
use crate::source::read_xml;
use crate::verify::is_invariant;

/// Another initial marking for one place.
#[derive(Clone, Debug)]
pub struct Tokens {
    place: String,
    count: u64,
    is_least: bool,
}

impl FromStr for Tokens {
    type Err = String;

    fn from_str(text: &str) -> Result<Tokens, String> {
        let (place, count) = text.rsplit_once('=').ok_or("expected PLACE=N, PLACE=N.. or PLACE=any")?;
        let count = if count.trim() == "any" { "1.." } else { count.trim() };
        let (digits, place) = (count.strip_suffix("..").unwrap_or(count), place.trim().trim_matches('`').into());
        let number = digits.parse().ok().filter(|&number| number <= MOST_TOKENS);
        let number =
            number.ok_or(format!("expected `any`, or a number up to {MOST_TOKENS} that may be followed by `..`"))?;
        Ok(Tokens { place, count: number, is_least: digits != count })
    }
}

pub struct NetFile {
    name: String,
    vocabulary: RefCell<Vocabulary>,
}

/// What comes with a net besides its model.
#[derive(Default)]
pub struct Extras {
    /// Those of the contest's files and examinations.
    properties: Vec<Property>,
    pub sums: Vec<(String, Expr)>,
    pub origin: Origin,
}

pub fn read(path: &Path, input: &Input) -> Result<(NetFile, Extras), InputError> {
    if input.asks_bounds && !input.statements.is_empty() {
        return Err(InputError::new("`cverify bounds` takes no property: name its places with --formulas"));
    }
    let needs_expansion =
        |it: &Statement| it.text().contains('`') || matches!(it, Statement::Fair(_) | Statement::Fluent(_));
    let is_lazy = input.takes_origin && input.prefers_skeleton && !input.statements.iter().any(needs_expansion);
    let most_arcs = if is_lazy { ARCS_WORTH_EXPANDING } else { MOST_EXPANDED_ARCS };
    let (mut net, coloured) = InputError::parse_file(path, read_xml, |text| match read_net(text, most_arcs)? {
        (_, Some(coloured)) if coloured.refusal.is_some() && !input.takes_origin => {
            Err(coloured.refusal.expect("it is there"))
        }
        read => Ok(read),
    })?;
    if coloured.is_some() && !input.tokens.is_empty() {
        return Err(InputError::new("--tokens needs a net without colours"));
    }
    let origin = Origin { coloured: coloured.map(Into::into), growing: set_tokens(&mut net, &input.tokens)? };
    // It compares with the initial marking.
    let asks_stability =
        input.statements.iter().any(|it| matches!(it, Statement::Examination(Examination::StableMarking)));
    if !origin.growing.is_empty() && (!input.takes_origin || asks_stability) {
        return Err(InputError::new("this needs one initial marking: give --tokens a number"));
    }
    let mut extras = Extras { origin, ..Extras::default() };
    for statement in &input.statements {
        extras.properties.extend(if let Statement::Examination(it) = statement {
            Some(it.property(&net))
        } else {
            None
        });
    }
    for set in &input.property_sets {
        match input.asks_bounds {
            true => extras.sums.extend(InputError::parse_file(set, read_xml, |text| read_bounds(text, &net))?),
            false => {
                extras.properties.extend(InputError::parse_file(set, read_xml, |text| read_properties(text, &net))?)
            }
        }
    }
    if input.asks_bounds && input.property_sets.is_empty() {
        extras.sums = net.totals();
    }
    Ok((NetFile { name: path.to_string_lossy().into(), vocabulary: Vocabulary::new(net).into() }, extras))
}

/// Returns the places that may have more.
fn set_tokens(net: &mut Net, all: &[Tokens]) -> Result<Vec<VarId>, InputError> {
    let mut growing = Vec::new();
    for Tokens { place, count, is_least } in all {
        let names = net.places.iter().map(|it| &*it.name);
        let unknown = || InputError::new(format!("--tokens: {}", TextError::unknown(0, "place", place, names).message));
        let place =
            VarId::new(net.places.iter().position(|it| it.name == *place || it.id == *place).ok_or_else(unknown)?);
        net.places[place].tokens = *count;
        growing.retain(|&known| known != place);
        growing.extend(is_least.then_some(place));
    }
    Ok(growing)
}

impl Extras {
    /// Adds the properties to the net's model, which has the user's own, and refuses what the engines could not decide.
    pub fn complete(&mut self, model: &mut Model) -> Result<(), InputError> {
        model.properties.append(&mut self.properties);
        cverify_petri::settle_fluents(model);
        if self.origin.is_exact() {
            return Ok(());
        }
        let (is_skeleton, is_plain) =
            (self.origin.growing.is_empty(), model.fairness.recurring.is_empty() && Net::of_model(model).is_some());
        if !is_plain {
            let net = if is_skeleton { "a net that is too large to expand" } else { "a net with any number of tokens" };
            return Err(InputError::new(format!("{net} takes neither --fair nor a fluent over token counts")));
        }
        // A trace shows the colours of the tokens, and not their totals.
        model.variables.iter_mut().for_each(|variable| variable.hidden |= is_skeleton);
        let is_safety = |property: &&Property| match &property.specification {
            Specification::Check(check) => *check != Check::Termination,
            Specification::Ctl(formula) => is_invariant(formula),
            Specification::Ltl(formula) => formula.as_invariant().is_some(),
        };
        match model.properties.iter().find(|it| !is_skeleton && !is_safety(it)) {
            Some(it) => Err(InputError::new(format!(
                "with any number of tokens, only deadlock and `AG` of a condition are decided, and not `{}`",
                it.name
            ))),
            None => Ok(()),
        }
    }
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
