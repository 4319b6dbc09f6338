#!/usr/bin/env python3
"""Prints tables/conventions.toml: how the exported functions of a Linux tree report failure.

Two kinds of evidence are weighed: what a function's body can return, by a rough abstract interpretation of its
unpreprocessed text, and what its callers test the result for. A function gets no row if they do not settle it.
"""

import argparse
import re
import textwrap
from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from enum import Enum, Flag, auto
from pathlib import Path

FOLDERS = ["arch/x86", "block", "crypto", "drivers", "fs", "include", "kernel", "lib", "mm", "net", "security", "sound"]
NOISE = re.compile(r"""/\*.*?\*/|//[^\n]*|"(?:\\.|[^"\\\n])*"|'(?:\\.|[^'\\\n])+'""", re.DOTALL)
BODY = re.compile(r"\n\{.*?\n\}", re.DOTALL)
SIGNATURE = re.compile(r"([\w\s*]*?)(\w+)\s*\(")
ANNOTATION = re.compile(r"\b__(?:printf|scanf|(?:re)?alloc_size|must_hold|acquires|releases)\s*\([^()]*\)")
QUALIFIER = re.compile(r"\b(?:static|inline|extern|const|noinline\w*|notrace|asmlinkage|__(?![su]\d)\w+)\b")
EXPORT = re.compile(r"\n(?:ACPI_)?EXPORT_SYMBOL\w*\(\s*(\w+)")
MACRO = re.compile(r"\n#\s*define\s+(\w+)\([^)]*\)([^\n]*)")
DIRECTIVE = re.compile(r"\n#\s*el(?:se|if).*?\n#\s*endif[^\n]*|\n#[^\n]*", re.DOTALL)
CALL = re.compile(r"(?<![\w>.])([a-z_]\w*)\(")
TOKEN = re.compile(r'\w+|""|->|\+\+|--|&&|\|\||(?:<<|>>|[-+*/%&|^<>=!])=?|\S')
ERRNO = re.compile(r"- E[A-Z0-9_]+|- 1")
STATUS_NAME = re.compile(r"(?:\w*_)?(?:r|rc|rv|res|ret|retval|result|e|err|error|status|stat)\d?")
SEARCH = re.compile(r"find|first|next|alloc")
SIGNED_WIDE = {"long", "long int", "long long", "ssize_t", "s64", "loff_t", "ktime_t", "time64_t", "int64_t"}
SIGNED_INT = {"int", "s32", "int32_t", "__s32"}
TRANSPARENT = {"likely", "unlikely", "WARN_ON", "WARN_ON_ONCE", "no_free_ptr", "alloc_hooks", "ERR_CAST", "ERR_PTR"}
OPERATORS = {"+", "-", "*", "/", "%", "&", "|", "^", "<<", ">>"}
COMPARISONS = {"==", "!=", "<", "<=", ">", ">="}


class Kind(Flag):
    """The values that an expression can have."""

    NONE = 0
    ZERO = auto()  # or null
    ERRNO = auto()  # or an ERR_PTR
    VALUE = auto()  # a positive number or an object
    OPAQUE = auto()  # read from memory, or the result of a callback


class Use(Enum):
    """What a caller does with a result."""

    TRUTH = auto()  # tests it against zero or null
    STATUS = auto()  # takes anything but zero for a failure
    SIGN = auto()
    IS_ERR = auto()
    BOTH = auto()  # tests a pointer for null and for an errno
    VALUE = auto()  # computes with it
    UNTESTED = auto()


Tokens = list[str]
State = dict[str, Kind] | None  # None where control does not get to


@dataclass(frozen=True)
class Function:
    name: str
    path: str
    result: str
    body: str


@dataclass
class Tree:
    """What is read from the source. A static function's key has its file, and any other's an empty string."""

    functions: dict[tuple[str, str], Function] = field(default_factory=dict)
    exported: dict[str, Function] = field(default_factory=dict)
    header_bodies: dict[str, list[str]] = field(default_factory=lambda: defaultdict(list))
    uses: dict[str, Counter[Use]] = field(default_factory=lambda: defaultdict(Counter))
    calling_folders: dict[str, set[str]] = field(default_factory=lambda: defaultdict(set))


