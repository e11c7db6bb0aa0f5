import { useAnswer } from "../api";
import { Box, Chip, Empty, Loaded, NodeLink, Page, Problem, useMore, Warnings } from "../parts";
import { href, nodeHref, useParam } from "../route";
import type { Anchored, Matches, Node } from "../types";
import { count, grouped, named, spaced } from "../words";

type Affected = { node: Node; path: string[]; relation: string; line: number; confidence: number };
type Reach = { affected: Affected[]; tests: string[]; notes: Anchored[]; truncated: boolean; warnings: string[] };

const refOf = ({ source, parent, title }: Node) => `${source?.path}${parent ? `::${title}` : ""}`;

function Central() {
  const answer = useAnswer<{ central: { node: Node }[] }>("code/map", { limit: 12 });
  const row = ({ node }: { node: Node }) => (
    <a key={node.id} class="row" href={href({ of: refOf(node) })}>
      <span>
        <b>{node.title}</b> <small>{node.source?.path}</small>
      </span>
    </a>
  );
  return (
    <Loaded answer={answer}>
      {({ central }) =>
        central.length ? (
          <>
            <h2>Or start from what most code rests on</h2>
            <div class="card list">{central.map(row)}</div>
          </>
        ) : (
          <Empty title="No calls are known yet" command="loregraph ingest .">
            Read your code into the graph first.
          </Empty>
        )
      }
    </Loaded>
  );
}

function Candidates({ text, error }: { text: string; error?: Error }) {
  const found = useAnswer<Matches>("explorer/suggest", { text }).value;
  const all = [...(found?.names ?? []), ...(found?.hits.map((hit) => hit.node) ?? [])];
  const refs = all
    .filter(({ kind }) => ["file", "class", "function", "method", "constant"].includes(kind))
    .map(({ place, title }) => (place ? `${place}::${title}` : title));
  if (!refs.length) return found && <Problem error={error} />;
  return (
    <div class="card list">
      <p class="row muted">Which do you mean?</p>
      {[...new Set(refs)].map((ref) => (
        <a key={ref} class="row" href={href({ of: ref })}>
          <code>{ref}</code>
        </a>
      ))}
    </div>
  );
}

function Reached({ affected, tests, notes, warnings }: Reach) {
  const row = ({ node, path, relation, confidence }: Affected) => (
    <div key={node.id} class="row" title={path.join(" → ")}>
      <NodeLink to={named(node)} />
      <small>
        {spaced(relation)} {path[0]?.split("::").pop()} {confidence < 0.6 && <Chip word="unsure" />}
      </small>
    </div>
  );
  return (
    <>
      <Warnings of={warnings} />
      <div class="two">
        <div>
          {!affected.length && (
            <Empty title="Nothing in the graph uses it">Calls made by a framework or by name are not seen.</Empty>
          )}
          {grouped(affected, ({ path }) => String(path.length)).map(([steps, held]) => (
            <section key={steps}>
              <h2>
                {steps === "1" ? "Directly" : `${steps} steps away`} <small>{count(held.length, "place")}</small>
              </h2>
              <div class="card list">{held.map(row)}</div>
            </section>
          ))}
        </div>
        <div>
          <h2>Knowledge to check</h2>
          {notes.length ? (
            notes.map(({ node }) => <NodeLink key={node.id} to={named(node)} />)
          ) : (
            <p class="muted">None.</p>
          )}
          <h2>Tests to run</h2>
          {!tests.length && <p class="muted">No test reaches it.</p>}
          {tests.map((test) => (
            <a key={test} class="node-link" href={test.includes(".") ? nodeHref(test) : undefined}>
              <span>{test}</span>
            </a>
          ))}
        </div>
      </div>
    </>
  );
}

export function Impact() {
  const [of, setOf] = useParam("of");
  const [limit, more] = useMore(500, 8000);
  const answer = useAnswer<Reach>("code/impact", of.trim() ? { ref: of, limit } : null);
  const unclear = ["not_found", "invalid_input"].includes(answer.error?.code ?? "");
  return (
    <Page title="Impact" about="What may break, and what to check, when a symbol changes.">
      <div class="bar ask">
        <Box label="Symbol" hint="A function, class or file" value={of} onChange={setOf} />
      </div>
      {!of.trim() && <Central />}
      {unclear && of.trim() && <Candidates text={of} error={answer.error} />}
      <Loaded answer={unclear ? {} : answer}>{(reach: Reach) => <Reached {...reach} />}</Loaded>
      {answer.value?.truncated && more(limit)}
    </Page>
  );
}
