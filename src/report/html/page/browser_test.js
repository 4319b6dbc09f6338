// Drives the page that tests/html_report.rs makes. It runs after the page's own script, and leaves its verdict as the title.

/** @type {(selector: string) => HTMLElement[]} */
const all = (selector) => [...document.querySelectorAll(selector)].filter((element) => element instanceof HTMLElement);

/** @type {(...keys: string[]) => void} */
function press(...keys) {
  for (const key of keys) document.dispatchEvent(new KeyboardEvent("keydown", { key }));
}

/** @type {(condition: boolean, claim: string) => void} */
function expect(condition, claim) {
  if (!condition) throw new Error(claim);
}

/** @type {(selector: string, ...wanted: string[]) => void} */
function expectText(selector, ...wanted) {
  const texts = all(selector).map((element) => element.textContent);
  for (const text of wanted) expect(texts.join("\n").includes(text), `${selector} shows "${text}", not: ${texts}`);
}

function longTrace() {
  expectText("h2", "violated", "assert");
  expectText(".header", "thread 0", "thread 1");
  expectText(".source .failing", "assert(count != 5000)");
  expectText(".values", "count = 5000");
  expect(Number(all(".steps .current .number")[0].textContent) > 10000, "the trace opens at its last step");
  expect(all(".row").length < 300, "only the rows in view are drawn");
  press("Home", "j", "ArrowDown", "k");
  expectText(".position", "Step 2 of");
  press("ArrowRight");
  expectText(".position", "in work");
  all(".source .row")
    .find((row) => row.textContent.includes("count++"))
    ?.click();
  press("j", "j");
  expectText(".source .current", "count++", "count = 2");
}

function sourceStaysText() {
  expectText(".source .comment", "</script><img src=x> <!-- &amp;");
  expect(all("img").length === 0, "no markup comes from the source");
}

function invariantsAndRounds() {
  press("2");
  expectText(".source .invariant", "count++", "count <= 5000");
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
  const [menu] = document.querySelectorAll(".graph select");
  if (menu instanceof HTMLSelectElement) menu.value = "work";
  menu.dispatchEvent(new Event("change"));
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

try {
  for (const test of [longTrace, sourceStaysText, invariantsAndRounds, controlFlow, lassoAndThemes]) test();
  document.title = "passed";
} catch (error) {
  document.title = `${error}`;
}
