import { html } from "./dom.js";

/** As `--row` in the style sheet. */
export const ROW_HEIGHT = 22;
const SPARE_ROWS = 8;

/** A scrolling list of any length. Only the rows in view are in the page. */
export class Rows {
  /**
   * @param {string} classes
   * @param {(index: number) => HTMLElement} makeRow
   * @param {HTMLElement[]} header Stays on top while the rows scroll.
   */
  constructor(classes, makeRow, ...header) {
    this.count = 0;
    this.makeRow = makeRow;
    this.content = html("div", "content");
    this.element = html("div", `rows ${classes}`, ...header, this.content);
    this.drawn = "";
    this.element.onscroll = () => this.draw(false);
    new ResizeObserver(() => this.draw(false)).observe(this.element);
  }

  /** @param {number} count */
  resize(count) {
    this.count = count;
    this.content.style.height = `${count * ROW_HEIGHT}px`;
    this.draw();
  }

  draw(hasChanged = true) {
    const { scrollTop, clientHeight } = this.element;
    const first = Math.max(0, Math.floor(scrollTop / ROW_HEIGHT) - SPARE_ROWS);
    const end = Math.min(this.count, Math.ceil((scrollTop + clientHeight) / ROW_HEIGHT) + SPARE_ROWS);
    if (!hasChanged && this.drawn === `${first} ${end}`) return;
    this.drawn = `${first} ${end}`;
    this.content.style.paddingTop = `${first * ROW_HEIGHT}px`;
    this.content.replaceChildren(...Array.from({ length: end - first }, (_, at) => this.makeRow(first + at)));
  }

  /** @param {number} index */
  reveal(index) {
    reveal(this.element, index);
    this.draw();
  }
}

/** Brings a row to the middle of its pane, unless it is well in view. @type {(pane: Element, index: number) => void} */
export function reveal(pane, index) {
  const { scrollTop, clientHeight } = pane;
  const top = index * ROW_HEIGHT;
  if (top < scrollTop + ROW_HEIGHT || top > scrollTop + clientHeight - 3 * ROW_HEIGHT) {
    pane.scrollTop = top - clientHeight / 2;
  }
}
