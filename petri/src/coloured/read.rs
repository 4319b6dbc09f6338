//! Reads the declarations, markings, guards and inscriptions of a symmetric net, and checks their sorts.

use std::cmp::Ordering::{Equal, Greater, Less};

use cverify_model::text::TextError;
use indexmap::IndexMap;
use roxmltree::Node;
use smallvec::smallvec;

use super::term::{Atom, Bag, Colour, Colours, Condition, Sort, Term, TooLarge};
use super::{Arc, Colouring, Transition};
use crate::net::ArcKind;
use crate::tuning::MOST_COLOURS;
use crate::xml::{self, Read, attribute, child, elements, error, name};

/// An arc with its place and its transition.
pub type ArcNode<'a, 'b> = (Node<'a, 'b>, ArcKind, usize, usize);

#[derive(Default)]
struct Reader<'a, 'b> {
    colours: Colours,
    /// By id. Sorts may be used before they are declared.
    declarations: IndexMap<&'a str, Node<'a, 'b>>,
    /// `None` while its definition is being read.
    sorts: IndexMap<&'a str, Option<Sort>>,
    ranges: IndexMap<(i64, i64), usize>,
    constants: IndexMap<&'a str, (Sort, Bag)>,
    variables: IndexMap<&'a str, (String, Sort)>,
}

fn too_large(node: Node) -> impl Fn(TooLarge) -> TextError {
    move |_| error(node, format!("this has more than {MOST_COLOURS} colours, which is the limit"))
}

fn integer(node: Node, wanted: &str) -> Read<i64> {
    let text = attribute(node, wanted)?;
    text.trim().parse().map_err(|_| error(node, format!("the {wanted} is `{text}`; expected an integer")))
}

fn first<'a, 'b>(node: Node<'a, 'b>) -> Read<Node<'a, 'b>> {
    elements(node).next().ok_or_else(|| error(node, format!("this <{}> is empty", name(node))))
}

/// The term or the sort of a label. Its text is for people alone.
fn structure<'a, 'b>(node: Node<'a, 'b>, label: &str) -> Read<Option<Node<'a, 'b>>> {
    let missing = |label| error(label, format!("in a coloured net, <{}> needs a <structure>", name(label)));
    child(node, label).map(|label| first(child(label, "structure").ok_or_else(|| missing(label))?)).transpose()
}

fn operands<'a, 'b>(node: Node<'a, 'b>) -> Read<Vec<Node<'a, 'b>>> {
    elements(node).filter(|&it| name(it) == "subterm").map(first).collect()
}

fn exactly<'a, 'b, const N: usize>(node: Node<'a, 'b>) -> Read<[Node<'a, 'b>; N]> {
    operands(node)?.try_into().map_err(|_| error(node, format!("<{}> needs {N} <subterm>", name(node))))
}

/// Whether the term stands for one colour, and not for a bag.
fn is_single(term: &Term) -> bool {
    match term {
        Term::Constant(bag) => bag.values().eq([&1]),
        Term::Variable(_) => true,
        Term::Shift(term, _) => is_single(term),
        Term::Tuple(parts) => parts.iter().all(is_single),
        _ => false,
    }
}

fn summands(term: Term) -> Vec<Term> {
    if let Term::Sum(terms) = term { terms.into_iter().flat_map(summands).collect() } else { vec![term] }
}

fn conjuncts(condition: Condition) -> Vec<Condition> {
    if let Condition::All(parts) = condition {
        parts.into_iter().flat_map(conjuncts).collect()
    } else {
        vec![condition]
    }
}

impl<'a, 'b> Reader<'a, 'b> {
    fn declared(&self, node: Node<'a, 'b>, reference: &str, kind: &str) -> Read<(&'a str, Node<'a, 'b>)> {
        let id = attribute(node, reference)?;
        let known = || self.declarations.iter().filter(|it| name(*it.1) == kind).map(|it| *it.0);
        let found = self.declarations.get(id).copied().filter(|&it| name(it) == kind);
        Ok((id, found.ok_or_else(|| TextError::unknown(node.range().start, kind, id, known()))?))
    }

