// A picture with its legend and controls.

import type { ComponentChildren } from "preact";
import { useEffect, useLayoutEffect, useRef, useState } from "preact/hooks";
import { IconButton } from "../Icon";
import { Choice, Swatch, useMore } from "../parts";
import { useParam } from "../route";
import { useStore } from "../store";
import { dark } from "../theme";
import { type Dot, heldBy, type Picture } from "../types";
import { count, spaced } from "../words";
import { type Listeners, Scene } from "./scene";

const KEYS = new Map<string, [number, number, number]>([
  ["ArrowLeft", [-0.1, 0, 1]],
  ["ArrowRight", [0.1, 0, 1]],
  ["ArrowUp", [0, 0.1, 1]],
  ["ArrowDown", [0, -0.1, 1]],
  ["+", [0, 0, 1.5]],
  ["=", [0, 0, 1.5]],
  ["-", [0, 0, 1 / 1.5]],
]);

export function useHiddenKinds(): [string[], (kinds: string[]) => void] {
  const [hidden, setHidden] = useParam("without");
  return [hidden.split(",").filter(Boolean), (kinds) => setHidden(kinds.join())];
}

function Legend({ legend }: Pick<Picture, "legend">) {
  const [hidden, setHidden] = useHiddenKinds();
  return (
    <section class="legend" aria-label="Kinds">
      {legend.map(({ kind, description, count }) => (
        <div key={kind}>
          <button
            type="button"
            title={description}
            aria-pressed={!hidden.includes(kind)}
            onClick={() =>
              setHidden(hidden.includes(kind) ? hidden.filter((other) => other !== kind) : [...hidden, kind])
            }
          >
            <Swatch kind={kind} />
            {spaced(kind)} <small>{count.toLocaleString("en")}</small>
          </button>
          <button
            type="button"
            class="only"
            aria-label={`Only ${spaced(kind)}`}
            onClick={() => setHidden(legend.map((entry) => entry.kind).filter((other) => other !== kind))}
          >
            only
          </button>
        </div>
      ))}
      {hidden.length > 0 && (
        <button type="button" class="all" onClick={() => setHidden([])}>
          Show all kinds
        </button>
      )}
    </section>
  );
}

/** The same dots, for a keyboard, a screen reader or a browser without WebGL. */
function DotList({ dots, onPick }: { dots: Dot[]; onPick: Listeners["onPick"] }) {
  const [limit, more] = useMore(200, 10_000);
  const list = useRef<HTMLElement>(null);
  const pick = (dot: Dot) => {
    if (dot.group) list.current?.focus(); // its button is about to go
    onPick(dot);
  };
  return (
    <section ref={list} tabIndex={-1} class="card dot-list" aria-label="In view">
      {dots
        .toSorted((one, other) => other.importance - one.importance)
        .slice(0, limit)
        .map((dot) => (
          <button key={dot.id} type="button" class="node-link" onClick={() => pick(dot)}>
            <Swatch kind={dot.kind} />
            <span>{dot.title}</span>
            {heldBy(dot) > 0 && <small>holds {heldBy(dot).toLocaleString("en")}</small>}
          </button>
        ))}
      {more(dots.length)}
    </section>
  );
}

function Tooltip({ dot, x, y, width }: { dot: Dot; x: number; y: number; width: number }) {
  const side = x > width - 320 ? { right: `${width - x + 16}px` } : { left: `${x + 16}px` };
  return (
    <div class="card tooltip" role="tooltip" style={{ ...side, top: `${y + 8}px` }}>
      <b>{dot.title}</b>
      <small>{dot.place}</small>
      <small>
        {dot.group ? "group" : spaced(dot.kind)} · {count(dot.degree, "edge")} · importance {dot.importance.toFixed(1)}{" "}
        (a node has 1 on average)
      </small>
      {heldBy(dot) > 0 && <small>Click to unfold {count(heldBy(dot), "node")}</small>}
    </div>
  );
}

