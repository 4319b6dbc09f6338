//! The reachability, CTL and LTL property sets of the Model Checking Contest. They name nodes by their ids.

use std::cell::OnceCell;

use cverify_model::text::TextError;
use cverify_model::text::formula::MAX_OPERATORS;
use cverify_model::{Ctl, Expr, Goal, Ltl, Path, Property, Specification, VarId};
use roxmltree::Node;
use rustc_hash::FxHashMap;

use crate::net::{Net, balanced};
use crate::xml::{self, Read, child, elements, error, name};

const QUANTIFIERS: [&str; 2] = ["all-paths", "exists-path"];
const TEMPORAL: [&str; 4] = ["next", "finally", "globally", "until"];

struct Reader<'a> {
    net: &'a Net,
    places: FxHashMap<&'a str, Expr>,
    /// Each with its bindings, and when one of them is enabled.
    transitions: FxHashMap<&'a str, (Vec<usize>, OnceCell<Expr>)>,
}

pub fn read_properties(text: &str, net: &Net) -> Result<Vec<Property>, TextError> {
    read_set(text, net, |reader, node| reader.property(node))
}

/// The id of each question for a bound, and the sum of tokens that it is about.
pub fn read_bounds(text: &str, net: &Net) -> Result<Vec<(String, Expr)>, TextError> {
    read_set(text, net, |reader, node| match only(part(node, "formula")?)? {
        bound if name(bound) == "place-bound" => Ok((xml::text(part(node, "id")?), reader.tokens(bound)?)),
        other => Err(error(other, format!("expected <place-bound>, found <{}>", name(other)))),
    })
}

fn read_set<T>(text: &str, net: &Net, read: impl Fn(&Reader, Node) -> Read<T>) -> Read<Vec<T>> {
    let document = xml::parse(text, "property-set")?;
    let plain = net.transitions.iter().enumerate().map(|(number, it)| (&*it.id, vec![number]));
    let coloured = net.coloured_transitions.iter().map(|it| (&*it.id, it.members.clone()));
    let mut reader = Reader {
        net,
        places: VarId::enumerate(&net.places).map(|(id, place)| (&*place.id, net.tokens(id))).collect(),
        transitions: plain.chain(coloured).map(|(id, members)| (id, (members, OnceCell::new()))).collect(),
    };
    reader.places.extend(net.coloured_places.iter().map(|it| (&*it.id, net.total(it))));
    let properties = elements(document.root_element()).filter(|&node| name(node) == "property");
    let properties: Vec<_> = properties.map(|node| read(&reader, node)).collect::<Read<_>>()?;
    if properties.is_empty() {
        Err(error(document.root_element(), "the set has no <property>"))
    } else {
        Ok(properties)
    }
}

fn part<'a, 'b>(node: Node<'a, 'b>, wanted: &str) -> Read<Node<'a, 'b>> {
    child(node, wanted).ok_or_else(|| error(node, format!("this <{}> has no <{wanted}>", name(node))))
}

fn operands<'a, 'b, const N: usize>(node: Node<'a, 'b>) -> Read<[Node<'a, 'b>; N]> {
    let found: Vec<_> = elements(node).collect();
    let count = found.len();
    found.try_into().map_err(|_| error(node, format!("<{}> has {count} operands; expected {N}", name(node))))
}

fn only<'a, 'b>(node: Node<'a, 'b>) -> Read<Node<'a, 'b>> {
    operands(node).map(|[operand]| operand)
}

/// The operators of a formula once `A[p U q]`, which repeats its operands, is written out.
fn size(node: Node) -> usize {
    let is_repeated = name(node) == "reach" || matches!(name(node), "equivalence" | "exclusive-disjunction");
    let below = elements(node).map(size).fold(0, usize::saturating_add);
    let is_temporal = below > 0 || TEMPORAL.contains(&name(node));
    below.saturating_mul(if is_repeated { 3 } else { 1 }).saturating_add(is_temporal.into())
}

fn look_up<'a, T>(node: Node, what: &str, known: &'a FxHashMap<&str, T>) -> Read<Vec<&'a T>> {
    let find = |item: Node| {
        let id = xml::text(item);
        let unknown = || TextError::unknown(item.range().start, what, &id, known.keys().copied());
        known.get(&*id).ok_or_else(unknown)
    };
    elements(node).map(find).collect()
}

fn sum(terms: &[Expr]) -> Expr {
    balanced(terms, |left, right| left + right).unwrap_or(Expr::bits(0, 64))
}

/// Whether it has a temporal operator outside any quantifier.
fn is_path(node: Node) -> bool {
    TEMPORAL.contains(&name(node)) || (!QUANTIFIERS.contains(&name(node)) && elements(node).any(is_path))
}

/// `None` if the node is no connective.
fn connective<L: Clone + std::ops::Not<Output = L>>(
    node: Node,
    read: &mut dyn FnMut(Node) -> Read<L>,
    truth: L,
    and: fn(L, L) -> L,
) -> Read<Option<L>> {
    let all = |parts: Vec<L>| balanced(&parts, and).unwrap_or(truth);
    let differ = |[left, right]: [L; 2]| and(!and(left.clone(), right.clone()), !and(!left, !right));
    let mut pair = || operands(node).and_then(|[left, right]| Ok([read(left)?, read(right)?]));
    Ok(Some(match name(node) {
        "implication" => pair().map(|[left, right]| !and(left, !right))?,
        "exclusive-disjunction" => differ(pair()?),
        "equivalence" => !differ(pair()?),
        "negation" => !read(only(node)?)?,
        "conjunction" => all(elements(node).map(read).collect::<Read<_>>()?),
        "disjunction" => !all(elements(node).map(|operand| Ok(!read(operand)?)).collect::<Read<_>>()?),
        _ => return Ok(None),
    }))
}

