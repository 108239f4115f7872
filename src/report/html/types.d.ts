// The data that mod.rs embeds in the page. Times are milliseconds since 1970.

type Severity = "error" | "warning" | "note";
type Period = [start: number, end: number];

interface LintReport {
  verdict: string;
  read: string[];
  problems: string[];
  sources: Source[];
  findings: Finding[];
  unexplained: { template: string; count: number; evidence: Evidence }[];
  rules: { id: string; summary: string; docs: string }[];
}

interface Source {
  name: string;
  component: string | null;
  cluster: string;
  period: Period | null;
}

interface Finding {
  rule: string;
  severity: Severity;
  message: string;
  evidence: Evidence[];
  remarks: [kind: string, text: string][];
  causes: { rule: string; message: string; help: string; evidence: Evidence[]; fix: Fix | null }[];
  fix: Fix | null;
  /** Its own, and then those of the findings that are folded into it. */
  tracks: Track[];
}

interface Track {
  rule: string;
  severity: Severity;
  subject: string;
  source: number | null;
  folded: boolean;
  episodes: [start: number, end: number, count: number][];
  latencies: [time: number, seconds: number][];
}

interface Evidence {
  place: string;
  message: string;
  line: [before: string, marked: string, after: string];
}

interface Fix {
  title: string;
  lines: string[];
}

interface Lane {
  source: Source;
  period: Period;
  rows: { finding: Finding; track: Track }[];
  /** The place of its worst finding in the report. */
  rank: number;
}
