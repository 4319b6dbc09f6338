import { address, note } from "./address.js";
import { bringIntoView, button, clamp, html, section, unlessSelecting } from "./dom.js";
import { Rows } from "./rows.js";
import { describeState } from "./state.js";

const LANE_COLOURS = 6;
const MAX_INDENT = 8;
const MAX_INPUTS_SHOWN = 100;
const PAGE = 20;

/** A position in a trace, with the keys and buttons that move it. Index -1 is the start. */
export class Stepper {
  /**
   * @param {Trace} trace
   * @param {(index: number) => void} show
   */
  constructor(trace, show) {
    this.trace = trace;
    this.show = show;
    this.current = -1;
    this.position = html("output", "position");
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
      l: () => this.go(trace.loopStart ?? this.current),
    };
  }

  /** @param {string} forward @param {HTMLElement[]} more */
  bar(forward, ...more) {
    const { Home, End, j, k } = this.keys;
    const first = [button("Start", "Home", Home), button("Back", "↑ or k", k), button(forward, "↓ or j", j)];
    return html("div", "bar", ...first, ...more, button("Last", "End", End), this.position);
  }

  /** Goes to the step of the address, or else to the fault. */
  open() {
    const { steps, loopStart } = this.trace;
    const named = steps.findLastIndex((step) => step.number <= (address.step ?? 0));
    const failing = steps.findLastIndex((step) => step.fails);
    this.go(address.step === undefined ? (loopStart ?? (failing < 0 ? steps.length - 1 : failing)) : named);
  }

  /** @param {number} index */
  go(index) {
    const { steps } = this.trace;
    this.current = clamp(index + 1, steps.length + 1) - 1;
    const step = steps[this.current];
    const within = step?.function && !step.fired ? ` in ${step.function}` : "";
    this.position.value = `Step ${step?.number ?? 0} of ${steps.at(-1)?.number ?? 0}${within}`;
    note({ step: step?.number ?? 0 });
    this.show(this.current);
  }

  /** Stays where it is if there is no such step. @type {(direction: number, wanted: (step: Step, now: Step) => boolean) => void} */
  seek(direction, wanted) {
    const { steps } = this.trace;
    let index = this.current + direction;
    while (steps[index] && steps[this.current] && !wanted(steps[index], steps[this.current])) index += direction;
    if (steps[index]) this.go(index);
  }

  /** How the run goes on for ever, and what is left out. @param {string} still What a state is called that stays. */
  ending(still) {
    const { steps, loopStart, stops } = this.trace;
    const length = steps.at(-1)?.number ?? 0;
    const loop =
      loopStart === null || !steps[loopStart] ? "" : `Steps ${steps[loopStart].number} to ${length} repeat for ever.`;
    const gap = length > steps.length ? `${length - steps.length} steps are left out; --full-trace keeps them.` : "";
    return html("p", "finding", `${stops ? `After step ${length}, ${still} stays for ever.` : loop} ${gap}`.trim());
  }
}

