import { useEffect, useState } from "preact/hooks";

/** A value that the whole page shares. */
export class Store<T> {
  private readonly listeners = new Set<(value: T) => void>();

  constructor(public value: T) {}

  set(value: T) {
    this.value = value;
    for (const listener of this.listeners) listener(value);
  }

  listen(listener: (value: T) => void) {
    this.listeners.add(listener);
    return () => void this.listeners.delete(listener);
  }
}

export function useStore<T>(store: Store<T>): T {
  const [, setSeen] = useState(store.value);
  useEffect(() => {
    setSeen(store.value);
    return store.listen(setSeen);
  }, [store]);
  return store.value;
}

/** One that outlasts the page, where the browser allows that. */
export function remembered(name: string): Store<string> {
  const store = new Store("");
  try {
    store.value = localStorage.getItem(`loregraph-${name}`) ?? "";
    store.listen((value) => localStorage.setItem(`loregraph-${name}`, value));
  } catch {
    // Storage is turned off, so the value lasts for this visit.
  }
  return store;
}