def clean(source: str) -> str:
    """The text without comments, line continuations and the contents of literals."""
    blanks = {"/": " ", '"': '""', "'": "1"}
    return NOISE.sub(lambda noise: blanks[noise[0][0]], source.replace("\\\n", " "))


def definitions(path: str, text: str) -> Iterator[tuple[Function, bool]]:
    """Each function that is laid out in the kernel's style, and whether it is static."""
    for body in BODY.finditer(text):
        lead = text[max(0, body.start() - 800) : body.start()]
        head = ANNOTATION.sub("", re.split(r"[;}]|\n\s*\n|\n#[^\n]*", lead.rstrip())[-1])
        if signature := SIGNATURE.match(head):
            result = " ".join(QUALIFIER.sub("", signature[1]).split())
            yield Function(signature[2], path, result, body[0]), "static" in signature[1]


def closing(text: str, start: int) -> int:
    """The position after the parenthesis that closes the one before `start`."""
    depth = 1
    for parenthesis in re.compile(r"[()]").finditer(text, start):
        depth += 1 if parenthesis[0] == "(" else -1
        if depth == 0:
            return parenthesis.end()
    return len(text)


def variable_use(variable: str, sequel: str) -> Use:
    """What the text after an assignment does with the variable, until it is assigned again."""
    sequel = re.sub(rf"(?<![\w>.]){re.escape(variable)}(?![\w\[.]|->)", "@", sequel)
    sequel = re.split(r"@ = ", sequel)[0]
    null = re.search(r"!@|@ [=!]= (?:NULL|0\b)|(?:if \(|likely\(|&& |\|\| )@(?:\)| &&| \|\|)|@ \?", sequel)
    error = re.search(r"(?:IS_ERR|PTR_ERR_OR_ZERO)\(@\)", sequel)
    if "IS_ERR_OR_NULL(@)" in sequel or (null and error):
        return Use.BOTH
    if error:
        return Use.IS_ERR
    if re.search(r"@ (?:> 0|<= 0|(?:[<>]=?|[=!]=) (?!0\b|-|NULL)|[-+*/%&|^] |<<|>>)|[-+|]= @|\[@\]", sequel):
        return Use.VALUE
    is_status = STATUS_NAME.fullmatch(variable)
    if re.search(r"@ (?:<|>=) 0", sequel):
        return Use.SIGN if is_status and not re.search(r"\w = @;", sequel) else Use.VALUE
    if null:
        return Use.STATUS if is_status and re.match(r";\s*if \((?:unlikely\()?@(?: != 0)?\)", sequel) else Use.TRUTH
    return Use.UNTESTED


def call_use(body: str, call: re.Match[str]) -> Use | None:
    """What is done with the result of a call, if it is neither dropped nor passed straight on."""
    before = body[max(0, call.start() - 80) : call.start()].rstrip()
    if before.endswith((";", "{", "}", "return", "else", ":")):
        return None
    end = closing(body, call.end())
    after = body[end : end + 400]
    if before.endswith(" =") and (assigned := re.search(r"([\w>.\[\]-]+) =$", before)):
        return variable_use(assigned[1], after) if after.startswith(";") else Use.UNTESTED
    if before.endswith("IS_ERR_OR_NULL("):
        return Use.BOTH
    if before.endswith(("IS_ERR(", "PTR_ERR_OR_ZERO(")):
        return Use.IS_ERR
    if re.match(r" (?:(?:<|>=) 0|[=!]= -)", after):
        return Use.SIGN
    if re.match(r" [=!]= (?:0\b|NULL)|\s*(?:&&|\|\||\?)", after) or before.endswith(("!", "if (", "&&", "||")):
        return Use.VALUE if re.match(r" (?:[<>]|[=!]= (?!0\b|NULL)|& )", after) else Use.TRUTH
    if re.match(r" [-+*/%&|^<>=!]", after) or before.endswith((" +", " -", " *", " /", "+=", " <", " >", "==")):
        return Use.VALUE
    return None if before.endswith(")") else Use.UNTESTED


