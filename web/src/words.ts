import type { Named, Node } from "./types";

export const spaced = (name: string) => name.replaceAll("_", " ");
export const count = (number: number, noun: string) =>
  `${number.toLocaleString("en")} ${noun}${number === 1 ? "" : "s"}`;
export const shortened = (text: string, most: number) =>
  text.length > most ? `${text.slice(0, most).trimEnd()}…` : text;
export const sentence = (text: string) =>
  text.charAt(0).toUpperCase() + text.slice(1) + (/[.?]$/.test(text) ? "" : ".");
export const day = (time: string) => new Date(time).toLocaleDateString(undefined, { dateStyle: "medium" });
export const hour = (time: string) => new Date(time).toLocaleTimeString(undefined, { timeStyle: "short" });
export const moment = (time: string) => `${day(time)}, ${hour(time)}`;

export function named(node: Node): Named {
  const place = node.source && node.source.path !== node.title ? node.source.path : "";
  return { id: node.id, kind: node.kind, title: node.title || shortened(node.body, 80), place };
}

export function grouped<T>(items: T[], keyOf: (item: T) => string): [string, T[]][] {
  const groups = new Map<string, T[]>();
  for (const item of items) {
    const key = keyOf(item);
    if (!groups.get(key)?.push(item)) groups.set(key, [item]);
  }
  return [...groups];
}
