import { useAnswer } from "../api";
import { Choice, Empty, Loaded } from "../parts";
import { go, href, useNumber, useParam } from "../route";
import { type Dot, heldBy, type Picture } from "../types";
import { count, shortened } from "../words";
import { GraphView, useHiddenKinds } from "./GraphView";

const UNFOLDED = 10_000;

export function GraphPage() {
  const [around] = useParam("around");
  const [depth, setDepth] = useNumber("depth", 1);
  const [limit] = useNumber("limit", 80);
  const [all] = useParam("all");
  const [without] = useHiddenKinds();
  const opened = useParam("open")[0].split(",").filter(Boolean);
  const answer = useAnswer<Picture>(
    around ? "explorer/around" : "explorer/picture",
    around
      ? { ref: around, depth, without, limit }
      : all
        ? { without, folded: false, limit: UNFOLDED }
        : { without, opened, limit: UNFOLDED },
  );

  function pick(dot: Dot) {
    const open = heldBy(dot) ? [...new Set([...opened, dot.id])] : opened;
    go(href({ open: open.join(), ...(dot.group ? {} : { node: dot.id, line: null }) }));
  }

  const trail = (picture: Picture) => {
    const folded = picture.dots.reduce((sum, dot) => sum + heldBy(dot), 0);
    const nodes = folded + picture.dots.filter((dot) => !dot.group).length;
    return (
      <>
        {around || all || opened.length ? (
          <a href={href({ around: null, depth: null, limit: null, all: null, open: null })}>Overview</a>
        ) : (
          <b>Overview</b>
        )}
        {around && !answer.behind && (
          <>
            <b>Around {shortened(picture.dots[0].title, 40)}</b>
            <span class="muted">Depth</span>
            <Choice label="Depth" value={String(depth)} onChange={setDepth} options={["1", "2", "3"]} />
          </>
        )}
        {Object.entries(picture.opened).map(([id, title]) => (
          <a
            key={id}
            class="chip"
            title="Fold it again"
            href={href({ open: opened.filter((other) => other !== id).join() })}
          >
            {shortened(title, 30)} ×
          </a>
        ))}
        <span class="muted">
          {count(nodes, "node")}
          {picture.omitted > 0 && ` of ${(nodes + picture.omitted).toLocaleString("en")}`}
        </span>
        {around && picture.omitted > 0 && limit < UNFOLDED && <a href={href({ limit: 2 * limit })}>Show more</a>}
        {folded > 0 && <a href={href({ all: 1, open: null })}>Unfold all</a>}
      </>
    );
  };

  if (answer.error?.code === "not_found") {
    return (
      <Empty title="This node is not in the graph">
        <a href={href({}, "graph")}>Go to the overview</a>
      </Empty>
    );
  }
  return (
    <Loaded answer={answer}>
      {(picture) =>
        picture.legend.length ? (
          <GraphView
            picture={picture}
            view={answer.question ?? ""}
            opened={opened.findLast((id) => id in picture.opened)}
            centre={around && picture.dots[0]?.id}
            onPick={pick}
          >
            {trail(picture)}
          </GraphView>
        ) : (
          <Empty title="This graph is empty" command="loregraph ingest .">
            Read your project's code and documents into it. They appear here as they arrive.
          </Empty>
        )
      }
    </Loaded>
  );
}
