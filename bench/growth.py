#!/usr/bin/env python3
"""How the cost of the default checks grows: each program at a large size, against a tenth of it."""
import json
import resource
import subprocess
import sys
import tempfile
from collections.abc import Callable
from pathlib import Path

HEAD = """#include <assert.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>
int __VERIFIER_nondet_int(void);
unsigned __VERIFIER_nondet_uint(void);
char __VERIFIER_nondet_char(void);
"""
ANY = "unsigned x = __VERIFIER_nondet_uint();"
MOST_GROWTH = 30


def each(count: int, line: Callable[[int], str]) -> str:
    return "\n".join(line(index) for index in range(count))


def program(declarations: str, body: str) -> str:
    return f"{HEAD}{declarations}\nint main(void) {{\n{body}\nreturn 0;\n}}\n"


def chain(depth: int, call: Callable[[str], str]) -> str:
    calls = each(depth, lambda i: f"unsigned f{i + 1}(unsigned x) {{ return {call(f'f{i}')}; }}")
    return program(f"unsigned f0(unsigned x) {{ return x & 7; }}\n{calls}", f"{ANY} assert(f{depth}(x) <= 7);")


def functions(count: int) -> str:
    return each(count, lambda i: f"unsigned f{i}(unsigned x) {{ return (x + {i}) & 255; }}")


def counting(threads: int, laps: int) -> str:
    worker = f"""pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER; int count;
void *add(void *unused) {{
  for (int lap = 0; lap < {laps}; lap++) {{ pthread_mutex_lock(&lock); count++; pthread_mutex_unlock(&lock); }}
  return 0;
}}"""
    return program(worker, started(threads, "add", "0") + f"assert(count == {threads * laps});")


def started(threads: int, function: str, argument: str) -> str:
    return f"""pthread_t threads[{threads}];
for (int i = 0; i < {threads}; i++) pthread_create(&threads[i], 0, {function}, {argument});
for (int i = 0; i < {threads}; i++) pthread_join(threads[i], 0);
"""


PROGRAMS: dict[str, tuple[int, Callable[[int], str]]] = {
    "straight lines": (10_000, lambda n: program("", ANY + each(n, lambda i: f"x = x * 3 + {i};") + "assert((x & 1) < 2);")),
    "unused functions": (20_000, lambda n: program(functions(n), f"{ANY} assert(f0(x) < 256);")),
    "branches": (1_000, lambda n: program("", "int y = 0;" + each(n, lambda _: "if (__VERIFIER_nondet_int()) y++;")
                                          + f"assert(y <= {n});")),
    "call chain": (1_000, lambda n: chain(n, lambda f: f"{f}(x + 1)")),
    "globals": (3_000, lambda n: program(each(n, lambda i: f"unsigned g{i};"),
                                         ANY + each(n, lambda i: f"g{i} = x & 7;") + each(n, lambda i: f"assert(g{i} < 8);"))),
    "assertions": (1_000, lambda n: program("", ANY + each(n, lambda i: f"assert(x % {i + 1} <= {i});"))),
    "switch cases": (1_000, lambda n: program("", f"{ANY} int y = 0; switch (x) {{"
                                              + each(n, lambda i: f"case {i}: y = {i}; break;") + f"}} assert(y < {n});")),
    "called functions": (3_000, lambda n: program(functions(n), ANY + each(n, lambda i: f"x = f{i}(x);") + "assert(x < 256);")),
    "calls with fan-out 2": (18, lambda n: chain(n, lambda f: f"{f}({f}(x) + 1)")),
    "function pointers": (300, lambda n: program(
        functions(n) + "\nunsigned (*table[])(unsigned) = {" + each(n, lambda i: f"f{i},") + "};",
        f"{ANY} assert(table[x % {n}](x) < 256);")),
    "malloc calls": (300, lambda n: program("", each(
        n, lambda i: f"int *p{i} = malloc(sizeof(int)); if (!p{i}) return 0; *p{i} = {i}; assert(*p{i} == {i}); free(p{i});"))),
    "strcpy": (6_400, lambda n: program(f"char from[{n}], to[{n}];", f"""
for (int i = 0; i < {n - 1}; i++) from[i] = __VERIFIER_nondet_char();
strcpy(to, from); assert(strlen(to) < {n});""")),
    "constant table": (25_600, lambda n: program(
        "const unsigned char table[] = {" + each(n, lambda i: f"{i * 37 % 200},") + "};", f"{ANY} assert(table[x % {n}] < 200);")),
    "a[i] = i": (10_000, lambda n: program(
        f"int a[{n}];", f"{ANY} for (int i = 0; i < {n}; i++) a[i] = i; x %= {n}; assert(a[x] == (int)x);")),
    "threads under a mutex": (20, lambda n: counting(n, 1)),
    "laps of two threads": (1_000, lambda n: counting(2, n)),
    "threads with a slot each": (20, lambda n: program(
        f"int slots[{n}]; void *fill(void *slot) {{ *(int *)slot = 1; return 0; }}",
        started(n, "fill", "&slots[i]") + "assert(slots[0] == 1);")),
}


def cost(cverify: str, source: str) -> tuple[float, list[str]]:
    """The processor time, and the checks that are not proved."""
    with tempfile.TemporaryDirectory() as folder:
        file = Path(folder, "program.c")
        file.write_text(source)
        before = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])
        run = subprocess.run([cverify, str(file), "--timeout=12", "--format=json"], capture_output=True, check=False)
        seconds = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]) - before
    results = json.loads(run.stdout)["results"] if run.stdout else [{"property": run.stderr.decode(), "verdict": "error"}]
    return seconds, [f"{result['property']} {result['verdict']}" for result in results if result["verdict"] != "holds"]


def main() -> int:
    cverify, *chosen = sys.argv[1:]
    missed = 0
    print(f"{'program':26}{'size':>7}{'a tenth':>10}{'whole':>9}{'growth':>8}")
    for name, (size, source) in PROGRAMS.items():
        if chosen and name not in chosen:
            continue
        (small, _), (large, unproved) = cost(cverify, source(round(size / 10))), cost(cverify, source(size))
        missed += bool(unproved) or large > MOST_GROWTH * small
        print(f"{name:26}{size:7}{small:8.2f} s{large:7.2f} s{large / small:7.0f}x", ", ".join(unproved), flush=True)
    print(f"{missed} are not proved, or grow more than {MOST_GROWTH} times")
    return int(missed > 0)


if __name__ == "__main__":
    raise SystemExit(main())
