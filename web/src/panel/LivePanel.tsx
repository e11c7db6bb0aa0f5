// The side panel with a server behind it: curation, feedback and history.

import { useState } from "preact/hooks";
import { mayWrite, useAnswer, who, write } from "../api";
import { Action, Chip, Empty, Loaded, Warnings } from "../parts";
import { go, href, nodeHref } from "../route";
import type { Node, Sheet } from "../types";
import { count, moment } from "../words";
import { Difference } from "./Difference";
import { backToInbox, Confirm, Done, Verdict } from "./decisions";
import { drafts } from "./drafts";
import { Closer, Editor } from "./forms";
import { Frame, Panel, Section } from "./Panel";

const FINDINGS = ["finding", "governed_claim", "imported_context", "channel_message"];
const CODE = ["file", "class", "function", "method", "constant"];

type Report = { id: string; verdict: string; agent: string; note: string; evidence: string; at: string };
type Forgotten = { ids: string[]; copies: string[] };

function Feedback({ id }: { id: string }) {
  const answer = useAnswer<Report[]>("skills/log", { ref: id });
  const report = ({ id, verdict, agent, note, evidence, at }: Report) => (
    <div key={id} class="report">
      <Chip word={verdict} /> <b>{agent}</b> <small>{moment(at)}</small>
      <p>{[note, evidence].filter(Boolean).join(" · ")}</p>
    </div>
  );
  return (
    <Section title="Feedback">
      <Loaded answer={answer}>
        {(log) => (log.length ? log.map(report) : <p class="muted">No agent has reported on it yet.</p>)}
      </Loaded>
    </Section>
  );
}

function Revision({ before, after }: { before?: Node; after: Node }) {
  const [open, setOpen] = useState(false);
  return (
    <details onToggle={(event) => setOpen(event.currentTarget.open)}>
      <summary>
        Revision {after.revision}{" "}
        <small>{[moment(after.updated_at), after.updated_by].filter(Boolean).join(" · ")}</small>
      </summary>
      {open && <Difference before={before} after={after} />}
    </details>
  );
}

function History({ id }: { id: string }) {
  const answer = useAnswer<Node[]>("history", { ref: id });
  return (
    <Section title="History">
      <Loaded answer={answer}>
        {(all) =>
          all.map((after, at) => <Revision key={after.revision} before={all[at - 1]} after={after} />).reverse()
        }
      </Loaded>
    </Section>
  );
}

function Decisions({ sheet: { node, links } }: { sheet: Sheet }) {
  const gone = links.some((link) => link.outward && link.state === "gone");
  const stale = gone || links.some((link) => link.outward && link.state === "changed");
  const waiting = node.kind === "trace" && node.lifecycle === "pending";
  if (!stale && !waiting) return null;
  return (
    <div class="notice warn">
      <p>
        {waiting
          ? "Agents do not see this until someone accepts it."
          : "What this is about has changed since it was written."}
      </p>
      {mayWrite() && <div class="bar">{waiting ? <Verdict node={node} /> : <Confirm node={node} gone={gone} />}</div>}
    </div>
  );
}

function Curated({ sheet, onForgotten }: { sheet: Sheet; onForgotten: (result: Forgotten) => void }) {
  const { node } = sheet;
  const [form, setForm] = useState<"edit" | "close" | null>(drafts.has(node.id) ? "edit" : null);
  const Form = form && { edit: Editor, close: Closer }[form];
  const unsettled = FINDINGS.includes(node.kind) && ["open", "disputed"].includes(node.status ?? "");
  const actions = !Form && (
    <>
      <div class="bar actions">
        {mayWrite() && sheet.editable && (
          <button type="button" onClick={() => setForm("edit")}>
            Edit
          </button>
        )}
        {mayWrite() && unsettled && (
          <button type="button" onClick={() => setForm("close")}>
            Close finding
          </button>
        )}
        <a class="button" href={href({ around: node.id, node: node.id }, "graph")}>
          Surroundings
        </a>
        {CODE.includes(node.kind) && (
          <a class="button" href={href({ of: sheet.ref }, "impact")}>
            Impact
          </a>
        )}
        {node.kind === "conversation" && (
          <a class="button" href={href({ talk: node.id }, "conversations")}>
            Read
          </a>
        )}
        {node.kind === "turn" && (
          <a
            class="button"
            href={href(
              { talk: node.parent, from: Math.max(0, (node.position ?? 0) - 20), node: node.id },
              "conversations",
            )}
          >
            Read in context
          </a>
        )}
        {mayWrite() && node.kind === "task" && node.status === "open" && <Done node={node} />}
        {mayWrite() && node.kind === "trace" && node.lifecycle === "cold" && (
          <Action work={() => backToInbox(node)}>Back to the inbox</Action>
        )}
        {who.value?.role === "admin" && node.origin !== "inferred" && (
          <Action
            tone="wary"
            question={`Forgetting erases it for good, with its parts, its history and all that was derived from it.${node.source ? ' Its file stays, but it is left out of each ingest until one with "--restore".' : ""}`}
            work={() => write<Forgotten>("forget", { ref: node.id }).then(onForgotten)}
          >
            Forget
          </Action>
        )}
      </div>
      <Decisions sheet={sheet} />
    </>
  );
  return (
    <Panel
      sheet={sheet}
      actions={actions}
      editing={form === "edit"}
      form={Form && <Form node={node} onDone={() => setForm(null)} />}
    >
      {node.kind === "skill" && <Feedback id={node.id} />}
      {node.revision > 1 && node.origin === "stated" && <History id={node.id} />}
    </Panel>
  );
}

export function LivePanel({ id }: { id: string }) {
  const [forgotten, setForgotten] = useState<Forgotten>();
  const answer = useAnswer<Sheet>("explorer/sheet", forgotten ? null : { ref: id });
  return (
    <Frame>
      {forgotten ? (
        <>
          <Empty title={`Forgot ${count(forgotten.ids.length, "node")}`} />
          <Warnings of={forgotten.copies.map((copy) => `the text may remain in ${copy}`)} />
        </>
      ) : answer.error?.code === "not_found" ? (
        <>
          <Empty title="This is not in the graph">It may have been forgotten, or the link is for another graph.</Empty>
          {drafts.has(id) && (
            <Section title="Your unsaved edit">
              <pre class="said">{drafts.get(id)?.fields.body}</pre>
              <button type="button" onClick={() => drafts.delete(id) && go(nodeHref(null))}>
                Discard it
              </button>
            </Section>
          )}
        </>
      ) : (
        <Loaded answer={answer}>{(sheet) => <Curated sheet={sheet} onForgotten={setForgotten} />}</Loaded>
      )}
    </Frame>
  );
}
