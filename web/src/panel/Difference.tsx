import { diffWordsWithSpace } from "diff";
import type { Node } from "../types";

const AROUND = 80; // characters

function written(node: Node, titled: boolean) {
  const tags = node.tags.map((tag) => `#${tag}`).join(" ");
  return [titled && node.title, node.body, tags, node.status, node.lifecycle !== "active" && node.lifecycle]
    .filter(Boolean)
    .join("\n");
}

const hasOwnTitle = (node: Node) =>
  node.title.replace(/…$/, "") !==
  node.body.split("\n")[0].slice(0, node.title.endsWith("…") ? node.title.length - 1 : undefined);

/** Of unchanged text, only what lies next to a change. */
const abridged = (text: string) =>
  text.length > 3 * AROUND ? `${text.slice(0, AROUND)} […] ${text.slice(-AROUND)}` : text;

/** What was taken out and put in between two revisions. */
export function Difference({ before, after }: { before?: Node; after: Node }) {
  const titled = hasOwnTitle(before ?? after) || hasOwnTitle(after);
  const [old, now] = [written(before ?? after, titled), written(after, titled)];
  const parts = diffWordsWithSpace(old, now, { timeout: 200 }) ?? [
    { value: old, added: false, removed: true },
    { value: now, added: true, removed: false },
  ];
  return (
    <pre class="said difference">
      {parts.map(({ value, added, removed }) =>
        added ? <ins>{value}</ins> : removed ? <del>{value}</del> : before ? abridged(value) : value,
      )}
    </pre>
  );
}

/** The lines of an anchor's diff. */
export const Lines = ({ diff }: { diff: string }) => (
  <pre class="source difference" title="What has changed since">
    {diff
      .split(/(?<=\n)/)
      .map((line) => (line.startsWith("+") ? <ins>{line}</ins> : line.startsWith("-") ? <del>{line}</del> : line))}
  </pre>
);
