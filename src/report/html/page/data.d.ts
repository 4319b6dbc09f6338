/** A file's index and a line. Line 0 is no place. */
type Place = [number, number];
type Statistics = [string, number][];

interface ReportData {
  files: SourceFile[];
  functions: FlowGraph[];
  assumptions: string[];
  not_run: string[];
  results: Result[];
}

interface SourceFile {
  name: string;
  text: string | null;
}

/** The first block is the entry. */
interface FlowGraph {
  name: string;
  blocks: { lines: Place[]; next: number[] }[];
}

interface Result {
  property: string;
  verdict: "holds" | "violated" | "unknown";
  engine: string;
  evidence: string | null;
  reason: string | null;
  notes: string[];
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
  loopStart: number | null;
  finding: string | null;
}

interface Step {
  /** Counts from 1, and jumps where a very long trace leaves steps out. */
  number: number;
  thread: number;
  function: string;
  depth: number;
  place: Place;
  values: [name: string, value: string, isGlobal: boolean][];
  inputs: string[];
  locks: [name: string, taken: boolean][];
  fired: string | null;
  repeats: string | null;
}

interface Round {
  path: Place[];
  spurious: boolean;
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
