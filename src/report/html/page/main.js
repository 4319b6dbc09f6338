import { button, figures, html, section } from "./dom.js";
import { GraphPanel } from "./graph.js";
import { RoundsPanel } from "./rounds.js";
import { Source } from "./source.js";
import { TracePanel } from "./trace.js";

/** @type {ReportData} */
const report = JSON.parse(document.getElementById("data")?.textContent ?? "");
const source = new Source(report.files);
const heading = html("header");
const tabs = html("div", "tabs");
const panes = html("div", "panes");
/** @type {Record<string, () => void>} */
let keys = {};
let shownResult = 0;

/** @type {(invariants: Result["invariants"]) => Panel} */
function invariantsPanel(invariants) {
  const byLine = Map.groupBy(invariants, ([place]) => `${place}`);
  const links = invariants.map(([place, text]) => source.link(place, text));
  const list = html("div", "details whole", section("What holds whenever a run is about to execute the line", links));
  const open = () => {
    source.mark = (place) => {
      const texts = byLine.get(`${place}`)?.map(([, text]) => text);
      return texts && { classes: "invariant", note: texts.join("; ") };
    };
    source.show(invariants[0][0]);
  };
  return { element: html("div", "pane", list), open, keys: {} };
}

/** @type {(sites: Sites) => Panel} */
function sitesPanel({ proved, open }) {
  const byLine = new Map(open.map(([place, what]) => [`${place}`, what]));
  const links = open.map(([place, what]) => source.link(place, what));
  const title = `${proved} of ${proved + open.length} sites are proved. Not ruled out:`;
  const show = () => {
    source.mark = (place) => {
      const note = byLine.get(`${place}`);
      return note === undefined ? undefined : { classes: "invariant", note };
    };
    source.show(open[0][0]);
  };
  return { element: html("div", "pane", html("div", "details whole", section(title, links))), open: show, keys: {} };
}

/** @returns {Panel} */
function assumptionsPanel() {
  const list = section("Every verdict takes these for granted", report.assumptions) || "No assumption was made.";
  return {
    element: html("div", "pane", html("div", "details whole prose", list, section("Never run", report.not_run))),
    open: () => source.show(),
    keys: {},
  };
}

/** @type {(buttons: HTMLElement[], index: number) => void} */
function markCurrent(buttons, index) {
  for (const [at, element] of buttons.entries()) element.ariaCurrent = at === index ? "true" : null;
}

/** @param {number} index */
function showResult(index) {
  shownResult = index;
  const result = report.results[index];
  const { traces, rounds, invariants, sites } = result;
  markCurrent(resultButtons, index);
  heading.replaceChildren(
    html("h2", "", html("span", `badge ${result.verdict}`, result.verdict), html("code", "", result.property)),
    result.reason ? html("p", "reason", result.reason) : "",
    ...result.notes.map((note) => html("p", "reason", note)),
    ...result.warnings.map((warning) => html("p", "warning", `Warning: ${warning}`)),
    html(
      "p",
      "muted",
      [result.engine, result.evidence, figures(result.statistics, result.seconds)].filter(Boolean).join(" · "),
    ),
  );
  /** @type {[title: string, exists: boolean, make: () => Panel][]} */
  const all = [
    [
      result.verdict === "holds" ? "Witness" : "Counterexample",
      traces.length > 0,
      () => new TracePanel(result, source),
    ],
    ["Open sites", sites !== null, () => sitesPanel(sites ?? { proved: 0, open: [] })],
    ["Invariants", invariants.length > 0, () => invariantsPanel(invariants)],
    [`Refinement (${rounds.length})`, rounds.length > 0, () => new RoundsPanel(rounds, source)],
    [
      "Control flow",
      report.functions.length > 0,
      () => new GraphPanel(report.functions, traces[0]?.steps ?? [], source),
    ],
    [`Assumptions (${report.assumptions.length})`, true, assumptionsPanel],
  ];
  const views = all.filter(([, exists]) => exists);
  const buttons = views.map(([title], at) => button(title, `Key ${at + 1}`, () => showView(at)));
  /** @param {number} at */
  const showView = (at) => {
    const panel = views[at][2]();
    markCurrent(buttons, at);
    source.mark = () => undefined;
    source.pick = () => {};
    panes.replaceChildren(source.element, panel.element);
    panel.open();
    keys = { ...panel.keys, ...Object.fromEntries(views.map((_, view) => [view + 1, () => showView(view)])) };
  };
  tabs.replaceChildren(...buttons);
  showView(0);
}

function switchTheme() {
  const { style } = document.documentElement;
  const dark = style.colorScheme ? style.colorScheme === "dark" : matchMedia("(prefers-color-scheme: dark)").matches;
  style.colorScheme = dark ? "light" : "dark";
}

const resultButtons = report.results.map(({ verdict, property }, index) => {
  const element = button("", "Keys [ and ]", () => showResult(index));
  element.append(html("span", `badge ${verdict}`, verdict), html("code", "", property));
  return element;
});

document.addEventListener("keydown", (event) => {
  if (event.ctrlKey || event.metaKey || event.altKey || event.target instanceof HTMLSelectElement) return;
  const count = report.results.length;
  /** @type {typeof keys} */
  const actions = {
    ...keys,
    "]": () => showResult((shownResult + 1) % count),
    "[": () => showResult((shownResult + count - 1) % count),
    t: switchTheme,
  };
  if (!Object.hasOwn(actions, event.key)) return;
  event.preventDefault();
  actions[event.key]();
});

const tally = [...Map.groupBy(report.results, ({ verdict }) => verdict)].map(([name, all]) => `${all.length} ${name}`);
const title = [html("h1", "", "cverify"), html("p", "muted", tally.sort().join(" · "))];
const list = html("div", "results", ...resultButtons);
document.title = `${report.files[source.file]?.name ?? "Report"} · cverify`;
document.body.append(
  html("nav", "", ...title, list, button("Light or dark", "Key t", switchTheme)),
  html("main", "", heading, tabs, panes),
);
const firstViolated = report.results.findIndex(({ verdict }) => verdict === "violated");
if (report.results.length > 0) showResult(Math.max(0, firstViolated));
