//! Rewrites tokens into text that lang-c parses, and parses as C does.
//!
//! Each construct that lang-c refuses becomes a call of, or a reference to, a name in [`marker`], which the lowering
//! knows. Literals become indices into a table, so that their bytes need not be UTF-8. Every original token keeps its
//! place through [`Rewritten::origins`]; inserted text has none and so counts as part of the token before it.

mod attributes;
mod brackets;
mod nested;
mod statements;
#[cfg(test)]
mod tests;

use std::fmt::Write;
use std::ops::Range;

use super::literal;
use super::outline::{Outline, is_attribute, is_qualifier, is_type_keyword, is_typeof};
use super::token::{Kind, Settings, Token};
use crate::error::Problem;
use crate::ir::Span;

pub mod marker {
    /// The missing operand of `a ?: b`, or the content of `(T){}`.
    pub const OMITTED: &str = "__cverify_omitted";
    /// As operands of `typeof`: `__auto_type` and `__int128`.
    pub const AUTO_TYPE: &str = "__cverify_auto_type";
    pub const INT128: &str = "__cverify_int128";
    /// `*(typeof(REAL)) x` is `__real__ x`: a prefix of the same precedence that can be assigned to.
    pub const REAL: &str = "__cverify_real";
    pub const IMAGINARY: &str = "__cverify_imaginary";
    /// `OPERAND(sizeof(X))` is X, be it a type or an expression.
    pub const OPERAND: &str = "__cverify_operand";
    /// `_Alignof` and `__alignof__`, applied to `sizeof(X)`.
    pub const ALIGNOF: &str = "__cverify_alignof";
    pub const PREFERRED_ALIGNOF: &str = "__cverify_preferred_alignof";
    pub const LOCAL_LABELS: &str = "__cverify_local_labels";
    pub const LABEL_ADDRESS: &str = "__cverify_label_address";
    pub const COMPUTED_GOTO: &str = "__cverify_goto";
    /// `ASM(template, constraint, operand, constraint, operand, ...)`. A clobber has the constraint
    /// `"clobber"`, and a label `"goto"`. A constraint starts with the operand's `[name]`, if it has one.
    pub const ASM: &str = "__cverify_asm";
    /// Starts a declaration that only tells lang-c which parameters hide typedefs.
    pub const PARAMETERS: &str = "__cverify_parameters";
    /// `LOCAL(function, name)` is `function::name` in a property.
    pub const LOCAL: &str = "__cverify_local";
    /// `typeof(BIT_INT(n))` is `_BitInt(n)`, and `typeof(UNQUALIFIED(sizeof(X)))` is `typeof_unqual(X)`.
    pub const BIT_INT: &str = "__cverify_bit_int";
    pub const UNQUALIFIED: &str = "__cverify_unqualified";
    /// Attributes: `constexpr`, and with `sizeof(T)` the `: T` of an enumeration.
    pub const CONSTEXPR: &str = "__cverify_constexpr";
    pub const UNDERLYING: &str = "__cverify_underlying";
    /// The attribute of a declaration after which the body of a nested function follows, as a block.
    pub const NESTED: &str = "__cverify_nested";
    /// Starts a name that is spelled in hexadecimal because it has `$` or letters beyond ASCII.
    pub const ENCODED_NAME: &str = "__cverify_name_";
}

/// The longest chain of operators or `else if`s, each of which costs a level of recursion.
const MAX_CHAIN: usize = 20_000;
/// The deepest nesting of types inside expressions inside types, at each level of which lang-c parses twice.
const MAX_TYPE_NESTING: usize = 12;

/// The kernel asks for this attribute only to refuse a misuse at compile time.
fn is_annotation(attribute: &[u8]) -> bool {
    matches!(attribute, b"nonstring" | b"__nonstring__")
}

#[derive(Clone, Copy)]
pub struct Origin {
    /// Where the token starts in the rewritten text.
    pub offset: u32,
    pub span: Span,
    pub settings: Settings,
}

#[derive(Default)]
pub struct Rewritten {
    pub text: String,
    pub origins: Vec<Origin>,
    /// String and character literals as written.
    pub literals: Vec<Box<[u8]>>,
    pub omissions: Vec<String>,
}

