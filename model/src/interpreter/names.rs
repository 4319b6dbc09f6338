//! What a trace calls objects, cells and pointers.
//!
//! An object without a name in the source is called after the first variable that points into it: `dev->io` for a member,
//! and `block(dev)` for the object. Later objects of that name are `dev#2`, `dev#3` and so on.

use rustc_hash::FxHashMap;

use crate::expr::{mask, signed};
use crate::{Model, Notation, OFFSET_BITS, POINTER_BITS, Scope, Sort, VarId, Variable};

/// Pointers this far below zero are the kernel's error codes.
const MOST_ERRNO: i128 = 4095;

pub struct Names<'a> {
    model: &'a Model,
    /// By block: the name in the source, and for an array the size of an element.
    objects: FxHashMap<u128, (&'a str, Option<u64>)>,
    /// By block: the first pointer into it, and the offset that it had.
    holders: FxHashMap<u128, (String, i128)>,
    uses: FxHashMap<String, usize>,
}

fn split(address: u128) -> (u128, i128) {
    (address >> OFFSET_BITS, signed(address & mask(OFFSET_BITS), OFFSET_BITS))
}

/// The object's part of a name, and the members and indices after it.
fn parts(name: &str) -> (&str, &str) {
    name.split_at(name.find(['.', '[']).unwrap_or(name.len()))
}

/// Whether its cells are indexed by address.
pub fn is_region(variable: &Variable) -> bool {
    variable.length.is_none() && matches!(variable.sort, Sort::Array { index: POINTER_BITS, .. })
}

/// Whether it is named after the line that allocates it.
fn is_allocated(variable: &Variable) -> bool {
    let (root, _) = parts(&variable.name);
    let site = root.trim_end_matches(|it: char| it.is_ascii_digit());
    let is_site = root == "outside" || (site != root && ["heap", "stack"].contains(&site));
    is_site && (variable.block.is_some() || is_region(variable))
}

/// A region's path has `[@START/STEP]` where the cell's offset gives an index.
fn with_index(path: &str, offset: i128) -> Option<String> {
    let ((before, rest), number) = (path.split_once("[@")?, |text: &str| text.parse::<i128>().ok());
    let (formula, after) = rest.split_once(']')?;
    let (start, step) = formula.split_once('/')?;
    Some(format!("{before}[{}]{after}", (offset - number(start)?).checked_div(number(step)?)?))
}

/// Of a struct's cell that is no member, or only a part of one.
fn byte_offset(member: &str) -> Option<u64> {
    member.strip_prefix("byte")?.trim_matches(['[', ']']).parse().ok()
}

