// Keeps sigma, the layout and the labels in step with a picture.

import Graph from "graphology";
import Sigma from "sigma";
import { EdgeLineProgram, NodePointProgram } from "sigma/rendering";
import { animateNodes } from "sigma/utils";
import { colourOf } from "../theme";
import type { Dot, Picture } from "../types";
import { drawLabels, type Looks } from "./labels";
import type { Body, Job, Progress } from "./layout.worker";
import Layout from "./layout.worker?worker&inline";

export type Sizing = "degree" | "importance";
type Place = { x: number; y: number };

const CROWD = 1500; // past this, nothing is animated or faded, as each would draw all of it again
const SMALLEST_VIEW = 230;

export interface Listeners {
  onPick: (dot: Dot) => void;
  onHover: (hovered: (Place & { dot: Dot }) | null) => void;
  onSettled: (settled: boolean) => void;
}

export class Scene {
  private readonly graph = new Graph({ type: "directed" });
  private readonly sigma: Sigma;
  /** Where each dot last was, so that what it holds unfolds from there. */
  private readonly places = new Map<string, Place>();
  private readonly resizing: ResizeObserver;
  private ranked: Dot[] = [];
  private looks: Looks = { labels: true, dark: false, marked: [], lit: null };
  private hovered: string | null = null;
  private view = "";
  private settled = false;
  private layout?: Worker;
  private stopMoving = () => {};

  constructor(
    container: HTMLElement,
    overlay: HTMLCanvasElement,
    private readonly listeners: Listeners,
  ) {
    this.sigma = new Sigma(this.graph, container, {
      nodeProgramClasses: { point: NodePointProgram },
      edgeProgramClasses: { thin: EdgeLineProgram },
      renderLabels: false,
      allowInvalidContainer: true,
      itemSizesReference: "positions",
      enableCameraRotation: false,
      stagePadding: Math.min(52, container.clientWidth / 16),
      minEdgeThickness: 1,
      minCameraRatio: 0.01,
      maxCameraRatio: 4,
      defaultDrawNodeHover: () => {},
      nodeReducer: (id, data) =>
        (this.looks.lit ? this.looks.lit.has(id) : !data.aside)
          ? data
          : { ...data, color: this.tint(this.looks.lit ? 0 : 1) },
      edgeReducer: (id, data) => {
        const lit = this.looks.lit && this.graph.hasExtremity(id, this.hovered);
        return { ...data, color: this.tint(lit ? 2 : this.looks.lit || this.graph.order > CROWD ? 0 : 1) };
      },
    });
    this.sigma.on("afterRender", () => drawLabels(this.sigma, overlay, this.ranked, this.looks, this.hovered));
    this.sigma.on("clickNode", ({ node }) => listeners.onPick(this.graph.getNodeAttribute(node, "dot")));
    this.sigma.on("doubleClickNode", (event) => event.preventSigmaDefault());
    this.sigma.on("enterNode", ({ node, event }) => this.hover(node, event));
    this.sigma.on("leaveNode", () => this.hover(null));
    this.resizing = new ResizeObserver(() => this.sigma.scheduleRender());
    this.resizing.observe(container);
  }

  /** While the `view` is the same, the dots and the camera stay where they are. What `opened` held stands out. */
  show({ dots, lines }: Picture, sizing: Sizing, view: string, opened?: string) {
    this.stopMoving();
    this.hover(null);
    this.graph.forEachNode((id, { x, y }) => this.places.set(id, { x, y }));
    const staying = dots.filter((dot) => this.graph.hasNode(dot.id)).length;
    const unchanged = view === this.view && 2 * staying >= dots.length && this.settled;
    this.view = view;
    const aside = (dot: Dot) => Boolean(opened) && dot.within !== opened && dot.id !== opened;
    const radii = radiiOf(dots, sizing).map((radius, at) => (aside(dots[at]) ? 0.6 * radius : radius));
    const bodies = dots.map((dot, at): Body => ({ radius: radii[at], ...(staying ? this.startOf(dot, at) : {}) }));
    dots.forEach((dot, at) => {
      if (unchanged && this.graph.hasNode(dot.id)) Object.assign(bodies[at], { fx: bodies[at].x, fy: bodies[at].y });
    });
    const crowd = dots.length > CROWD; // which is drawn with the cheapest shapes
    this.graph.clear();
    dots.forEach((dot, at) => {
      const { x, y } = { ...spiral(at), ...bodies[at] };
      this.graph.addNode(dot.id, {
        dot,
        x,
        y,
        size: radii[at],
        color: colourOf(dot.kind),
        aside: aside(dot),
        type: crowd ? "point" : "circle",
      });
    });
    const heaviest = lines.reduce((most, line) => Math.max(most, line[2]), 8);
    for (const [a, b, weight, relation] of lines) {
      this.graph.addEdge(dots[a].id, dots[b].id, {
        size: 0.9 + 3 * Math.sqrt(weight / heaviest),
        type: crowd ? "thin" : relation ? "arrow" : "line",
        relation,
      });
    }
    this.ranked = dots
      .map((dot, at) => ({ dot, at }))
      .sort((a, b) => Number(aside(a.dot)) - Number(aside(b.dot)) || radii[b.at] - radii[a.at])
      .map(({ dot }) => dot);
    this.sigma.setSetting("hideEdgesOnMove", crowd);
    if (!unchanged) this.sigma.getCamera().setState({ x: 0.5, y: 0.5, ratio: 1 });
    this.frame(dots.map((dot) => this.graph.getNodeAttributes(dot.id) as Place));
    const { width, height } = this.sigma.getDimensions();
    this.lay(dots, !staying, {
      ...withHubs(dots, bodies, lines),
      heat: unchanged ? 0.3 : 1,
      aspect: width / height || 1,
    });
  }

