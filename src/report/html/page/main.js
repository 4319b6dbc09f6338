import { address, follow, link, linkTo, note, visit } from "./address.js";
import { button, clamp, figures, html, menu } from "./dom.js";
import { failingSteps } from "./overview.js";
import { Source } from "./source.js";
import { viewsOf } from "./views.js";

/** @type {ReportData} */
const report = JSON.parse(document.getElementById("data")?.textContent ?? "");
const scene = { report, source: new Source(report.files) };
const summary = html("div", "summary");
const chooser = html("div");
const tabs = html("div", "tabs");
const panes = html("div", "panes");
/** @type {Record<string, () => void>} */
let keys = {};
let shownResult = -1;

/** @type {(buttons: HTMLElement[], index: number) => void} */
function markCurrent(buttons, index) {
  for (const [at, element] of buttons.entries()) element.ariaCurrent = at === index ? "true" : null;
}

/** @type {(result: Result, trace?: Trace) => void} */
function showHeading(result, trace) {
  const { verdict, property, reason, warnings, engine, evidence, statistics, seconds } = result;
  const finding = (verdict === "violated" && trace?.finding) || reason;
  const places = verdict === "violated" && trace && !trace.net && trace.loopStart === null ? failingSteps(trace) : [];
  const links = places.map((step) =>
    link({ ...address, view: "trace", step: step.number }, scene.source.name(step.place)),
  );
  summary.replaceChildren(
    html("h2", "", html("span", `badge ${verdict}`, verdict), html("code", "", property)),
    html("p", "reason", finding ?? "", ...links.flatMap((place) => [" ", place])),
    ...(trace?.notes ?? []).map((sentence) => html("p", "reason", sentence)),
    ...warnings.map((warning) => html("p", "warning", `Warning: ${warning}`)),
    html("p", "muted", [engine, evidence, figures(statistics, seconds)].filter(Boolean).join(" · ")),
  );
}

/** It stays while the result does, and so keeps the focus. @type {(result: Result) => HTMLElement | string} */
function siteMenu({ traces }) {
  const sites = traces.map((trace, index) => {
    const last = failingSteps(trace).at(-1);
    return `Site ${index + 1} of ${traces.length}, ${scene.source.name(last?.place ?? [0, 0])}: ${trace.finding ?? ""}`;
  });
  const choose = (/** @type {number} */ index) =>
    visit({ result: address.result, site: index + 1, view: address.view });
  return sites.length > 1 ? menu("Failing site", sites, choose) : "";
}

function show() {
  const worst = ["violated", "unknown", "holds"].map((it) => report.results.findIndex(({ verdict }) => verdict === it));
  const index = clamp(address.result ? address.result - 1 : (worst.find((at) => at >= 0) ?? 0), report.results.length);
  const result = report.results[index];
  const site = clamp((address.site ?? 1) - 1, result.traces.length);
  const views = viewsOf(scene, index, result.traces[site]);
  const view = views.find(({ name }) => name === address.view) ?? views[0];
  note({ result: index + 1, view: view.name });
  if (index !== shownResult) chooser.replaceChildren(siteMenu(result));
  for (const select of chooser.querySelectorAll("select")) select.selectedIndex = site;
  shownResult = index;
  markCurrent(resultButtons, index);
  showHeading(result, result.traces[site]);

  const hadFocus = tabs.contains(document.activeElement);
  const open = views.map((it) => () => visit({ ...address, view: it.name }));
  const buttons = views.map(({ title }, at) => button(title, `Key ${at + 1}`, open[at]));
  markCurrent(buttons, views.indexOf(view));
  tabs.replaceChildren(...buttons);
  if (hadFocus) buttons[views.indexOf(view)].focus({ preventScroll: true });

  const panel = view.make();
  scene.source.mark = () => undefined;
  scene.source.pick = () => {};
  panes.replaceChildren(panel.isWhole || scene.source.readable.length === 0 ? "" : scene.source.element, panel.element);
  panel.open();
  const nextSite = () => visit({ result: index + 1, site: ((site + 1) % Math.max(1, result.traces.length)) + 1 });
  keys = { ...panel.keys, ...Object.fromEntries(open.map((action, at) => [at + 1, action])), s: nextSite };
}

/** Browsers may deny a page on disk its storage, and then only the choice of theme is lost. @param {string} [theme] */
function storedTheme(theme) {
  try {
    if (theme) localStorage.setItem("cverify-theme", theme);
    return localStorage.getItem("cverify-theme") ?? "";
  } catch {
    return theme ?? "";
  }
}

function switchTheme() {
  const { style } = document.documentElement;
  const dark = style.colorScheme ? style.colorScheme === "dark" : matchMedia("(prefers-color-scheme: dark)").matches;
  style.colorScheme = storedTheme(dark ? "light" : "dark");
}

const resultButtons = report.results.map(({ verdict, property }, index) => {
  const element = button("", "Keys [ and ]", () => visit({ result: index + 1 }));
  element.append(html("span", `badge ${verdict}`, verdict), html("code", "", property));
  return element;
});

document.addEventListener("keydown", (event) => {
  const isOwn =
    event.target instanceof HTMLSelectElement || (event.target === scene.source.code && event.key.length > 1);
  if (event.ctrlKey || event.metaKey || event.altKey || isOwn) return;
  const count = report.results.length;
  /** @type {typeof keys} */
  const actions = {
    ...keys,
    "]": () => visit({ result: ((shownResult + 1) % count) + 1 }),
    "[": () => visit({ result: ((shownResult + count - 1) % count) + 1 }),
    t: switchTheme,
  };
  if (!Object.hasOwn(actions, event.key)) return;
  event.preventDefault();
  actions[event.key]();
});

const tally = [...Map.groupBy(report.results, ({ verdict }) => verdict)].map(([name, all]) => `${all.length} ${name}`);
const title = [html("h1", "", "cverify"), html("p", "muted", tally.sort().join(" · "))];
const copy = button("Copy link", "To this result, view and step", () =>
  navigator.clipboard.writeText(new URL(linkTo(address), location.href).href),
);
const command = Object.assign(html("code", "command muted", report.command), { title: "What was run" });
const tools = html("div", "tools", copy, button("Light or dark", "Key t", switchTheme));
document.title = `${report.files[scene.source.file]?.name ?? "Report"} · cverify`;
document.documentElement.style.colorScheme = storedTheme();
document.body.append(
  html("nav", "", ...title, html("div", "results", ...resultButtons), command, tools),
  html("main", "", html("header", "", summary, chooser), tabs, panes),
);
if (report.results.length > 0) follow(show);
