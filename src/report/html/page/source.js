import { html, menu, unlessSelecting } from "./dom.js";
import { ROW_HEIGHT, reveal } from "./rows.js";

/** The browser lays out only those groups of so many lines that are in view. */
const LINES_A_GROUP = 200;
const KEYWORDS = `break case char const continue default do double else enum extern float for goto if inline int long
  return short signed sizeof static struct switch typedef union unsigned void volatile while bool _Bool _Atomic`;
const TOKENS = new RegExp(
  [
    /(?<comment>\/\/.*|\/\*[\s\S]*?\*\/)/.source,
    /(?<literal>"(?:\\.|[^"\\\n])*"|'(?:\\.|[^'\\\n])*'|\b\d\w*)/.source,
    `(?<keyword>^[ \\t]*#[ \\t]*\\w+|\\b(?:${KEYWORDS.split(/\s+/).join("|")})\\b)`,
  ].join("|"),
  "gm",
);

/** Each line as pieces of text with their kinds. @param {string} text */
function colour(text) {
  /** @type {[string, string][][]} */
  const lines = [[]];
  /** @type {(piece: string, kind: string) => void} */
  const add = (piece, kind) => {
    for (const [index, part] of piece.split("\n").entries()) {
      if (index > 0) lines.push([]);
      lines[lines.length - 1].push([part, kind]);
    }
  };
  let end = 0;
  for (const match of text.matchAll(TOKENS)) {
    add(text.slice(end, match.index), "");
    add(match[0], Object.entries(match.groups ?? {}).find(([, group]) => group)?.[0] ?? "");
    end = match.index + match[0].length;
  }
  add(text.slice(end), "");
  return lines;
}

/** The pane that shows one source file, with the marks that the open panel puts on its lines.
 * All of the file is in the page, so that the browser can search and copy it. */
export class Source {
  /** @param {SourceFile[]} files */
  constructor(files) {
    this.files = files;
    this.lines = files.map(({ text }) => (text === null ? [] : colour(text)));
    this.readable = [...files.keys()].filter((file) => files[file].text !== null);
    this.file = -1;
    /** @type {(place: Place) => LineMark | undefined} */
    this.mark = () => undefined;
    /** @type {(place: Place) => void} */
    this.pick = () => {};
    /** @type {HTMLElement[]} */
    this.rows = [];
    this.code = Object.assign(html("div", "rows code"), { tabIndex: 0, ariaLabel: "Source" });
    const names = this.readable.map((file) => files[file].name);
    this.menu = menu("File", names, (index) => this.show([this.readable[index], 1]));
    this.element = html("div", "pane source", html("div", "bar", this.menu), this.code);
    this.load(this.readable[0] ?? 0);
  }

  /** @param {number} file */
  load(file) {
    if (file === this.file) return;
    this.file = file;
    this.rows = (this.lines[file] ?? []).map((pieces, index) => {
      const row = html("div", "line", ...pieces.map(([text, kind]) => (kind ? html("span", kind, text) : text)));
      if (!row.textContent) row.append(html("br"));
      row.dataset.number = `${index + 1}`;
      row.onclick = unlessSelecting(() => this.pick([file, index + 1]));
      return row;
    });
    const content = html("div", "content");
    for (let first = 0; first < this.rows.length; first += LINES_A_GROUP) {
      const group = html("div", "group", ...this.rows.slice(first, first + LINES_A_GROUP));
      group.style.height = `${group.childElementCount * ROW_HEIGHT}px`;
      content.append(group);
    }
    const width = (/** @type {[string, string][]} */ pieces) =>
      pieces.map(([text]) => text.replaceAll("\t", "    ")).join("").length;
    content.style.width = `${(this.lines[file] ?? []).reduce((most, pieces) => Math.max(most, width(pieces)), 0) + 40}ch`;
    this.code.replaceChildren(content);
  }

  /** Draws the marks again, and scrolls to the place if there is one. @param {Place} [place] */
  show(place) {
    const known = place && place[1] > 0 && this.readable.includes(place[0]);
    if (known) this.load(place[0]);
    this.menu.selectedIndex = this.readable.indexOf(this.file);
    for (const [index, row] of this.rows.entries()) {
      const { classes = "", note = "" } = this.mark([this.file, index + 1]) ?? {};
      if (row.className !== `line ${classes}`) row.className = `line ${classes}`;
      if (row.title !== note) row.title = note;
    }
    if (known) reveal(this.code, place[1] - 1);
  }

  /** A line without its comments. One that has nothing else, such as a contract's, keeps them if `mayBeComment`.
   * @param {Place} place */
  text([file, line], mayBeComment = false) {
    const pieces = this.lines[file]?.[line - 1] ?? [];
    const joined = (/** @type {typeof pieces} */ kept) =>
      kept
        .map(([text]) => text)
        .join("")
        .trim()
        .replace(/\s+/g, " ");
    return joined(pieces.filter(([, kind]) => kind !== "comment")) || (mayBeComment ? joined(pieces) : "");
  }

  /** @param {Place} place */
  name([file, line]) {
    return `${this.files[file]?.name.split("/").pop() ?? "model"}:${line}`;
  }

  /** A place with some text, which scrolls there when clicked. @param {Place} place */
  link(place, text = this.text(place)) {
    const label = Object.assign(html("button", "link", this.name(place)), { onclick: () => this.show(place) });
    return html("span", "", label, " ", text);
  }
}
