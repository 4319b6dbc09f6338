// What each check has found in each function.

import { link } from "./address.js";
import { html } from "./dom.js";

const LEGEND = `Source lines are coloured for the chosen check. A function with "no finding" is not proved: the search
  has stopped at faults elsewhere. "No open site" holds for the runs without a fault at the open ones.`;

/** The steps at which a run fails, or else its last. @param {Trace} trace */
export function failingSteps({ steps }) {
  const failing = steps.filter((step) => step.fails);
  return failing.length > 0 ? failing : steps.slice(-1);
}

/** @typedef {[tone: string, words: string, site?: number]} Status */

/** Of some lines, which a function may own. @type {(result: Result, owns: (place: Place) => boolean) => Status} */
function statusOf({ verdict, traces, sites }, owns) {
  if (verdict === "holds") return ["holds", "proved"];
  if (verdict === "violated") {
    const site = traces.findIndex((trace) => failingSteps(trace).some((step) => owns(step.place)));
    return site < 0 ? ["", "no finding"] : ["violated", "fails", site];
  }
  return sites && !sites.open.some(([place]) => owns(place)) ? ["holds", "no open site"] : ["unknown", "open"];
}

/** @type {(scene: Scene, chosen: number) => Panel} */
export function overviewPanel({ report, source }, chosen) {
  const graphs = Map.groupBy(report.graphs, ({ name }) => name);
  const placesOf = (/** @type {string} */ name) =>
    (graphs.get(name) ?? []).flatMap(({ blocks }) => blocks.flatMap(({ lines }) => lines));
  /** @type {Map<string, string>} */
  const owners = new Map(report.graphs.flatMap(({ name }) => placesOf(name).map((place) => [`${place}`, name])));
  const notRun = new Set(report.notRun);
  /** @param {string} name */
  const row = (name) => {
    const [first] = placesOf(name);
    const title = first ? Object.assign(html("button", "link", name), { onclick: () => source.show(first) }) : name;
    const cells = report.results.map((result, index) => {
      const [tone, words, site] = statusOf(result, (place) => owners.get(`${place}`) === name);
      const wanted = { result: index + 1, site: site === undefined ? site : site + 1 };
      return html("td", tone, ["violated", "unknown"].includes(tone) ? link(wanted, words) : words);
    });
    const never = Object.assign(html("td", "muted", "never runs"), { colSpan: cells.length });
    return html("tr", "", html("th", "", title), ...(notRun.has(name) ? [never] : cells));
  };
  const table = html("table");
  for (const isExposed of [true, false]) {
    const names = report.functions.filter((it) => it[1] === isExposed).map(([name]) => name);
    const title = isExposed ? (report.environment ? "Callbacks" : "Functions") : "Local functions";
    const header = html(
      "tr",
      "header",
      ...[title, ...report.results.map((it) => it.property)].map((it) => html("th", "", it)),
    );
    if (names.length > 0) table.append(header, ...names.map(row));
  }
  const open = () => {
    source.mark = (place) => {
      const owner = owners.get(`${place}`);
      if (owner === undefined) return undefined;
      const [tone] = statusOf(report.results[chosen], (other) => `${other}` === `${place}`);
      return { classes: notRun.has(owner) ? "dead" : tone && `judged ${tone}` };
    };
    source.show();
  };
  return {
    element: html("div", "pane overview", html("div", "canvas", table), html("p", "finding muted", LEGEND)),
    open,
    keys: {},
  };
}
