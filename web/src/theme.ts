import { remembered, Store } from "./store";

const chosen = remembered("theme");
const system = matchMedia("(prefers-color-scheme: dark)");
export const dark = new Store(false);

function apply() {
  const isDark = chosen.value ? chosen.value === "dark" : system.matches;
  document.documentElement.dataset.theme = isDark ? "dark" : "light";
  dark.set(isDark);
}

apply();
chosen.listen(apply);
system.addEventListener("change", apply);

/** Going back to the system's theme follows it again. */
export const switchTheme = () => chosen.set(dark.value !== system.matches ? "" : dark.value ? "light" : "dark");

const COLOURS = new Map(
  Object.entries({
    file: "#5b7cfa",
    class: "#9a6cf0",
    function: "#2fb1d6",
    method: "#86d0c0",
    claim: "#e59ad0",
    concept: "#a3a04f",
    source: "#a07a9a",
    person: "#e0855f",
    system: "#3f8fb5",
    note: "#f2a922",
    fact: "#d9b93a",
    decision: "#f07f2e",
    finding: "#ee5a5f",
    skill: "#2fb47c",
    article: "#d864b8",
    conversation: "#4f9e6f",
    turn: "#a8c98a",
    topic: "#9aa3b8",
    entity: "#b99a72",
    tool: "#8fb72e",
    tool_server: "#5f8a1c",
  }),
);
const OTHERS = ["#c9717f", "#6aa5a8", "#a88bc9", "#c48f4e", "#6f9f6a", "#7f8fc9", "#c77fa6", "#a3a04f", "#5d9bc4"];

export function colourOf(kind: string): string {
  const number = [...kind].reduce((sum, letter) => (sum * 31 + letter.charCodeAt(0)) % 9973, 0);
  return COLOURS.get(kind) ?? OTHERS[number % OTHERS.length];
}
