// The search box of the header, which answers at each key.

import { useEffect, useLayoutEffect, useRef, useState } from "preact/hooks";
import { useAnswer } from "./api";
import { Icon } from "./Icon";
import { Chip, Problem, Swatch, Warnings } from "./parts";
import { go, href, nodeHref, useRoute } from "./route";
import type { Match, Matches, Named } from "./types";
import { spaced } from "./words";

const REASONS = 4;
/** The signals whose names do not speak for themselves. */
const SIGNALS: Record<string, string> = {
  vector: "meaning",
  phrase: "exact phrase",
  substance: "says much",
  whole: "its document matches",
  nearby: "words nearby",
  firsthand: "said of oneself",
  specific: "names things",
  reply: "answers a match",
  linked: "linked to a match",
};

function Why({ hit, best }: { hit: Match; best: number }) {
  const reasons = Object.entries(hit.why)
    .filter(([, added]) => Math.abs(added) >= 0.005)
    .sort((one, other) => Math.abs(other[1]) - Math.abs(one[1]));
  return (
    <span class="why" title={reasons.map(([name, added]) => `${spaced(name)} ${added.toFixed(2)}`).join("\n")}>
      <span class="meter">
        <span style={{ width: `${Math.max(0, (100 * hit.score) / best)}%` }} />
      </span>
      {reasons.slice(0, REASONS).map(([name, added]) => (
        <span key={name}>
          {SIGNALS[name] ?? spaced(name)} <b>{`${added > 0 ? "+" : ""}${added.toFixed(2)}`}</b>
        </span>
      ))}
    </span>
  );
}

export function Search() {
  const [text, setText] = useState("");
  const [open, setOpen] = useState(false);
  const [chosen, setChosen] = useState(0);
  const [entered, setEntered] = useState(false);
  const box = useRef<HTMLInputElement>(null);
  const { page } = useRoute();
  const { value, error, behind } = useAnswer<Matches>("explorer/suggest", text.trim() ? { text } : null);
  const hits = value?.hits ?? [];
  const names = value?.names.filter((name) => !hits.some((hit) => hit.node.id === name.id)) ?? [];
  const rows: { node: Named; hit?: Match }[] = [
    ...names.slice(0, hits.length ? 3 : undefined).map((node) => ({ node })),
    ...hits.map((hit) => ({ node: hit.node, hit })),
  ];

  function pick({ node, hit }: (typeof rows)[number]) {
    go(
      page === "graph" ? href({ around: node.id, node: node.id, line: hit?.line }, page) : nodeHref(node.id, hit?.line),
    );
    box.current?.blur();
  }

  // Keys work from the first frame, which a plain effect would wait for.
  useLayoutEffect(() => {
    const focus = (event: KeyboardEvent) => {
      const typing = (event.target as Element).matches("input, textarea, select");
      if ((event.key === "/" && !typing) || (event.key === "k" && (event.ctrlKey || event.metaKey))) {
        event.preventDefault();
        box.current?.focus();
        box.current?.select();
      }
    };
    addEventListener("keydown", focus);
    return () => removeEventListener("keydown", focus);
  }, []);

  useEffect(() => {
    if (!entered || behind) return; // Enter means what has been typed, so it waits for that answer
    setEntered(false);
    if (rows[chosen]) pick(rows[chosen]);
  });

  function onKeyDown(event: KeyboardEvent) {
    const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
    if (step && rows.length) {
      event.preventDefault();
      const next = (chosen + step + rows.length) % rows.length;
      setChosen(next);
      document.getElementById(`hit-${next}`)?.scrollIntoView({ block: "nearest" });
    }
    if (event.key === "Enter" && !event.isComposing) setEntered(true);
    if (event.key === "Escape") box.current?.blur();
  }

  const showing = open && Boolean(value ?? error);
  return (
    <div class="search">
      <Icon name="search" />
      <input
        ref={box}
        type="text"
        role="combobox"
        aria-label="Search"
        aria-expanded={showing}
        aria-controls="hits"
        aria-activedescendant={showing ? `hit-${chosen}` : undefined}
        placeholder="Search everything"
        autocomplete="off"
        spellcheck={false}
        value={text}
        onInput={(event) => {
          setText(event.currentTarget.value);
          setChosen(0);
        }}
        onFocus={() => setOpen(true)}
        onBlur={() => setOpen(false)}
        onKeyDown={onKeyDown}
      />
      <kbd>/</kbd>
      {showing && (
        <div id="hits" class="hits" role="listbox" aria-busy={behind} onMouseDown={(event) => event.preventDefault()}>
          <Problem error={error} />
          {rows.map((row, at) => (
            // biome-ignore lint/a11y/useKeyWithClickEvents: the box above takes the keys
            <div
              key={`${row.node.id} ${!row.hit}`}
              id={`hit-${at}`}
              role="option"
              tabIndex={-1}
              aria-selected={at === chosen}
              onClick={() => pick(row)}
            >
              <span class="node-link">
                <Swatch kind={row.node.kind} />
                <b>{row.node.title}</b>
                <small>{row.node.place || spaced(row.node.kind)}</small>
              </span>
              {row.hit && !row.node.title.endsWith(row.hit.excerpt) && <span class="excerpt">{row.hit.excerpt}</span>}
              {row.hit?.cautions.map((caution) => (
                <span key={caution} class="chip warn">
                  {caution}
                </span>
              ))}
              {row.hit ? <Why hit={row.hit} best={hits[0].score} /> : <Chip word="name" />}
            </div>
          ))}
          {value && !rows.length && <p class="muted">Nothing matches. Try other words, or the start of a name.</p>}
          <Warnings of={value?.warnings} />
        </div>
      )}
    </div>
  );
}
