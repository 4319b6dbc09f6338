import { button, clamp, html, menu, section } from "./dom.js";
import { Rows } from "./rows.js";

const LANE_COLOURS = 6;
const MAX_INDENT = 8;
const MAX_VALUES_SHOWN = 200;
const PAGE = 20;

/** @type {(step: Step) => string} */
function effects(step) {
  const locks = step.locks.map(([name, taken]) => `${taken ? "takes" : "releases"} ${name}`);
  const repeats = step.repeats ? [step.repeats] : [];
  return [...step.values.map(([name, value]) => `${name} = ${value}`), ...locks, ...repeats].join(", ");
}

/** What the steps up to one have assigned, the latest first, and which locks are held then.
 * @type {(steps: Step[], last: number) => (HTMLElement | string)[]} */
function stateAfter(steps, last) {
  const { thread, inputs } = steps[last];
  /** @type {Map<string, [string, number]>[]} */
  const [globals, locals] = [new Map(), new Map()];
  /** @type {Map<string, boolean>} */
  const locks = new Map();
  // What came before steps that are left out may have changed since.
  for (let at = last; at >= 0 && steps[last].number - steps[at].number === last - at; at--) {
    const step = steps[at];
    for (const [name, value, isGlobal] of step.values) {
      const known = isGlobal ? globals : locals;
      if ((isGlobal || step.thread === thread) && !known.has(name)) known.set(name, [value, at]);
    }
    for (const [name, taken] of step.locks.toReversed()) {
      const holding = `${name} by thread ${step.thread}`;
      if (!locks.has(holding)) locks.set(holding, taken);
    }
  }
  /** @type {(known: Map<string, [string, number]>) => HTMLElement[]} */
  const listed = (known) =>
    [...known]
      .slice(0, MAX_VALUES_SHOWN)
      .sort(([left], [right]) => left.localeCompare(right, "en", { numeric: true }))
      .map(([name, [value, at]]) => html("span", at === last ? "changed" : "", `${name} = ${value}`));
  const held = [...locks].filter(([, taken]) => taken).map(([holding]) => holding);
  return [
    section("Globals and heap", listed(globals)),
    section(`Locals of thread ${thread}`, listed(locals)),
    section("Locks held", held),
    section("Inputs", inputs),
  ];
}

/** A trace with one lane a thread, and the values after the current step. @implements {Panel} */
export class TracePanel {
  /**
   * @param {Result} result
   * @param {import("./source.js").Source} source
   */
  constructor(result, source) {
    this.result = result;
    this.source = source;
    this.trace = result.traces[0];
    this.current = 0;
    /** @type {number[]} */
    this.threads = [];
    this.header = html("div", "row lanes header");
    this.rows = new Rows("steps", (index) => this.row(index), this.header);
    this.position = html("output", "position");
    this.finding = html("p", "finding");
    this.values = html("div", "details values");
    const by = (/** @type {number} */ count) => () => this.go(this.current + count);
    this.keys = {
      ArrowDown: by(1),
      ArrowUp: by(-1),
      j: by(1),
      k: by(-1),
      PageDown: by(PAGE),
      PageUp: by(-PAGE),
      Home: by(-Infinity),
      End: by(Infinity),
      ArrowRight: () => this.seek(1, (step, now) => step.thread !== now.thread),
      ArrowLeft: () => this.seek(-1, (step, now) => step.thread !== now.thread),
      n: () => this.seek(1, (step, now) => step.thread === now.thread && step.depth <= now.depth),
      l: () => this.go(this.trace.loopStart ?? this.current),
    };
    const ends = result.traces.map(({ steps }) => `Ends at ${source.name(steps.at(-1)?.place ?? [0, 0])}`);
    const bar = html(
      "div",
      "bar",
      button("First", "Home", this.keys.Home),
      button("Back", "↑ or k", this.keys.k),
      button("Step", "↓ or j", this.keys.j),
      button("Over", "n: the thread's next step outside calls", this.keys.n),
      button("Switch", "→: the next step of another thread", this.keys.ArrowRight),
      button("Last", "End", this.keys.End),
      ends.length > 1 ? menu("Failing site", ends, (index) => this.load(result.traces[index])) : "",
      this.position,
    );
    this.element = html("div", "pane trace", bar, this.rows.element, this.finding, this.values);
  }