def read_tree(root: Path) -> Tree:
    tree = Tree()
    callers: list[tuple[str, list[str]]] = []
    for file in sorted(file for folder in FOLDERS for file in (root / folder).rglob("*.[ch]")):
        path = file.relative_to(root).as_posix()
        is_header = file.suffix == ".h"
        if (is_header and not path.startswith(("include/", "arch/x86/include/"))) or "/generated/" in path:
            continue
        text = clean(file.read_text(errors="replace"))
        exports = set(EXPORT.findall(text))
        found = list(definitions(path, text))
        for function, is_static in found:
            if is_header:
                tree.header_bodies[function.name].append(function.body)
                continue
            tree.functions.setdefault((path if is_static else "", function.name), function)
            if function.name in exports:
                tree.exported.setdefault(function.name, function)
        if is_header:
            for name, replacement in MACRO.findall(text):
                tree.header_bodies[name].append(f"{{ return {replacement.strip()}; }}")
        callers.append((path, [function.body for function, _ in found]))
    for path, bodies in callers:
        count_uses(tree, path, bodies)
    credit_wrappers(tree)
    return tree


def count_uses(tree: Tree, path: str, bodies: list[str]) -> None:
    """Each file has one vote for each way in which it uses a function."""
    votes = set()
    for body in bodies:
        for call in CALL.finditer(body):
            if call[1] in tree.exported or call[1] in tree.header_bodies:
                votes.add((call[1], call_use(body, call)))
    for name, use in votes:
        if use:
            tree.uses[name][use] += 1
        if path.startswith("drivers/"):
            tree.calling_folders[name].add(path.rpartition("/")[0])


def credit_wrappers(tree: Tree) -> None:
    """Passes the callers of each inline function and macro on to what it calls, and their votes to what it returns."""
    for name in sorted(tree.header_bodies.keys() - tree.exported.keys()):
        uses, folders = tree.uses[name].copy(), tree.calling_folders[name].copy()
        pending, seen = [(name, True)], {name}
        while pending and folders:
            wrapper, is_returned = pending.pop()
            for body in tree.header_bodies.get(wrapper, []):
                returned = set(re.findall(r"return \(?(?:alloc_hooks\()?(\w+)\([^;?]*\);", body))
                for callee in sorted(set(CALL.findall(body)) - seen):
                    seen.add(callee)
                    if callee not in tree.exported:
                        pending.append((callee, is_returned and callee in returned))
                        continue
                    tree.calling_folders[callee] |= folders
                    if is_returned and callee in returned:
                        tree.uses[callee] += uses


def group_end(tokens: Tokens, start: int) -> int:
    """The index after the bracket that closes the one at `start`."""
    depth = 0
    for index in range(start, len(tokens)):
        depth += (tokens[index] in "([{") - (tokens[index] in ")]}")
        if depth == 0:
            return index + 1
    return len(tokens)


def find(tokens: Tokens, wanted: set[str], start: int = 0) -> int | None:
    """The first index of a wanted token outside all brackets."""
    while start < len(tokens):
        if tokens[start] in wanted:
            return start
        start = group_end(tokens, start)
    return None


def unwrap(tokens: Tokens) -> Tokens:
    """An expression without the parentheses, casts and annotations around it."""
    while len(tokens) > 2:
        start = int(tokens[0] in TRANSPARENT)
        if tokens[start] != "(":
            break
        end = group_end(tokens, start)
        if end == len(tokens):
            tokens = tokens[start + 1 : -1]
        elif start == 0 and (tokens[end - 2] == "*" or tokens[end].isidentifier()):
            tokens = tokens[end:]
        else:
            break
    return tokens


def join(first: State, second: State) -> State:
    if first is None or second is None:
        return second if first is None else first
    return {name: first.get(name, Kind.NONE) | second.get(name, Kind.NONE) for name in first.keys() | second.keys()}


def forget_passed(tokens: Tokens, state: dict[str, Kind]) -> dict[str, Kind]:
    """A variable whose address is an argument can hold anything after the call."""
    passed = re.findall(r"[(,] & (\w+) (?=[,)])", " ".join(tokens))
    return {name: Kind.OPAQUE if name.partition(" ")[0] in passed else kind for name, kind in state.items()}


