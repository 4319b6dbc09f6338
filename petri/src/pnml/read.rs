//! Reads PNML as editors save it. What would change the meaning and is not understood is refused, never skipped.

use cverify_model::text::TextError;
use cverify_model::{Span, VarId};
use indexmap::IndexMap;
use roxmltree::Node;
use rustc_hash::FxHashMap;

use crate::coloured::{self, Coloured};
use crate::net::{ArcKind, Net, Place, Transition};
use crate::tuning::MOST_EXPANDED_ARCS;
use crate::xml::{self, Read, attribute, elements, error, label, name, number};

const COLOURED_TYPES: [&str; 3] = ["symmetricnet", "highlevelnet", "hlpng"];
const COLOURED_LABELS: [&str; 4] = ["hlinitialMarking", "hlinscription", "declaration", "condition"];

#[derive(Clone, Copy)]
enum Object<'a, 'b> {
    Place(VarId),
    Transition(usize),
    Reference(Node<'a, 'b>),
}

#[derive(Default)]
struct Reader<'a, 'b> {
    net: Net,
    objects: IndexMap<&'a str, Object<'a, 'b>>,
    places: Vec<Node<'a, 'b>>,
    transitions: Vec<Node<'a, 'b>>,
    arcs: Vec<Node<'a, 'b>>,
    is_coloured: bool,
    capacities: FxHashMap<VarId, u64>,
    priority: Option<String>,
    /// Where each line of the file starts.
    lines: Vec<usize>,
}

/// A coloured net is expanded, or refused.
pub fn read_pnml(text: &str) -> Result<Net, TextError> {
    let (net, coloured) = read_net(text, MOST_EXPANDED_ARCS)?;
    coloured.and_then(|coloured| coloured.refusal).map_or(Ok(net), Err)
}

/// For a coloured net, also how the result stands for it: it is the skeleton if the expansion has more than so many arcs.
pub fn read_net(text: &str, most_arcs: usize) -> Result<(Net, Option<Coloured>), TextError> {
    let document = xml::parse(text, "pnml")?;
    let mut nets = elements(document.root_element()).filter(|&node| name(node) == "net");
    let net = nets.next().ok_or_else(|| error(document.root_element(), "the file holds no <net>"))?;
    if let Some(second) = nets.next() {
        return Err(error(second, "the file holds more than one <net>; save each in a file of its own"));
    }
    let kind = net.attribute("type").unwrap_or_default().to_lowercase();
    let is_coloured = COLOURED_TYPES.iter().any(|coloured| kind.contains(coloured));
    let lines = [0].into_iter().chain(text.match_indices('\n').map(|(at, _)| at + 1)).collect();
    let mut reader = Reader { lines, is_coloured, ..Reader::default() };
    reader.net.name = label(net, "name").or(net.attribute("id").map(String::from)).unwrap_or_default();
    reader.page(net)?;
    let mut arcs = Vec::new();
    for node in std::mem::take(&mut reader.arcs) {
        arcs.extend(reader.arc(node)?);
    }
    if reader.is_coloured {
        if let Some(&place) = reader.capacities.keys().min() {
            return Err(error(reader.places[place], "a place of a coloured net cannot have a capacity"));
        }
        let colouring = coloured::read(net, &reader.places, &reader.transitions, &arcs)?;
        return colouring.into_net(&reader.finish(), most_arcs).map(|(net, coloured)| (net, Some(coloured)));
    }
    for (node, kind, place, transition) in arcs {
        let weight = number(node, "inscription")?.or(number(node, "weight")?).unwrap_or(1);
        reader.net.transitions[transition].connect(kind, VarId::new(place), weight);
    }
    Ok((reader.finish(), None))
}

impl<'a, 'b> Reader<'a, 'b> {
    fn page(&mut self, page: Node<'a, 'b>) -> Read<()> {
        for node in elements(page) {
            let mut labels = elements(node).chain([node]);
            self.is_coloured |=
                name(node) != "toolspecific" && labels.any(|label| COLOURED_LABELS.contains(&name(label)));
            let object = match name(node) {
                "place" => self.place(node)?,
                "transition" => self.transition(node)?,
                "referencePlace" | "referenceTransition" => Object::Reference(node),
                "page" => {
                    self.page(node)?;
                    continue;
                }
                "arc" => {
                    self.arcs.push(node);
                    continue;
                }
                other if other.ends_with("Arc") => {
                    return Err(error(node, format!("<{other}> is an editor's own format; export the net as PNML")));
                }
                _ => continue,
            };
            let id = attribute(node, "id")?;
            if self.objects.insert(id, object).is_some() {
                return Err(error(node, format!("the id `{id}` is used twice")));
            }
        }
        Ok(())
    }

