import { html, menu } from "./dom.js";
import { Rows } from "./rows.js";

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

/** The pane that shows one source file, with the marks that the open panel puts on its lines. */
export class Source {
  /** @param {SourceFile[]} files */
  constructor(files) {
    this.files = files;
    this.lines = files.map(({ text }) => (text === null ? [] : colour(text.replace(/\r\n?/g, "\n"))));
    this.readable = [...files.keys()].filter((file) => files[file].text !== null);
    this.file = this.readable[0] ?? 0;
    /** @type {(place: Place) => LineMark | undefined} */
    this.mark = () => undefined;
    /** @type {(place: Place) => void} */
    this.pick = () => {};
    this.rows = new Rows("code", (index) => this.row(index + 1));
    const names = this.readable.map((file) => files[file].name);
    this.menu = menu("File", names, (index) => this.show([this.readable[index], 1]));
    this.element = html("div", "pane source", html("div", "bar", this.menu), this.rows.element);
    this.element.hidden = this.readable.length === 0;
  }

  /** @param {number} line */
  row(line) {
    const mark = this.mark([this.file, line]);
    const pieces = this.lines[this.file][line - 1].map(([text, kind]) => html("span", kind, text));
    const row = html(
      "div",
      `row ${mark?.classes ?? ""}`,
      html("span", "number", `${line}`),
      html("span", "", ...pieces),
    );
    if (mark?.note) row.append(Object.assign(html("span", "note", mark.note), { title: mark.note }));
    row.onclick = () => this.pick([this.file, line]);
    return row;
  }

  /** Draws the marks again, and scrolls to the place if there is one. @param {Place} [place] */
  show(place) {
    const known = place && place[1] > 0 && this.readable.includes(place[0]);
    if (known) this.file = place[0];
    this.menu.selectedIndex = this.readable.indexOf(this.file);
    this.rows.resize(this.lines[this.file]?.length ?? 0);
    if (known) this.rows.reveal(place[1] - 1);
  }

  /** @param {Place} place */
  text([file, line]) {
    const pieces = this.lines[file]?.[line - 1] ?? [];
    const code = pieces.filter(([, kind]) => kind !== "comment").map(([text]) => text);
    return code.join("").trim().replace(/\s+/g, " ");
  }

  /** @param {Place} place */
  name([file, line]) {
    return `${this.files[file]?.name.split("/").pop() ?? "model"}:${line}`;
  }

  /** A place with some text, which scrolls there when clicked. @param {Place} place */
  link(place, text = this.text(place)) {
    const link = html("button", "link", html("span", "number", this.name(place)), text);
    link.onclick = () => this.show(place);
    return link;
  }
}
