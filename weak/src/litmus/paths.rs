//! The ways through one thread of a litmus test, when each read may give any value that its location can have.

use std::collections::{BTreeMap, BTreeSet};

use cverify_model::Order;

use super::operations::{Action, Gives, Operation};
use super::{Expression, Statement, Test, Value};
use crate::MemoryModel;
use crate::graph::{Dependencies, Event, Kind, Role};
use crate::tuning::{MOST_PATHS, MOST_VALUES};

/// Events name each other by their positions here.
#[derive(Clone, Default)]
pub struct Path {
    pub events: Vec<Event>,
    /// For each event: what it reads or writes, and the position of its statement in the text.
    pub notes: Vec<(Value, usize)>,
    pub registers: BTreeMap<String, Value>,
}

/// With the reads that it comes from.
type Tainted = (Value, Vec<usize>);

const ZERO: Value = Value::Number(0);

struct Runner<'a> {
    thread: usize,
    model: MemoryModel,
    values: &'a [BTreeSet<Value>],
    /// Each branch may go either way, whatever its condition says.
    is_lenient: bool,
    /// Each choice of this run with the number of its alternatives, and how many have been made.
    choices: Vec<(usize, usize)>,
    made: usize,
    path: Path,
    taints: BTreeMap<String, Vec<usize>>,
    control: Vec<usize>,
    offset: usize,
}

/// Those of each thread. `None` if there are too many.
pub fn paths(test: &Test, model: MemoryModel) -> Option<Vec<Vec<Path>>> {
    let mut values: Vec<BTreeSet<Value>> = test.locations.iter().map(|it| [it.1].into()).collect();
    let all = |values: &[BTreeSet<Value>], is_lenient| {
        (0..test.threads.len()).map(|it| of_thread(test, it, model, values, is_lenient)).collect::<Option<Vec<_>>>()
    };
    // A write may be what makes its own branch taken, so values are gathered from all branches. Each round adds one
    // write to the chains by which they come about.
    for round in 1.. {
        let (paths, known) = (all(&values, true)?, values.clone());
        let writes = |path: &Path| {
            path.events.iter().filter(|event| event.kind == Kind::Write && !event.dependencies.data.is_empty()).count()
        };
        for (event, (value, _)) in paths.iter().flatten().flat_map(|path| path.events.iter().zip(&path.notes)) {
            event.location.filter(|_| event.kind == Kind::Write).map(|location| values[location].insert(*value));
        }
        values.iter().all(|it| it.len() <= MOST_VALUES).then_some(())?;
        let addressed =
            paths.iter().flatten().flat_map(|path| &path.events).any(|event| !event.dependencies.address.is_empty());
        let longest: usize = paths
            .iter()
            .map(|own| {
                own.iter().map(|path| if addressed { path.events.len() } else { writes(path) }).max().unwrap_or(0)
            })
            .sum();
        if values == known || round > longest + 1 {
            break;
        }
    }
    all(&values, false)
}

fn of_thread(
    test: &Test,
    thread: usize,
    model: MemoryModel,
    values: &[BTreeSet<Value>],
    is_lenient: bool,
) -> Option<Vec<Path>> {
    let (mut paths, mut choices) = (Vec::new(), Vec::new());
    for _ in 0..MOST_PATHS {
        let path = Path { registers: test.threads[thread].registers.clone(), ..Path::default() };
        let (taints, control) = Default::default();
        let mut runner =
            Runner { thread, model, values, is_lenient, choices, made: 0, path, taints, control, offset: 0 };
        // As in herd, a run that uses a number as an address is none.
        if runner.run(&test.threads[thread].body).is_some() || is_lenient {
            paths.push(runner.path);
        }
        choices = runner.choices;
        while choices.pop_if(|(taken, count)| *taken + 1 == *count).is_some() {}
        let Some((taken, _)) = choices.last_mut() else { return Some(paths) };
        *taken += 1;
    }
    None
}

