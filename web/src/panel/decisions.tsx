// What a person decides of a node that waits for them, in the panel and on the review page.

import { useState } from "preact/hooks";
import { call, write } from "../api";
import { Action, Choice } from "../parts";
import type { Node } from "../types";

const TYPES = ["generic", "capability", "workflow", "procedure", "heuristic", "constraint"];

/** These operations take no revision, and a verdict must be on the text that the person has read. */
async function writeIfUnchanged(operation: string, node: Node, args: object = {}) {
  if ((await call<Node>("get", { ref: node.id })).revision !== node.revision) {
    throw new Error("someone has just changed this, so read it again first");
  }
  return write(operation, { ref: node.id, ...args });
}

export const Confirm = ({ node }: { node: Node }) => (
  <Action tone="primary" work={() => writeIfUnchanged("confirm", node)}>
    It still holds
  </Action>
);

export function Verdict({ node }: { node: Node }) {
  const [type, setType] = useState(TYPES[0]);
  return (
    <>
      <Action tone="primary" work={() => writeIfUnchanged("skills/promote", node, { type })}>
        Accept
      </Action>
      <span class="muted">as</span>
      <Choice label="Type of skill" value={type} onChange={setType} options={TYPES} />
      <Action work={() => write("update", { ref: node.id, lifecycle: "cold", expected_revision: node.revision })}>
        Reject
      </Action>
    </>
  );
}
