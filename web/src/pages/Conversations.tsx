import { useEffect, useRef } from "preact/hooks";
import { useAnswer } from "../api";
import { Chip, Empty, Loaded, NodeLink, Page, useMore } from "../parts";
import { href, nodeHref, useNumber, useParam } from "../route";
import type { Node } from "../types";
import { count, day, grouped, hour, moment, named, shortened } from "../words";

type Conversation = { node: Node; turn_count: number; opening: string; last_at: string };

const TURNS = 100;

function Turns({ id, total }: { id: string; total: number }) {
  const [offset] = useNumber("from", 0);
  const [chosen] = useParam("node");
  const box = useRef<HTMLDivElement>(null);
  const answer = useAnswer<Node[]>("memory/turns", { ref: id, offset, limit: TURNS });
  useEffect(() => {
    const target = box.current?.querySelector("[aria-current=true]") ?? box.current?.firstElementChild;
    target?.scrollIntoView({ block: "center" });
  }, [answer.question]);
  const turn = (node: Node) => (
    <div
      key={node.id}
      aria-current={node.id === chosen}
      class={`turn ${node.author === answer.value?.[0].author ? "person" : ""}`}
    >
      <a href={nodeHref(node.id)}>
        <b>{node.author}</b> <small>{moment(node.occurred_at ?? node.created_at)}</small>{" "}
        <Chip word={node.lifecycle === "active" ? null : node.lifecycle} />
      </a>
      <p class="said">{shortened(node.body, 1200)}</p>
    </div>
  );
  return (
    <div ref={box} class="turns">
      {offset > 0 && <a href={href({ from: Math.max(0, offset - TURNS) })}>Earlier turns</a>}
      <Loaded answer={answer}>{(turns) => turns.map(turn)}</Loaded>
      {answer.value?.length === TURNS && offset + TURNS < total && (
        <a href={href({ from: offset + TURNS })}>Later turns</a>
      )}
    </div>
  );
}

function Aside() {
  const tasks = useAnswer<Node[]>("memory/tasks", { limit: 8 });
  const topics = useAnswer<{ node: Node; turn_count: number }[]>("memory/topics", { limit: 20 });
  return (
    <div>
      <h2>Open tasks</h2>
      <Loaded answer={tasks}>
        {(found) =>
          found.length ? (
            found.map((task) => <NodeLink key={task.id} to={{ ...named(task), place: "" }} />)
          ) : (
            <p class="muted">None.</p>
          )
        }
      </Loaded>
      <h2>Topics</h2>
      <div class="bar">
        <Loaded answer={topics}>
          {(found) =>
            found.map(({ node, turn_count }) => (
              <a key={node.id} class="chip" href={nodeHref(node.id)}>
                {node.title} <small>{turn_count}</small>
              </a>
            ))
          }
        </Loaded>
      </div>
    </div>
  );
}

export function Conversations() {
  const [limit, more] = useMore(50, 10_000);
  const [open] = useParam("talk");
  const answer = useAnswer<Conversation[]>("memory/conversations", { limit });
  const entry = ({ node, turn_count, opening, last_at }: Conversation) => (
    <article key={node.id} class="card">
      <a
        class="row"
        aria-expanded={node.id === open}
        href={href({ talk: node.id === open ? null : node.id, from: null })}
      >
        <b>{opening || node.title}</b>
        <small>{[node.title, count(turn_count, "turn"), hour(last_at)].join(" · ")}</small>
      </a>
      {node.id === open && <Turns id={node.id} total={turn_count} />}
    </article>
  );
  return (
    <Page title="Conversations" about="What was said, the latest first.">
      <Loaded answer={answer}>
        {(found) =>
          found.length ? (
            <div class="two">
              <div class="timeline">
                {open && !found.some(({ node }) => node.id === open) && (
                  <article class="card">
                    <Turns id={open} total={Infinity} />
                  </article>
                )}
                {grouped(found, ({ last_at }) => day(last_at)).map(([date, held]) => (
                  <section key={date}>
                    <h2>{date}</h2>
                    {held.map(entry)}
                  </section>
                ))}
                {more(found.length)}
              </div>
              <Aside />
            </div>
          ) : (
            <Empty title="No conversations yet" command="loregraph install claude-code">
              Connect your agent, and each conversation is remembered from then on.
            </Empty>
          )
        }
      </Loaded>
    </Page>
  );
}
