// Drives the pages that tests/html_report makes. It runs after a page's own script, and logs its verdict.

/** @type {{ test: string, next: string | null, expected: Record<string, Record<string, string | null>>[] }} */
const task = JSON.parse(document.getElementById("task")?.textContent ?? "");

/** @type {(selector: string) => HTMLElement[]} */
const all = (selector) => [...document.querySelectorAll(selector)].filter((element) => element instanceof HTMLElement);
const one = (/** @type {string} */ selector) => all(selector)[0];
const texts = (/** @type {string} */ selector) => [...document.querySelectorAll(selector)].map((it) => it.textContent);
const pause = () => new Promise((resume) => setTimeout(resume, 300));

/** @type {(...keys: string[]) => void} */
function press(...keys) {
  for (const key of keys) document.dispatchEvent(new KeyboardEvent("keydown", { key }));
}

/** @type {(selector: string, text: string) => void} */
function click(selector, text) {
  const element = all(selector).find((it) => it.textContent.includes(text));
  expect(element !== undefined, `${selector} has "${text}", not: ${texts(selector)}`);
  element?.click();
}

/** @type {(selector: string, text: string) => void} */
function choose(selector, text) {
  const menu = one(selector);
  if (menu instanceof HTMLSelectElement)
    menu.selectedIndex = [...menu.options].findIndex((it) => it.text.includes(text));
  menu.dispatchEvent(new Event("change"));
}

/** @type {(condition: boolean, claim: string) => void} */
function expect(condition, claim) {
  if (!condition) throw new Error(claim);
}

/** @type {(selector: string, ...wanted: string[]) => void} */
function expectText(selector, ...wanted) {
  const shown = texts(selector).join(" | ");
  for (const text of wanted) expect(shown.includes(text), `${selector} shows "${text}", not: ${shown}`);
}

/** @type {(selector: string, ...wanted: string[]) => void} */
function expectExactly(selector, ...wanted) {
  expect(`${texts(selector)}` === `${wanted}`, `${selector} shows just ${wanted}, not: ${texts(selector)}`);
}

/** @type {(element: Element) => boolean} */
function isInWindow(element) {
  const { top, bottom } = element.getBoundingClientRect();
  return top >= 0 && bottom <= innerHeight;
}

function longTrace() {
  expectText("h2", "violated", "assert");
  expectText(".header", "T0 main", "T1 work");
  expectText(".source .failing", "assert(count != 5000)");
  expectText(".values", "count = 5000");
  expect(Number(all(".steps .current .number")[0].textContent) > 10000, "the trace opens at its last step");
  expect(all(".row").length < 300, "only the rows in view are drawn");
  press("Home", "j", "j", "ArrowDown", "k");
  expectText(".position", "Step 2 of");
  press("ArrowRight");
  expectText(".position", "in work");
  all(".source .line")
    .find((row) => row.textContent.includes("count++"))
    ?.click();
  press("j", "j");
  expectText(".source .current", "count++");
  expect(one(".source .current").title === "count = 2", "the line has the step's effect");
}

function sourceStaysText() {
  expectText(".source .comment", "</script><img src=x> <!-- &amp;");
  expect(all("img").length === 0, "no markup comes from the source");
}

function invariantsAndRounds() {
  press("2");
  expectText(".source .invariant", "count++");
  expect(one(".source .invariant").title === "count <= 5000", "the line has its invariant");
  press("3", "End");
  expectText(".position", "Round 200 of 200", "spurious", "1 added, 0 removed");
  expectText(".details", "count < 199", "count < 0");
  expectText(".source .conflict", "count++");
  expectText(".program .added", "bool b199;");
  all(".timeline button")[6].click();
  expectText(".program .added", "bool b6;");
}

function controlFlow() {
  press("4");
  choose(".graph select", "work");
  expectText(".canvas", "count++");
  expect(document.querySelectorAll(".edge.back").length === 1, "the loop has one back edge");
}

function lassoAndThemes() {
  press("]", "l");
  expectText("h2", "termination");
  expectText(".finding", "repeat for ever");
  expectText(".steps .current.loop", "↻");
  const before = getComputedStyle(document.body).backgroundColor;
  press("t");
  expect(getComputedStyle(document.body).backgroundColor !== before, "the theme changes");
}

