// The views that a result has data for.

import { ExecutionPanel } from "./execution.js";
import { GraphPanel } from "./graph.js";
import { helpPanel, invariantsPanel, runPanel } from "./lists.js";
import { NetPanel } from "./net.js";
import { overviewPanel } from "./overview.js";
import { RoundsPanel } from "./rounds.js";
import { TracePanel } from "./trace.js";

/** The first is the one to open with. @type {(scene: Scene, index: number, trace?: Trace) => View[]} */
export function viewsOf(scene, index, trace) {
  const { report, source } = scene;
  const result = report.results[index];
  const { verdict, rounds, invariants, advice, obstacles, progress, sites } = result;
  const { net, execution } = trace ?? {};
  const hasHelp = sites || advice.length + obstacles.length + Object.keys(progress).length > 0;
  /** @type {[name: string, title: string, open: unknown, make: () => Panel | undefined][]} */
  const all = [
    ["help", "What next", verdict === "unknown" && hasHelp, () => helpPanel(scene, result)],
    [
      "trace",
      { holds: "Witness", unknown: "Run", violated: "Counterexample" }[verdict],
      trace,
      () => trace && (net ? new NetPanel(trace, net) : new TracePanel(scene, trace)),
    ],
    [
      "execution",
      "Execution graph",
      execution,
      () => (trace && execution ? new ExecutionPanel(scene, trace, execution) : undefined),
    ],
    ["invariants", "Invariants", invariants.length, () => invariantsPanel(scene, result)],
    ["rounds", `Refinement (${rounds.length})`, rounds.length, () => new RoundsPanel(result, source)],
    ["overview", "Overview", report.functions.length, () => overviewPanel(scene, index)],
    ["graph", "Control flow", report.graphs.length, () => new GraphPanel(report.graphs, trace?.steps ?? [], source)],
    ["run", `Assumptions (${report.assumptions.length})`, true, () => runPanel(scene)],
  ];
  return all
    .filter(([, , exists]) => exists)
    .map(([name, title, , make]) => ({ name, title, make: () => make() ?? runPanel(scene) }));
}