    fn sort(&mut self, node: Node<'a, 'b>) -> Read<Sort> {
        match name(node) {
            "dot" => Ok(Sort::new()),
            "usersort" => {
                let (id, declaration) = self.declared(node, "declaration", "namedsort")?;
                self.named_sort(id, declaration)
            }
            "productsort" => {
                let sort = elements(node).map(|part| self.sort(part)).collect::<Read<Vec<_>>>()?.concat();
                (sort.len() <= u64::BITS as usize)
                    .then_some(sort)
                    .ok_or_else(|| error(node, "this product has more than 64 parts"))
            }
            "cyclicenumeration" | "finiteenumeration" => {
                let (set, mut names) = (self.colours.sets.len(), Vec::new());
                for (position, member) in elements(node).enumerate() {
                    let id = attribute(member, "id")?;
                    self.constants.insert(id, (vec![set], Bag::from([(smallvec![Atom { set, position }], 1)])));
                    names.push(member.attribute("name").unwrap_or(id).to_owned());
                }
                self.colours.sets.push(names);
                Ok(vec![set])
            }
            "finiteintrange" => {
                let (start, end) = (integer(node, "start")?, integer(node, "end")?);
                if end.saturating_sub(start) >= MOST_COLOURS as i64 {
                    return Err(too_large(node)(TooLarge));
                }
                let set = *self.ranges.entry((start, end)).or_insert_with(|| {
                    self.colours.sets.push((start..=end).map(|it| it.to_string()).collect());
                    self.colours.sets.len() - 1
                });
                Ok(vec![set])
            }
            other => Err(error(
                node,
                format!("the sort <{other}> is not supported: colours must be finite sets or their products"),
            )),
        }
    }

    fn named_sort(&mut self, id: &'a str, declaration: Node<'a, 'b>) -> Read<Sort> {
        if let Some(known) = self.sorts.get(id) {
            return known.clone().ok_or_else(|| error(declaration, format!("the sort `{id}` is defined by itself")));
        }
        if self.sorts.values().filter(|it| it.is_none()).count() > cverify_model::text::MAX_NESTING {
            return Err(error(declaration, "sorts are nested too deeply"));
        }
        self.sorts.insert(id, None);
        let sort = self.sort(first(declaration)?)?;
        self.sorts.insert(id, Some(sort.clone()));
        Ok(sort)
    }

    fn declare(&mut self, net: Node<'a, 'b>) -> Read<()> {
        let lists = net
            .descendants()
            .filter(|&it| name(it) == "declarations" && it.ancestors().all(|it| name(it) != "toolspecific"));
        for node in lists.flat_map(elements) {
            if self.declarations.insert(attribute(node, "id")?, node).is_some() {
                return Err(error(node, "this id is declared twice"));
            }
        }
        let mut declarations = Vec::from_iter(self.declarations.clone());
        declarations.sort_by_key(|it| name(it.1) != "namedsort");
        for (id, node) in declarations {
            match name(node) {
                "namedsort" => _ = self.named_sort(id, node)?,
                "variabledecl" => {
                    let sort = self.sort(first(node)?)?;
                    self.variables.insert(id, (node.attribute("name").unwrap_or(id).into(), sort));
                }
                // As in the contest's nets, a part stands for its colours.
                "partition" => {
                    let sort = self.sort(first(node)?)?;
                    for part in elements(node).skip(1) {
                        let members = elements(part).map(|it| self.term_of(it, &sort)).collect::<Read<_>>()?;
                        let members = self.closed(part, &Term::Sum(members))?;
                        self.constants.insert(attribute(part, "id")?, (sort.clone(), members));
                    }
                }
                other => return Err(error(node, format!("the declaration <{other}> is not supported"))),
            }
        }
        Ok(())
    }

    fn closed(&self, node: Node, term: &Term) -> Read<Bag> {
        term.variables().is_empty().then_some(()).ok_or_else(|| error(node, "no variable may stand here"))?;
        self.colours.bag(term, &[]).map_err(too_large(node))
    }

