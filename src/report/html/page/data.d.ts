/** A file's index and a line. Line 0 is no place. */
type Place = [number, number];
type Statistics = [string, number][];

interface ReportData {
  command: string;
  version: string;
  /** Seconds since 1970. */
  time: number;
  files: SourceFile[];
  graphs: FlowGraph[];
  functions: [name: string, isExposed: boolean][];
  procedures: string[];
  environment: string | null;
  assumptions: string[];
  notRun: string[];
  results: Result[];
}

/** Numbers count from 1, but for step 0, the start. */
interface Address {
  result?: number;
  site?: number;
  view?: string;
  step?: number;
  round?: number;
  function?: string;
}

interface Scene {
  report: ReportData;
  source: import("./source.js").Source;
}

interface SourceFile {
  name: string;
  text: string | null;
}

/** The first block is the entry. */
interface FlowGraph {
  name: string;
  blocks: { lines: Place[]; next: number[]; exits: boolean }[];
}

interface Result {
  property: string;
  verdict: "holds" | "violated" | "unknown";
  engine: string;
  evidence: string | null;
  reason: string | null;
  progress: Record<string, string>;
  obstacles: [Place, string][];
  advice: { purpose: string; command: string }[];
  warnings: string[];
  statistics: Statistics;
  seconds: number;
  traces: Trace[];
  rounds: Round[];
  invariants: [Place, string][];
  sites: Sites | null;
}

interface Sites {
  proved: number;
  open: [Place, string][];
}

interface Trace {
  steps: Step[];
  calls: Record<number, [procedure: number, caller: number | null]>;
  start: Change[];
  inputs: [Place, string][];
  loopStart: number | null;
  stops: boolean;
  finding: string | null;
  notes: string[];
  execution: Execution | null;
  net: NetPicture | null;
}

/** The owner is empty, `thread N` or a call's number. A change that is not to a cell replaces all cells. */
type Change = [owner: string, variable: number, isCell: boolean, name: string, value: string | null];

interface Step {
  /** Counts from 1, and jumps where a very long trace leaves steps out. */
  number: number;
  thread: number;
  function: string;
  call?: number;
  depth: number;
  place: Place;
  effects: string;
  changes: Change[];
  /** Present where it has changed. */
  held?: [lock: string, thread: number, isShared: boolean][];
  calledBy?: string;
  fails?: true;
  fired?: string;
}

interface Execution {
  events: { thread: number | null; text: string; step: number | null }[];
  edges: [relation: string, from: number, to: number, isCritical: boolean][];
}

interface NetPicture {
  /** A transition has no place, which is the number of a variable. */
  nodes: (Point & { name: string; place: number | null })[];
  arcs: [from: number, to: number, weight: number, inhibits: boolean][];
  omitted: number;
}

interface Round {
  path: Place[];
  spurious: boolean;
  outcome: string;
  conflict: Place[];
  predicates: string[];
  rankings: string[];
  /** From the last boolean program before this one. */
  edits: [kept: number, removed: number, added: string[]][] | null;
  statistics: Statistics;
  seconds: number;
}

/** What stands beside the source. */
interface Panel {
  element: HTMLElement;
  /** Called once the element is in the page. */
  open(): void;
  keys: Record<string, () => void>;
  /** It takes the source's room too. */
  isWhole?: boolean;
}

interface View {
  name: string;
  title: string;
  make: () => Panel;
}

/** How a source line is marked. */
interface LineMark {
  classes: string;
  note?: string;
}

interface Point {
  x: number;
  y: number;
}

interface Size {
  width: number;
  height: number;
}
