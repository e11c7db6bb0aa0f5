// Stored text becomes elements one token at a time, and never passes through innerHTML.

import markdownIt, { type Token } from "markdown-it";
import { type ComponentChild, h } from "preact";
import { useMemo } from "preact/hooks";
import { nodeHref } from "./route";

const parser = markdownIt({ html: false, linkify: true });
parser.linkify.set({ fuzzyLink: false, fuzzyEmail: false }); // `main.py` is no address

parser.inline.ruler.before("link", "wikilink", (state, silent) => {
  const found =
    state.src.startsWith("[[", state.pos) && /^\[\[([^[\]\n]+)\]\]/.exec(state.src.slice(state.pos, state.pos + 504));
  if (!found || state.pos + found[0].length > state.posMax) return false;
  if (!silent) state.push("wikilink", "", 0).content = found[1];
  state.pos += found[0].length;
  return true;
});

type Targets = Map<string, string>;

function inward(id: string | undefined, children: ComponentChild) {
  if (id) return <a href={nodeHref(id)}>{children}</a>;
  return (
    <span class="unresolved" title="Nothing in the graph has this name">
      {children}
    </span>
  );
}

function link(address: string, children: ComponentChild, targets: Targets) {
  if (/^(https?:\/\/|mailto:)/i.test(address)) {
    return (
      <a href={address} target="_blank" rel="noreferrer noopener">
        {children}
      </a>
    );
  }
  const path = parser.normalizeLinkText(address.split(/[#?]/)[0]);
  return path ? inward(targets.get(`(${path})`), children) : children;
}

function leaf(token: Token, targets: Targets): ComponentChild {
  switch (token.type) {
    case "inline":
      return elements(token.children ?? [], targets);
    case "wikilink": {
      const name = token.content.split(/\\?\||#(?=[\p{L}\p{N}_^ ])/u)[0].trim();
      return inward(targets.get(name), token.content.split("|")[1] ?? token.content);
    }
    case "image": // a link to it, since showing it would call another server
      return link(String(token.attrGet("src")), `[image: ${token.content}]`, targets);
    case "code_inline":
      return <code>{token.content}</code>;
    case "fence":
    case "code_block":
      return <pre>{token.content}</pre>;
    case "softbreak":
      return "\n";
    case "hardbreak":
    case "hr":
      return h(token.tag, null);
    default:
      return token.content;
  }
}

function elements(tokens: Token[], targets: Targets): ComponentChild[] {
  const open: [Token | null, ComponentChild[]][] = [[null, []]];
  for (const token of tokens.filter((token) => !token.hidden)) {
    if (token.nesting === 1) {
      open.push([token, []]);
      continue;
    }
    const [opener, children] = (token.nesting === -1 && open.pop()) || [null, []];
    const element = !opener
      ? leaf(token, targets)
      : opener.tag === "a"
        ? link(String(opener.attrGet("href")), children, targets)
        : h(opener.tag, opener.tag === "ol" ? { start: Number(opener.attrGet("start") ?? 1) } : null, children);
    open[open.length - 1][1].push(element);
  }
  return open[0][1];
}

export function Markdown({ text, targets = {} }: { text: string; targets?: Record<string, string> }) {
  const tokens = useMemo(() => parser.parse(text, {}), [text]);
  return <div class="prose">{elements(tokens, new Map(Object.entries(targets)))}</div>;
}
