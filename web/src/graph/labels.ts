// Draws labels and rings over the dots. The larger dot gets its label first, and none covers another or a dot.

import type Sigma from "sigma";
import { colourOf } from "../theme";
import { type Dot, heldBy } from "../types";
import { shortened, spaced } from "../words";

export interface Looks {
  labels: boolean;
  dark: boolean;
  marked: (string | null | undefined)[];
  /** If it is set, the dots outside it are faded. */
  lit: Set<string> | null;
}

type Placed = { dot: Dot; x: number; y: number; radius: number };
/** Its middle, and half of its width and height. */
type Box = [number, number, number, number];

const MOST_LABELS = 100;
const MOST_TRIED = 400;
const WORTH_SPARING = 5; // the radius from which a dot is not written over
const COMPACT = new Intl.NumberFormat("en", { notation: "compact" });

const overlap = (a: Box, b: Box) => Math.abs(a[0] - b[0]) < a[2] + b[2] && Math.abs(a[1] - b[1]) < a[3] + b[3];

function inView(sigma: Sigma, dots: Dot[]): Placed[] {
  const { width, height } = sigma.getDimensions();
  const found: Placed[] = [];
  for (const dot of dots) {
    const shown = sigma.getNodeDisplayData(dot.id);
    if (!shown) continue;
    const { x, y } = sigma.framedGraphToViewport(shown);
    const radius = sigma.scaleSize(shown.size);
    const seen = x > -radius && y > -radius && x < width + radius && y < height + radius;
    if (seen && found.push({ dot, x, y, radius }) === MOST_TRIED) break;
  }
  return found;
}

export function drawLabels(
  sigma: Sigma,
  canvas: HTMLCanvasElement,
  ranked: Dot[],
  looks: Looks,
  hovered: string | null,
) {
  const { width, height } = sigma.getDimensions();
  const pen = canvas.getContext("2d") as CanvasRenderingContext2D;
  canvas.width = width * devicePixelRatio;
  canvas.height = height * devicePixelRatio;
  pen.scale(devicePixelRatio, devicePixelRatio);
  Object.assign(pen, { textAlign: "center", textBaseline: "middle", lineJoin: "round" });
  const [ink, paper] = looks.dark ? ["#e4e6ee", "#14151b"] : ["#22242e", "#fbfbfd"];
  const family = getComputedStyle(canvas).fontFamily;
  const isMarked = (dot: Dot) => looks.marked.includes(dot.id);
  const placed = inView(sigma, [
    ...ranked.filter(isMarked),
    ...ranked.filter((dot) => !isMarked(dot) && looks.lit?.has(dot.id) !== false),
  ]);
  const taken = placed
    .filter(({ radius }) => radius > WORTH_SPARING)
    .map(({ x, y, radius }): Box => [x, y, radius, 0.8 * radius]);
  let room = looks.labels ? MOST_LABELS : 0;

  /** It shows the share of each kind in what the dot holds. */
  function ring({ dot, x, y, radius }: Placed) {
    const thickness = Math.min(4, radius / 7);
    const arc = (colour: string, lineWidth: number, out: number, from: number, to: number) => {
      Object.assign(pen, { strokeStyle: colour, lineWidth }).beginPath();
      pen.arc(x, y, radius + out, 2 * Math.PI * (from - 0.25), 2 * Math.PI * (to - 0.25));
      pen.stroke();
    };
    let done = 0;
    pen.globalAlpha = sigma.getGraph().getNodeAttribute(dot.id, "aside") ? 0.35 : 1;
    for (const [kind, number] of Object.entries(dot.holds)) {
      arc(colourOf(kind), thickness, 1.2 + thickness / 2, done / heldBy(dot), (done + number) / heldBy(dot));
      done += number;
    }
    pen.globalAlpha = 1;
    if (isMarked(dot)) arc(ink, 2, done ? 5 : 3, 0, 1);
    if (dot.group && radius > 11) {
      Object.assign(pen, { font: `600 ${radius > 20 ? 13 : 10}px ${family}`, fillStyle: "#fff" });
      pen.fillText(COMPACT.format(done), x, y + 1);
    }
  }

  function label({ dot, x, y, radius }: Placed) {
    const title = dot.kind === "file" && !dot.group ? dot.title.split("/").slice(-2).join("/") : dot.title;
    const text = shortened(title, width < 600 ? 20 : 32);
    pen.font = `${dot.group && width >= 600 ? "600 12.5px" : "12px"} ${family}`;
    const [half, away] = [pen.measureText(text).width / 2 + 3, radius + (dot.group ? 15 : 12)];
    const places = [
      [x, y + away],
      [x, y - away],
      [x + away + half - 8, y],
      [x - away - half + 8, y],
    ];
    const boxes = places.map(([x, y]): Box => [Math.max(half, Math.min(width - half, x)), y, half, 8]);
    const box =
      boxes.find((box) => !overlap(box, [x, y, radius, radius]) && !taken.some((other) => overlap(box, other))) ??
      (isMarked(dot) && boxes[0]);
    if (!box) return;
    taken.push(box);
    room--;
    Object.assign(pen, { strokeStyle: paper, fillStyle: ink, lineWidth: 3.5 });
    pen.strokeText(text, box[0], box[1]);
    pen.fillText(text, box[0], box[1]);
  }

  /** Of the lines at the dot under the pointer. */
  function relations() {
    const at = new Map(placed.map((one) => [one.dot.id, one]));
    Object.assign(pen, {
      font: `italic 11px ${family}`,
      strokeStyle: paper,
      fillStyle: looks.dark ? "#a3a5f7" : "#5252cc",
      lineWidth: 3.5,
    });
    sigma.getGraph().forEachEdge(hovered, (_, { relation }, start, end) => {
      const [from, to] = [at.get(start), at.get(end)];
      if (!from || !to || !relation) return;
      const box: Box = [(from.x + to.x) / 2, (from.y + to.y) / 2, pen.measureText(relation).width / 2, 7];
      if (taken.some((other) => overlap(box, other))) return;
      taken.push(box);
      pen.strokeText(spaced(relation), box[0], box[1]);
      pen.fillText(spaced(relation), box[0], box[1]);
    });
  }

  placed.forEach(ring);
  for (const one of placed) if (room > 0 || isMarked(one.dot)) label(one);
  if (hovered) relations();
}
