import { address, note } from "./address.js";
import { ARROW, html, marker, menu, svg } from "./dom.js";
import { layOut } from "./layout.js";

const CHARACTER = { width: 7.3, height: 16 };
const PADDING = 8;
const MAX_LABEL = 44;
const MAX_BLOCKS = 3000;
/** How far from a box's middle a back edge meets it, to stay clear of the forward edges. */
const BACK_OFFSET = 14;

/** @param {ReturnType<typeof layOut>["edges"][number]} edge */
function outline({ route, back }) {
  const [first] = route;
  if (route.length === 1) {
    return `M${first.x + first.width / 2},${first.y + first.height / 2 - 6} c26,-10 26,22 0,12`;
  }
  const middle = (/** @type {Point & Size} */ { x, width }) => x + (back && width > 0 ? BACK_OFFSET : 0);
  let path = `M${middle(first)},${first.y + first.height}`;
  for (const [index, vertex] of route.slice(1).entries()) {
    const bend = vertex.y - 15;
    path += ` V${vertex.y - 28} C${middle(route[index])},${bend} ${middle(vertex)},${bend} ${middle(vertex)},${vertex.y - 5}`;
  }
  return `${path} v5`;
}

/** The control-flow graph of one function, with the lines of the trace marked. @implements {Panel} */
export class GraphPanel {
  /**
   * @param {FlowGraph[]} functions
   * @param {Step[]} steps
   * @param {import("./source.js").Source} source
   */
  constructor(functions, steps, source) {
    this.source = source;
    this.visited = new Set(steps.map((step) => `${step.place}`));
    this.keys = {};
    this.canvas = html("div", "canvas");
    const names = functions.map(({ name }) => name);
    const chooser = menu("Function", names, (index) => this.draw(functions[index]));
    chooser.selectedIndex = Math.max(0, names.indexOf(address.function ?? steps.at(-1)?.function ?? "main"));
    this.open = () => this.draw(functions[chooser.selectedIndex]);
    const legend = html("span", "position", steps.length > 0 ? "The trace passes the marked lines" : "");
    this.element = html("div", "pane graph", html("div", "bar", chooser, legend), this.canvas);
  }

  /** @param {Place[]} lines */
  select(lines) {
    const chosen = new Set(lines.map(String));
    this.source.mark = (place) => ({
      classes: `${this.visited.has(`${place}`) ? "visited" : ""} ${chosen.has(`${place}`) ? "current" : ""}`,
    });
    this.source.show(lines[0]);
  }

  /** @param {Place} place */
  label(place) {
    const text = `${place[1]} ${this.source.text(place)}`;
    return text.length > MAX_LABEL ? `${text.slice(0, MAX_LABEL - 1)}…` : text;
  }

  /** @param {FlowGraph} graph */
  draw({ name, blocks }) {
    note({ function: name });
    this.select(blocks[0].lines);
    if (blocks.length > MAX_BLOCKS) {
      this.canvas.replaceChildren(`${name} has ${blocks.length} blocks; at most ${MAX_BLOCKS} are drawn.`);
      return;
    }
    const labels = blocks.map(({ lines, exits }) => (exits ? ["exit"] : lines.map((place) => this.label(place))));
    const sizes = labels.map((texts) => ({
      width: texts.reduce((most, text) => Math.max(most, text.length), 2) * CHARACTER.width + 2 * PADDING,
      height: texts.length * CHARACTER.height + PADDING,
    }));
    const next = blocks.map((block) => block.next);
    const { boxes, edges, width, height } = layOut(sizes, next);
    const picture = svg("svg", { width, height, role: "img", "aria-label": `Control flow of ${name}` });
    picture.append(marker("arrow", ARROW));
    for (const edge of edges) {
      const end = edge.back ? "marker-start" : "marker-end";
      picture.append(svg("path", { d: outline(edge), class: edge.back ? "edge back" : "edge", [end]: "url(#arrow)" }));
    }
    for (const [index, box] of boxes.entries()) {
      const { lines } = blocks[index];
      const frame = svg("rect", { width: box.width, height: box.height, rx: 5 });
      const group = svg("g", { class: "block", transform: `translate(${box.x - box.width / 2},${box.y})` }, frame);
      for (const [at, text] of labels[index].entries()) {
        const mark = this.visited.has(`${lines[at]}`) ? "visited" : "";
        group.append(svg("text", { x: PADDING, y: (at + 1) * CHARACTER.height, class: mark }, text));
      }
      group.addEventListener("click", () => this.select(lines));
      picture.append(group);
    }
    this.canvas.replaceChildren(picture);
    this.canvas.scrollTo(boxes[0].x - this.canvas.clientWidth / 2, 0);
  }
}