type Props = {
  picture: Picture;
  view: string;
  opened?: string;
  centre?: string;
  onPick: Listeners["onPick"];
  children: ComponentChildren;
};

export function GraphView({ picture, view, opened, centre, onPick, children }: Props) {
  const container = useRef<HTMLDivElement>(null);
  const overlay = useRef<HTMLCanvasElement>(null);
  const picking = useRef(onPick);
  picking.current = onPick;
  const [scene, setScene] = useState<Scene | null>();
  const [hovered, setHovered] = useState<Parameters<Listeners["onHover"]>[0]>(null);
  const [settled, setSettled] = useState(false);
  const [listed, setListed] = useState(false);
  const [selected] = useParam("node");
  const [size, setSize] = useParam("size", "degree");
  const [labels, setLabels] = useParam("labels", "on");
  const isDark = useStore(dark);

  useEffect(() => {
    const listeners = { onPick: (dot: Dot) => picking.current(dot), onHover: setHovered, onSettled: setSettled };
    try {
      const made = new Scene(container.current as HTMLElement, overlay.current as HTMLCanvasElement, listeners);
      setScene(made);
      return () => made.close();
    } catch {
      setScene(null);
      setListed(true);
    }
  }, []);
  useEffect(
    () => scene?.show(picture, size === "importance" ? size : "degree", view + size, opened),
    [scene, picture, size],
  );
  useEffect(
    () => scene?.restyle({ labels: labels === "on", dark: isDark, marked: [selected, centre] }),
    [scene, labels, isDark, selected, centre],
  );

  useLayoutEffect(() => {
    addEventListener("keydown", onKeyDown);
    return () => removeEventListener("keydown", onKeyDown);
  });

  function onKeyDown(event: KeyboardEvent) {
    if (!(event.target as Element).matches("body, main, .stage")) return;
    const move = KEYS.get(event.key);
    if (event.ctrlKey || event.metaKey || event.altKey || (!move && event.key !== "0")) return;
    event.preventDefault();
    if (move) scene?.move(...move);
    else scene?.fit();
  }

  return (
    <div class="graph">
      <div class="view">
        <div
          ref={container}
          class={`stage ${hovered ? "pointing" : ""}`}
          role="application"
          aria-label={`A picture of ${count(picture.dots.length, "dot")}. Arrow keys pan, and + and - zoom.`}
          aria-busy={!settled}
          // biome-ignore lint/a11y/noNoninteractiveTabindex: it takes keys
          tabIndex={0}
        />
        <canvas ref={overlay} class="overlay" />
        <div class="graph-top">
          <div class="card bar trail">{children}</div>
          <div class="card bar">
            <span class="muted">Size</span>
            <Choice label="Size by" value={size} onChange={setSize} options={["degree", "importance"]} />
            <button
              type="button"
              aria-pressed={labels === "on"}
              onClick={() => setLabels(labels === "on" ? "off" : "on")}
            >
              Labels
            </button>
            <button type="button" aria-pressed={listed} onClick={() => setListed(!listed)}>
              List
            </button>
          </div>
        </div>
        {scene === null && (
          <p class="notice warn no-webgl">This browser has no WebGL, so the graph is shown as a list.</p>
        )}
        {listed && <DotList dots={picture.dots} onPick={onPick} />}
        <div class="card zoom">
          <IconButton name="plus" label="Zoom in" onClick={() => scene?.move(0, 0, 1.5)} />
          <IconButton name="minus" label="Zoom out" onClick={() => scene?.move(0, 0, 1 / 1.5)} />
          <IconButton name="fit" label="Fit to the view" onClick={() => scene?.fit()} />
        </div>
        {hovered && <Tooltip {...hovered} width={container.current?.clientWidth ?? 0} />}
      </div>
      <Legend legend={picture.legend} />
    </div>
  );
}