class Interpreter:
    """Finds what one function can return. It goes through a loop once, and follows only forward jumps."""

    def __init__(self, miner: "Miner", function: Function) -> None:
        self.miner = miner
        self.path = function.path
        self.tokens: Tokens = TOKEN.findall(DIRECTIVE.sub("", function.body))
        self.returned = Kind.NONE
        self.labels: dict[str, State] = {}
        self.switches: list[State] = []
        self.breaks: list[State] = [None]

    def run(self) -> Kind:
        self.statement(0, {})
        return self.returned or Kind.OPAQUE

    def value(self, tokens: Tokens, state: State) -> Kind:
        if state is None:
            return Kind.NONE
        if tokens[:1] == ["ERR_PTR"] and group_end(tokens, 1) == len(tokens):
            return Kind.ERRNO
        tokens = unwrap(tokens)
        text = " ".join(tokens)
        if (question := find(tokens, {"?"})) and (colon := find(tokens, {":"}, question)):
            true, false = self.branch(tokens[:question], state)
            first = tokens[question + 1 : colon] or tokens[:question]
            return self.value(first, true) | self.value(tokens[colon + 1 :], false)
        if text in ("0", "NULL", "false"):
            return Kind.ZERO
        if ERRNO.fullmatch(text):
            return Kind.ERRNO
        if text.startswith("!") or find(tokens, OPERATORS | COMPARISONS | {"&&", "||"}, group_end(tokens, 0)):
            return Kind.ZERO | Kind.VALUE if text.startswith("!") else Kind.VALUE
        if re.match(r'&|""|\d|true$|sizeof |container_of |to_\w+ \(', text):
            return Kind.VALUE
        if len(tokens) > 2 and tokens[1] == "(" and group_end(tokens, 1) == len(tokens):
            return self.miner.result_of(tokens[0], self.path)
        return state.get(text, Kind.OPAQUE)

    def branch(self, tokens: Tokens, state: State) -> tuple[State, State]:
        """The states in which a condition is true and false."""
        tokens = unwrap(tokens)
        if state is None or not tokens:
            return state, state
        if at := find(tokens, {"||"}):
            true, false = self.branch(tokens[:at], state)
            also, false = self.branch(tokens[at + 1 :], false)
            return join(true, also), false
        if at := find(tokens, {"&&"}):
            true, false = self.branch(tokens[:at], state)
            true, also = self.branch(tokens[at + 1 :], true)
            return true, join(false, also)
        if tokens[0] == "!":
            true, false = self.branch(tokens[1:], state)
            return false, true
        subject, test = tokens, "!= 0"
        if at := find(tokens, COMPARISONS):
            subject, test = tokens[:at], " ".join(tokens[at:]).replace("NULL", "0")
        elif tokens[0] in ("IS_ERR", "IS_ERR_OR_NULL"):
            subject, test = tokens[1:], "< 0" if tokens[0] == "IS_ERR" else "<= 0"
        subject = unwrap(subject)
        if subject[1:2] == ["="]:
            state, subject = self.assign(subject, state), subject[:1]
        passing = {
            "== 0": Kind.ZERO,
            "!= 0": Kind.ERRNO | Kind.VALUE,
            "< 0": Kind.ERRNO,
            "<= 0": Kind.ERRNO | Kind.ZERO,
            "> 0": Kind.VALUE,
            ">= 0": Kind.ZERO | Kind.VALUE,
        }.get(test)
        if passing is None:
            return state, state
        name = " ".join(subject)
        known = state.get(name, Kind.OPAQUE)

        def narrowed(allowed: Kind) -> Kind:
            if Kind.OPAQUE not in known:
                return known & allowed
            return allowed if allowed in (Kind.ZERO, Kind.ERRNO) else known & (allowed | Kind.OPAQUE)

        return state | {name: narrowed(passing)}, state | {name: narrowed(~passing & ~Kind.OPAQUE)}

    def assign(self, tokens: Tokens, state: dict[str, Kind]) -> dict[str, Kind]:
        """The state after an expression statement or a declaration."""
        if comma := find(tokens, {","}):
            return self.assign(tokens[comma + 1 :], self.assign(tokens[:comma], state))
        if at := find(tokens, {"=", "|="}):
            target = tokens[:at]
            if "__free" in target:
                target = target[: target.index("__free")]
            name = " ".join(target if find(target, {"->", ".", "["}) else target[-1:])
            kept = state.get(name, Kind.NONE) if tokens[at] == "|=" else Kind.NONE
            return state | {name: kept | self.value(tokens[at + 1 :], state)}
        if (at := find(tokens, {"++", "--", "+=", "-=", "*=", "/=", "&=", "<<=", ">>="})) is not None:
            return state | {" ".join(tokens[:at] or tokens[1:]): Kind.VALUE}
        return state

    def statement(self, at: int, state: State) -> tuple[int, State]:
        """Runs the statement at an index, and gives the index and the state after it."""
        tokens = self.tokens
        if at + 1 >= len(tokens) or tokens[at] == "}":
            return at, state
        word = tokens[at]
        if word == "{":
            at += 1
            while at + 1 < len(tokens) and tokens[at] != "}":
                at, state = self.statement(at, state)
            return at + 1, state
        if word in ("case", "default") and self.switches:
            return (find(tokens, {":"}, at) or at) + 1, join(state, self.switches[-1])
        if tokens[at + 1] == ":":
            return at + 2, join(state, self.labels.get(word))
        if word == "do":
            return self.loop(at + 1, state, None)
        end = group_end(tokens, at + 1)
        has_head = word != "return" and tokens[at + 1] == "(" and end < len(tokens)
        if has_head and (word == "if" or tokens[end] == "{" or tokens[end].isidentifier()):
            return self.compound(word, tokens[at + 2 : end - 1], end, state)
        end = find(tokens, {";"}, at) or len(tokens)
        if word in ("return", "return_ptr"):
            self.returned |= self.value(tokens[at + 1 : end], state)
        elif word == "goto":
            self.labels[tokens[at + 1]] = join(state, self.labels.get(tokens[at + 1]))
        elif word in ("break", "continue"):
            self.breaks[-1] = join(self.breaks[-1], state)
        elif state is not None:
            return end + 1, self.assign(tokens[at:end], forget_passed(tokens[at:end], state))
        return end + 1, None

    def compound(self, word: str, head: Tokens, at: int, state: State) -> tuple[int, State]:
        if state is not None:
            state = forget_passed(head, state)
        if word == "if":
            true, false = self.branch(head, state)
            at, true = self.statement(at, true)
            if self.tokens[at : at + 1] == ["else"]:
                at, false = self.statement(at + 1, false)
            return at, join(true, false)
        if word == "switch":
            self.switches.append(state)
            at, after = self.loop(at, None, state)
            self.switches.pop()
            return at, after
        if word == "for" and state is not None:
            counters = re.findall(r"(\w+) (?:\+\+|--|\+=)|\+\+ (\w+)", " ".join(head))
            state = state | {first or second: Kind.ZERO | Kind.VALUE for first, second in counters}
        elif "for_each" in word and state is not None:
            state = state | dict.fromkeys(state.keys() & set(head), Kind.OPAQUE)
        return self.loop(at, state, state)

    def loop(self, at: int, entering: State, skipping: State) -> tuple[int, State]:
        self.breaks.append(skipping)
        at, state = self.statement(at, entering)
        return at, join(state, self.breaks.pop())