    fn place(&mut self, node: Node<'a, 'b>) -> Read<Object<'a, 'b>> {
        self.places.push(node);
        let place = Place::new(attribute(node, "id")?, number(node, "initialMarking")?.unwrap_or(0));
        let name = label(node, "name").unwrap_or(place.name.clone());
        let place = VarId::push(&mut self.net.places, Place { name, ..place });
        // A capacity of 0 stands for none.
        self.capacities.extend(number(node, "capacity")?.filter(|&most| most > 0).map(|most| (place, most)));
        Ok(Object::Place(place))
    }

    fn transition(&mut self, node: Node<'a, 'b>) -> Read<Object<'a, 'b>> {
        self.transitions.push(node);
        if let Some(priority) = label(node, "priority")
            && *self.priority.get_or_insert(priority.clone()) != priority
        {
            return Err(error(node, "transitions with different priorities are not supported"));
        }
        let mut transition = Transition::new(attribute(node, "id")?);
        transition.name = label(node, "name").unwrap_or(transition.name);
        let line = self.lines.partition_point(|&start| start <= node.range().start) as u32;
        transition.span = Span { line, column: 1, ..Span::default() };
        self.net.transitions.push(transition);
        Ok(Object::Transition(self.net.transitions.len() - 1))
    }

    /// The place or transition that an attribute names, through any references.
    fn resolve(&mut self, mut node: Node<'a, 'b>, mut wanted: &str) -> Read<Object<'a, 'b>> {
        let mut passed = Vec::new();
        while passed.len() <= self.objects.len() {
            let id = attribute(node, wanted)?;
            let unknown = || TextError::unknown(node.range().start, "node", id, self.objects.keys().copied());
            match *self.objects.get(id).ok_or_else(unknown)? {
                Object::Reference(reference) => (node, wanted) = (reference, "ref"),
                object => {
                    self.objects.extend(passed.into_iter().map(|id| (id, object)));
                    return Ok(object);
                }
            }
            passed.push(id);
        }
        Err(error(node, "this reference leads back to itself"))
    }

    fn arc(&mut self, node: Node<'a, 'b>) -> Read<Vec<coloured::ArcNode<'a, 'b>>> {
        let (place, transition, direction) = match (self.resolve(node, "source")?, self.resolve(node, "target")?) {
            (Object::Place(place), Object::Transition(transition)) => (place, transition, ArcKind::Input),
            (Object::Transition(transition), Object::Place(place)) => (place, transition, ArcKind::Output),
            _ => return Err(error(node, "an arc must join a place and a transition")),
        };
        let kind = label(node, "type").or_else(|| label(node, "arctype")).unwrap_or("normal".into());
        let kinds = match &*kind.to_lowercase() {
            "normal" => vec![direction],
            "inhibitor" | "inhibition" => vec![ArcKind::Inhibitor],
            "read" | "test" => vec![ArcKind::Input, ArcKind::Output],
            _ => return Err(error(node, format!("arcs of type `{kind}` are not supported"))),
        };
        Ok(kinds.into_iter().map(|kind| (node, kind, place.index(), transition)).collect())
    }

    fn finish(mut self) -> Net {
        for transition in &mut self.net.transitions {
            for (place, added) in transition.rule.effects.clone() {
                if let (Some(most), Ok(added)) = (self.capacities.get(&place), u64::try_from(added)) {
                    transition.connect(ArcKind::Inhibitor, place, (most + 1).saturating_sub(added));
                }
            }
        }
        keep_clear_names(self.net.places.iter_mut().map(|it| (&it.id, &mut it.name)).collect());
        keep_clear_names(self.net.transitions.iter_mut().map(|it| (&it.id, &mut it.name)).collect());
        self.net
    }
}

/// Replaces by its id each name that is also another node's name or id.
fn keep_clear_names(nodes: Vec<(&String, &mut String)>) {
    let mut uses: FxHashMap<String, usize> = FxHashMap::default();
    for word in nodes.iter().flat_map(|(id, name)| [&**id, &**name]) {
        *uses.entry(word.clone()).or_default() += 1;
    }
    nodes.into_iter().filter(|(_, name)| uses[&**name] > 1).for_each(|(id, name)| name.clone_from(id));
}
