import { useAnswer } from "../api";
import { Box, Chip, Empty, Loaded, Page, Row, useMore, Warnings } from "../parts";
import { href, useParam } from "../route";
import type { Node } from "../types";
import { sentence, shortened } from "../words";

type Entry = { ref: string; kind: string; description: string; needs_approval?: boolean };
type Server = { name: string; tools: number; reachable: boolean | null; error: string | null };
type Route = { needs_tools: boolean; tier: string; reason: string; tools: Node[]; warnings: string[] };

const gist = (text: string) => shortened(text.replace(/^# .*\s*/, "") || text.slice(2), 180);

const Routed = ({ needs_tools, tier, reason, tools, warnings }: Route) => (
  <section aria-label="Route">
    <Warnings of={warnings} />
    <p class="bar">
      <Chip word={needs_tools ? "needs a tool" : "needs no tool"} tone={needs_tools ? "good" : ""} />
      <Chip word={`${tier} tier`} />
      <span class="muted">{sentence(reason)}</span>
    </p>
    <div class="card list">
      {tools.map((tool, at) => (
        <Row key={tool.id} id={tool.id}>
          <b>
            {at + 1}. {String(tool.props.ref ?? tool.title)}
          </b>
          <small>{gist(tool.body)}</small>
        </Row>
      ))}
    </div>
  </section>
);

export function Tools() {
  const [request, setRequest] = useParam("q");
  const [server] = useParam("server");
  const [limit, more] = useMore(100);
  const route = useAnswer<Route>("tools/route", request.trim() ? { request } : null);
  const servers = useAnswer<Server[]>("tools/servers");
  const listed = useAnswer<{ items: Entry[] }>("tools/list", { server: server || null, limit });
  const row = ({ ref, kind, description, needs_approval }: Entry) => (
    <Row key={ref} id={ref}>
      <span class="bar">
        <b>{ref}</b>
        <Chip word={kind === "tool" ? null : kind} />
        <Chip word={needs_approval ? "needs approval" : null} tone="warn" />
      </span>
      <small>{gist(description)}</small>
    </Row>
  );
  const tab = ({ name, tools, reachable, error }: Server) => (
    <a
      key={name}
      class="button"
      title={error ?? ""}
      aria-current={name === server}
      href={href({ server: name === server ? null : name })}
    >
      {name} <small>{tools}</small> <Chip word={reachable === false ? "unreachable" : null} />
    </a>
  );
  return (
    <Page title="Tools" about="All that agents can call, and which of it a request would be offered.">
      <div class="bar ask">
        <Box label="Request" hint="Try a request, such as “list my stacks”" value={request} onChange={setRequest} />
      </div>
      <Loaded answer={route}>{(found) => <Routed {...found} />}</Loaded>
      <h2>Catalogue</h2>
      <div class="bar">
        <Loaded answer={servers}>{(all) => all.map(tab)}</Loaded>
      </div>
      <Loaded answer={listed}>
        {({ items }) =>
          items.length ? (
            <>
              <div class="card list">{items.map(row)}</div>
              {more(items.length)}
            </>
          ) : (
            <Empty title="No tools yet" command="loregraph tools sync .mcp.json">
              Read the MCP servers of your agent's configuration.
            </Empty>
          )
        }
      </Loaded>
    </Page>
  );
}
