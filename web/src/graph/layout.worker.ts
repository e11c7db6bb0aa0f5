// The force layout. It has no randomness, so a page that is loaded again looks the same.

import { forceCollide, forceLink, forceManyBody, forceSimulation, forceX, forceY } from "d3-force";

export interface Body {
  radius: number;
  x?: number;
  y?: number;
}

export interface Job {
  bodies: Body[];
  springs: [number, number][];
  /** From 0 to 1: how far the bodies may move from where they are. */
  heat: number;
  /** The width of the view over its height. */
  aspect: number;
}

export interface Progress {
  places: Float32Array;
  done: boolean;
}

const LARGE = 1500;
const BETWEEN_REPORTS = 400;

self.onmessage = ({ data: { bodies, springs, heat, aspect } }: MessageEvent<Job>) => {
  const large = bodies.length > LARGE;
  const gap = bodies.length < 40 ? 34 : bodies.length < 150 ? 14 : 4; // room for labels, while they can all be shown
  const links = springs.map(([source, target]) => ({ source: bodies[source], target: bodies[target] }));
  const tied = new Set(springs.flat());
  const pull = (strength: number) => (_: Body, at: number) => strength * (tied.has(at) ? 1 : 2.5);
  const wide = Math.min(1.5, Math.max(0.6, aspect ** 0.7));
  const simulation = forceSimulation(bodies)
    .stop()
    .alpha(heat)
    .alphaDecay(large ? 0.06 : 0.025)
    .force(
      "springs",
      forceLink(links).distance(({ source, target }) => source.radius + target.radius + 16 + 2 * gap),
    )
    .force(
      "charge",
      forceManyBody<Body>()
        .strength((body) => -40 - 9 * body.radius - 3 * gap)
        .theta(large ? 1.5 : 0.9),
    )
    .force("x", forceX<Body>().strength(pull(0.075 / wide)))
    .force("y", forceY<Body>().strength(pull(0.075 * wide)));
  if (!large)
    simulation.force(
      "room",
      forceCollide<Body>((body) => body.radius + gap),
    );

  let reported = performance.now();
  for (let done = false; !done; ) {
    done = simulation.tick().alpha() < 0.004;
    if (done || performance.now() - reported > BETWEEN_REPORTS) {
      postMessage({ places: Float32Array.from(bodies.flatMap(({ x = 0, y = 0 }) => [x, y])), done } satisfies Progress);
      reported = performance.now();
    }
  }
};
