import { ARROW, bringIntoView, html, marker, section, svg } from "./dom.js";
import { Rows } from "./rows.js";
import { stateAfter } from "./state.js";
import { Stepper } from "./trace.js";

const RADIUS = 13;
const MARGIN = 50;
/** The layout's layers are pulled apart by this much, to leave room for the names. */
const STRETCH = 1.25;

/** @type {(from: Point, to: Point, bend: number) => [path: string, middle: Point]} */
function arc(from, to, bend) {
  const length = Math.hypot(to.x - from.x, to.y - from.y) || 1;
  const control = {
    x: (from.x + to.x) / 2 + (bend * (to.y - from.y)) / length,
    y: (from.y + to.y) / 2 - (bend * (to.x - from.x)) / length,
  };
  const rim = (/** @type {Point} */ { x, y }) => {
    const share = (RADIUS + 2) / (Math.hypot(control.x - x, control.y - y) || 1);
    return `${x + (control.x - x) * share},${y + (control.y - y) * share}`;
  };
  return [`M${rim(from)} Q${control.x},${control.y} ${rim(to)}`, control];
}

/** A net with the marking after the current firing, beside the list of firings. @implements {Panel} */
export class NetPanel {
  /** @param {Trace} trace @param {NetPicture} net */
  constructor(trace, net) {
    this.trace = trace;
    this.net = net;
    this.isWhole = true;
    this.stepper = new Stepper(trace, (index) => this.show(index));
    this.keys = this.stepper.keys;
    const points = net.nodes.map(({ x, y }) => ({ x: x + MARGIN / 2, y: y * STRETCH + MARGIN / 2 }));
    const size = (/** @type {"x" | "y"} */ axis) => Math.max(0, ...points.map((point) => point[axis])) + MARGIN;
    const picture = svg("svg", { width: size("x") + MARGIN, height: size("y"), role: "img", "aria-label": "The net" });
    picture.append(marker("arrow", ARROW), marker("dot", "M0,4 a4,4 0 1 0 8,0 a4,4 0 1 0 -8,0"));
    this.arcs = net.arcs.map(([from, to, weight, inhibits]) => {
      const isMutual = net.arcs.some((other) => other[0] === to && other[1] === from);
      const rise = Math.abs(points[from].y - points[to].y);
      const [d, middle] = arc(points[from], points[to], (isMutual ? 10 : 0) + (rise > 2 * MARGIN ? rise / 7 : 0));
      const line = svg("path", { d, class: "edge", "marker-end": `url(#${inhibits ? "dot" : "arrow"})` });
      picture.append(line, weight === 1 ? "" : svg("text", { ...middle }, `${weight}`));
      return line;
    });
    this.nodes = net.nodes.map(({ name, place }, index) => {
      const box = { x: -RADIUS, y: -RADIUS / 2, width: 2 * RADIUS, height: RADIUS };
      const shape = place === null ? svg("rect", box) : svg("circle", { r: RADIUS });
      const labels = [svg("text", { y: 4, class: "tokens" }), svg("text", { y: RADIUS + 12, class: "name" }, name)];
      const transform = `translate(${points[index].x},${points[index].y})`;
      const node = svg("g", { class: place === null ? "transition" : "place", transform }, shape, ...labels);
      picture.append(node);
      return node;
    });
    this.canvas = html("div", "canvas", picture);
    this.rows = new Rows("firings", (line) => this.row(line - 1));
    this.marking = html("div", "details values");
    const part = `${net.omitted} transitions are not drawn. These are the last that the run fires.`;
    const drawing = html("div", "pane drawing", net.omitted > 0 ? html("p", "bar", part) : "", this.canvas);
    const list = [this.stepper.bar("Fire"), this.rows.element, this.stepper.ending("the dead marking"), this.marking];
    this.element = html("div", "panes net", drawing, html("div", "pane", ...list));
  }

  open() {
    this.rows.resize(this.trace.steps.length + 1);
    this.stepper.open();
  }

  /** @param {number} index */
  row(index) {
    const { steps, loopStart } = this.trace;
    const step = steps[index];
    const number = html("span", "number", `${index === loopStart ? "↻ " : ""}${step?.number ?? 0}`);
    const row = html("div", "row", number, step ? `${step.fired} fires` : "the initial marking");
    row.append(html("span", "note", step?.effects ?? ""));
    row.classList.toggle("current", index === this.stepper.current);
    row.classList.toggle("loop", loopStart !== null && index >= loopStart);
    row.onclick = () => this.stepper.go(index);
    return row;
  }

  /** @param {number} index */
  show(index) {
    const places = stateAfter(this.trace, index).get("") ?? new Map();
    const fired = this.net.nodes.findIndex(
      ({ name, place }) => place === null && name === this.trace.steps[index]?.fired,
    );
    for (const [at, { place }] of this.net.nodes.entries()) {
      const [cell] = places.get(place)?.values() ?? [];
      const tokens = Number(cell?.value ?? 0);
      this.nodes[at].children[1].textContent = tokens <= 3 ? "●".repeat(tokens) : cell.value;
      this.nodes[at].classList.toggle("active", at === fired || (cell?.at === index && index >= 0));
    }
    for (const [at, [from, to]] of this.net.arcs.entries())
      this.arcs[at].classList.toggle("active", from === fired || to === fired);
    const marked = [...places.values()].flatMap((cells) => [...cells]).filter(([, { value }]) => value !== "0");
    const items = marked.map(([name, { value, at }]) =>
      html("span", at === index && at >= 0 ? "changed" : "", `${name} = ${value}`),
    );
    this.marking.replaceChildren(section("Places with tokens", items, "marking") || "No place has a token.");
    this.rows.reveal(index + 1);
    if (fired >= 0) bringIntoView(this.canvas, this.nodes[fired].getBoundingClientRect());
  }
}
