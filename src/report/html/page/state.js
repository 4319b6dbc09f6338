// The state of a run after one of its steps, from the changes that lead there.

import { html, section } from "./dom.js";

const MAX_VALUES_SHOWN = 200;

/** @typedef {{ value: string | null, at: number, line: number }} Cell */
/** By owner, variable and name. @typedef {Map<string, Map<number, Map<string, Cell>>>} State */

/** @type {(trace: Trace, last: number) => State} */
export function stateAfter({ start, steps }, last) {
  /** @type {State} */
  const state = new Map();
  for (let at = -1; at <= last; at++) {
    for (const [owner, variable, isCell, name, value] of at < 0 ? start : steps[at].changes) {
      const variables = state.get(owner) ?? new Map();
      const cells = (isCell && variables.get(variable)) || new Map();
      cells.set(name, { value, at, line: steps[at]?.place[1] ?? 0 });
      state.set(owner, variables.set(variable, cells));
    }
  }
  return state;
}

/** @type {(state: State, owner: string, last: number) => HTMLElement[]} */
function valuesOf(state, owner, last) {
  const cells = [...(state.get(owner)?.values() ?? [])].flatMap((variable) => [...variable]);
  const namesakes = Map.groupBy(cells, ([name]) => name);
  const items = cells
    .sort(([, left], [, right]) => right.at - left.at)
    .slice(0, MAX_VALUES_SHOWN)
    .sort(([left], [right]) => left.localeCompare(right, "en", { numeric: true }))
    .map(([name, { value, at, line }]) => {
      const which = namesakes.get(name)?.length === 1 || line === 0 ? "" : ` (set on line ${line})`;
      return html("span", at === last && at >= 0 ? "changed" : "", `${name} = ${value ?? "?"}${which}`);
    });
  const rest = cells.length - items.length;
  return rest > 0 ? [...items, html("span", "muted", `and ${rest} that changed earlier`)] : items;
}

/** The locks first, then the thread's calls from the innermost, then what all threads see.
 * @type {(trace: Trace, last: number, procedures: string[]) => (HTMLElement | string)[]} */
export function describeState(trace, last, procedures) {
  const state = stateAfter(trace, last);
  const { thread, call } = trace.steps[last] ?? {};
  const held = trace.steps.findLast((step, at) => at <= last && step.held)?.held ?? [];
  const locks = held.map(([lock, holder, isShared]) => `${lock} by thread ${holder}${isShared ? " for reading" : ""}`);
  /** @type {(HTMLElement | string)[]} */
  const frames = [];
  for (let own = call ?? null; own !== null && frames.length < MAX_VALUES_SHOWN; own = trace.calls[own][1]) {
    const title = `${frames.length ? "Called from" : "Locals of"} ${procedures[trace.calls[own][0]]}`;
    frames.push(section(title, valuesOf(state, `${own}`, last), frames.length ? "caller" : "locals"));
  }
  return [
    section("Locks held", locks, "locks"),
    ...frames,
    section(`Own to thread ${thread}`, valuesOf(state, `thread ${thread}`, last)),
    section("Globals and shared memory", valuesOf(state, "", last), "globals"),
  ];
}
