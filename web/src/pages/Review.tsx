import { mayWrite, useAnswer } from "../api";
import { Lines } from "../panel/Difference";
import { Confirm, Verdict } from "../panel/decisions";
import { Chip, Empty, Loaded, NodeLink, Page, useMore } from "../parts";
import type { Anchored, Node } from "../types";
import { day, named, shortened } from "../words";

const useStale = () => useAnswer<Anchored[]>("stale");
const useInbox = () => useAnswer<Node[]>("skills/inbox", { limit: 1000 });

export const useWaiting = () => (useStale().value?.length ?? 0) + (useInbox().value?.length ?? 0);

const Head = ({ node }: { node: Node }) => (
  <>
    <div class="bar">
      <b class="grow">
        <NodeLink to={named(node)} />
      </b>
      <small>{[node.author, day(node.updated_at)].filter(Boolean).join(" · ")}</small>
    </div>
    {node.body.trim() !== node.title && <p class="said">{shortened(node.body, 600)}</p>}
  </>
);

export function Review() {
  const [stale, inbox] = [useStale(), useInbox()];
  const [limit, more] = useMore(50);
  const outdated = ({ node, anchors }: Anchored) => (
    <article key={node.id} class="card item">
      <Head node={node} />
      {anchors.map(({ target, state, change, diff }) => (
        <div key={target.id}>
          <p class="bar">
            <NodeLink to={named(target)} />
            <Chip word={change ? `${change} changed` : state} tone={change ? "warn" : undefined} />
          </p>
          {diff && <Lines diff={diff} />}
          {!diff && target.body && (
            <pre class="source" title="As it is now">
              {shortened(target.body, 3000)}
            </pre>
          )}
        </div>
      ))}
      <div class="bar">
        {mayWrite() && <Confirm node={node} gone={anchors.some(({ state }) => state === "gone")} />}
      </div>
    </article>
  );
  const submitted = (node: Node) => (
    <article key={node.id} class="card item">
      <Head node={node} />
      <div class="bar">{mayWrite() && <Verdict node={node} />}</div>
    </article>
  );
  return (
    <Page title="Review" about="What waits for a person. Open an item to edit or forget it.">
      <h2>Knowledge whose code has changed</h2>
      <Loaded answer={stale}>
        {(found) =>
          found.length ? (
            [found.slice(0, limit).map(outdated), more(found.length)]
          ) : (
            <Empty title="Nothing is stale" command="loregraph ingest .">
              That is as of the last ingest. A note shows here when the code that it is about changes.
            </Empty>
          )
        }
      </Loaded>
      <h2>Inbox</h2>
      <Loaded answer={inbox}>
        {(found) =>
          found.length ? (
            [found.slice(0, limit).map(submitted), more(found.length)]
          ) : (
            <Empty title="The inbox is empty" command='loregraph skills submit "…"'>
              Know-how that agents submit waits here until someone accepts it.
            </Empty>
          )
        }
      </Loaded>
    </Page>
  );
}
