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
  select.onchange = () => {
    choose(select.selectedIndex);
    select.blur();
  };
  return select;
}

/** A heading with its items, or nothing when there are none.
 * @type {(title: string, items: (Node | string)[]) => HTMLElement | string} */
export function section(title, items) {
  if (items.length === 0) return "";
  const list = html("ul");
  for (const item of items) list.append(html("li", "", item));
  return html("section", "", html("h3", "", title), list);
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