class Miner:
    def __init__(self, tree: Tree) -> None:
        self.tree = tree
        self.results: dict[Function, Kind] = {}

    def body_result(self, function: Function) -> Kind:
        if function not in self.results:
            self.results[function] = Kind.OPAQUE  # for recursive calls
            self.results[function] = Interpreter(self, function).run()
        return self.results[function]

    def result_of(self, name: str, path: str) -> Kind:
        """What a call from a file gives."""
        if name in ("PTR_ERR", "dev_err_probe", "dev_err_ptr_probe", "dev_err_cast_probe", "IOMEM_ERR_PTR"):
            return Kind.ERRNO
        if name == "PTR_ERR_OR_ZERO":
            return Kind.ERRNO | Kind.ZERO
        if re.fullmatch(r"(?:devm_)?(?:kv?|v)(?:[mzc]alloc|memdup|strdup)(?:_array|_node)*", name):
            return Kind.ZERO | Kind.VALUE
        if function := self.tree.functions.get((path, name)):
            return self.body_result(function)
        if function := self.tree.exported.get(name):
            settled = {
                "null": Kind.ZERO | Kind.VALUE,
                "error": Kind.ERRNO | Kind.VALUE,
                "status": Kind.ZERO | Kind.ERRNO,
                "count": Kind.ZERO | Kind.ERRNO | Kind.VALUE,
            }
            return settled.get(self.convention(function) or "", self.body_result(function))
        if function := self.tree.functions.get(("", name)):
            return self.body_result(function)
        if bodies := self.tree.header_bodies.get(name):
            # The longest is seldom the stub for a disabled option.
            return self.body_result(Function(name, "", "", max(bodies, key=len)))
        return Kind.OPAQUE

    def convention(self, function: Function) -> str | None:
        uses = self.tree.uses[function.name]
        if "*" in function.result:
            # A `void *` is as a rule the caller's own data, and no object of the kernel's.
            is_getter = "void" not in function.result and not SEARCH.search(function.name)
            return pointer_convention(self.body_result(function), uses, is_getter=is_getter)
        if function.result not in SIGNED_INT | SIGNED_WIDE:
            return None
        body = self.body_result(function)
        if "\n#" in function.body:
            body |= Kind.ERRNO  # A branch that is not read may fail.
        convention = integer_convention(body, uses)
        is_length = function.result in SIGNED_WIDE and convention == "status" and body & (Kind.VALUE | Kind.OPAQUE)
        return "count" if is_length else convention