/** A test that returns true has reloaded the page, and runs again. @type {Record<string, () => unknown>} */
const tests = {
  large() {
    for (const part of [longTrace, sourceStaysText, invariantsAndRounds, controlFlow, lassoAndThemes]) part();
  },

  async addresses() {
    if (!sessionStorage.getItem("reloaded")) {
      choose("header select", "Site 2");
      press("Home", "j", "j", "t");
      click(".tabs button", "Control flow");
      click(".tabs button", "Counterexample");
      expectText(".position", "Step 2 of");
      await pause();
      sessionStorage.setItem("reloaded", document.documentElement.style.colorScheme);
      location.reload();
      return true;
    }
    expect(location.hash.includes("site=2") && location.hash.includes("step=2"), `the address is not ${location.hash}`);
    expectText(".position", "Step 2 of");
    expectText("header option:checked", "Site 2");
    expect(document.documentElement.style.colorScheme === sessionStorage.getItem("reloaded"), "the theme is kept");
    history.back();
    await pause();
    expectText(".tabs [aria-current]", "Control flow");
    location.hash = "#result=1&site=1&view=trace&step=1";
    await pause();
    expectText(".position", "Step 1 of");
    expectText("header option:checked", "Site 1");
  },

  headingFollowsSite() {
    one("header select").focus();
    choose("header select", "sites.c:4");
    expectText(".reason", "null");
    choose("header select", "sites.c:6");
    expect(!one(".reason").textContent.includes("null"), "the heading is that of the second site");
    expect(document.activeElement === one("header select"), "the menu keeps the focus");
    click(".tabs button", "Control flow");
    expectText(".canvas .visited", "return *cell");
    expectText("nav .command", "cverify sites.c --check memory -DUNUSED=7");
    click(".tabs button", "Assumptions");
    expectText(".run", "-DUNUSED=7", "cverify 0.", "UTC");
  },

  inputsAndSites() {
    expect(all("header option").length === 2, "each assertion is one site");
    choose("header select", "inputs.c:8");
    expectText(".inputs", "offset = -5", "unset = 7", String.raw`line[0..2] = "{\"a"`);
    press("Home", "j", "j", "j");
    expectText(".locals", "unset = ?");
    const line = all(".source .line")[3];
    getSelection()?.selectAllChildren(line);
    line.click();
    press("j");
    expect(`${getSelection()}`.includes("int unset"), "a selection outlives a click and a step");
  },

  framesAndRace() {
    expectText(".reason", "data race on account->balance");
    expect(all(".steps .failing").length === 2 && all(".reason a").length === 2, "both sides are marked and linked");
    expectExactly(".locals li", "amount = 5", "cents = 500", "own = block(account)", "shared = block(account)");
    const last = one(".position").textContent;
    press("n");
    expectExactly(".position", last);
    press("Home");
    expectExactly(".globals li", "fee = 3");
    click(".source .line", "amount = amount * 100");
    expectExactly(".locals li", "amount = 500");
    expectText(".caller", "Called from pay", "amount = 5");
    expect(!texts(".caller li").includes("amount = 500"), "the caller keeps its own amount");
  },

  locksByName() {
    expectExactly(".locks li", "dev->io by thread 0");
    click(".source .line", "spin_lock(&dev->lock)");
    expectExactly(".locks li", "dev->io by thread 0", "dev->lock by thread 0");
    click(".source .line", "read_unlock");
    expectExactly(".locks li", "table by thread 0 for reading");
    expect(!/nondet|__cverify/.test(one("main").textContent), "no internal name is shown");
    click(".tabs button", "Overview");
    expectText("tr", "init_modulefailsproved", "never_callednever runs");
    expect(all(".source .violated").length === 1, "the failing line is coloured");
  },

  locksThroughPointers() {
    expectText(".locks", "rx by thread", "tx by thread");
  },

  stateAfterGap() {
    expectText(".finding", "steps are left out");
    expectExactly(".locks li", "guard by thread 0");
    expectText(".globals", "middle = 42");
  },

  net() {
    expectExactly(".marking li", "spare = 5", "done = 1");
    expectExactly(".transition.active .name", "receive");
    expectExactly(".place .tokens", "", "", "●");
    press("Home");
    expectExactly(".marking li", "ready = 2", "spare = 5");
    press("j");
    expectExactly(".place .tokens", "●", "●", "");
    expect(!/thread|Globals|Over|Switch/.test(one("main").textContent), "the words are those of nets");
  },

  netThatStops() {
    expectText(".finding", "After step 3, the dead marking stays for ever");
    expect(all(".loop").length === 0, "no firing repeats");
  },

  programThatStops() {
    expectText(".finding", "nothing moves");
    expect(all(".loop").length === 0 && !one(".steps .current").textContent.includes("main("), "main does not restart");
  },

  unknownInTime() {
    expectText(".reason", "time limit was reached (2 s)");
    expectText(".advice", "cverify collatz.c --check assert --timeout 20");
    expectText(".obstacles", "collatz.c:", "loop");
    expect(all(".progress li").length > 1, "each engine says how far it got");
  },

  unknownAtBound() {
    expectText(".advice", "--engine bmc --bound 50", "let all engines try");
  },

  lastRound() {
    click(".tabs button", "Refinement");
    expect(
      !one(".position").textContent.includes("spurious") || all(".source .visited").length > 0,
      "a spurious path is shown",
    );
    press("End");
    expectText(".position", "real counterexample");
    expect(one(".timeline [aria-current]").className === "violated", "the last round has the verdict's colour");
    expect(all(".source .visited").length > 0 && !one(".details").textContent.includes("Ranking"), "it shows the loop");
  },

  earlyReturn() {
    expect(all(".source .failing").length === 2, "both lines of the race are marked");
    expectText(".globals", "fill = ");
    click(".tabs button", "Control flow");
    choose(".graph select", "ring_read");
    expectText(".canvas", "exit");
    expect(document.querySelectorAll(".canvas .edge").length >= 3, "the early return is an edge to the exit");
  },

  warning() {
    expectText(".warning", "about the initial state alone");
  },

  executionGraph() {
    click(".tabs button", "Execution graph");
    expectText(".critical", "rf", "fr", "po");
    expectText(".block", "write", "read", "(relaxed)");
  },

  driver() {
    expect(isInWindow(one(".locks li")), `the locks are within the window's ${innerHeight} pixels`);
    expectText(".locks", "box->lock");
    expect(all(".source .line").length > 240, "the browser can find every line");
    click(".source .line", "= container_of(");
    expectText(".steps", "the kernel calls mailbox_open");
    press("End");
    expect(!/__min|unnamed|heap\d/.test(one(".trace").textContent), "no internal name is shown");
    click(".tabs button", "Overview");
    expectText("tr", "Callbacks", "mailbox_readfails");
  },

  async narrowWindow() {
    await pause();
    expect(innerWidth < 900 && scrollY === 0, "the page has not scrolled");
    expect(document.documentElement.scrollWidth <= innerWidth, "it is no wider than the window");
    press("k", "]");
    expect(scrollY === 0 && isInWindow(one("h2")) && isInWindow(one(".results")), "the verdict stays in view");
  },

  valuesAreTheInterpreters() {
    let compared = 0;
    press("Home");
    for (const [index, step] of task.expected.entries()) {
      press("j");
      for (const part of ["globals", "locals"]) {
        for (const [name, value] of texts(`.${part} li`).map((text) => text.split(" = "))) {
          const wanted = step[part][name];
          if (value === "?" || !wanted) continue;
          expect(value === wanted, `at step ${index + 1} ${name} is ${wanted}, not ${value}`);
          compared++;
        }
      }
    }
    expect(compared > 0, "some value was compared");
  },
};

// The faults of the earlier pages come in the query.
const faults = new URLSearchParams(location.search);
let hasReloaded;
try {
  hasReloaded = await tests[task.test]();
} catch (error) {
  faults.append("fault", `${location.pathname.split("/").pop()} ${task.test}: ${`${error}`.slice(0, 600)}`);
}
if (task.next && !hasReloaded) location.assign(`${task.next}?${faults}`);
if (!task.next) console.log(`VERDICT ${faults.getAll("fault").join("; ").replaceAll("\n", " ") || "passed"} END`);

export {};
