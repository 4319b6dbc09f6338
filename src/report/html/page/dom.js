// Small builders of elements. Strings become text nodes, never markup.

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {string} classes
 * @param {(Node | string)[]} children
 */
export function html(tag, classes = "", ...children) {
  const element = document.createElement(tag);
  element.className = classes;
  element.append(...children);
  return element;
}

/**
 * @param {string} tag
 * @param {Record<string, string | number>} attributes
 * @param {(Node | string)[]} children
 */
export function svg(tag, attributes, ...children) {
  const element = document.createElementNS("http://www.w3.org/2000/svg", tag);
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, String(value));
  element.append(...children);
  return element;
}

/** @type {(label: string, hint: string, action: () => void) => HTMLButtonElement} */
export function button(label, hint, action) {
  return Object.assign(html("button", "", label), { title: hint, onclick: action });
}

/** @type {(label: string, options: string[], choose: (index: number) => void) => HTMLSelectElement} */
export function menu(label, options, choose) {
  const select = Object.assign(html("select"), { ariaLabel: label });
  for (const option of options) select.add(new Option(option));
  select.onchange = () => choose(select.selectedIndex);
  return select;
}

/** A heading with its items, or nothing when there are none.
 * @type {(title: string, items: (Node | string)[], classes?: string) => HTMLElement | string} */
export function section(title, items, classes = "") {
  if (items.length === 0) return "";
  const list = html("ul");
  for (const item of items) list.append(html("li", "", item));
  return html("section", classes, html("h3", "", title), list);
}

/** @type {(statistics: Statistics, seconds: number) => string} */
export function figures(statistics, seconds) {
  const time = seconds < 1 ? `${(seconds * 1000).toFixed(0)} ms` : `${seconds.toFixed(1)} s`;
  return [time, ...statistics.map(([name, count]) => `${name} ${count.toLocaleString("en")}`)].join(" · ");
}

/** @type {(index: number, count: number) => number} */
export function clamp(index, count) {
  return Math.max(0, Math.min(count - 1, index));
}

/** A marker for `marker-end: url(#id)`. @type {(id: string, shape: string) => Element} */
export function marker(id, shape) {
  const frame = {
    id,
    viewBox: "0 0 8 8",
    refX: 8,
    refY: 4,
    markerWidth: 9,
    markerHeight: 9,
    markerUnits: "userSpaceOnUse",
  };
  return svg("marker", { ...frame, orient: "auto-start-reverse" }, svg("path", { d: shape }));
}

export const ARROW = "M0,0 L8,4 L0,8 z";

/** Scrolls one pane, and never the page, so that a rectangle of the screen is in view.
 * @type {(pane: Element, wanted: DOMRect) => void} */
export function bringIntoView(pane, wanted) {
  const frame = pane.getBoundingClientRect();
  if (wanted.top < frame.top || wanted.bottom > frame.top + pane.clientHeight) {
    pane.scrollTop += wanted.top - frame.top - pane.clientHeight / 2;
  }
  if (wanted.left < frame.left || wanted.right > frame.left + pane.clientWidth) {
    pane.scrollLeft += wanted.left - frame.left - Math.max(0, pane.clientWidth - wanted.width) / 2;
  }
}

/** A click that ends a selection of text is none. @type {(action: () => void) => () => void} */
export function unlessSelecting(action) {
  return () => getSelection()?.isCollapsed === false || action();
}
