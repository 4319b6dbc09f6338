//! Places and values.

use crate::program::{Generator, Place};
use crate::types::{INTEGERS, SPAN, Type};

impl Generator {
    pub fn literal(&mut self) -> String {
        match self.rng.usize(..6) {
            0 => self.pick(&["0", "1", "(-1)", "127", "255", "32767", "2147483647", "4294967295U"]).into(),
            1 => format!("{}ULL", self.rng.u64(..)),
            2 => format!("({}LL)", self.rng.i64(-1 << 40..1 << 40)),
            _ => format!("({})", self.rng.i32(-100..300)),
        }
    }

    pub fn index(&mut self, length: usize) -> String {
        let is_local_integer = |local: &&Place| local.ty.is_integer();
        let integers: Vec<_> =
            self.locals.iter().chain(&self.globals).filter(is_local_integer).map(|it| it.text.clone()).collect();
        match self.rng.usize(..3) {
            0 => format!("(unsigned){} % {length}", self.pick(&integers)),
            _ => self.rng.usize(..length).to_string(),
        }
    }

    /// A member, an element or a target.
    fn inside(&mut self, Place { text, ty, lasts }: &Place) -> Option<Place> {
        let (text, ty, lasts) = match ty {
            Type::Integer(_) | Type::BitField(..) => return None,
            Type::Array(element, length) if self.rng.usize(..4) == 0 => {
                (format!("(*({text} + {}))", self.index(*length)), &**element, *lasts)
            }
            Type::Array(element, length) => (format!("{text}[{}]", self.index(*length)), &**element, *lasts),
            Type::Record(record) => {
                let member = self.rng.usize(..record.members.len());
                (format!("{text}.m{member}"), &record.members[member], *lasts)
            }
            Type::Pointer(target) => (format!("(*{text})"), &**target, true),
            Type::PointerToMany(element) => (format!("{text}[{}]", self.index(SPAN)), &**element, true),
        };
        Some(Place { text, ty: ty.clone(), lasts })
    }

    fn place_where(&mut self, suits: impl Fn(&Place) -> bool) -> Option<Place> {
        for _ in 0..100 {
            let roots = if self.locals.is_empty() || self.rng.bool() { &self.globals } else { &self.locals };
            let mut place = Some(roots[self.rng.usize(..roots.len())].clone());
            while let Some(found) = place {
                place = self.inside(&found);
                if suits(&found) && (place.is_none() || self.rng.usize(..4) > 0) {
                    return Some(found);
                }
            }
        }
        None
    }

    pub fn place(&mut self, suits: impl Fn(&Type) -> bool) -> Option<Place> {
        self.place_where(|place| suits(&place.ty))
    }

    fn place_of(&mut self, ty: &Type, lasting: bool) -> String {
        let found = self.place_where(|place| place.ty == *ty && (place.lasts || !lasting));
        found.map_or_else(|| self.some_global(ty), |place| place.text)
    }

    /// If it is a pointer and `lasting`, it points at a global.
    pub fn value(&mut self, ty: &Type, lasting: bool) -> String {
        let pointer = match ty {
            _ if ty.is_integer() => return self.integer(2),
            Type::Pointer(target) if self.rng.usize(..4) > 0 => format!("&{}", self.place_of(target, lasting)),
            Type::PointerToMany(element) if self.rng.usize(..4) > 0 => {
                let length = self.rng.usize(SPAN..7);
                format!(
                    "&{}[{}]",
                    self.place_of(&Type::Array(element.clone(), length), lasting),
                    self.index(length - SPAN + 1)
                )
            }
            _ => return self.place_of(ty, false),
        };
        let cast = ty.declare("");
        match self.rng.usize(..10) {
            0 => format!("({cast})(unsigned long)({pointer})"),
            1 => format!("({cast})((char *)({pointer} + 1) - sizeof *({pointer}))"),
            2 => format!("({} ? {pointer} : {})", self.integer(1), self.value(ty, lasting)),
            _ => pointer,
        }
    }

    pub fn integer(&mut self, depth: usize) -> String {
        if depth == 0 {
            return match self.rng.usize(..12) {
                0..3 => self.literal(),
                3 => self.byte().unwrap_or_else(|| self.literal()),
                _ => self.place(Type::is_integer).map_or_else(|| "1".into(), |place| place.text),
            };
        }
        let (left, right) = (self.integer(depth - 1), self.rng.usize(..depth));
        let right = self.integer(right);
        match self.rng.usize(..13) {
            0..4 => format!("({left} {} {right})", self.pick(&["+", "-", "*", "&", "|", "^"])),
            4 | 5 => format!("({left} {} {right})", self.pick(&["<", "<=", "==", "!=", ">", ">=", "&&", "||"])),
            6 => format!("({left} {} (({right} & 15) {}))", self.pick(&["/", "%"]), self.pick(&["+ 1", "- 20"])),
            7 => format!("({left} {} ({right} & 15))", self.pick(&["<<", ">>"])),
            8 => format!("({}{left})", self.pick(&["-", "~", "!"])),
            9 => format!("(({}){left})", self.pick(&INTEGERS)),
            10 => format!("({} ? {left} : {right})", self.integer(0)),
            11 => self.pointer_relation().unwrap_or(left),
            _ => left,
        }
    }

    /// One byte of an object, through a cast.
    pub fn byte(&mut self) -> Option<String> {
        let whole = self.place(|ty| ty.plain_bytes().is_some())?;
        Some(format!("((unsigned char *)&{})[{}]", whole.text, self.index(whole.ty.plain_bytes()?)))
    }

    fn pointer_relation(&mut self) -> Option<String> {
        let Place { text, ty, .. } = self.place(|ty| matches!(ty, Type::Pointer(_) | Type::PointerToMany(_)))?;
        if matches!(ty, Type::Pointer(_)) {
            return Some(format!("({text} == {})", self.value(&ty, false)));
        }
        let (first, second) = (self.index(SPAN), self.index(SPAN));
        Some(format!("(int)(&{text}[{first}] {} &{text}[{second}])", self.pick(&["-", "<", ">=", "=="])))
    }
}
