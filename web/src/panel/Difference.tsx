import { diffWordsWithSpace } from "diff";
import type { Node } from "../types";

const written = (node: Node) =>
  [
    node.body.startsWith(node.title.replace(/…$/, "")) ? "" : node.title,
    node.body,
    node.tags.map((tag) => `#${tag}`).join(" "),
    node.status,
    node.lifecycle === "active" ? "" : node.lifecycle,
  ]
    .filter(Boolean)
    .join("\n");

/** What was taken out and put in between two revisions. */
export function Difference({ before, after }: { before?: Node; after: Node }) {
  const [old, now] = [written(before ?? after), written(after)];
  const parts = diffWordsWithSpace(old, now, { timeout: 200 }) ?? [
    { value: old, added: false, removed: true },
    { value: now, added: true, removed: false },
  ];
  return (
    <pre class="said difference">
      {parts.map(({ value, added, removed }) => (added ? <ins>{value}</ins> : removed ? <del>{value}</del> : value))}
    </pre>
  );
}
