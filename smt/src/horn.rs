//! Constrained Horn clauses, and guesses at their solution from Z3's Spacer (Komuravelli, Gurfinkel and Chaki,
//! "SMT-based model checking for recursive programs").

use std::collections::BTreeSet;

use cverify_model::expr::MAX_WIDTH;
use cverify_model::{BinaryOp, Budget, Expr, Sort, Stop};
use rustc_hash::FxHashMap;
use z3::ast::{self, Ast, Bool, Dynamic};
use z3::{DeclKind, FuncDecl};

use crate::encode::as_asts;
use crate::integers::Integers;
use crate::native::NativeSolver;
use crate::relax::Relaxation;
use crate::{Answer, Solver};

/// A solution gives each relation a condition over its parameters that makes all clauses true.
#[derive(Clone, Debug, Default)]
pub struct Horn {
    /// The parameters of each relation, which are leaves.
    pub relations: Vec<Vec<Expr>>,
    pub clauses: Vec<Clause>,
}

/// For all values of its leaves, the body and the constraint imply the head; no head is false.
#[derive(Clone, Debug)]
pub struct Clause {
    pub body: Vec<Application>,
    pub constraint: Expr,
    pub head: Option<Application>,
}

#[derive(Clone, Debug)]
pub struct Application {
    pub relation: usize,
    pub arguments: Vec<Expr>,
}

impl Clause {
    pub fn expressions(&self) -> impl Iterator<Item = Expr> + '_ {
        self.body.iter().chain(&self.head).flat_map(|it| it.arguments.iter().copied()).chain([self.constraint])
    }
}

impl Horn {
    /// What a condition over a relation's parameters says of the arguments.
    pub fn instance(&self, condition: Expr, of: &Application) -> Expr {
        let parameters = &self.relations[of.relation];
        if *parameters == of.arguments {
            return condition;
        }
        condition.substitute(|leaf| parameters.iter().position(|&it| it == leaf).map(|at| of.arguments[at]))
    }

    /// A guess at a solution, found over integers and without arrays. Unless `wraps`, it ignores overflow.
    pub fn guess(&self, wraps: bool, budget: &Budget, work: u64) -> Result<Option<Vec<Expr>>, Stop> {
        let mut integers = Integers::new(self.clauses.iter().flat_map(Clause::expressions), wraps);
        let mut declare = |(number, parameters): (usize, &Vec<Expr>)| {
            let sorts: Vec<z3::Sort> = encode(parameters, &mut integers).iter().map(Ast::get_sort).collect();
            FuncDecl::new(format!("relation{number}"), &sorts.iter().collect::<Vec<_>>(), &z3::Sort::bool())
        };
        let relations: Vec<FuncDecl> = self.relations.iter().enumerate().map(&mut declare).collect();
        let mut solver = Solver::on(NativeSolver::horn(), budget);
        solver.limit_queries(Some(work));
        self.clauses.iter().for_each(|clause| solver.native.assert(&rule(clause, &relations, &mut integers)));
        if solver.check(&[])? != Answer::Sat {
            return Ok(None);
        }
        let Some(model) = solver.native.model() else { return Ok(None) };
        let read = |(parameters, relation): (&Vec<Expr>, &FuncDecl)| {
            let constants = encode(parameters, &mut integers);
            let meaning = model.interpret(&apply(relation, &constants));
            let scalars = parameters.iter().copied().filter(|it| !it.sort().is_array());
            let reader = Reader { leaves: constants.into_iter().zip(scalars).collect(), integers: &integers };
            let conjuncts = |meaning: Dynamic| match kind_of(&meaning) {
                Some(DeclKind::And) => meaning.children(),
                _ => vec![meaning],
            };
            Expr::all(meaning.map_or(Vec::new(), conjuncts).iter().filter_map(|part| reader.condition(part)))
        };
        Ok(Some(self.relations.iter().zip(&relations).map(read).collect()))
    }
}

fn encode(values: &[Expr], integers: &mut Integers) -> Vec<Dynamic> {
    let encode = |&value: &Expr| match value.sort() {
        Sort::Bool => Some(integers.condition(value).into()),
        Sort::Bits(_) => Some(integers.number(value).into()),
        Sort::Array { .. } => None,
    };
    values.iter().filter_map(encode).collect()
}

fn apply(relation: &FuncDecl, arguments: &[Dynamic]) -> Bool {
    relation.apply(&as_asts(arguments)).as_bool().expect("a relation gives a boolean")
}

