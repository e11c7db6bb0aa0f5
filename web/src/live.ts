// Follows the server's stream of changes. EventSource cannot send a token, so it is read with fetch.

import { changes, request } from "./api";
import { Store } from "./store";

export const connected = new Store(true);

const BETWEEN_REFRESHES = 700;
const BEFORE_RETRY = 2000;

/** Until the returned function is called. A hidden tab lets go, since a browser has six connections a server. */
export function followChanges(): () => void {
  let stream = new AbortController();
  let timer = 0;
  let missed = false;

  const refresh = () => {
    if (timer) return;
    timer = setTimeout(() => {
      timer = 0;
      changes.set(changes.value + 1);
    }, BETWEEN_REFRESHES);
  };

  async function follow(signal: AbortSignal) {
    while (!signal.aborted) {
      try {
        const reader = (await request("events", { signal })).body?.pipeThrough(new TextDecoderStream()).getReader();
        connected.set(true);
        if (missed) refresh();
        for (let part = await reader?.read(); part && !part.done; part = await reader?.read()) {
          if (part.value.includes("data:")) refresh();
        }
      } catch {
        // It is shown as offline, and tried again.
      }
      missed = true;
      if (!signal.aborted) connected.set(false);
      await new Promise((resolve) => setTimeout(resolve, BEFORE_RETRY));
    }
  }

  const restart = () => {
    stream.abort();
    stream = new AbortController();
    if (document.hidden) missed = true;
    else void follow(stream.signal);
  };
  restart();
  document.addEventListener("visibilitychange", restart);
  return () => {
    document.removeEventListener("visibilitychange", restart);
    stream.abort();
  };
}
