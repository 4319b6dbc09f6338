// Layered drawing of a directed graph, after Sugiyama, Tagawa and Toda, "Methods for visual understanding of
// hierarchical system structures" (1981): turn back edges round, give each box a layer, let long edges pass each layer
// through a waypoint, then order and place each layer by its neighbours' mean position.

const GAP = { x: 18, y: 30 };
const SWEEPS = 5;

/** @typedef {Point & Size & { above: Vertex[], below: Vertex[] }} Vertex `x` is its middle, `y` its top. */

/** Each vertex's position in reverse postorder from vertex 0. @param {number[][]} next */
function depthFirstOrder(next) {
  const position = next.map(() => -1);
  const stack = [{ vertex: 0, rest: [...next[0]] }];
  let free = next.length;
  position[0] = 0;
  while (stack.length > 0) {
    const { vertex, rest } = stack[stack.length - 1];
    const to = rest.pop();
    if (to === undefined) {
      position[vertex] = --free;
      stack.pop();
    } else if (position[to] < 0) {
      position[to] = 0;
      stack.push({ vertex: to, rest: [...next[to]] });
    }
  }
  return position;
}

/** Sorts a layer by where its neighbours pull it, and moves it as near to that as the widths allow.
 * @type {(layer: Vertex[], side: "above" | "below") => void} */
function placeLayer(layer, side) {
  for (const vertex of layer.filter((it) => it[side].length > 0)) {
    vertex.x = vertex[side].reduce((sum, other) => sum + other.x, 0) / vertex[side].length;
  }
  layer.sort((left, right) => left.x - right.x);
  /** @type {(from: Vertex[], sign: number) => number[]} */
  const pushed = (from, sign) => {
    let edge = -Infinity;
    return from.map(({ x, width }) => {
      const middle = Math.max(sign * x, edge + width / 2);
      edge = middle + width / 2 + GAP.x;
      return sign * middle;
    });
  };
  const [rightwards, leftwards] = [pushed(layer, 1), pushed(layer.toReversed(), -1).reverse()];
  for (const [index, vertex] of layer.entries()) vertex.x = (rightwards[index] + leftwards[index]) / 2;
}

/**
 * Places boxes that can all be reached from the first. An edge's route runs downwards; a back edge ends at its start.
 * @param {Size[]} sizes
 * @param {number[][]} next
 */
export function layOut(sizes, next) {
  const position = depthFirstOrder(next);
  const rank = next.map(() => 0);
  for (const from of [...next.keys()].sort((left, right) => position[left] - position[right])) {
    for (const to of next[from]) if (position[to] > position[from]) rank[to] = Math.max(rank[to], rank[from] + 1);
  }
  /** @type {Vertex[][]} */
  const layers = [];
  /** @type {(layer: number, size: Size) => Vertex} */
  const add = (layer, size) => {
    const vertex = { ...size, x: 0, y: 0, above: [], below: [] };
    layers[layer] ??= [];
    layers[layer].push(vertex);
    return vertex;
  };
  const boxes = sizes.map((size, index) => add(rank[index], size));
  // Edges into one box share their waypoints, so that a function's many error exits make one line.
  /** @type {Map<string, Vertex>} */
  const waypoints = new Map();
  const edges = next.flatMap((targets, from) =>
    targets.map((to) => {
      const back = position[to] <= position[from];
      const [top, bottom] = back ? [to, from] : [from, to];
      const route = [boxes[top]];
      for (let layer = rank[top] + 1; layer <= rank[bottom]; layer++) {
        const key = `${to} ${layer}`;
        const known = layer === rank[bottom] ? boxes[bottom] : waypoints.get(key);
        const vertex = known ?? add(layer, { width: 0, height: 0 });
        if (!known) waypoints.set(key, vertex);
        const upper = route[route.length - 1];
        if (!upper.below.includes(vertex)) {
          upper.below.push(vertex);
          vertex.above.push(upper);
        }
        route.push(vertex);
      }
      return { from, to, back, route };
    }),
  );
  for (let sweep = 0; sweep < SWEEPS; sweep++) {
    if (sweep % 2 === 0) for (const layer of layers) placeLayer(layer, "above");
    else for (const layer of layers.toReversed()) placeLayer(layer, "below");
  }
  const all = layers.flat();
  const left = all.reduce((least, { x, width }) => Math.min(least, x - width / 2), Infinity) - 2 * GAP.x;
  let height = GAP.y / 2;
  for (const layer of layers) {
    const tallest = layer.reduce((most, vertex) => Math.max(most, vertex.height), 0);
    for (const vertex of layer) {
      Object.assign(vertex, { x: vertex.x - left, y: height, height: vertex.height || tallest });
    }
    height += tallest + GAP.y;
  }
  const width = all.reduce((most, vertex) => Math.max(most, vertex.x + vertex.width / 2), 0) + 2 * GAP.x;
  return { boxes, edges, width, height };
}
