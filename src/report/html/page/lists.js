// The views that are lists: invariants, help for an unknown verdict, and what was run.

import { html, section } from "./dom.js";

/** @type {(scene: Scene, classes: string, noted: [Place, string][], ...children: (HTMLElement | string)[]) => Panel} */
function listPanel({ source }, classes, noted, ...children) {
  const byLine = Map.groupBy(noted, ([place]) => `${place}`);
  const open = () => {
    source.mark = (place) => {
      const texts = byLine.get(`${place}`)?.map(([, text]) => text);
      return texts && { classes, note: texts.join("; ") };
    };
    source.show(noted[0]?.[0]);
  };
  return { element: html("div", "pane", html("div", "details whole", ...children)), open, keys: {} };
}

/** @type {(scene: Scene, noted: [Place, string][]) => HTMLElement[]} */
function linked({ source }, noted) {
  return noted.map(([place, text]) => source.link(place, text));
}

/** @type {(scene: Scene, result: Result) => Panel} */
export function invariantsPanel(scene, { invariants }) {
  const list = section("What holds whenever a run is about to execute the line", linked(scene, invariants));
  return listPanel(scene, "invariant", invariants, list);
}

/** @type {(scene: Scene, result: Result) => Panel} */
export function helpPanel(scene, { advice, obstacles, progress, sites }) {
  const open = sites?.open ?? [];
  const commands = advice.map(({ purpose, command }) =>
    html("div", "", html("p", "muted", purpose), html("code", "command", command)),
  );
  return listPanel(
    scene,
    "conflict",
    [...obstacles, ...open],
    section("To try", commands, "advice"),
    section("In the way", linked(scene, obstacles), "obstacles"),
    section(
      "How far it got",
      Object.entries(progress).map(([engine, text]) => `${engine}: ${text}`),
      "progress",
    ),
    section(
      `${sites?.proved} of ${(sites?.proved ?? 0) + open.length} sites are proved. Not ruled out:`,
      linked(scene, open),
    ),
  );
}

/** @type {(scene: Scene) => Panel} */
export function runPanel(scene) {
  const { command, version, time, assumptions, notRun } = scene.report;
  const when = `cverify ${version}, ${new Date(time * 1000).toISOString().slice(0, 16).replace("T", " ")} UTC`;
  return listPanel(
    scene,
    "",
    [],
    section("What was run", [html("code", "command", command), when], "run"),
    section(
      "Every verdict takes these for granted",
      assumptions.length > 0 ? assumptions : ["No assumption was made."],
    ),
    section("Never run", notRun),
  );
}
