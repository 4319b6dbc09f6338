//! Which type specifiers go together (C11 6.7.2p2), and which of them say `signed`.

use lang_c::ast::{SpecifierQualifier, TypeSpecifier};
use lang_c::span::Node;

use crate::lower::state::Binding;
use crate::lower::tree::{typeof_call, typeof_marker};
use crate::lower::types::{Integer, Kind, Type};
use crate::lower::{Lowering, Result};
use crate::syntax::marker;

/// Any part of one of these lists is a type too, in any order.
const COMBINATIONS: [&[&str]; 7] = [
    &["sign", "char", "complex"],
    &["sign", "short", "int", "complex"],
    &["sign", "long", "long", "int", "complex"],
    &["sign", "int128", "complex"],
    &["float", "complex"],
    &["long", "double", "complex"],
    &["whole"],
];

pub fn is_bit_int(specifier: &TypeSpecifier) -> bool {
    matches!(typeof_call(specifier), Some((marker::BIT_INT, [_])))
}

fn class(specifier: &TypeSpecifier) -> &'static str {
    match specifier {
        TypeSpecifier::Signed | TypeSpecifier::Unsigned => "sign",
        TypeSpecifier::Char => "char",
        TypeSpecifier::Short => "short",
        TypeSpecifier::Int => "int",
        TypeSpecifier::Long => "long",
        TypeSpecifier::Float | TypeSpecifier::TS18661Float(_) => "float",
        TypeSpecifier::Double => "double",
        TypeSpecifier::Complex => "complex",
        _ if typeof_marker(specifier) == Some(marker::INT128) || is_bit_int(specifier) => "int128",
        _ => "whole",
    }
}

impl<'a> Lowering<'a> {
    pub fn check_combination(&mut self, specifiers: &[&Node<TypeSpecifier>], is_typedef: bool) -> Result<()> {
        let [_, .., last] = specifiers else { return Ok(()) };
        // A file that was preprocessed for another compiler may define what are keywords here: `typedef float _Float32;`.
        if is_typedef && (matches!(last.node, TypeSpecifier::TS18661Float(_)) || class(&last.node) == "int128") {
            return Ok(());
        }
        let classes = || specifiers.iter().map(|specifier| class(&specifier.node));
        let fits = |allowed: &&[&str]| {
            classes()
                .all(|one| classes().filter(|it| *it == one).count() <= allowed.iter().filter(|it| **it == one).count())
        };
        if COMBINATIONS.iter().any(fits) {
            return Ok(());
        }
        Err(self.problem_at(last.span.start, "these type specifiers cannot be combined"))
    }

    /// Whether the specifiers say `signed`, perhaps through a typedef. `None` if that is not known.
    pub fn says_signed(&self, specifiers: &[&'a Node<TypeSpecifier>]) -> Option<bool> {
        match specifiers {
            [Node { node: TypeSpecifier::TypedefName(name), .. }] => {
                let name = name.node.name.as_str();
                let is_local =
                    self.body.scopes.iter().any(|scope| matches!(scope.names.get(name), Some(Binding::Typedef(_))));
                (!is_local).then(|| self.types.signed_typedefs.contains(&(self.body.unit, name)))
            }
            [Node { node: TypeSpecifier::TypeOf(_), .. }] => None,
            _ => Some(specifiers.iter().any(|specifier| specifier.node == TypeSpecifier::Signed)),
        }
    }

    pub fn note_typedef(&mut self, name: &'a str, says_signed: bool) {
        // glibc's exact-width types say so, though the shipped ones do not.
        let is_exact = || {
            let width = name.strip_prefix("int_least").or(name.strip_prefix("int"));
            width.is_some_and(|width| width.starts_with(char::is_numeric)) && self.files.is_shipped(self.span().file)
        };
        if self.options.dialect.unsigned_bit_fields && self.body.scopes.is_empty() && (says_signed || is_exact()) {
            self.types.signed_typedefs.insert((self.body.unit, name));
        }
    }

    /// The type of a bit-field that is declared with `ty`.
    pub fn bit_field_type(&self, ty: Type, specifiers: &'a [Node<SpecifierQualifier>]) -> Result<Type> {
        let (Kind::Integer(integer @ Integer { signed: true, .. }), true) =
            (&ty.kind, self.options.dialect.unsigned_bit_fields)
        else {
            return Ok(ty);
        };
        match self.says_signed(&of_member(specifiers)) {
            Some(true) => Ok(ty),
            Some(false) => Ok(Type { kind: Kind::Integer(Integer { signed: false, ..*integer }), ..ty }),
            None => Err(self.problem("with -funsigned-bitfields, this bit-field must say `signed` or `unsigned`")),
        }
    }
}

pub fn of_member(specifiers: &[Node<SpecifierQualifier>]) -> Vec<&Node<TypeSpecifier>> {
    let types = specifiers.iter().filter_map(|specifier| match &specifier.node {
        SpecifierQualifier::TypeSpecifier(ty) => Some(ty),
        _ => None,
    });
    types.collect()
}
