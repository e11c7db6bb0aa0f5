// What a person decides of a node that waits for them, in the panel and on the review page.

import { useState } from "preact/hooks";
import { write } from "../api";
import { Action, Choice } from "../parts";
import { toast } from "../Toast";
import type { Node } from "../types";
import { shortened } from "../words";

const TYPES = ["generic", "capability", "workflow", "procedure", "heuristic", "constraint"];

/** A verdict is on the revision that the person has before them. */
async function decide(node: Node, done: string, operation: string, args: object = {}, undo?: () => Promise<unknown>) {
  await write(operation, { ref: node.id, expected_revision: node.revision, ...args });
  toast.set({ text: `${done} “${shortened(node.title, 50)}”`, undo });
}

export const backToInbox = (node: Node) => write("update", { ref: node.id, lifecycle: "pending" });

/** To confirm a node drops its anchors to what is `gone`. */
export const Confirm = ({ node, gone }: { node: Node; gone: boolean }) => (
  <Action tone="primary" work={() => decide(node, "Confirmed", "confirm")}>
    {gone ? "It holds without what is gone" : "It still holds"}
  </Action>
);

export function Done({ node }: { node: Node }) {
  const reopen = () => write("update", { ref: node.id, status: "open" });
  return <Action work={() => decide(node, "Done:", "update", { status: "done" }, reopen)}>Done</Action>;
}

export function Verdict({ node }: { node: Node }) {
  const [type, setType] = useState(TYPES[0]);
  const [read] = useState(node.revision);
  return (
    <>
      {node.revision !== read && <p class="notice warn">This was changed while you had it open. Read it again.</p>}
      <Action tone="primary" work={() => decide(node, "Made a skill of", "skills/promote", { type })}>
        Accept
      </Action>
      <span class="muted">as</span>
      <Choice label="Type of skill" value={type} onChange={setType} options={TYPES} />
      <Action work={() => decide(node, "Rejected", "update", { lifecycle: "cold" }, () => backToInbox(node))}>
        Reject
      </Action>
    </>
  );
}
