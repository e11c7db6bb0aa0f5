// Unsaved edits, which outlast the panel and a new sign-in.

import type { Node } from "../types";

export type Fields = { title: string; body: string; tags: string };

/** By the node's id, with the revision that the edit began from. */
export const drafts = new Map<string, { start: Node; fields: Fields }>();

addEventListener("beforeunload", (event) => drafts.size && event.preventDefault());