/** A trace with one lane a thread, and the state after the current step. @implements {Panel} */
export class TracePanel {
  /** @param {Scene} scene @param {Trace} trace */
  constructor({ report, source }, trace) {
    const { steps } = trace;
    this.source = source;
    this.trace = trace;
    this.procedures = report.procedures;
    this.stepper = new Stepper(trace, (index) => this.show(index));
    this.threads = [...new Set(steps.map((step) => step.thread))].sort((left, right) => left - right);
    /** The rows: the start, the steps, and a remark before each step that the environment calls. @type {[number, string][]} */
    this.lines = [[-1, "the start"]];
    for (const [index, { calledBy, function: name }] of steps.entries()) {
      if (calledBy) this.lines.push([index, `${calledBy} calls ${name}`]);
      this.lines.push([index, ""]);
    }
    const titles = this.threads.map((thread, lane) => {
      const start = steps.find((step) => step.thread === thread)?.function ?? "";
      return html("span", `lane${lane % LANE_COLOURS}`, `T${thread} `, html("span", "muted", start));
    });
    const header = html("div", "row lanes header", html("span", "number", "step"), ...titles);
    this.rows = new Rows("steps", (index) => this.row(index), header);
    this.values = html("div", "details values");
    const otherThread = (/** @type {Step} */ step, /** @type {Step} */ now) => step.thread !== now.thread;
    this.keys = {
      ...this.stepper.keys,
      ArrowRight: () => this.stepper.seek(1, otherThread),
      ArrowLeft: () => this.stepper.seek(-1, otherThread),
      n: () => this.stepper.seek(1, (step, now) => step.thread === now.thread && step.depth <= now.depth),
    };
    const over = button("Over", "n: the thread's next step outside calls", this.keys.n);
    const other = button("Switch", "→: the next step of another thread", this.keys.ArrowRight);
    const bar = this.stepper.bar("Step", over, ...(this.threads.length > 1 ? [other] : []));
    const listed = trace.inputs.slice(0, MAX_INPUTS_SHOWN).map(([place, text]) => source.link(place, text));
    const inputs = listed.length > 0 ? html("div", "details inputs", section("Inputs", listed)) : "";
    const ending = this.stepper.ending("nothing moves, and the state");
    this.element = html("div", "pane trace", bar, inputs, this.rows.element, ending, this.values);
    this.element.style.setProperty("--lanes", `${Math.max(1, this.threads.length)}`);
  }

  open() {
    const { steps } = this.trace;
    const visited = new Set(steps.map((step) => `${step.place}`));
    const failing = new Set(steps.filter((step) => step.fails).map((step) => `${step.place}`));
    this.source.mark = (place) => {
      const step = steps[this.stepper.current];
      if (!visited.has(`${place}`)) return undefined;
      const classes = failing.has(`${place}`) ? "visited failing" : "visited";
      return `${place}` === `${step?.place}` ? { classes: `${classes} current`, note: step.effects } : { classes };
    };
    this.source.pick = (place) => {
      const visits = [...steps.keys()].filter((index) => `${steps[index].place}` === `${place}`);
      this.stepper.go(visits.find((index) => index > this.stepper.current) ?? visits[0] ?? this.stepper.current);
    };
    this.rows.resize(this.lines.length);
    this.stepper.open();
  }

  /** @param {number} line */
  row(line) {
    const { steps, loopStart } = this.trace;
    const [index, remark] = this.lines[line];
    const step = steps[index];
    const lane = Math.max(0, this.threads.indexOf(step?.thread));
    const cell = html("span", `cell lane${lane % LANE_COLOURS}`, remark ? html("i", "muted", remark) : "");
    if (!remark) {
      const statement = this.source.text(step.place, true) || step.function;
      cell.append(html("span", "muted", `${step.place[1] || ""} `), statement, html("span", "note", step.effects));
      cell.title = `${this.source.name(step.place)} in ${step.function}\n${statement}\n${step.effects}`;
    }
    // A step's text may run on into the lanes to its right, which are empty in its row.
    cell.style.gridColumn = `${lane + 2} / -1`;
    cell.style.textIndent = `${Math.min(step?.depth ?? 0, MAX_INDENT)}ch`;
    const isStep = !remark || !step;
    const number = isStep ? `${index === loopStart ? "↻ " : ""}${step?.number ?? 0}` : "";
    const row = html("div", "row lanes", html("span", "number", number), cell);
    row.classList.toggle("current", isStep && index === this.stepper.current);
    row.classList.toggle("loop", loopStart !== null && index >= loopStart);
    row.classList.toggle("failing", isStep && step?.fails === true);
    row.onclick = unlessSelecting(() => this.stepper.go(index));
    return row;
  }

  /** @param {number} index */
  show(index) {
    this.source.show(this.trace.steps[index]?.place);
    this.values.replaceChildren(...describeState(this.trace, index, this.procedures));
    this.rows.reveal(this.lines.findLastIndex(([step]) => step === index));
    const cell = this.rows.element.querySelector(".current .cell")?.getBoundingClientRect();
    if (cell) bringIntoView(this.rows.element, new DOMRect(cell.x, cell.y, Math.min(cell.width, 200), cell.height));
  }
}
