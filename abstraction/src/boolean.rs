//! The whole boolean program for a list of predicates, as a system that any checker can take.
//!
//! An edge's guard and the new values of the predicates are boolean combinations of comparisons. A comparison that is
//! a predicate becomes its variable. Any other becomes `forced || (choice && allowed)`, where `forced` and `allowed`
//! are over the predicates and the comparisons before it, and come from enumerating their joint valuations (after
//! Ball, Majumdar, Millstein and Rajamani, "Automatic predicate abstraction of C programs").
//!
//! Invariant: every step of the system is matched by the same edge of the boolean program.

use cverify_model::{Budget, Edge, Expr, NodeKind, Scope, Sort, Stop, System, VarId, Variable};
use indexmap::{IndexMap, IndexSet};
use rustc_hash::FxHashMap;

use crate::groups::independent_groups;
use crate::precision::split_choice;
use crate::{Cube, Image};

/// Larger comparisons keep the choices inside them.
const LARGEST_SPLIT: u32 = 2000;
const MOST_SPLITS_AN_EDGE: usize = 20_000;
/// Past this many joint valuations, comparisons are related to the predicates alone and not to each other.
const MOST_ROWS: usize = 400;

pub struct BooleanProgram {
    /// The same processes, nodes and edges, over one boolean variable for each predicate.
    pub system: System,
    pub predicates: IndexSet<Expr>,
}

impl BooleanProgram {
    /// One of the observed conditions, over the boolean variables.
    pub fn translate(&self, condition: Expr) -> Expr {
        map_atoms(condition, &mut FxHashMap::default(), &mut |atom| {
            self.system.var(VarId::new(self.predicates.get_index_of(&atom).expect("an observed atom is a predicate")))
        })
    }
}

/// The comparisons in `predicates`, in the fairness constraints and in the guards that can block a process become
/// variables, named by `name`, so the boolean program observes all of those exactly. Accesses lose their indices and
/// conditions, which can only add races.
pub fn boolean_program(
    system: &System,
    predicates: &[Expr],
    name: &dyn Fn(Expr) -> String,
    budget: &Budget,
) -> Result<BooleanProgram, Stop> {
    let blocking = system.processes.iter().flat_map(|process| {
        let blocks = |edge: &&Edge| process.nodes[edge.from].kind != NodeKind::Plain && !edge.optional;
        process.edges.iter().filter(blocks).map(|edge| edge.guard)
    });
    let observed = predicates.iter().chain(&system.fairness.recurring).copied().chain(blocking);
    let predicates: IndexSet<Expr> = observed.flat_map(Expr::atoms).collect();
    let variable = |&predicate: &Expr| {
        let initially = predicate.substitute_variables(|variable| system.variables[variable].start());
        let initial = initially.closed_value().map(|value| value.to_expr(Sort::Bool));
        Variable { initial, ..Variable::new(name(predicate), Sort::Bool, Scope::Global) }
    };
    let variables = predicates.iter().map(variable).collect();
    let mut program = BooleanProgram { system: System { variables, heap: None, ..system.clone() }, predicates };
    program.system.fairness.recurring = system.fairness.recurring.iter().map(|&it| program.translate(it)).collect();
    let mut image = Image::new(budget);
    image.row_limit = MOST_ROWS;
    for process in &mut program.system.processes {
        process.locals.clear();
        for edge in &mut process.edges {
            abstract_edge(edge, &program.predicates, &mut image)?;
        }
    }
    rename_accesses(&mut program.system, system);
    Ok(program)
}

/// Gives each accessed variable a stand-in that nothing reads or writes.
fn rename_accesses(program: &mut System, original: &System) {
    let mut stand_ins = FxHashMap::default();
    let nodes = program.processes.iter_mut().flat_map(|process| &mut process.nodes);
    for access in nodes.flat_map(|node| &mut node.accesses) {
        let stand_in = || {
            let name = format!("accessed {}", original.variables[access.variable].name);
            VarId::push(&mut program.variables, Variable::new(name, Sort::Bool, Scope::Global))
        };
        access.variable = *stand_ins.entry(access.variable).or_insert_with(stand_in);
        (access.index, access.condition) = (None, Expr::bool(true));
    }
}

fn abstract_edge(edge: &mut Edge, predicates: &IndexSet<Expr>, image: &mut Image) -> Result<(), Stop> {
    let mut lifted = FxHashMap::default();
    let guard = lift_choices(edge.guard, predicates, &mut lifted);
    let mut assignments = Vec::new();
    for (number, &predicate) in predicates.iter().enumerate() {
        let value = edge.before(predicate);
        if value != predicate {
            assignments.push((VarId::new(number), lift_choices(value, predicates, &mut lifted)));
        }
    }
    let mut atoms = predicates.clone();
    atoms.extend([guard].iter().chain(assignments.iter().map(|(_, value)| value)).flat_map(|expr| expr.atoms()));
    let atoms: Vec<Expr> = atoms.into_iter().collect();
    edge.inputs.clear();
    let meanings = express(&atoms, predicates.len(), &mut edge.inputs, image)?;
    let mut done = FxHashMap::default();
    let mut translate = |expr| map_atoms(expr, &mut done, &mut |atom| meanings[&atom]);
    edge.guard = translate(guard);
    edge.assignments = assignments.into_iter().map(|(variable, value)| (variable, translate(value))).collect();
    edge.assignments.retain(|&(variable, value)| value.as_var() != Some(variable));
    edge.origin.iter_mut().for_each(|origin| origin.inputs.clear());
    Ok(())
}

