// What the side panel shows of a node, with or without a server.

import type { ComponentChildren } from "preact";
import { useLayoutEffect, useRef, useState } from "preact/hooks";
import { IconButton } from "../Icon";
import { Markdown } from "../Markdown";
import { Chip, Meter, NodeLink, Swatch, Tags, Title } from "../parts";
import { go, nodeHref, useParam } from "../route";
import type { Link, Sheet } from "../types";
import { grouped, moment, shortened, spaced } from "../words";

const AT_ONCE = 12_000;
const LINKS_AT_ONCE = 8;
const INTERNAL = /digest|page_lines/;

export function Frame({ children }: { children: ComponentChildren }) {
  const frame = useRef<HTMLElement>(null);
  useLayoutEffect(() => {
    const before = document.activeElement as HTMLElement | null;
    frame.current?.focus();
    const close = (event: KeyboardEvent) => {
      if (event.key !== "Escape" || (event.target as Element).closest(".search")) return;
      go(nodeHref(null));
      before?.focus();
    };
    addEventListener("keydown", close);
    return () => removeEventListener("keydown", close);
  }, []);
  return (
    <aside ref={frame} class="panel" aria-label="Details" tabIndex={-1}>
      <IconButton name="close" label="Close" onClick={() => go(nodeHref(null))} />
      {children}
    </aside>
  );
}

export const Section = ({ title, children }: { title: string; children: ComponentChildren }) => (
  <section aria-label={title}>
    <h3>{title}</h3>
    {children}
  </section>
);

/** A long text comes a piece at a time, from the line that a search has found. */
function Body({ sheet: { node, title, markdown, targets } }: { sheet: Sheet }) {
  const [line, setLine] = useParam("line");
  const [length, setLength] = useState(AT_ONCE);
  const first = Number(node.origin === "extracted" ? (node.props.line ?? 1) : 1);
  const prose = markdown || node.kind === "article";
  const skipped = prose && node.body.length > AT_ONCE / 4 ? Math.max(0, Number(line) - first || 0) : 0;
  const rest = skipped ? node.body.split("\n").slice(skipped).join("\n") : node.body;
  const text = rest.slice(0, length);
  if (!text.trim() || (text.trim() === title && !/[[*]/.test(text))) return null;
  return (
    <>
      {skipped > 0 && (
        <button type="button" class="more" onClick={() => setLine("")}>
          Show from the start
        </button>
      )}
      {markdown ? (
        <Markdown
          text={text.replace(/^\s*# (.*)\n/, (whole, heading) => (heading === title ? "" : whole))}
          targets={targets}
        />
      ) : (
        <pre class={node.origin === "extracted" ? "source" : "said"}>
          {text.replaceAll(new RegExp(`^${/^[ \t]*/.exec(text)?.[0]}`, "gm"), "")}
        </pre>
      )}
      {rest.length > length && (
        <button type="button" class="more" onClick={() => setLength(2 * length)}>
          Read on
        </button>
      )}
    </>
  );
}

function Links({ links }: { links: Link[] }) {
  const [all, setAll] = useState(false);
  return (
    <ul class="links">
      {links.slice(0, all ? undefined : LINKS_AT_ONCE).map((link) => (
        <li key={`${link.other.id} ${link.origin}`} title={`${link.origin}, with confidence ${link.confidence}`}>
          <NodeLink to={link.other} />
          <Chip word={link.state} />
          {link.confidence < 0.6 && <Chip word="unsure" />}
        </li>
      ))}
      {links.length > LINKS_AT_ONCE && !all && (
        <li>
          <button type="button" class="more" onClick={() => setAll(true)}>
            {links.length - LINKS_AT_ONCE} more
          </button>
        </li>
      )}
    </ul>
  );
}

function Metadata({ sheet: { node, ref } }: { sheet: Sheet }) {
  const by = (name: string | null) => (name ? ` by ${name}` : "");
  const rows: [string, unknown][] = [
    ["ref", ref],
    ["origin", node.origin],
    ["aliases", node.aliases.join(", ")],
    ["happened", node.occurred_at && moment(node.occurred_at)],
    ["created", node.origin === "stated" && moment(node.created_at) + by(node.author)],
    ["updated", node.origin !== "extracted" && node.revision > 1 && moment(node.updated_at) + by(node.updated_by)],
    ...Object.entries(node.props).filter(([name]) => !INTERNAL.test(name)),
  ];
  return (
    <dl>
      {rows
        .filter(([, value]) => value || value === 0)
        .map(([name, value]) => (
          <div key={name}>
            <dt>{spaced(name)}</dt>
            <dd>{shortened(typeof value === "string" ? value : JSON.stringify(value), 2000)}</dd>
          </div>
        ))}
    </dl>
  );
}

type Props = {
  sheet: Sheet;
  actions?: ComponentChildren;
  form?: ComponentChildren;
  editing?: boolean;
  children?: ComponentChildren;
};

export function Panel({ sheet, actions, form, editing, children }: Props) {
  const { node, links, trust } = sheet;
  const anchors = links.filter((link) => link.state && link.outward);
  const notes = links.filter((link) => link.state && !link.outward);
  const others = grouped(
    links.filter((link) => !link.state),
    (link) => (link.outward ? `${spaced(link.relation)} →` : `← ${spaced(link.relation)}`),
  );
  return (
    <>
      <p class="kind">
        <Swatch kind={node.kind} />
        {spaced(node.kind)}
        <Chip word={node.status} />
        <Chip word={node.lifecycle === "active" ? null : node.lifecycle} />
      </p>
      <h2>
        <Title text={node.title || node.author || sheet.title} />
      </h2>
      <p class="bar">
        {node.source && node.source.path !== node.title && <code>{node.source.path}</code>}
        <Tags tags={node.tags} />
      </p>
      {actions}
      {form}
      {!editing && <Body sheet={sheet} />}
      {anchors.length > 0 && (
        <Section title="About">
          <Links links={anchors} />
        </Section>
      )}
      {notes.length > 0 && (
        <Section title="Known about it">
          <Links links={notes} />
        </Section>
      )}
      {trust !== null && (
        <Section title="Trust">
          <p class="bar">
            <Meter share={(trust + 1) / 2} label="Trust" /> {((trust + 1) / 2).toFixed(2)}
          </p>
        </Section>
      )}
      {children}
      {others.length > 0 && (
        <Section title="Edges">
          {others.map(([name, group]) => (
            <div key={name}>
              <h4>{name}</h4>
              <Links links={group} />
            </div>
          ))}
          {sheet.truncated && <p class="muted">It has more edges than these.</p>}
        </Section>
      )}
      <Section title="Metadata">
        <Metadata sheet={sheet} />
      </Section>
    </>
  );
}
