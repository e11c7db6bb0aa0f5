// The page that `loregraph viz --html` writes: one picture, with no server behind it.

import { useMemo } from "preact/hooks";
import { GraphView, useHiddenKinds } from "./graph/GraphView";
import { IconButton } from "./Icon";
import { Frame, Panel } from "./panel/Panel";
import { Empty } from "./parts";
import { go, nodeHref, useRoute } from "./route";
import { switchTheme } from "./theme";
import type { Picture, Sheet } from "./types";
import { shortened } from "./words";

function without(picture: Picture, kinds: string[]): Picture {
  const dots = picture.dots.filter((dot) => !kinds.includes(dot.kind));
  const places = new Map(dots.map((dot, at) => [dot, at]));
  const moved = (at: number) => places.get(picture.dots[at]) ?? -1;
  const lines = picture.lines.map(([a, b, ...rest]): Picture["lines"][0] => [moved(a), moved(b), ...rest]);
  return { ...picture, dots, lines: lines.filter(([a, b]) => a >= 0 && b >= 0) };
}

export function Exported({ picture, sheets }: { picture: Picture; sheets: Record<string, Sheet> }) {
  const node = useRoute().params.get("node");
  const hidden = useHiddenKinds()[0].join();
  const shown = useMemo(() => without(picture, hidden.split(",")), [picture, hidden]);
  return (
    <div class="work exported">
      <main>
        <GraphView picture={shown} view={hidden} centre={picture.dots[0].id} onPick={(dot) => go(nodeHref(dot.id))}>
          <b>Around {shortened(picture.dots[0].title, 50)}</b>
          <IconButton name="theme" label="Switch between light and dark" onClick={switchTheme} />
        </GraphView>
      </main>
      {node && (
        <Frame key={node}>
          {Object.hasOwn(sheets, node) ? (
            <Panel sheet={sheets[node]} />
          ) : (
            <Empty title="That node is not in this file" command="loregraph ui">
              The explorer has the whole graph.
            </Empty>
          )}
        </Frame>
      )}
    </div>
  );
}
