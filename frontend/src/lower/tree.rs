//! Questions about the syntax tree that need no types.

use lang_c::ast::{
    BinaryOperator, Declaration, Declarator, DeclaratorKind, DerivedDeclarator, Expression, FunctionDefinition,
    MemberOperator, StorageClassSpecifier, TypeOf, TypeSpecifier, UnaryOperator,
};
use lang_c::span::Node;

pub fn identifier(expression: &Node<Expression>) -> Option<&str> {
    if let Expression::Identifier(identifier) = &expression.node { Some(&identifier.node.name) } else { None }
}

/// The name and the arguments, if the expression is a call of a name.
pub fn called_name(expression: &Node<Expression>) -> Option<(&str, &[Node<Expression>])> {
    let Expression::Call(call) = &expression.node else { return None };
    Some((identifier(&call.node.callee)?, &call.node.arguments))
}

/// A variable and its members, seen through `&`, casts and the calls by which macros check a type.
pub fn member_spelling(expression: &Node<Expression>) -> Option<String> {
    match &expression.node {
        Expression::Identifier(identifier) => Some(identifier.node.name.clone()).filter(|name| !name.starts_with("__")),
        Expression::Member(member) => {
            let operator = if member.node.operator.node == MemberOperator::Direct { "." } else { "->" };
            Some(format!("{}{operator}{}", member_spelling(&member.node.expression)?, member.node.identifier.node.name))
        }
        Expression::UnaryOperator(unary) if unary.node.operator.node == UnaryOperator::Address => {
            member_spelling(&unary.node.operand)
        }
        Expression::Cast(cast) => member_spelling(&cast.node.expression),
        Expression::Call(call) if call.node.arguments.len() == 1 => {
            member_spelling(&call.node.arguments[0]).filter(|it| it.contains("->"))
        }
        _ => None,
    }
}

pub fn typeof_marker(specifier: &TypeSpecifier) -> Option<&str> {
    match specifier {
        TypeSpecifier::TypeOf(Node { node: TypeOf::Expression(operand), .. }) => identifier(operand),
        _ => None,
    }
}

/// The name and the arguments, if the specifier is `typeof` of a call of a name.
pub fn typeof_call(specifier: &TypeSpecifier) -> Option<(&str, &[Node<Expression>])> {
    match specifier {
        TypeSpecifier::TypeOf(Node { node: TypeOf::Expression(operand), .. }) => called_name(operand),
        _ => None,
    }
}

pub fn parameter_names(definition: &FunctionDefinition) -> Vec<Option<&str>> {
    parameters_of(&definition.declarator.node)
}

pub fn parameters_of(declarator: &Declarator) -> Vec<Option<&str>> {
    match own_parameters(declarator) {
        Some(DerivedDeclarator::Function(function)) => function
            .node
            .parameters
            .iter()
            .map(|parameter| declared_name(&parameter.node.declarator.as_ref()?.node))
            .collect(),
        Some(DerivedDeclarator::KRFunction(names)) => names.iter().map(|name| Some(name.node.name.as_str())).collect(),
        _ => Vec::new(),
    }
}

pub fn is_comparison(operator: &BinaryOperator) -> bool {
    use BinaryOperator::*;
    matches!(operator, Less | Greater | LessOrEqual | GreaterOrEqual | Equals | NotEquals)
}

/// The operation of a compound assignment.
pub fn compound_operator(operator: &BinaryOperator) -> Option<BinaryOperator> {
    Some(match operator {
        BinaryOperator::AssignMultiply => BinaryOperator::Multiply,
        BinaryOperator::AssignDivide => BinaryOperator::Divide,
        BinaryOperator::AssignModulo => BinaryOperator::Modulo,
        BinaryOperator::AssignPlus => BinaryOperator::Plus,
        BinaryOperator::AssignMinus => BinaryOperator::Minus,
        BinaryOperator::AssignShiftLeft => BinaryOperator::ShiftLeft,
        BinaryOperator::AssignShiftRight => BinaryOperator::ShiftRight,
        BinaryOperator::AssignBitwiseAnd => BinaryOperator::BitwiseAnd,
        BinaryOperator::AssignBitwiseXor => BinaryOperator::BitwiseXor,
        BinaryOperator::AssignBitwiseOr => BinaryOperator::BitwiseOr,
        _ => return None,
    })
}

/// Whether a declaration inside a function does something when control passes it.
pub fn is_statement(declaration: &Declaration) -> bool {
    let is_static = |specifier: &Node<_>| matches!(&specifier.node, lang_c::ast::DeclarationSpecifier::StorageClass(class) if class.node == StorageClassSpecifier::Static);
    declaration.declarators.iter().any(|declarator| declarator.node.initializer.is_some())
        && !declaration.specifiers.iter().any(is_static)
}

pub fn declared_name(declarator: &Declarator) -> Option<&str> {
    match &declarator.kind.node {
        DeclaratorKind::Abstract => None,
        DeclaratorKind::Identifier(name) => Some(&name.node.name),
        DeclaratorKind::Declarator(inner) => declared_name(&inner.node),
    }
}

/// The parameter list that belongs to the declared name itself.
pub fn own_parameters(declarator: &Declarator) -> Option<&DerivedDeclarator> {
    let inner =
        if let DeclaratorKind::Declarator(inner) = &declarator.kind.node { own_parameters(&inner.node) } else { None };
    inner.or_else(|| {
        declarator.derived.iter().map(|step| &step.node).find(|step| !matches!(step, DerivedDeclarator::Pointer(_)))
    })
}