impl Reader<'_> {
    fn property(&self, node: Node) -> Read<Property> {
        let formula = only(part(node, "formula")?)?;
        if size(formula) > MAX_OPERATORS {
            return Err(error(formula, format!("the formula has more than {MAX_OPERATORS} operators")));
        }
        let (id, mut states) = (xml::text(part(node, "id")?), Vec::new());
        if is_path(formula) {
            return Err(error(formula, "a temporal operator needs <all-paths> or <exists-path> around it"));
        }
        let quantifiers = formula.descendants().filter(|&node| QUANTIFIERS.contains(&name(node))).count();
        let state = self.state(formula)?;
        // `A X p` is of both logics, which differ on it in a dead marking. The contest's ids say which is meant.
        let specification =
            if name(formula) == "all-paths" && quantifiers == 1 && (state.is_starred() || id.contains("-LTL")) {
                let shape = self.path(only(formula)?, &mut states)?;
                Specification::Ltl(shape.map_atoms(&mut |atom| match Path::meaning(atom, &states) {
                    Ctl::Atom(condition) => condition,
                    _ => unreachable!("the formula has one quantifier"),
                }))
            } else {
                Specification::Ctl(state)
            };
        Ok(Property::new(id, specification))
    }

    fn state(&self, node: Node) -> Read<Ctl> {
        if !QUANTIFIERS.contains(&name(node)) {
            let joined = connective(node, &mut |it| self.state(it), Ctl::Atom(Expr::bool(true)), Ctl::and)?;
            return joined.map_or_else(|| self.atom(node).map(Ctl::Atom), Ok);
        }
        let mut states = Vec::new();
        let shape = self.path(only(node)?, &mut states)?;
        Ok((if name(node) == "all-paths" { Ctl::for_all } else { Ctl::exists })(&shape, &states))
    }

    /// With a leaf for each largest state formula, which it adds to `states`.
    fn path(&self, node: Node, states: &mut Vec<Ctl>) -> Read<Ltl> {
        if !is_path(node) {
            states.push(self.state(node)?);
            return Ok(Ltl::Atom(Path::leaf(states.len() - 1)));
        }
        let mut operand = |node| self.path(only(node)?, states);
        Ok(match name(node) {
            "next" => operand(node)?.next(),
            "finally" => operand(node)?.eventually(),
            "globally" => operand(node)?.always(),
            "until" => operand(part(node, "before")?)?.until(operand(part(node, "reach")?)?),
            other => connective(node, &mut |it| self.path(it, states), Ltl::Atom(Expr::bool(true)), Ltl::and)?
                .ok_or_else(|| error(node, format!("a temporal operator cannot stand in <{other}>")))?,
        })
    }

    fn tokens(&self, node: Node) -> Read<Expr> {
        Ok(sum(&Vec::from_iter(look_up(node, "place", &self.places)?.into_iter().copied())))
    }

    fn atom(&self, node: Node) -> Read<Expr> {
        let compare = |comparison: fn(Expr, Expr) -> Expr| {
            let [left, right] = operands(node)?;
            Ok(comparison(self.integer(left)?, self.integer(right)?))
        };
        match name(node) {
            "true" | "false" => Ok(Expr::bool(name(node) == "true")),
            "deadlock" => Ok(self.net.meets(Goal::Deadlock)),
            "is-fireable" => {
                let named = look_up(node, "transition", &self.transitions)?.into_iter();
                Ok(Expr::any(named.map(|(members, known)| *known.get_or_init(|| self.net.is_any_enabled(members)))))
            }
            "integer-le" => compare(Expr::sle),
            "integer-lt" => compare(Expr::slt),
            "integer-ge" => compare(|left, right| right.sle(left)),
            "integer-gt" => compare(|left, right| right.slt(left)),
            "integer-eq" => compare(Expr::equals),
            "integer-ne" => compare(|left, right| !left.equals(right)),
            "place-bound" => Err(error(node, "<place-bound> has no verdict; `cverify bounds` answers it")),
            other => Err(error(node, format!("expected a formula, found <{other}>"))),
        }
    }

    fn integer(&self, node: Node) -> Read<Expr> {
        match name(node) {
            "tokens-count" => self.tokens(node),
            "integer-sum" => Ok(sum(&elements(node).map(|term| self.integer(term)).collect::<Read<Vec<_>>>()?)),
            "integer-difference" => {
                operands(node).and_then(|[left, right]| Ok(self.integer(left)? - self.integer(right)?))
            }
            "integer-constant" => match xml::text(node).parse::<i64>() {
                Ok(value) => Ok(Expr::bits(value as u128, 64)),
                Err(_) => Err(error(node, format!("expected an integer, found `{}`", xml::text(node)))),
            },
            other => Err(error(node, format!("expected a number of tokens, found <{other}>"))),
        }
    }
}