  restyle(looks: Omit<Looks, "lit">) {
    const recoloured = looks.dark !== this.looks.dark;
    this.looks = { ...looks, lit: this.looks.lit };
    if (recoloured) this.sigma.scheduleRefresh();
    else this.sigma.scheduleRender();
  }

  /** By a share of the view, and a factor of zoom. */
  move(right: number, up: number, closer = 1) {
    const camera = this.sigma.getCamera();
    const { x, y, ratio } = camera.getState();
    void camera.animate({ x: x + right * ratio, y: y + up * ratio, ratio: ratio / closer }, { duration: 150 });
  }

  fit() {
    void this.sigma.getCamera().animatedReset({ duration: 200 });
  }

  close() {
    this.stopMoving();
    this.layout?.terminate();
    this.resizing.disconnect();
    this.sigma.kill();
  }

  private tint(strength: number) {
    return (this.looks.dark ? ["#22242e", "#454a5e", "#9a9cf5"] : ["#e7e8ef", "#c2c5d4", "#5b5bd6"])[strength];
  }

  private startOf(dot: Dot, at: number): Place | undefined {
    const from = dot.within && this.places.get(dot.within);
    if (this.graph.hasNode(dot.id) || !from) return this.places.get(dot.id);
    return { x: from.x + 12 * Math.cos(2.4 * at), y: from.y + 12 * Math.sin(2.4 * at) };
  }

  private hover(id: string | null, at?: Place) {
    if (id === this.hovered) return;
    this.hovered = id;
    this.listeners.onHover(id && at ? { dot: this.graph.getNodeAttribute(id, "dot"), x: at.x, y: at.y } : null);
    if (this.graph.order > CROWD) return;
    this.looks = { ...this.looks, lit: id ? new Set([id, ...this.graph.neighbors(id)]) : null };
    this.sigma.scheduleRefresh();
  }

  /** A few dots keep their size, where fitting them to the view would blow them up. */
  private frame(places: Place[]) {
    const span = (axis: "x" | "y"): [number, number] => {
      const values = places.length ? places.map((place) => place[axis]) : [0];
      const [low, high] = [Math.min(...values), Math.max(...values)];
      const half = Math.max(SMALLEST_VIEW, (high - low) / 2 + 30);
      return [(low + high) / 2 - half, (low + high) / 2 + half];
    };
    this.sigma.setCustomBBox({ x: span("x"), y: span("y") });
  }

  private lay(dots: Dot[], anew: boolean, job: Job) {
    this.layout?.terminate();
    this.settled = false;
    this.listeners.onSettled(false);
    this.layout = new Layout();
    this.layout.onmessage = ({ data: { places, done } }: MessageEvent<Progress>) => {
      const targets = Object.fromEntries(dots.map((dot, at) => [dot.id, { x: places[2 * at], y: places[2 * at + 1] }]));
      const finish = () => this.listeners.onSettled(done);
      this.settled = done;
      this.stopMoving();
      this.frame(Object.values(targets));
      if (anew || dots.length > CROWD || matchMedia("(prefers-reduced-motion: reduce)").matches) {
        this.graph.updateEachNodeAttributes((id, data) => ({ ...data, ...targets[id] }));
        this.sigma.once("afterRender", finish).scheduleRefresh();
      } else {
        this.stopMoving = animateNodes(this.graph, targets, { duration: 300, easing: "cubicOut" }, finish);
      }
    };
    this.layout.postMessage(job);
  }
}

const spiral = (at: number): Place => ({
  x: 12 * Math.sqrt(at) * Math.cos(2.4 * at),
  y: 12 * Math.sqrt(at) * Math.sin(2.4 * at),
});

/** Groups and nodes are each measured against their own largest. */
function radiiOf(dots: Dot[], sizing: Sizing): number[] {
  const largest = (group: boolean) =>
    dots.reduce((most, dot) => (dot.group === group ? Math.max(most, dot[sizing]) : most), 3);
  const [ofGroups, ofNodes] = [largest(true), largest(false)];
  const top = dots.length > CROWD ? 45 : 13;
  return dots.map((dot) =>
    dot.group
      ? 14 + 26 * Math.sqrt(dot[sizing] / ofGroups)
      : (dots.length > CROWD ? 14 : 4.5) + top * Math.sqrt(dot[sizing] / ofNodes),
  );
}

/** What came out of one group stays together, around a body that is not drawn. */
function withHubs(dots: Dot[], bodies: Body[], lines: Picture["lines"]): Pick<Job, "bodies" | "springs"> {
  const hubs = new Map(dots.map((dot, at) => [dot.id, at]));
  const [all, springs] = [[...bodies], lines.map(([a, b]): [number, number] => [a, b])];
  dots.forEach(({ within }, at) => {
    if (!within) return;
    if (!hubs.has(within)) hubs.set(within, all.push({ x: bodies[at].x, y: bodies[at].y, radius: 1 }) - 1);
    springs.push([hubs.get(within) as number, at]);
  });
  return { bodies: all, springs };
}
