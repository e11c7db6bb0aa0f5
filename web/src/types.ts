// The fields that the page reads of the API's results. /openapi.json has them all.

export interface Node {
  id: string;
  kind: string;
  title: string;
  body: string;
  tags: string[];
  aliases: string[];
  props: Record<string, unknown>;
  status: string | null;
  lifecycle: string;
  origin: string;
  author: string | null;
  source: { root: string; path: string } | null;
  parent: string | null;
  position: number | null;
  occurred_at: string | null;
  created_at: string;
  updated_at: string;
  updated_by: string | null;
  revision: number;
}

export interface Named {
  id: string;
  kind: string;
  title: string;
  place?: string;
}

export interface Dot extends Named {
  degree: number;
  importance: number;
  holds: Record<string, number>;
  group: boolean;
  within: string | null;
}

export interface Picture {
  dots: Dot[];
  lines: [number, number, number, string][];
  legend: { kind: string; description: string; count: number }[];
  opened: Record<string, string>;
  omitted: number;
}

export interface Link {
  relation: string;
  outward: boolean;
  other: Named;
  origin: string;
  confidence: number;
  state: string | null;
}

export interface Sheet {
  node: Node;
  title: string;
  ref: string;
  markdown: boolean;
  editable: boolean;
  trust: number | null;
  links: Link[];
  truncated: boolean;
  targets: Record<string, string>;
}

export interface Match {
  node: Named;
  excerpt: string;
  line: number;
  score: number;
  why: Record<string, number>;
  cautions: string[];
}

export interface Matches {
  names: Named[];
  hits: Match[];
  warnings: string[];
}

export interface Anchored {
  node: Node;
  anchors: { target: Node; state: string; change: string | null; diff: string }[];
}

export interface Who {
  name: string;
  role: "reader" | "writer" | "admin";
  personal: boolean;
  graph: string;
}

export const heldBy = (dot: Dot) => Object.values(dot.holds).reduce((sum, number) => sum + number, 0);