fn apply(operator: &str, left: Value, right: Value, locations: usize) -> Option<Value> {
    let truth = |truth: bool| Some(Value::Number(truth.into()));
    let (first, second) = match (operator, left, right) {
        ("=", ..) => return Some(right),
        ("==" | "!=", ..) => return truth((left == right) == (operator == "==")),
        ("&&", ..) => return truth(left != ZERO && right != ZERO),
        ("||", ..) => return truth(left != ZERO || right != ZERO),
        (_, Value::Number(first), Value::Number(second)) => (first, second),
        ("+", Value::Address(start), Value::Number(by)) | ("+", Value::Number(by), Value::Address(start)) => {
            return start.checked_add_signed(by as isize).filter(|&it| it < locations).map(Value::Address);
        }
        // These make a dependency that changes no value.
        ("^" | "-", ..) if left == right => return Some(ZERO),
        ("&" | "*", ZERO, _) | ("&" | "*", _, ZERO) => return Some(ZERO),
        ("|" | "^" | "-", other, ZERO) | ("|" | "^", ZERO, other) => return Some(other),
        _ => return None,
    };
    Some(Value::Number(match operator {
        "+" => first.wrapping_add(second),
        "-" => first.wrapping_sub(second),
        "*" => first.wrapping_mul(second),
        "/" => first.checked_div(second)?,
        "%" => first.checked_rem(second)?,
        "&" => first & second,
        "&~" => first & !second,
        "|" => first | second,
        "^" => first ^ second,
        "<<" => first.checked_shl(second.try_into().ok()?)?,
        ">>" => first.checked_shr(second.try_into().ok()?)?,
        "<" => (first < second).into(),
        ">" => (first > second).into(),
        "<=" => (first <= second).into(),
        _ => (first >= second).into(),
    }))
}

