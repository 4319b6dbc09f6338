import { address, visit } from "./address.js";
import { ARROW, html, marker, svg } from "./dom.js";

const EVENT = { letter: 7.3, height: 24, pitch: 58, gap: 90 };
const RELATIONS = "po: program order · rf: the read sees that write · fr: it misses that one · co: order of writes";

/** An execution graph, with a column for each thread. @implements {Panel} */
export class ExecutionPanel {
  /** @param {Scene} scene @param {Trace} trace @param {Execution} execution */
  constructor({ source }, { steps }, { events, edges }) {
    this.keys = {};
    const stepOf = (/** @type {number} */ event) => steps[events[event].step ?? -1];
    const labels = events.map(({ text }, id) => `${stepOf(id)?.place[1] ?? "first:"} ${text}`);
    const width = Math.max(0, ...labels.map((label) => label.length)) * EVENT.letter + 12;
    const threads = [...new Set(events.flatMap(({ thread }) => thread ?? []))].sort((left, right) => left - right);
    const columns = Math.max(1, threads.length);
    const firstRows = Math.ceil(events.filter(({ thread }) => thread === null).length / columns);
    const middles = events.map(({ thread }, id) => {
      const rank = events.slice(0, id).filter((other) => other.thread === thread).length;
      const [column, row] =
        thread === null ? [rank % columns, Math.floor(rank / columns)] : [threads.indexOf(thread), firstRows + rank];
      return { x: column * (width + EVENT.gap) + (width + EVENT.gap) / 2, y: (row + 1) * EVENT.pitch };
    });
    const size = {
      width: columns * (width + EVENT.gap),
      height: Math.max(0, ...middles.map(({ y }) => y)) + EVENT.pitch,
    };
    const picture = svg("svg", { ...size, role: "img", "aria-label": "The execution graph" }, marker("arrow", ARROW));
    for (const [column, thread] of threads.entries()) {
      picture.append(
        svg("text", { x: (column + 0.5) * (width + EVENT.gap), y: 20, class: "name" }, `thread ${thread}`),
      );
    }
    for (const [relation, from, to, isCritical] of edges) {
      const [start, end] = [middles[from], middles[to]];
      const side = Math.sign(end.x - start.x);
      const isNext = side === 0 && end.y - start.y === EVENT.pitch && relation === "po";
      // Within a column, all but the step to the next event go round its outer side.
      const outward = start.x < width + EVENT.gap ? -1 : 1;
      const [left, right] = [start.x + ((side || outward) * width) / 2, end.x - ((side || -outward) * width) / 2];
      const bulge = side ? 0 : outward * Math.min(EVENT.gap * 0.7, Math.abs(end.y - start.y) / 3);
      const along = { x: (3 * left + right) / 4 + bulge / 2, y: (3 * start.y + end.y) / 4 };
      const label = isNext ? { x: start.x + 14, y: start.y + EVENT.pitch / 2 + 4 } : along;
      const round = `M${left},${start.y} Q${(left + right) / 2 + bulge},${(start.y + end.y) / 2} ${right},${end.y}`;
      const d = isNext ? `M${start.x},${start.y + EVENT.height / 2} V${end.y - EVENT.height / 2}` : round;
      const line = svg("path", { d, class: "edge", "marker-end": "url(#arrow)" });
      const name = relation === "po" && !isCritical ? "" : svg("text", { ...label, class: "name" }, relation);
      picture.append(svg("g", { class: isCritical ? `${relation} critical` : relation }, line, name));
    }
    for (const [id, { x, y }] of middles.entries()) {
      const frame = svg("rect", { x: -width / 2, y: -EVENT.height / 2, width, height: EVENT.height, rx: 5 });
      const group = svg(
        "g",
        { class: "block", transform: `translate(${x},${y})` },
        frame,
        svg("text", { x: 6 - width / 2, y: 4 }, labels[id]),
      );
      group.addEventListener("click", () => visit({ ...address, view: "trace", step: stepOf(id)?.number ?? 0 }));
      picture.append(group);
    }
    const critical = edges
      .filter((edge) => edge[3])
      .flatMap(([, from, to]) => [from, to].flatMap((it) => (stepOf(it) ? [stepOf(it).place] : [])));
    this.open = () => {
      source.mark = (place) =>
        critical.some((other) => `${other}` === `${place}`) ? { classes: "failing" } : undefined;
      source.show(critical[0]);
    };
    const legend = html("p", "bar", `${RELATIONS}. Red is the race, or the cycle that no interleaving has.`);
    this.element = html("div", "pane execution", legend, html("div", "canvas", picture));
  }
}