fn rule(clause: &Clause, relations: &[FuncDecl], integers: &mut Integers) -> Bool {
    let mut relaxation = Relaxation::new(false);
    let mut leaves = BTreeSet::new();
    let mut atom = |application: &Application| {
        let scalars = application.arguments.iter().filter(|it| !it.sort().is_array());
        let arguments: Vec<Expr> = scalars.map(|&argument| relaxation.apply(argument)).collect();
        leaves.extend(arguments.iter().flat_map(|argument| argument.leaves()));
        apply(&relations[application.relation], &encode(&arguments, integers))
    };
    let mut body: Vec<Bool> = clause.body.iter().map(&mut atom).collect();
    let head = clause.head.as_ref().map_or(Bool::from_bool(false), atom);
    let constraint = relaxation.apply(clause.constraint).and(Expr::all(relaxation.lemmas));
    leaves.extend(constraint.leaves());
    let leaves = Vec::from_iter(leaves);
    body.push(integers.condition(constraint));
    body.extend(leaves.iter().map(|&leaf| integers.range(leaf)));
    ast::forall_const(&as_asts(&encode(&leaves, integers)), &[], &Bool::and(&body).implies(&head))
}

fn kind_of(term: &Dynamic) -> Option<DeclKind> {
    term.safe_decl().ok().map(|operation| operation.kind())
}

/// Reads linear integer arithmetic back, in words that are wide enough for it not to wrap.
struct Reader<'a> {
    leaves: FxHashMap<Dynamic, Expr>,
    integers: &'a Integers,
}

impl Reader<'_> {
    fn condition(&self, term: &Dynamic) -> Option<Expr> {
        if let Some(&leaf) = self.leaves.get(term) {
            return Some(leaf);
        }
        let (kind, operands) = (kind_of(term)?, term.children());
        let conditions = || operands.iter().map(|operand| self.condition(operand)).collect::<Option<Vec<Expr>>>();
        Some(match (kind, &operands[..]) {
            (DeclKind::True | DeclKind::False, _) => Expr::bool(kind == DeclKind::True),
            (DeclKind::And, _) => Expr::all(conditions()?),
            (DeclKind::Or, _) => Expr::any(conditions()?),
            (DeclKind::Not, [of]) => !self.condition(of)?,
            (DeclKind::Ite, [test, then, otherwise]) => {
                self.condition(test)?.ite(self.condition(then)?, self.condition(otherwise)?)
            }
            (DeclKind::Eq, [left, right]) if left.as_bool().is_some() => {
                self.condition(left)?.equals(self.condition(right)?)
            }
            (_, [left, right]) => {
                let width = (self.widest(left).max(self.widest(right)) + 16).min(MAX_WIDTH);
                let (left, right) = (self.number(left, width)?, self.number(right, width)?);
                match kind {
                    DeclKind::Eq => left.equals(right),
                    DeclKind::Le => left.sle(right),
                    DeclKind::Ge => right.sle(left),
                    DeclKind::Lt => left.slt(right),
                    DeclKind::Gt => right.slt(left),
                    _ => return None,
                }
            }
            _ => return None,
        })
    }

    fn widest(&self, term: &Dynamic) -> u32 {
        match self.leaves.get(term) {
            Some(leaf) => leaf.width(),
            None if kind_of(term).is_some() => term.children().iter().map(|it| self.widest(it)).max().unwrap_or(16),
            None => 0,
        }
    }

    fn number(&self, term: &Dynamic, width: u32) -> Option<Expr> {
        if let Some(&leaf) = self.leaves.get(term) {
            return Some(leaf.resize(width, self.integers.is_signed(leaf.width())));
        }
        let (kind, operands) = (kind_of(term)?, term.children());
        let fold = |op| {
            let numbers = operands.iter().map(|operand| self.number(operand, width)).collect::<Option<Vec<Expr>>>()?;
            numbers.into_iter().reduce(|left, right| Expr::binary(op, left, right))
        };
        match (kind, &operands[..]) {
            (DeclKind::Anum, _) => Some(Expr::bits(term.as_int()?.as_i128()? as u128, width)),
            (DeclKind::Add, _) => fold(BinaryOp::Add),
            (DeclKind::Sub, _) => fold(BinaryOp::Sub),
            (DeclKind::Mul, _) => fold(BinaryOp::Mul),
            (DeclKind::Uminus, [of]) => Some(-self.number(of, width)?),
            (DeclKind::Mod, [_, divisor]) => {
                let (remainder, divisor) = (fold(BinaryOp::SRem)?, self.number(divisor, width)?);
                Some(remainder.slt(Expr::bits(0, width)).ite(remainder + divisor, remainder))
            }
            _ => None,
        }
    }
}
