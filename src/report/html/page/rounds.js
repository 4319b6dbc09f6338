import { address, note } from "./address.js";
import { bringIntoView, button, clamp, figures, html, section } from "./dom.js";
import { Rows } from "./rows.js";

const MAX_POSITIONS_SHOWN = 6;

/** The lines of a round's boolean program, among them those that the round removed.
 * @type {(rounds: Round[], index: number) => [text: string, change: "" | "added" | "removed"][]} */
function programOf(rounds, index) {
  /** @type {ReturnType<typeof programOf>} */
  let shown = [];
  /** @type {string[]} */
  let lines = [];
  for (const [at, { edits }] of rounds.slice(0, index + 1).entries()) {
    if (edits === null) continue;
    const before = lines;
    let next = 0;
    lines = [];
    shown = [];
    for (const [kept, removed, added] of edits) {
      for (const end = next + kept + removed, keep = next + kept; next < end; next++) {
        if (next < keep) lines.push(before[next]);
        if (at === index) shown.push([before[next], next < keep ? "" : "removed"]);
      }
      for (const line of added) {
        lines.push(line);
        if (at === index) shown.push([line, before.length > 0 ? "added" : ""]);
      }
    }
  }
  return shown;
}

/** The timeline of refinement, and one round in full. @implements {Panel} */
export class RoundsPanel {
  /**
   * @param {Result} result
   * @param {import("./source.js").Source} source
   */
  constructor({ rounds, verdict }, source) {
    this.rounds = rounds;
    this.source = source;
    this.current = 0;
    /** @type {ReturnType<typeof programOf>} */
    this.program = [];
    this.change = -1;
    const longest = rounds.reduce((seconds, round) => Math.max(seconds, round.seconds), 1e-9);
    this.bars = rounds.map((round, index) => {
      const bar = button(`${index + 1}`, figures(round.statistics, round.seconds), () => this.go(index));
      bar.className = round.spurious || index < rounds.length - 1 ? "unknown" : verdict;
      bar.style.setProperty("--share", `${(100 * round.seconds) / longest}%`);
      return bar;
    });
    this.timeline = html("div", "timeline", ...this.bars);
    this.position = html("output", "position");
    this.details = html("div", "details");
    this.changes = html("span", "position");
    this.rows = new Rows("code program", (index) => {
      const [text, change] = this.program[index];
      return html("div", `row ${change}`, html("span", "number", { added: "+", removed: "−", "": "" }[change]), text);
    });
    const by = (/** @type {number} */ count) => () => this.go(this.current + count);
    this.keys = {
      ArrowRight: by(1),
      ArrowLeft: by(-1),
      j: by(1),
      k: by(-1),
      Home: by(-Infinity),
      End: by(Infinity),
      n: () => this.nextChange(),
    };
    this.element = html(
      "div",
      "pane rounds",
      html("div", "bar", button("Back", "← or k", by(-1)), button("Next", "→ or j", by(1)), this.position),
      this.timeline,
      this.details,
      html("div", "bar", html("h3", "", "Boolean program"), button("Next change", "n", this.keys.n), this.changes),
      this.rows.element,
    );
  }

  open() {
    this.go((address.round ?? 1) - 1);
  }

  /** @param {number} index */
  go(index) {
    this.bars[this.current].ariaCurrent = null;
    this.current = clamp(index, this.rounds.length);
    this.bars[this.current].ariaCurrent = "step";
    bringIntoView(this.timeline, this.bars[this.current].getBoundingClientRect());
    note({ round: this.current + 1 });
    const round = this.rounds[this.current];
    const known = this.rounds.slice(0, this.current).flatMap((earlier) => earlier.predicates);
    const conflict = [...new Map(round.conflict.map((place) => [`${place}`, place])).values()];
    this.position.value = `Round ${this.current + 1} of ${this.rounds.length}: ${round.outcome}`;
    this.details.replaceChildren(
      html("p", "muted", figures(round.statistics, round.seconds)),
      section(
        "Statements that contradict",
        conflict.map((place) => this.source.link(place)),
      ),
      section("New predicates", round.predicates),
      section("Ranking functions", round.rankings),
      section("Predicates from earlier rounds", known),
    );
    this.markPath(round);
    this.program = programOf(this.rounds, this.current);
    const count = (/** @type {string} */ kind) => this.program.filter(([, change]) => change === kind).length;
    const lines = `${count("") + count("added")} lines, ${count("added")} added, ${count("removed")} removed`;
    const none = "This engine builds only the part that it reaches; --engine cegar-symbolic checks a whole one";
    this.changes.textContent = round.edits === null ? none : lines;
    this.rows.resize(this.program.length);
    this.change = -1;
    this.nextChange();
  }

  /** @param {Round} round */
  markPath({ path, conflict }) {
    const positions = Map.groupBy(path.keys(), (index) => `${path[index]}`);
    const contradicting = new Set(conflict.map(String));
    this.source.mark = (place) => {
      const visits = positions.get(`${place}`)?.map((index) => index + 1) ?? [];
      const more = visits.length > MAX_POSITIONS_SHOWN ? ", …" : "";
      const steps = visits.length > 0 ? `step ${visits.slice(0, MAX_POSITIONS_SHOWN).join(", ")}${more}` : "";
      return { classes: `${steps ? "visited" : ""} ${contradicting.has(`${place}`) ? "conflict" : ""}`, note: steps };
    };
    this.source.show(conflict[0] ?? path.at(-1));
  }

  nextChange() {
    const starts = [...this.program.keys()].filter((at) => this.program[at][1] && !this.program[at - 1]?.[1]);
    this.change = starts.find((at) => at > this.change) ?? starts[0] ?? 0;
    this.rows.reveal(this.change);
  }
}