impl<'a> Names<'a> {
    pub fn new(model: &'a Model) -> Names<'a> {
        let visible = model.variables.iter().filter(|it| !it.hidden && !is_allocated(it));
        let own = visible.filter_map(|it| Some((it.block?.into(), (parts(&it.name).0, None))));
        let symbols = model.symbols.iter().map(|it| (it.block.into(), (&*it.name, it.stride)));
        Names {
            model,
            objects: own.chain(symbols).collect(),
            holders: FxHashMap::default(),
            uses: FxHashMap::default(),
        }
    }

    /// Locals with a reserved name are those of macros.
    pub fn is_visible(&self, id: VarId) -> bool {
        let Variable { name, hidden, scope, local_of, .. } = &self.model.variables[id];
        let is_local = local_of.is_some() || matches!(scope, Scope::Local(_));
        let is_librarys = matches!(*scope, Scope::Local(owner) if self.model.procedures[owner].library);
        !(*hidden || is_librarys || (is_local && name.starts_with("__")))
    }

    /// Whether its object has a name of its own.
    pub fn is_declared(&self, id: VarId) -> bool {
        let variable = &self.model.variables[id];
        !is_allocated(variable) || variable.block.is_some_and(|block| self.objects.contains_key(&block.into()))
    }

    /// The name, with a number if it has been given out before.
    fn unique(&mut self, name: &str) -> String {
        let uses = self.uses.entry(name.into()).or_default();
        *uses += 1;
        if *uses == 1 { name.into() } else { format!("{name}#{uses}") }
    }

    /// A visible variable or cell gets a value.
    pub fn note(&mut self, id: VarId, cell: Option<u128>, bits: u128) {
        let variable = &self.model.variables[id];
        if let Some(address) = cell.filter(|_| is_region(variable) && !is_allocated(variable)) {
            self.objects.entry(split(address).0).or_insert((parts(&variable.name).0, None));
        }
        let (block, offset) = split(bits);
        let is_pointer = variable.notation == Notation::Pointer && variable.sort.width() == POINTER_BITS;
        let is_new = block != 0 && !self.objects.contains_key(&block) && !self.holders.contains_key(&block);
        if is_pointer
            && is_new
            && let Some(holder) = self.cell(id, cell)
        {
            // So that the names along a list do not grow with it.
            let last = holder.rsplit(['>', '*']).next().unwrap_or_default();
            let name = self.unique(if holder.matches("->").count() > 1 || holder.contains(['#', ' ']) {
                last
            } else {
                &holder
            });
            self.holders.insert(block, (name, offset));
        }
    }

    /// `None` for memory that no variable of the user's has pointed into.
    pub fn cell(&self, id: VarId, cell: Option<u128>) -> Option<String> {
        let variable = &self.model.variables[id];
        let ((root, path), address) = (parts(&variable.name), cell.filter(|_| is_region(variable)).map(split));
        let holder = address.map(|it| it.0).or(variable.block.map(u128::from)).and_then(|it| self.holders.get(&it));
        let path = match (address, cell) {
            (Some((_, offset)), _) => with_index(path, offset).unwrap_or(path.into()),
            (None, Some(index)) => format!("{path}[{index}]"),
            (None, None) if variable.sort.is_array() => format!("{path}[]"),
            (None, None) => path.into(),
        };
        if let Some((name, _)) = address.and_then(|it| self.objects.get(&it.0)) {
            return Some(format!("{name}{path}"));
        }
        match (holder.filter(|_| !self.is_declared(id)), path.strip_prefix('.')) {
            (Some((name, _)), Some(member)) if byte_offset(member).is_some() => {
                byte_offset(member).map(|offset| format!("byte {offset} of *{name}"))
            }
            (Some((name, _)), Some(member)) => Some(format!("{name}->{member}")),
            (Some((name, _)), None) if path.is_empty() => Some(format!("*{name}")),
            (Some((name, _)), None) => Some(format!("{name}{path}")),
            (None, _) => (self.is_declared(id) || !root.starts_with("heap")).then(|| format!("{root}{path}")),
        }
    }

    pub fn cell_or_variable(&self, id: VarId, cell: Option<u128>) -> String {
        self.cell(id, cell).filter(|_| self.is_visible(id)).unwrap_or_else(|| self.model.variables[id].name.clone())
    }

    pub fn value(&self, bits: u128, width: u32, notation: Notation) -> String {
        match notation {
            Notation::Signed => signed(bits, width).to_string(),
            Notation::Float(format) => format.spell(bits),
            Notation::Pointer if width == POINTER_BITS => self.pointer(bits),
            Notation::Pointer => format!("{bits:#x}"),
            Notation::Unsigned => bits.to_string(),
        }
    }

    pub fn value_of(&self, id: VarId, bits: u128) -> String {
        let variable = &self.model.variables[id];
        self.value(bits, variable.sort.width(), variable.notation)
    }

    /// The named object or element at an address, and how far into that the address is.
    pub fn object(&self, address: u128) -> Option<(String, i128)> {
        let (block, offset) = split(address);
        let &(name, stride) = self.objects.get(&block)?;
        Some(match stride.map(i128::from).filter(|&stride| stride > 0) {
            Some(stride) => (format!("{name}[{}]", offset.div_euclid(stride)), offset.rem_euclid(stride)),
            None => (name.into(), offset),
        })
    }

    /// The block that an address is in.
    pub fn block(&self, address: u128) -> String {
        let (block, _) = split(address);
        self.holders.get(&block).map_or("a block".into(), |(name, _)| format!("block({name})"))
    }

    fn pointer(&self, address: u128) -> String {
        let ((block, offset), whole) = (split(address), signed(address, POINTER_BITS));
        let (object, offset) = match self.object(address) {
            _ if address == 0 => return "NULL".into(),
            _ if block == 0 && (-MOST_ERRNO..0).contains(&offset) => return offset.to_string(),
            _ if (-MOST_ERRNO..0).contains(&whole) => return whole.to_string(),
            _ if block == 0 || whole < 0 => return format!("{address:#x}"),
            Some((name, offset)) => (format!("&{name}"), offset),
            None => (self.block(address), offset - self.holders.get(&block).map_or(0, |it| it.1)),
        };
        if offset == 0 { object } else { format!("{object}{offset:+}") }
    }
}