pub fn rewrite(tokens: &[Token]) -> Result<Rewritten, Problem> {
    let converted = brackets::in_gnu_form(tokens)?;
    let tokens = converted.as_deref().unwrap_or(tokens);
    let mut rewriter = Rewriter { outline: Outline::new(tokens)?, out: Rewritten::default(), chain: 0, types: 0 };
    rewriter.sequence(0..tokens.len(), Context::File)?;
    Ok(rewriter.out)
}

#[derive(Clone, Copy, PartialEq)]
enum Context {
    File,
    Block,
    Members,
    /// Parentheses, brackets, initialisers and enumerators.
    Inner,
}

/// Where a token stands in the declaration or statement around it.
#[derive(Clone, Copy, PartialEq)]
enum Standing {
    /// First in a declaration or statement that lies directly in a file or block.
    Item,
    /// First in the body of `if`, `else` or a loop.
    Substatement,
    Within,
    /// After the `=` of an initialiser or assignment.
    Value,
}

struct Rewriter<'a> {
    outline: Outline<'a>,
    out: Rewritten,
    chain: usize,
    types: usize,
}

type Step = Result<(usize, Standing), Problem>;

impl Rewriter<'_> {
    fn insert(&mut self, text: &str) {
        self.out.text.push_str(text);
        self.out.text.push(' ');
    }

    /// Writes `text` in place of a token.
    fn replace(&mut self, index: usize, text: &str) {
        let Token { span, settings, .. } = self.outline.tokens[index];
        self.out.origins.push(Origin { offset: self.out.text.len() as u32, span, settings });
        self.insert(text);
    }

    fn copy(&mut self, index: usize) {
        let token = self.outline.tokens[index];
        match token.kind {
            Kind::String | Kind::Character => {
                let quote = if token.kind == Kind::String { '"' } else { '\'' };
                self.replace(index, &format!("{quote}{}{quote}", self.out.literals.len()));
                self.out.literals.push(token.text.into());
            }
            Kind::Word if token.text.iter().any(|&byte| !byte.is_ascii_alphanumeric() && byte != b'_') => {
                let mut name = marker::ENCODED_NAME.to_string();
                for byte in literal::unescape(token.text, literal::Encoding::Narrow) {
                    let _ = write!(name, "{byte:02x}");
                }
                self.replace(index, &name);
            }
            Kind::Number => self.replace(index, &token.spelling().replace('\'', "")),
            _ => self.replace(index, &token.spelling()),
        }
    }

    fn sequence(&mut self, range: Range<usize>, context: Context) -> Result<(), Problem> {
        let outer_chain = self.chain;
        let mut place = if context == Context::Inner { Standing::Within } else { Standing::Item };
        let mut index = range.start;
        while index < range.end {
            let word = self.outline.text(index);
            let ends_chain = (place == Standing::Item && word != b"else") || word == b",";
            self.chain = if ends_chain { outer_chain } else { self.chain + usize::from(self.extends_chain(index)) };
            if self.chain > MAX_CHAIN {
                let message = format!("more than {MAX_CHAIN} operators or `else if`s in a row, which is the limit");
                return Err(Problem::new(self.outline.span(index), message));
            }
            (index, place) = self.step(index, context, place)?;
        }
        self.chain = outer_chain;
        Ok(())
    }

    fn extends_chain(&self, index: usize) -> bool {
        match self.outline.text(index) {
            b"do" | b"sizeof" | b"case" | b"(" | b"[" => true,
            b";" | b"{" => false,
            _ => self.outline.tokens[index].kind == Kind::Punctuator,
        }
    }

    /// Rewrites the construct at `index`; returns the index after it and the place there.
    fn step(&mut self, index: usize, context: Context, place: Standing) -> Step {
        let (word, next) = (self.outline.text(index), self.outline.text(index + 1));
        let starts = matches!(place, Standing::Item | Standing::Substatement);
        let onward = if place == Standing::Value { Standing::Value } else { Standing::Within };
        match word {
            b"__extension__" | b"__cdecl" | b"__stdcall" | b"__fastcall" | b"__seg_gs" | b"_Nonnull" | b"_Nullable"
            | b"_Nullable_result" | b"_Null_unspecified" => {
                return Ok((index + 1, place));
            }
            b"__declspec" if next == b"(" => return Ok((self.declspec(index)?, place)),
            _ if is_attribute(word) && next == b"(" => return Ok((self.attributes(index)?, place)),
            b";" if place == Standing::Item && context != Context::Block => return Ok((index + 1, place)),
            _ => {}
        }
        if starts && context == Context::Block {
            if let Some(step) = self.statement(index, place)? {
                return Ok(step);
            }
        } else if starts && context == Context::File && matches!(word, b"asm" | b"__asm" | b"__asm__") {
            return Ok((self.file_assembly(index)?, place));
        }
        if let Some(name) = self.implicit_int(index, context, place) {
            self.sequence(index..name, Context::Inner)?;
            self.replace(name, "int");
            return Ok((name, Standing::Within));
        }
        match word {
            b"{" => return self.braces(index, context, place),
            b";" => {
                self.copy(index);
                return Ok((index + 1, if context == Context::Inner { Standing::Within } else { Standing::Item }));
            }
            b"=" => {
                self.copy(index);
                return Ok((index + 1, Standing::Value));
            }
            _ => {}
        }
        Ok((self.phrase(index, context)?, onward))
    }

    /// Rewrites a part of an expression or declaration and returns the index after it.
    fn phrase(&mut self, index: usize, context: Context) -> Result<usize, Problem> {
        let (word, next) = (self.outline.text(index), self.outline.text(index + 1));
        match word {
            b"(" | b"[" => return self.group(index, Context::Inner),
            b"struct" | b"union" | b"enum" => return self.tagged_type(index, context),
            b"?" if next == b":" => self.replace(index, &format!("? {}", marker::OMITTED)),
            b"&&" if self.outline.is_word(index + 1) && self.expects_operand(index) => {
                return self.call(index, marker::LABEL_ADDRESS, index + 2);
            }
            b"_Alignof" => return self.alignment(index, marker::ALIGNOF),
            b"__alignof" | b"__alignof__" => return self.alignment(index, marker::PREFERRED_ALIGNOF),
            b"_BitInt" if next == b"(" => {
                self.replace(index, &format!("typeof( {}", marker::BIT_INT));
                let end = self.group(index + 1, Context::Inner)?;
                self.insert(")");
                return Ok(end);
            }
            b"__typeof_unqual__" | b"__typeof_unqual" if next == b"(" => {
                let end = self.operand(index, &format!("typeof( {}", marker::UNQUALIFIED))?;
                self.insert(")");
                return Ok(end);
            }
            b"__builtin_convertvector" if next == b"(" => return self.type_arguments(index, ""),
            // lang-c reads `typeof(T *)` as a product.
            _ if is_typeof(word) && next == b"(" && self.outline.may_be_typedef(index + 2) => {
                let end = self.operand(index, &format!("typeof( {}", marker::OPERAND))?;
                self.insert(")");
                return Ok(end);
            }
            b"__builtin_types_compatible_p" if next == b"(" => return self.type_arguments(index, "sizeof"),
            b"_Alignas" if next == b"(" && context == Context::Members => return self.member_alignment(index),
            b"sizeof" if next == b"(" && self.outline.text(self.outline.skip(index + 1)) == b"{" => {
                return self.call(index, "sizeof", self.outline.unary_end(index + 1));
            }
            b"__builtin_has_attribute"
                if next == b"(" && is_annotation(self.outline.before(self.outline.partner(index + 1))) =>
            {
                self.replace(index, "0");
                return Ok(self.outline.skip(index + 1));
            }
            b"_Static_assert" if next == b"(" => return self.static_assertion(index),
            b"__auto_type" => self.replace(index, &format!("typeof({})", marker::AUTO_TYPE)),
            b"__int128" | b"__int128_t" => self.replace(index, &format!("typeof({})", marker::INT128)),
            b"__uint128_t" => self.replace(index, &format!("unsigned typeof({})", marker::INT128)),
            b"__thread" => self.replace(index, "_Thread_local"),
            b"__const__" => self.replace(index, "const"),
            b"__float128" => self.replace(index, "_Float128"),
            b"__fp16" => self.replace(index, "_Float16"),
            b"__float80" => self.replace(index, "long double"),
            b"__real" | b"__real__" => self.replace(index, &format!("* (typeof({}))", marker::REAL)),
            b"__imag" | b"__imag__" => self.replace(index, &format!("* (typeof({}))", marker::IMAGINARY)),
            _ => self.copy(index),
        }
        Ok(index + 1)
    }

    fn group(&mut self, open: usize, context: Context) -> Result<usize, Problem> {
        let close = self.outline.partner(open);
        let holds_type = self.outline.before(open) == b"sizeof" && self.outline.may_start_type(open + 1);
        self.copy(open);
        self.nested_type(open, holds_type, |this| this.sequence(open + 1..close, context))?;
        if context == Context::Members && !matches!(self.outline.before(close), b";" | b"{") {
            self.insert(";");
        }
        self.copy(close);
        Ok(close + 1)
    }

    fn nested_type(
        &mut self,
        index: usize,
        counts: bool,
        inside: impl FnOnce(&mut Self) -> Result<(), Problem>,
    ) -> Result<(), Problem> {
        self.types += usize::from(counts);
        if self.types > MAX_TYPE_NESTING {
            let message = format!("types nest more than {MAX_TYPE_NESTING} deep in expressions, which is the limit");
            return Err(Problem::new(self.outline.span(index), message));
        }
        inside(self)?;
        self.types -= usize::from(counts);
        Ok(())
    }

    /// Writes `function(...)` for the token at `index`, around the tokens from there to `end`.
    fn call(&mut self, index: usize, function: &str, end: usize) -> Result<usize, Problem> {
        self.replace(index, &format!("{function}("));
        self.sequence(index + 1..end, Context::Inner)?;
        self.insert(")");
        Ok(end)
    }

    /// Turns `keyword(X)` into `function(sizeof(X))`: `sizeof` takes a type as well as an expression.
    fn operand(&mut self, index: usize, function: &str) -> Result<usize, Problem> {
        let end = self.outline.skip(index + 1);
        self.replace(index, &format!("{function}( sizeof"));
        self.nested_type(index, self.outline.may_start_type(index + 2), |this| {
            this.group(index + 1, Context::Inner).map(drop)
        })?;
        self.insert(")");
        Ok(end)
    }

    /// Like `sizeof`, `__alignof__` needs no parentheses around an expression.
    fn alignment(&mut self, index: usize, function: &str) -> Result<usize, Problem> {
        let (end, group_end) = (self.outline.unary_end(index + 1), self.outline.skip(index + 1));
        let is_type = self.outline.may_start_type(index + 2) && self.outline.text(group_end) != b"{";
        if self.outline.text(index + 1) == b"(" && (is_type || end == group_end) {
            return self.operand(index, function);
        }
        self.nested_type(index, true, |this| this.call(index, &format!("{function}( sizeof"), end).map(drop))?;
        self.insert(")");
        Ok(end)
    }

    /// The second argument is a type, and so is the first if `first` is `sizeof`.
    fn type_arguments(&mut self, index: usize, first: &str) -> Result<usize, Problem> {
        let (comma, close) = (self.outline.find(index + 2, &[b","]), self.outline.partner(index + 1));
        self.copy(index);
        self.nested_type(index, true, |this| {
            this.insert(&format!("( {first}("));
            this.sequence(index + 2..comma, Context::Inner)?;
            this.insert("), sizeof(");
            this.sequence(comma + 1..close, Context::Inner)
        })?;
        self.insert("))");
        Ok(close + 1)
    }

    /// lang-c takes no `_Alignas` on a member, but takes the attribute.
    fn member_alignment(&mut self, index: usize) -> Result<usize, Problem> {
        self.insert("__attribute__((");
        let end = if self.outline.may_start_type(index + 2) {
            self.operand(index, &format!("aligned( {}", marker::ALIGNOF))?
        } else {
            self.call(index, "aligned", self.outline.skip(index + 1))?
        };
        self.insert(if self.outline.may_start_type(index + 2) { ")))" } else { "))" });
        Ok(end)
    }

    fn static_assertion(&mut self, index: usize) -> Result<usize, Problem> {
        let close = self.outline.partner(index + 1);
        self.replace(index, "_Static_assert(");
        self.sequence(index + 2..close, Context::Inner)?;
        self.insert(if self.outline.find(index + 2, &[b","]) == close { ", \"\")" } else { ")" });
        Ok(close + 1)
    }

    /// Whether an operand, not an operator, must stand at `index`.
    fn expects_operand(&self, index: usize) -> bool {
        let outline = &self.outline;
        match outline.before(index) {
            b")" => {
                let open = outline.partner(index - 1);
                let is_applied = outline.is_word(open.wrapping_sub(1)) && outline.before(open) != b"return";
                let last = outline.before(index - 1);
                // A variable may hide the typedef, as in `(node) && node->next`.
                let is_typedef =
                    index == open + 3 && outline.may_be_typedef(open + 1) && outline.may_be_label(index + 1);
                let is_type = last == b"*" || is_type_keyword(last) || is_typedef;
                is_type && !is_applied
            }
            b"]" | b"}" | b"++" | b"--" => false,
            b"return" => true,
            _ => index > 0 && outline.tokens[index - 1].kind == Kind::Punctuator,
        }
    }

    /// lang-c takes a type's attributes only after its body.
    fn tagged_type(&mut self, keyword: usize, context: Context) -> Result<usize, Problem> {
        let tag = self.outline.skip_attributes(keyword + 1);
        let mut end = tag;
        self.copy(keyword);
        if self.outline.is_word(tag) {
            self.copy(tag);
            end += 1;
        }
        let has_type = self.outline.text(keyword) == b"enum"
            && self.outline.text(end) == b":"
            && self.outline.may_start_type(end + 1);
        let underlying = end + 1..if has_type { self.outline.find(end, &[b"{", b";", b","]) } else { end };
        if has_type && self.outline.text(underlying.end) == b"{" {
            end = underlying.end;
        }
        if self.outline.text(end) == b"{" {
            let body = if self.outline.text(keyword) == b"enum" { Context::Inner } else { Context::Members };
            self.nested_type(keyword, context == Context::Inner, |this| this.group(end, body).map(drop))?;
            end = self.outline.skip(end);
            self.sequence(keyword + 1..tag, Context::Inner)?;
            if has_type {
                self.insert(&format!("__attribute__(({}(sizeof(", marker::UNDERLYING));
                self.sequence(underlying, Context::Inner)?;
                self.insert("))))");
            }
        }
        Ok(end)
    }

    fn braces(&mut self, open: usize, context: Context, place: Standing) -> Step {
        let close = self.outline.partner(open);
        if context == Context::File && place != Standing::Value {
            self.copy(open);
            self.hide_typedefs(open);
            self.sequence(open + 1..close, Context::Block)?;
            self.copy(close);
            return Ok((close + 1, Standing::Item));
        }
        if self.outline.before(open) == b"(" {
            return Ok((self.group(open, Context::Block)?, place));
        }
        if self.outline.before(open) == b")" && close == open + 1 {
            self.replace(open, &format!("{{ {} }}", marker::OMITTED));
            return Ok((close + 1, place));
        }
        Ok((self.group(open, Context::Inner)?, place))
    }

    /// lang-c forgets a function's parameters before its body, so those that hide a typedef are declared again there.
    fn hide_typedefs(&mut self, body: usize) {
        if self.outline.before(body) != b")" {
            return;
        }
        for Range { start, end } in self.outline.split(self.outline.partner(body - 1) + 1..body, b",") {
            if let Some(name) = self.outline.declared_name(start, end)
                && self.outline.may_be_typedef(name)
                && (start..name).any(|earlier| !is_qualifier(self.outline.text(earlier)))
            {
                self.insert(&format!("int {},", marker::PARAMETERS));
                self.copy(name);
                self.insert(";");
            }
        }
    }

    /// Where `int` is missing, if a declaration without a type starts at `index`.
    fn implicit_int(&self, index: usize, context: Context, place: Standing) -> Option<usize> {
        let outline = &self.outline;
        let after_header = context == Context::File && outline.text(index) == b"register";
        if (place != Standing::Item && !after_header) || !matches!(context, Context::File | Context::Block) {
            return None;
        }
        let is_specifier = |word: &[u8]| {
            matches!(
                word,
                b"static" | b"extern" | b"typedef" | b"auto" | b"register" | b"const" | b"volatile" | b"inline"
            )
        };
        let mut name = index;
        while is_specifier(outline.text(name)) || (name > index && is_attribute(outline.text(name))) {
            name = if is_specifier(outline.text(name)) { name + 1 } else { outline.skip_attributes(name) };
        }
        let word = outline.text(name);
        let is_new_typedef = outline.before(name) == b"typedef" && outline.text(name + 1) == b";";
        let is_keyword = (outline.may_start_type(name) && !is_new_typedef)
            || is_attribute(word)
            || matches!(word, b"_Static_assert" | b"_Alignas" | b"_Complex" | b"__auto_type")
            || word.starts_with(b"_Float");
        let is_name = outline.is_word(name) && matches!(outline.text(name + 1), b"(" | b";" | b"=" | b"," | b"[");
        let is_declaration = context == Context::File || name > index;
        (is_declaration && (word == b"*" || (is_name && !is_keyword))).then_some(name)
    }
}