    fn term_of(&mut self, node: Node<'a, 'b>, wanted: &Sort) -> Read<Term> {
        let (sort, term) = self.term(node)?;
        (sort == *wanted)
            .then_some(term)
            .ok_or_else(|| error(node, "this term has colours of another sort than is needed here"))
    }

    /// At least one, and all of one sort.
    fn alike(&mut self, node: Node, operands: &[Node<'a, 'b>]) -> Read<(Sort, Vec<Term>)> {
        let (head, rest) =
            operands.split_first().ok_or_else(|| error(node, format!("<{}> needs a <subterm>", name(node))))?;
        let (sort, head) = self.term(*head)?;
        let terms =
            [Ok(head)].into_iter().chain(rest.iter().map(|&it| self.term_of(it, &sort))).collect::<Read<_>>()?;
        Ok((sort, terms))
    }

    fn term(&mut self, node: Node<'a, 'b>) -> Read<(Sort, Term)> {
        let constant = |(sort, bag)| (sort, Term::Constant(bag));
        Ok(match name(node) {
            "dotconstant" => constant((Sort::new(), Bag::from([(Colour::new(), 1)]))),
            "empty" => constant((self.sort(first(node)?)?, Bag::new())),
            "all" => {
                let sort = self.sort(first(node)?)?;
                constant((sort.clone(), self.colours.all(&sort).map_err(too_large(node))?))
            }
            "useroperator" => {
                let id = attribute(node, "declaration")?;
                let unknown = || TextError::unknown(node.range().start, "colour", id, self.constants.keys().copied());
                constant(self.constants.get(id).ok_or_else(unknown)?.clone())
            }
            "finiteintrangeconstant" => {
                let (sort, value) = (self.sort(first(node)?)?, integer(node, "value")?.to_string());
                let atom = |&set: &usize| {
                    Some(Atom { set, position: self.colours.sets[set].iter().position(|it| *it == value)? })
                };
                let atom =
                    sort.first().and_then(atom).ok_or_else(|| error(node, format!("{value} is not in this range")))?;
                constant((vec![atom.set], Bag::from([(smallvec![atom], 1)])))
            }
            "variable" => {
                let (id, _) = self.declared(node, "refvariable", "variabledecl")?;
                let (variable, _, (_, sort)) =
                    self.variables.get_full(id).ok_or_else(|| error(node, "no variable may stand here"))?;
                (sort.clone(), Term::Variable(variable))
            }
            direction @ ("successor" | "predecessor") => {
                let (sort, term) = self.term(exactly::<1>(node)?[0])?;
                (sort.len() == 1)
                    .then_some(())
                    .ok_or_else(|| error(node, format!("only a basic colour has a {direction}")))?;
                (sort, Term::Shift(Box::new(term), if direction == "successor" { 1 } else { -1 }))
            }
            "tuple" => {
                let (sorts, parts): (Vec<_>, _) =
                    operands(node)?.into_iter().map(|it| self.term(it)).collect::<Read<_>>()?;
                (sorts.concat(), Term::Tuple(parts))
            }
            "numberof" | "scalarproduct" => {
                let mut operands = operands(node)?;
                let count = operands.first().copied().filter(|&it| name(it) == "numberconstant");
                let count = count.map_or(Ok(1), |_| integer(operands.remove(0), "value"))?;
                let count = u64::try_from(count).map_err(|_| error(node, "a number of tokens cannot be negative"))?;
                let (sort, terms) = self.alike(node, &operands)?;
                (sort, Term::Sum(terms.into_iter().map(|term| Term::Times(count, Box::new(term))).collect()))
            }
            "add" => self.alike(node, &operands(node)?).map(|(sort, terms)| (sort, Term::Sum(terms)))?,
            "subtract" => {
                let (sort, mut terms) = self.alike(node, &operands(node)?)?;
                (sort, Term::Difference(Box::new(terms.remove(0)), Box::new(Term::Sum(terms))))
            }
            other => return Err(error(node, format!("expected tokens, found <{other}>, which is not supported"))),
        })
    }