/// Each atom over the variables of the predicates, which are the first atoms, and over new inputs.
fn express(
    atoms: &[Expr],
    predicates: usize,
    inputs: &mut Vec<Sort>,
    image: &mut Image,
) -> Result<IndexMap<Expr, Expr>, Stop> {
    let variable = |number: usize| Expr::var(VarId::new(number), Sort::Bool);
    let mut meanings: IndexMap<Expr, Expr> = (0..predicates).map(|number| (atoms[number], variable(number))).collect();
    for group in independent_groups(atoms).into_iter().filter(|group| group[group.len() - 1] >= predicates) {
        let members: Vec<Expr> = group.iter().map(|&member| atoms[member]).collect();
        let known = group.partition_point(|&member| member < predicates);
        let table = image.valuations(Expr::bool(true), &members)?;
        for column in known..members.len() {
            let (forced, allowed) = match &table {
                Ok(rows) => bounds(rows, &members[..=column], &meanings),
                Err(_) => {
                    let alone = [&members[..known], &[members[column]]].concat();
                    let rows = image.valuations(Expr::bool(true), &alone)?;
                    rows.map_or((Expr::bool(false), Expr::bool(true)), |rows| bounds(&rows, &alone, &meanings))
                }
            };
            let mut meaning = forced;
            if forced != allowed {
                meaning = forced.or(Expr::input(inputs.len() as u32, Sort::Bool).and(allowed));
                inputs.push(Sort::Bool);
            }
            meanings.insert(members[column], meaning);
        }
    }
    Ok(meanings)
}

/// When the last atom must be true and when it may be, in terms of the others. Equal if they decide it.
fn bounds(rows: &[Cube], atoms: &[Expr], meanings: &IndexMap<Expr, Expr>) -> (Expr, Expr) {
    let column = atoms.len() - 1;
    let earlier: Vec<Expr> = atoms[..column].iter().map(|atom| meanings[atom]).collect();
    let with = |value: u64| -> IndexSet<&[Option<u64>]> {
        rows.iter().filter(|row| row[column] == Some(value)).map(|row| &row[..column]).collect()
    };
    let (can_fail, can_hold) = (with(0), with(1));
    let forced = separate(&can_hold, &can_fail, &earlier);
    (forced, if can_hold.is_disjoint(&can_fail) { forced } else { !separate(&can_fail, &can_hold, &earlier) })
}

/// A short formula that is true on the rows that are only `inside` and false on all that are `outside`.
fn separate(inside: &IndexSet<&[Option<u64>]>, outside: &IndexSet<&[Option<u64>]>, atoms: &[Expr]) -> Expr {
    let covers = |cube: &Cube, row: &[Option<u64>]| cube.iter().zip(row).all(|(own, it)| own.is_none() || own == it);
    let mut cubes: Vec<Cube> = Vec::new();
    for row in inside.difference(outside) {
        if cubes.iter().any(|cube| covers(cube, row)) {
            continue;
        }
        let mut cube = row.to_vec();
        for column in (0..cube.len()).rev() {
            let value = cube[column].take();
            cube[column] = value.filter(|_| outside.iter().any(|row| covers(&cube, row)));
        }
        cubes.push(cube);
    }
    Expr::any(cubes.iter().map(|cube| crate::condition_of(crate::facts_of(atoms, cube))))
}

/// Moves choices out of comparisons, so that `(c ? 1 : x) == 1` becomes `c || x == 1`.
fn lift_choices(condition: Expr, predicates: &IndexSet<Expr>, done: &mut FxHashMap<Expr, Expr>) -> Expr {
    if let Some(&result) = done.get(&condition) {
        return result;
    }
    let result = if is_connective(condition) {
        condition.map_operands(|operand| lift_choices(operand, predicates, done))
    } else if predicates.contains(&condition) || condition.size() > LARGEST_SPLIT || done.len() > MOST_SPLITS_AN_EDGE {
        condition
    } else {
        let cases = split_choice(condition).map(|cases| cases.map(|case| lift_choices(case, predicates, done)));
        cases.map_or(condition, |[choice, then, otherwise]| choice.ite(then, otherwise))
    };
    done.insert(condition, result);
    result
}

fn is_connective(expr: Expr) -> bool {
    expr.size() > 1 && expr.kind().operands().all(|operand| operand.sort() == Sort::Bool)
}

fn map_atoms(condition: Expr, done: &mut FxHashMap<Expr, Expr>, map: &mut dyn FnMut(Expr) -> Expr) -> Expr {
    if let Some(&result) = done.get(&condition) {
        return result;
    }
    let result = match condition.closed_value() {
        Some(value) => value.to_expr(Sort::Bool),
        None if is_connective(condition) => condition.map_operands(|operand| map_atoms(operand, done, map)),
        None => map(condition),
    };
    done.insert(condition, result);
    result
}