def pointer_convention(body: Kind, uses: Counter[Use], *, is_getter: bool) -> str | None:
    null, error, both = uses[Use.TRUTH] + uses[Use.STATUS], uses[Use.IS_ERR], uses[Use.BOTH]
    tests = null + error + both
    if body == Kind.VALUE and 2 * tests <= uses[Use.UNTESTED]:
        return "valid"
    if is_getter and not tests and uses[Use.UNTESTED] and not body & (Kind.ZERO | Kind.ERRNO):
        return "valid"
    if tests < uses[Use.UNTESTED] + uses[Use.VALUE]:
        return None  # It fails only for arguments that most callers know they do not give.
    can_be_null, can_be_error = Kind.ZERO in body, Kind.ERRNO in body
    if Kind.OPAQUE in body or not (can_be_null or can_be_error):
        can_be_null |= null + both > error
        can_be_error |= error + both > null
    if not (can_be_null and can_be_error):
        return "null" if can_be_null and null >= error else "error" if can_be_error and error >= null else None
    if 4 * (null + both) < tests:
        return "error"
    return "null" if 4 * (error + both) < tests else "optional"


def integer_convention(body: Kind, uses: Counter[Use]) -> str:
    if body == Kind.ZERO and not uses[Use.VALUE]:
        return "zero"
    if not body & (Kind.VALUE | Kind.OPAQUE):
        return "status"
    as_status, as_value = uses[Use.STATUS], uses[Use.VALUE]
    if Kind.VALUE in body:
        is_status = as_status > 2 * as_value + uses[Use.SIGN] and bool(body & (Kind.ERRNO | Kind.OPAQUE))
    elif body & (Kind.ERRNO | Kind.ZERO):
        is_status = 2 * as_value <= 2 * as_status + uses[Use.SIGN]
    else:
        is_status = as_value + uses[Use.UNTESTED] + uses[Use.TRUTH] <= as_status + uses[Use.SIGN]
    if is_status:
        return "status"
    return "count" if Kind.ERRNO in body or uses[Use.SIGN] else "any"


def table(tree: Tree) -> str:
    miner = Miner(tree)
    rows = defaultdict(list)
    for name, function in sorted(tree.exported.items()):
        if tree.calling_folders[name] - {function.path.rpartition("/")[0]}:
            default = "status" if function.result in SIGNED_INT else "count"
            if (convention := miner.convention(function)) not in (None, default):
                rows[str(convention)].append(name)
    text = "version = 1\n# How exported functions report failure. Generated by mine_conventions.py: do not edit.\n"
    for convention, names in sorted(rows.items()):
        listed = textwrap.fill(" ".join(names), 120)
        text += f'\n[[function]]\nreturns = "{convention}"\nnames = """\n{listed}\n"""\n'
    return text


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("tree", type=Path, help="the root of a Linux source tree")
    print(table(read_tree(parser.parse_args().tree)), end="")


if __name__ == "__main__":
    main()
