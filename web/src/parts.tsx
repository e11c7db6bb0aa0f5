// The small pieces that every page is made of.

import type { ComponentChildren } from "preact";
import { useState } from "preact/hooks";
import type { Answer } from "./api";
import { nodeHref } from "./route";
import { colourOf } from "./theme";
import type { Named } from "./types";
import { sentence, spaced } from "./words";

type Within = { children: ComponentChildren };

const TONES = new Map(
  Object.entries({
    good: "fresh resolved works peer_works self_tested peer_reviewed community_tested done succeeded",
    warn: "changed moved disputed high pending deprecated superseded suspected",
    bad: "gone critical bugged failed unreachable",
  }).flatMap(([tone, words]) => words.split(" ").map((word) => [word, tone])),
);

export const Swatch = ({ kind }: { kind: string }) => (
  <span class="swatch" style={{ background: colourOf(kind) }} title={spaced(kind)} />
);

export const Chip = ({ word, tone }: { word?: string | null; tone?: string }) =>
  word ? <span class={`chip ${tone ?? TONES.get(word) ?? ""}`}>{spaced(word)}</span> : null;

export const Tags = ({ tags = [] }: { tags?: string[] }) => (
  <>
    {tags.map((tag) => (
      <span key={tag} class="tag">
        #{tag}
      </span>
    ))}
  </>
);

export const Title = ({ text }: { text: string }) => (
  <>{text.split(/`([^`]+)`/).map((piece, at) => (at % 2 ? <code key={piece}>{piece}</code> : piece))}</>
);

export const NodeLink = ({ to }: { to: Named }) => (
  <a class="node-link" href={nodeHref(to.id)}>
    <Swatch kind={to.kind} />
    <span>
      <Title text={to.title} />
    </span>
    {to.place && <small>{to.place}</small>}
  </a>
);

/** A row of a list, all of which opens a node. */
export const Row = ({ id, children }: { id: string } & Within) => (
  <a class="row" href={nodeHref(id)}>
    {children}
  </a>
);

export const Page = ({ title, about, children }: { title: string; about: string } & Within) => (
  <div class="page">
    <h1>{title}</h1>
    <p class="about">{about}</p>
    {children}
  </div>
);

export const Empty = ({ title, command, children }: { title: string; command?: string } & Partial<Within>) => (
  <div class="empty">
    <strong>{title}</strong>
    {children && <p>{children}</p>}
    {command && <code>{command}</code>}
  </div>
);

export const Problem = ({ error }: { error?: Error }) =>
  error ? (
    <p class="notice bad" role="alert">
      {sentence(error.message)}
    </p>
  ) : null;

export const Warnings = ({ of = [] }: { of?: string[] }) => (
  <>
    {of.map((warning) => (
      <p key={warning} class="notice warn">
        {sentence(warning)}
      </p>
    ))}
  </>
);

/** A failure is shown as one, never as an empty list. */
export function Loaded<T>({ answer, children }: { answer: Answer<T>; children: (value: T) => ComponentChildren }) {
  return (
    <>
      <Problem error={answer.error} />
      {answer.value !== undefined ? children(answer.value) : answer.behind && <p class="loading">Loading…</p>}
    </>
  );
}

export const Meter = ({ share, label }: { share: number; label: string }) => (
  <span class="meter" role="img" aria-label={label} title={label}>
    <span style={{ width: `${Math.round(100 * Math.max(0, Math.min(1, share)))}%` }} />
  </span>
);

type Setting = { label: string; value: string; onChange: (value: string) => void };

export const Choice = ({ label, value, onChange, options, none }: Setting & { options: string[]; none?: string }) => (
  <select aria-label={label} value={value} onChange={(event) => onChange(event.currentTarget.value)}>
    {none && <option value="">{none}</option>}
    {options.map((option) => (
      <option key={option} value={option}>
        {spaced(option)}
      </option>
    ))}
  </select>
);

export const Box = ({ label, value, onChange, hint }: Setting & { hint?: string }) => (
  <input
    type="text"
    aria-label={label}
    placeholder={hint ?? label}
    value={value}
    onInput={(event) => onChange(event.currentTarget.value)}
  />
);

/** How many rows to show, and the button that raises it when a list has filled them. */
export function useMore(step: number, most = 1000): [number, (shown: number) => ComponentChildren] {
  const [limit, setLimit] = useState(step);
  const button = (shown: number) =>
    shown < limit ? null : limit >= most ? (
      <p class="muted">Only the first {most.toLocaleString("en")} are listed; search finds the rest.</p>
    ) : (
      <button type="button" class="more" onClick={() => setLimit(Math.min(most, 2 * limit))}>
        Show more
      </button>
    );
  return [limit, button];
}

/** Runs a write, one at a time, and keeps its failure. */
export function useAction() {
  const [state, setState] = useState<{ busy?: boolean; error?: Error }>({});
  async function run(work: () => Promise<unknown>) {
    setState({ busy: true });
    try {
      await work();
      setState({});
    } catch (error) {
      setState({ error: error as Error });
    }
  }
  return { ...state, run };
}

/** With a `question`, it asks that first. */
export function Action({ work, tone = "", question, children }: ActionProps) {
  const { busy, error, run } = useAction();
  const [asking, setAsking] = useState(false);
  return (
    <>
      <button type="button" class={tone} disabled={busy} onClick={() => (question ? setAsking(!asking) : run(work))}>
        {children}
      </button>
      {asking && (
        <div class="notice bad">
          <p>{question}</p>
          <div class="bar">
            <button type="button" class="danger" disabled={busy} onClick={() => run(work)}>
              Yes, erase it
            </button>
            <button type="button" onClick={() => setAsking(false)}>
              Keep it
            </button>
          </div>
        </div>
      )}
      <Problem error={error} />
    </>
  );
}

type ActionProps = { work: () => Promise<unknown>; tone?: string; question?: string } & Within;
