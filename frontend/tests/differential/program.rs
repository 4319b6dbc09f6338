//! Generates a program whose behaviour is defined once signed arithmetic wraps.
//!
//! Every variable is initialised, indices are reduced to their range, and expressions have no side effects. A pointer
//! that can be assigned always points at a global; only constant pointers lead to locals and to the heap.

use crate::types::{SPAN, Type};

/// Something that can be assigned or have its address taken.
#[derive(Clone)]
pub struct Place {
    pub text: String,
    pub ty: Type,
    /// It lives as long as the program.
    pub lasts: bool,
}

#[derive(Clone)]
pub struct Function {
    pub name: String,
    pub parameters: Vec<Type>,
    pub result: Type,
}

#[derive(Default)]
pub struct Generator {
    pub rng: fastrand::Rng,
    seed: u64,
    names: usize,
    /// Types and globals.
    pub declarations: String,
    pub records: Vec<Type>,
    pub globals: Vec<Place>,
    pub locals: Vec<Place>,
    pub functions: Vec<Function>,
}

/// Defines `void run{seed}(void)`, which hands values to `mix`. All its names hold the seed.
pub fn generate(seed: u64) -> String {
    let mut generator = Generator { rng: fastrand::Rng::with_seed(seed), seed, ..Generator::default() };
    (0..generator.rng.usize(1..4)).for_each(|_| generator.define_record());
    generator.global(&Type::Integer("int"));
    for _ in 0..generator.rng.usize(2..7) {
        let ty = generator.any_type();
        generator.global(&ty);
    }
    let functions: String = (0..generator.rng.usize(..4)).map(|_| generator.function()).collect();
    let body = generator.block(3, 10);
    let observed: String =
        (0..12).map(|_| format!("mix({});\n", generator.place(Type::is_integer).unwrap().text)).collect();
    format!("{}{functions}void run{seed}(void) {{\n{body}{observed}}}\n", generator.declarations)
}

impl Generator {
    pub fn pick<T: Clone>(&mut self, choices: &[T]) -> T {
        choices[self.rng.usize(..choices.len())].clone()
    }

    pub fn name(&mut self, kind: &str) -> String {
        self.names += 1;
        format!("{kind}{}_{}", self.seed, self.names)
    }

    pub fn global(&mut self, ty: &Type) -> String {
        let (name, value) = (self.name("global"), self.initialiser(ty, true));
        self.declarations += &format!("static {} = {value};\n", ty.declare(&name));
        self.globals.push(Place { text: name.clone(), ty: ty.clone(), lasts: true });
        name
    }

    /// A global of this type: an old one, or now and then a new one.
    pub fn some_global(&mut self, ty: &Type) -> String {
        let known: Vec<_> = self.globals.iter().filter(|global| global.ty == *ty).map(|it| it.text.clone()).collect();
        if known.is_empty() || (known.len() < 3 && self.rng.bool()) { self.global(ty) } else { self.pick(&known) }
    }

    pub fn initialiser(&mut self, ty: &Type, constant: bool) -> String {
        let parts = match ty {
            Type::Array(element, length) if element.is_integer() => {
                vec![Type::clone(element); self.rng.usize(1..=*length)]
            }
            Type::Array(element, length) => vec![Type::clone(element); *length],
            Type::Record(record) if record.is_union() => record.members[..1].to_vec(),
            Type::Record(record) => record.members.clone(),
            _ if !constant => return self.value(ty, true),
            Type::Pointer(target) => return format!("&{}", self.some_global(target)),
            Type::PointerToMany(element) => {
                return format!(
                    "{} + {}",
                    self.some_global(&Type::Array(element.clone(), SPAN + 1)),
                    self.rng.usize(..2)
                );
            }
            _ => return self.literal(),
        };
        let parts: Vec<_> = parts.iter().map(|part| self.initialiser(part, constant || parts.len() > 5)).collect();
        format!("{{{}}}", parts.join(", "))
    }

    /// Its first parameter bounds its recursion.
    fn function(&mut self) -> String {
        let (result, parameters) = (self.passable_type(), (0..3).map(|_| self.passable_type()).collect());
        let function = Function { name: self.name("function"), parameters, result };
        let mut declared = vec!["int depth".to_string()];
        for ty in &function.parameters {
            declared.push(self.constant_if_pointer(ty));
        }
        let mut body = self.block(2, 4);
        if self.rng.usize(..3) == 0 {
            body += &format!("if (depth > 0) {{\n{}}}\n", self.call(&function, "depth - 1"));
        }
        let result = self.value(&function.result, true);
        let head = function.result.declare(&format!("{}({})", function.name, declared.join(", ")));
        self.locals.clear();
        self.functions.push(function);
        format!("static {head} {{\n{body}return {result};\n}}\n")
    }

    /// Declares a local. If it is a pointer, only its target is offered, so that it may point at what does not last.
    pub fn constant_if_pointer(&mut self, ty: &Type) -> String {
        let name = self.name("local");
        let (text, offered) = match ty {
            Type::Pointer(target) => (format!("(*{name})"), Type::clone(target)),
            Type::PointerToMany(element) => {
                let array = Type::Array(element.clone(), SPAN);
                let whole = format!("(*({}){name})", Type::Pointer(array.clone().into()).declare(""));
                if self.rng.bool() {
                    (whole, array)
                } else {
                    (format!("{name}[{}]", self.rng.usize(..SPAN)), Type::clone(element))
                }
            }
            _ => (name.clone(), ty.clone()),
        };
        self.locals.push(Place { text, ty: offered, lasts: false });
        ty.declare(&name)
    }
}
