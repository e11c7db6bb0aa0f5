// Says what an action has done, when its result is no longer in view.

import { useEffect } from "preact/hooks";
import { Action } from "./parts";
import { Store, useStore } from "./store";

export const toast = new Store<{ text: string; undo?: () => Promise<unknown> } | null>(null);

export function Toast() {
  const shown = useStore(toast);
  useEffect(() => {
    const timer = setTimeout(() => toast.set(null), 8000);
    return () => clearTimeout(timer);
  }, [shown]);
  const undo = shown?.undo;
  return (
    shown && (
      <div class="card bar toast" role="status">
        {shown.text}
        {undo && <Action work={() => undo().then(() => toast.set(null))}>Undo</Action>}
      </div>
    )
  );
}