impl Runner<'_> {
    fn choose(&mut self, count: usize) -> usize {
        if self.made == self.choices.len() {
            self.choices.push((0, count));
        }
        self.made += 1;
        self.choices[self.made - 1].0
    }

    fn run(&mut self, statements: &[Statement]) -> Option<()> {
        statements.iter().try_for_each(|statement| match statement {
            Statement::Do(expression, offset) => {
                self.offset = *offset;
                self.evaluate(expression).map(drop)
            }
            Statement::If(condition, offset, sides) => {
                self.offset = *offset;
                let ((value, reads), outer) = (self.evaluate(condition)?, self.control.len());
                let side = if self.is_lenient { self.choose(2) } else { usize::from(value == ZERO) };
                self.control.extend(reads);
                self.run(&sides[side]).map(|()| self.control.truncate(outer))
            }
        })
    }

    fn evaluate(&mut self, expression: &Expression) -> Option<Tainted> {
        Some(match expression {
            Expression::Constant(value) => (*value, Vec::new()),
            Expression::Register(name) => (
                self.path.registers.get(name).copied().unwrap_or(ZERO),
                self.taints.get(name).cloned().unwrap_or_default(),
            ),
            Expression::Dereference(address) => {
                let address = self.evaluate(address)?;
                self.load(&address, Order::Plain, Role::None)?
            }
            Expression::Binary(operator, operands) => {
                let (left, right) = (self.evaluate(&operands[0])?, self.evaluate(&operands[1])?);
                self.combine(operator, &left, &right)?
            }
            Expression::Assign(sides) => {
                let value = self.evaluate(&sides[1])?;
                match &sides[0] {
                    Expression::Dereference(address) => {
                        let address = self.evaluate(address)?;
                        self.add(Kind::Write, Some(&address), &value, Order::Plain, Role::None)?;
                    }
                    Expression::Register(name) => {
                        self.path.registers.insert(name.clone(), value.0);
                        self.taints.insert(name.clone(), value.1.clone());
                    }
                    _ => return None,
                }
                value
            }
            Expression::Call(operation, arguments) => {
                let arguments: Vec<Tainted> = arguments.iter().map(|it| self.evaluate(it)).collect::<Option<_>>()?;
                self.call(*operation, &arguments)?
            }
        })
    }

    fn combine(&self, operator: &str, left: &Tainted, right: &Tainted) -> Option<Tainted> {
        let reads = if operator == "=" { right.1.clone() } else { [&left.1[..], &right.1].concat() };
        Some((apply(operator, left.0, right.0, self.values.len())?, reads))
    }

    /// Returns the event's position.
    fn add(
        &mut self,
        kind: Kind,
        address: Option<&Tainted>,
        value: &Tainted,
        order: Order,
        role: Role,
    ) -> Option<usize> {
        let location = address
            .map(|it| if let Value::Address(location) = it.0 { Some(location) } else { None })
            .map_or(Some(None), |it| it.map(Some))?;
        let address = address.map(|it| it.1.clone()).unwrap_or_default();
        let dependencies = Dependencies { address, data: value.1.clone(), control: self.control.clone() };
        let order = if kind == Kind::Fence { self.model.fence(order) } else { order };
        self.path.events.push(Event { role, dependencies, ..Event::new(self.thread, kind, location, order) });
        self.path.notes.push((value.0, self.offset));
        Some(self.path.events.len() - 1)
    }

    fn fence(&mut self, order: Order, role: Role) -> Option<usize> {
        self.add(Kind::Fence, None, &(ZERO, Vec::new()), order, role)
    }

    fn any_value(&mut self, address: &Tainted) -> Option<Value> {
        let Value::Address(location) = address.0 else { return None };
        let choice = self.choose(self.values[location].len());
        self.values[location].iter().nth(choice).copied()
    }

    fn load(&mut self, address: &Tainted, order: Order, role: Role) -> Option<Tainted> {
        let value = self.any_value(address)?;
        Some((value, vec![self.add(Kind::Read, Some(address), &(value, Vec::new()), order, role)?]))
    }

    /// Reads `old`, and writes what `change` makes of it. Returns both.
    fn update(
        &mut self,
        address: &Tainted,
        old: Value,
        it: Operation,
        change: impl Fn(&Self, &Tainted) -> Option<Tainted>,
    ) -> Option<[Tainted; 2]> {
        let is_fenced = it.order == Order::Sequential && self.model == MemoryModel::Lkmm;
        let order = if is_fenced { Order::Relaxed } else { it.order };
        is_fenced.then(|| self.fence(Order::Sequential, Role::None));
        let read = self.add(Kind::Read, Some(address), &(old, Vec::new()), order.of_read(), it.role)?;
        let old = (old, vec![read]);
        let new = change(self, &old)?;
        let write = self.add(Kind::Write, Some(address), &new, order.of_write(), it.role)?;
        self.path.events[write].source = Some(read);
        is_fenced.then(|| self.fence(Order::Sequential, Role::None));
        Some([old, new])
    }

    /// The same if it `succeeds`, and else only the read. Returns what was read.
    fn attempt(
        &mut self,
        address: &Tainted,
        old: Value,
        it: Operation,
        succeeds: bool,
        new: impl Fn(&Self, &Tainted) -> Option<Tainted>,
    ) -> Option<Tainted> {
        if succeeds {
            return self.update(address, old, it, new).map(|[old, _]| old);
        }
        let role = if it.role == Role::Lock { Role::None } else { Role::FailedUpdate };
        Some((old, vec![self.add(Kind::Read, Some(address), &(old, Vec::new()), it.on_failure, role)?]))
    }

    fn call(&mut self, it: Operation, arguments: &[Tainted]) -> Option<Tainted> {
        let (nothing, one) = ((ZERO, Vec::new()), (Value::Number(1), Vec::new()));
        let truth = |truth: bool, read: Tainted| (Value::Number(truth.into()), read.1);
        match (it.action, arguments) {
            (Action::Fence, _) => self.fence(it.order, it.role).map(|_| nothing),
            (Action::SrcuGracePeriod, [domain]) => {
                self.add(Kind::Fence, Some(domain), &nothing, it.order, it.role).map(|_| nothing)
            }
            (Action::Load, [address]) => self.load(address, it.order, it.role),
            (Action::Unlock, [address]) => {
                self.add(Kind::Write, Some(address), &nothing, it.order, it.role).map(|_| nothing)
            }
            (Action::Store | Action::StoreAndFence, [address, value]) => {
                self.add(Kind::Write, Some(address), value, it.order, it.role)?;
                (it.action == Action::StoreAndFence).then(|| self.fence(Order::Sequential, Role::None));
                Some(nothing)
            }
            (Action::Lock, [address]) => self.update(address, ZERO, it, |_, _| Some(one.clone())).map(|_| nothing),
            (Action::TryLock, [address]) => {
                let old = self.any_value(address)?;
                Some(truth(old == ZERO, self.attempt(address, old, it, old == ZERO, |_, _| Some(one.clone()))?))
            }
            (Action::Update(operator, gives), [address, operand]) => {
                let old = self.any_value(address)?;
                let [old, new] = self.update(address, old, it, |this, old| this.combine(operator, old, operand))?;
                match gives {
                    Gives::Old => Some(old),
                    Gives::New => Some(new),
                    Gives::Test(comparison) => self.combine(comparison, &new, &nothing),
                }
            }
            (Action::CompareExchange, [address, expected, new]) => {
                let old = self.any_value(address)?;
                self.attempt(address, old, it, old == expected.0, |_, _| {
                    Some((new.0, [&new.1[..], &expected.1].concat()))
                })
            }
            (Action::AddUnless, [address, operand, excluded]) => {
                let old = self.any_value(address)?;
                Some(truth(
                    old != excluded.0,
                    self.attempt(address, old, it, old != excluded.0, |this, old| this.combine("+", old, operand))?,
                ))
            }
            (Action::CompareExchangeInPlace { is_weak }, [address, place, new]) => {
                let (expected, old) = (self.load(place, Order::Plain, Role::None)?, self.any_value(address)?);
                let succeeds = old == expected.0 && (!is_weak || self.choose(2) == 0);
                let read = self.attempt(address, old, it, succeeds, |_, _| Some(new.clone()))?;
                (succeeds || self.add(Kind::Write, Some(place), &read, Order::Plain, Role::None).is_some())
                    .then(|| truth(succeeds, read))
            }
            _ => None,
        }
    }
}
