//! The reachability, CTL and LTL property sets of the Model Checking Contest. They name nodes by their ids.

use cverify_model::text::TextError;
use cverify_model::text::formula::MAX_OPERATORS;
use cverify_model::{Ctl, Expr, Ltl, Property, Specification, VarId};
use roxmltree::Node;
use rustc_hash::FxHashMap;

use crate::net::{Net, balanced};
use crate::xml::{self, Read, child, elements, error, name};

const QUANTIFIERS: [&str; 2] = ["all-paths", "exists-path"];
const TEMPORAL: [&str; 4] = ["next", "finally", "globally", "until"];

struct Reader<'a> {
    places: FxHashMap<&'a str, Expr>,
    /// When each is enabled.
    transitions: FxHashMap<&'a str, Expr>,
}

pub fn read_properties(text: &str, net: &Net) -> Result<Vec<Property>, TextError> {
    let document = xml::parse(text, "property-set")?;
    let mut reader = Reader {
        places: VarId::enumerate(&net.places).map(|(id, place)| (&*place.id, net.tokens(id))).collect(),
        transitions: net.transitions.iter().map(|it| (&*it.id, net.is_enabled(it))).collect(),
    };
    reader.places.extend(net.coloured_places.iter().map(|it| (&*it.id, net.total(it))));
    reader.transitions.extend(net.coloured_transitions.iter().map(|it| (&*it.id, net.is_any_enabled(&it.members))));
    let properties = elements(document.root_element()).filter(|&node| name(node) == "property");
    let properties: Vec<_> = properties.map(|node| reader.property(node)).collect::<Read<_>>()?;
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

/// What both logics have in common.
trait Logic: Clone + std::ops::Not<Output = Self> {
    fn atom(condition: Expr) -> Self;
    fn and(self, other: Self) -> Self;
    /// Reads an operator that is no connective.
    fn temporal(reader: &Reader, node: Node) -> Read<Self>;
}

impl Logic for Ltl {
    fn atom(condition: Expr) -> Ltl {
        Ltl::Atom(condition)
    }

    fn and(self, other: Ltl) -> Ltl {
        Ltl::and(self, other)
    }

    fn temporal(reader: &Reader, node: Node) -> Read<Ltl> {
        let operand = |node| reader.formula::<Ltl>(only(node)?);
        Ok(match name(node) {
            "next" => operand(node)?.next(),
            "finally" => operand(node)?.eventually(),
            "globally" => operand(node)?.always(),
            "until" => operand(part(node, "before")?)?.until(operand(part(node, "reach")?)?),
            _ => return Err(neither(node)),
        })
    }
}

impl Logic for Ctl {
    fn atom(condition: Expr) -> Ctl {
        Ctl::Atom(condition)
    }

    fn and(self, other: Ctl) -> Ctl {
        Ctl::and(self, other)
    }

    fn temporal(reader: &Reader, node: Node) -> Read<Ctl> {
        let operand = |node| reader.formula::<Ctl>(only(node)?);
        if !QUANTIFIERS.contains(&name(node)) {
            return Err(neither(node));
        }
        let (is_all, path) = (name(node) == "all-paths", only(node)?);
        let unary = |all: fn(Ctl) -> Ctl, some: fn(Ctl) -> Ctl| operand(path).map(if is_all { all } else { some });
        match name(path) {
            "next" => unary(Ctl::ax, Ctl::ex),
            "finally" => unary(Ctl::af, Ctl::ef),
            "globally" => unary(Ctl::ag, Ctl::eg),
            "until" => {
                let (before, reach) = (operand(part(path, "before")?)?, operand(part(path, "reach")?)?);
                Ok(if is_all { before.au(reach) } else { before.eu(reach) })
            }
            _ => Err(neither(path)),
        }
    }
}

fn neither(node: Node) -> TextError {
    error(node, "this formula is neither CTL nor LTL")
}

fn look_up(node: Node, what: &str, known: &FxHashMap<&str, Expr>) -> Read<Vec<Expr>> {
    let find = |item: Node| {
        let id = xml::text(item);
        let unknown = || TextError::unknown(item.range().start, what, &id, known.keys().copied());
        known.get(&*id).copied().ok_or_else(unknown)
    };
    elements(node).map(find).collect()
}

impl Reader<'_> {
    fn property(&self, node: Node) -> Read<Property> {
        let formula = only(part(node, "formula")?)?;
        if size(formula) > MAX_OPERATORS {
            return Err(error(formula, format!("the formula has more than {MAX_OPERATORS} operators")));
        }
        let is_quantified = |node: Node| node.parent().is_some_and(|parent| QUANTIFIERS.contains(&name(parent)));
        let id = xml::text(part(node, "id")?);
        let is_ctl = formula.descendants().all(|node| match name(node) {
            "all-paths" | "exists-path" => elements(node).all(|path| TEMPORAL.contains(&name(path))),
            operator => !TEMPORAL.contains(&operator) || is_quantified(node),
        });
        let quantifiers = formula.descendants().filter(|&node| QUANTIFIERS.contains(&name(node))).count();
        // `A X p` is of both logics, which differ on it in a dead marking. The contest's ids say which is meant.
        let specification = match name(formula) {
            "all-paths" if !is_ctl || (id.contains("-LTL") && quantifiers == 1) => {
                Specification::Ltl(self.formula(only(formula)?)?)
            }
            _ => Specification::Ctl(self.formula(formula)?),
        };
        Ok(Property::new(id, specification))
    }

    fn formula<L: Logic>(&self, node: Node) -> Read<L> {
        let each = || elements(node).map(|operand| self.formula::<L>(operand));
        let pair =
            || operands(node).and_then(|[left, right]| Ok((self.formula::<L>(left)?, self.formula::<L>(right)?)));
        let conjunction = |parts: &[L]| balanced(parts, L::and).unwrap_or(L::atom(Expr::bool(true)));
        let differ = |(left, right): (L, L)| (!left.clone().and(right.clone())).and(!(!left).and(!right));
        Ok(match name(node) {
            "negation" => !self.formula::<L>(only(node)?)?,
            "conjunction" => conjunction(&each().collect::<Read<Vec<_>>>()?),
            "disjunction" => !conjunction(&each().map(|operand| Ok(!operand?)).collect::<Read<Vec<_>>>()?),
            "implication" => pair().map(|(left, right)| !left.and(!right))?,
            "exclusive-disjunction" => differ(pair()?),
            "equivalence" => !differ(pair()?),
            other if QUANTIFIERS.contains(&other) || TEMPORAL.contains(&other) => L::temporal(self, node)?,
            _ => L::atom(self.atom(node)?),
        })
    }

    fn atom(&self, node: Node) -> Read<Expr> {
        let compare = |comparison: fn(Expr, Expr) -> Expr| {
            let [left, right] = operands(node)?;
            Ok(comparison(self.integer(left)?, self.integer(right)?))
        };
        match name(node) {
            "true" | "false" => Ok(Expr::bool(name(node) == "true")),
            "deadlock" => Ok(!Expr::any(self.transitions.values().copied().collect::<std::collections::BTreeSet<_>>())),
            "is-fireable" => look_up(node, "transition", &self.transitions).map(Expr::any),
            "integer-le" => compare(Expr::sle),
            "integer-lt" => compare(Expr::slt),
            "integer-ge" => compare(|left, right| right.sle(left)),
            "integer-gt" => compare(|left, right| right.slt(left)),
            "integer-eq" => compare(Expr::equals),
            "integer-ne" => compare(|left, right| !left.equals(right)),
            "place-bound" => Err(error(node, "<place-bound> has no verdict; `cverify states` reports bounds")),
            other => Err(error(node, format!("expected a formula, found <{other}>"))),
        }
    }

    fn integer(&self, node: Node) -> Read<Expr> {
        let sum = |terms: &[Expr]| balanced(terms, |left, right| left + right).unwrap_or(Expr::bits(0, 64));
        match name(node) {
            "tokens-count" => Ok(sum(&look_up(node, "place", &self.places)?)),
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