  open() {
    this.load(this.trace);
  }

  /** @param {Trace} trace */
  load(trace) {
    const { steps } = trace;
    this.trace = trace;
    this.threads = [...new Set(steps.map((step) => step.thread))].sort((left, right) => left - right);
    const titles = this.threads.map((thread, lane) => {
      const start = steps.find((step) => step.thread === thread)?.function ?? "";
      return html("span", `lane${lane % LANE_COLOURS}`, `thread ${thread} `, html("span", "muted", start));
    });
    this.header.replaceChildren(html("span", "number", "step"), ...titles);
    this.element.style.setProperty("--lanes", `${this.threads.length}`);
    const length = steps.at(-1)?.number ?? 0;
    const start = trace.loopStart === null ? 0 : (steps[trace.loopStart]?.number ?? length + 1);
    const loop = start ? `Steps ${start} to ${length} repeat for ever.` : "";
    const gap = length > steps.length ? `${length - steps.length} steps are left out; --full-trace keeps them.` : "";
    this.finding.textContent = [loop, trace.finding ?? "", steps.length ? gap : "The run has no steps."]
      .join(" ")
      .trim();
    const visited = new Set(steps.map((step) => `${step.place}`));
    this.source.mark = (place) => {
      const step = steps[this.current];
      if (`${place}` !== `${step?.place}`) return visited.has(`${place}`) ? { classes: "visited" } : undefined;
      return { classes: `visited current ${this.fails(this.current) ? "failing" : ""}`, note: effects(step) };
    };
    this.source.pick = (place) => {
      const visits = [...steps.keys()].filter((index) => `${steps[index].place}` === `${place}`);
      this.go(visits.find((index) => index > this.current) ?? visits[0] ?? this.current);
    };
    this.rows.resize(steps.length);
    this.go(trace.loopStart ?? steps.length - 1);
  }

  /** @param {number} index */
  fails(index) {
    const { steps, loopStart } = this.trace;
    return this.result.verdict === "violated" && loopStart === null && index === steps.length - 1;
  }

  /** @param {number} index */
  row(index) {
    const { steps, loopStart } = this.trace;
    const step = steps[index];
    const lane = this.threads.indexOf(step.thread);
    const statement = step.fired ?? (this.source.text(step.place) || step.function);
    const line = html("span", "muted", step.place[1] > 0 ? `${step.place[1]} ` : "");
    const cell = html("span", `cell lane${lane % LANE_COLOURS}`, line, statement, html("span", "note", effects(step)));
    cell.title = `${this.source.name(step.place)} in ${step.function}\n${statement}\n${effects(step)}`;
    cell.style.gridColumn = `${lane + 2}`;
    cell.style.textIndent = `${Math.min(step.depth, MAX_INDENT)}ch`;
    const row = html(
      "div",
      "row lanes",
      html("span", "number", `${index === loopStart ? "↻ " : ""}${step.number}`),
      cell,
    );
    row.classList.toggle("current", index === this.current);
    row.classList.toggle("loop", loopStart !== null && index >= loopStart);
    row.classList.toggle("failing", this.fails(index));
    row.onclick = () => this.go(index);
    return row;
  }

  /** @type {(direction: number, wanted: (step: Step, now: Step) => boolean) => void} */
  seek(direction, wanted) {
    const { steps } = this.trace;
    let index = this.current + direction;
    while (steps[index] && !wanted(steps[index], steps[this.current])) index += direction;
    this.go(index);
  }

  /** @param {number} index */
  go(index) {
    const { steps } = this.trace;
    this.current = clamp(index, steps.length);
    const step = steps[this.current];
    this.source.show(step?.place);
    if (!step) return;
    const within = step.function ? ` in ${step.function}` : "";
    this.position.value = `Step ${step.number} of ${steps.at(-1)?.number}${within}`;
    this.values.replaceChildren(...stateAfter(steps, this.current));
    this.rows.reveal(this.current);
    this.rows.element.querySelector(".current .cell")?.scrollIntoView({ block: "nearest", inline: "nearest" });
  }
}
