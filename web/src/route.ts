// All that is in view is in the address, as `#/page?name=value`, so that it can be shared.

import { Store, useStore } from "./store";

type Changes = Record<string, string | number | null | undefined>;

function parsed() {
  const [, page = "", query = ""] = /^#\/([^?]*)\??(.*)$/.exec(location.hash) ?? [];
  return { page: page || "graph", params: new URLSearchParams(query) };
}

const route = new Store(parsed());
addEventListener("hashchange", () => route.set(parsed()));

export const useRoute = () => useStore(route);

/** The present address with some changes, or that of another page. An empty value removes its name. */
export function href(changes: Changes, page?: string): string {
  const params = new URLSearchParams(page ? "" : route.value.params);
  for (const [name, value] of Object.entries(changes)) {
    if (value) params.set(name, String(value));
    else params.delete(name);
  }
  return `#/${page ?? route.value.page}${params.size ? `?${params}` : ""}`;
}

export const nodeHref = (id: string | null, line?: number) => href({ node: id, line });

export function go(address: string, { replace = false } = {}) {
  history[replace ? "replaceState" : "pushState"](null, "", address);
  route.set(parsed());
}

/** A whole number from the address, which someone may have mistyped. */
export function useNumber(name: string, usual: number): [number, (value: string) => void] {
  const [text, set] = useParam(name, String(usual));
  return [/^\d{1,7}$/.test(text) ? Number(text) : usual, set];
}

/** A setting of the page. Changing it leaves no step in the browser's history. */
export function useParam(name: string, usual = ""): [string, (value: string) => void] {
  const value = useRoute().params.get(name) ?? usual;
  return [value, (next) => go(href({ [name]: next === usual ? null : next }), { replace: true })];
}
