import { useAnswer } from "../api";
import { Choice, Empty, Loaded } from "../parts";
import { go, href, useParam } from "../route";
import { type Dot, heldBy, type Picture } from "../types";
import { count, shortened } from "../words";
import { GraphView, useHiddenKinds } from "./GraphView";

const UNFOLDED = 10_000;

export function GraphPage() {
  const [around] = useParam("around");
  const [depth, setDepth] = useParam("depth", "1");
  const [all] = useParam("all");
  const [without] = useHiddenKinds();
  const opened = useParam("open")[0].split(",").filter(Boolean);
  const answer = useAnswer<Picture>(
    around ? "explorer/around" : "explorer/picture",
    around
      ? { ref: around, depth: Number(depth), without, limit: 120 }
      : all
        ? { without, folded: false, limit: UNFOLDED }
        : { without, opened },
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
          <a href={href({ around: null, depth: null, all: null, open: null })}>Overview</a>
        ) : (
          <b>Overview</b>
        )}
        {around && !answer.behind && (
          <>
            <b>Around {shortened(picture.dots[0].title, 40)}</b>
            <Choice label="Depth" value={depth} onChange={setDepth} options={["1", "2", "3"]} />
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
          {picture.omitted > 0 &&
            (around ? ", and there are more" : ` of ${(nodes + picture.omitted).toLocaleString("en")}`)}
        </span>
        {folded > 0 && <a href={href({ all: 1, open: null })}>Unfold all</a>}
      </>
    );
  };

  return (
    <Loaded answer={answer}>
      {(picture) =>
        picture.legend.length ? (
          <GraphView picture={picture} centre={around && picture.dots[0]?.id} onPick={pick}>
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