    fn condition(&mut self, node: Node<'a, 'b>) -> Read<Condition> {
        let not = |condition| Condition::Not(Box::new(condition));
        let mut parts = || operands(node)?.into_iter().map(|it| self.condition(it)).collect::<Read<Vec<_>>>();
        let outcomes: &[_] = match name(node) {
            "booleanconstant" if attribute(node, "value")? == "true" => return Ok(Condition::All(Vec::new())),
            "booleanconstant" => return Ok(not(Condition::All(Vec::new()))),
            "and" => return Ok(Condition::All(parts()?)),
            "or" => return Ok(not(Condition::All(parts()?.into_iter().map(not).collect()))),
            "not" => return Ok(not(self.condition(exactly::<1>(node)?[0])?)),
            "imply" => {
                let [premise, conclusion] = exactly(node)?;
                return Ok(not(Condition::All(vec![self.condition(premise)?, not(self.condition(conclusion)?)])));
            }
            "contains" => &[],
            "equality" => &[Equal],
            "inequality" => &[Less, Greater],
            "lessthan" => &[Less],
            "lessthanorequal" => &[Less, Equal],
            "greaterthan" => &[Greater],
            "greaterthanorequal" => &[Greater, Equal],
            other => return Err(error(node, format!("expected a condition, found <{other}>, which is not supported"))),
        };
        let [left, right] = exactly(node)?;
        let (sort, left) = self.term(left)?;
        let right = self.term_of(right, &sort)?;
        match outcomes {
            [] => Ok(Condition::Contains(left, right)),
            _ if is_single(&left) && is_single(&right) => Ok(Condition::Compare(left, outcomes, right)),
            _ => Err(error(node, "only single colours can be compared")),
        }
    }

    /// The term of a label, or else the plain tokens of its uncoloured form.
    fn tokens(&mut self, node: Node<'a, 'b>, label: &str, sort: &Sort, plain: u64) -> Read<Term> {
        match structure(node, label)? {
            Some(term) => self.term_of(term, sort),
            None if sort.is_empty() || plain == 0 => Ok(Term::Constant(Bag::from([(Colour::new(), plain)]))),
            None => Err(error(node, format!("this <{}> needs an <{label}> with colours", name(node)))),
        }
    }
}

pub fn read<'a, 'b>(
    net: Node<'a, 'b>,
    places: &[Node<'a, 'b>],
    transitions: &[Node<'a, 'b>],
    arcs: &[ArcNode<'a, 'b>],
) -> Read<Colouring> {
    let (mut reader, mut own_places, mut own_transitions) = (Reader::default(), Vec::new(), Vec::new());
    reader.declare(net)?;
    for &node in places {
        let sort = structure(node, "type")?.map_or(Ok(Sort::new()), |sort| reader.sort(sort))?;
        let marking =
            reader.tokens(node, "hlinitialMarking", &sort, xml::number(node, "initialMarking")?.unwrap_or(0))?;
        own_places.push((sort, reader.closed(node, &marking)?));
    }
    for &node in transitions {
        let guard = structure(node, "condition")?.map(|guard| reader.condition(guard)).transpose()?;
        own_transitions.push(Transition {
            offset: node.range().start,
            guards: guard.map(conjuncts).unwrap_or_default(),
            arcs: Vec::new(),
        });
    }
    for &(node, kind, place, transition) in arcs {
        if kind == ArcKind::Inhibitor {
            return Err(error(node, "a coloured net cannot have inhibitor arcs"));
        }
        let tokens = reader.tokens(
            node,
            "hlinscription",
            &own_places[place].0,
            xml::number(node, "inscription")?.unwrap_or(1),
        )?;
        let arc = |tokens| Arc { offset: node.range().start, kind, place, tokens };
        own_transitions[transition].arcs.extend(summands(tokens).into_iter().map(arc));
    }
    let variables = reader.variables.into_values().collect();
    Ok(Colouring { colours: reader.colours, variables, places: own_places, transitions: own_transitions })
}
