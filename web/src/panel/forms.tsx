// Forms that change a node. Each names the revision that it started from, so nobody's edit is overwritten unseen.

import type { ComponentChildren } from "preact";
import { useEffect, useRef, useState } from "preact/hooks";
import { call, changes, Failure, write } from "../api";
import { Choice, Problem, useAction } from "../parts";
import type { Node } from "../types";
import { moment, sentence, spaced } from "../words";
import { Difference } from "./Difference";
import { drafts, type Fields } from "./drafts";

type Props = { node: Node; onDone: () => void };
type FormProps = Props & {
  start: Node;
  label: string;
  save: (revision: number) => Promise<unknown>;
  children: ComponentChildren;
};

function Form({ node, start, onDone, label, save, children }: FormProps) {
  const form = useRef<HTMLFormElement>(null);
  useEffect(() => {
    const panel = form.current?.closest("aside");
    form.current?.querySelector<HTMLElement>("textarea, select")?.focus();
    return () => panel?.focus();
  }, []);
  const [theirs, setTheirs] = useState<Node>();
  const { busy, error, run } = useAction();

  async function submit() {
    try {
      await save((theirs ?? start).revision);
      onDone();
    } catch (failure) {
      if (!(failure instanceof Failure && failure.code === "conflict")) throw failure;
      setTheirs(await call<Node>("get", { ref: node.id }));
      changes.set(changes.value + 1);
    }
  }

  return (
    <form
      ref={form}
      class="form"
      onSubmit={(event) => {
        event.preventDefault();
        void run(submit);
      }}
    >
      {theirs && (
        <div class="notice warn" role="alert">
          <p>
            <b>Nothing was saved.</b> {theirs.updated_by ?? "Someone"} changed this on {moment(theirs.updated_at)},
            while you were editing. Work their change into yours, or cancel to keep theirs.
          </p>
          <Difference before={start} after={theirs} />
        </div>
      )}
      {!theirs && node.revision !== start.revision && (
        <p class="notice warn">
          {node.updated_by ?? "Someone"} has changed this since you began. Saving shows you how.
        </p>
      )}
      {children}
      <Problem error={error} />
      <div class="bar">
        <button type="submit" class="primary" disabled={busy}>
          {theirs ? `${label} over their change` : label}
        </button>
        <button type="button" onClick={onDone}>
          Cancel
        </button>
      </div>
    </form>
  );
}

type FieldProps = { label: string; value: string; onChange: (value: string) => void; rows?: number; hint?: string };

function Field({ label, value, onChange, rows, hint }: FieldProps) {
  const shared = {
    value,
    placeholder: hint,
    onInput: (event: Event) => onChange((event.currentTarget as HTMLInputElement).value),
  };
  return (
    // biome-ignore lint/a11y/noLabelWithoutControl: either control lies within it
    <label>
      {label}
      {rows ? <textarea rows={rows} aria-label={label} {...shared} /> : <input type="text" {...shared} />}
    </label>
  );
}

export function Editor({ node, onDone }: Props) {
  const [start] = useState(drafts.get(node.id)?.start ?? node);
  const first: Fields = { title: start.title, body: start.body, tags: start.tags.join("\n") };
  const [draft, setDraft] = useState(drafts.get(node.id)?.fields ?? first);
  const field = (name: keyof Fields) => ({
    value: draft[name],
    onChange(value: string) {
      const fields = { ...draft, [name]: value };
      drafts.set(node.id, { start, fields });
      setDraft(fields);
    },
  });

  /** Only what was changed is sent, so that another's change to the rest stays. */
  async function save(revision: number) {
    const changed = (name: keyof Fields) => (draft[name] === first[name] ? undefined : draft[name]);
    const tags = changed("tags")
      ?.split("\n")
      .map((tag) => tag.trim())
      .filter(Boolean);
    const fields = { title: changed("title"), body: changed("body"), tags };
    if (Object.values(fields).some((value) => value !== undefined)) {
      await write("update", { ref: node.id, expected_revision: revision, ...fields });
    }
  }

  function end() {
    drafts.delete(node.id);
    onDone();
  }

  return (
    <Form node={node} start={start} onDone={end} label="Save" save={save}>
      <Field label="Title" {...field("title")} />
      <Field label="Text" rows={12} {...field("body")} />
      <Field label="Tags, one on each line" rows={2} {...field("tags")} />
    </Form>
  );
}

/** The evidence that each class needs, with a hint. */
const CLOSURES: Record<string, Record<string, string>> = {
  fix_verified: { deployed: "Where the fix runs, such as a version", observed: "What showed that it works" },
  unobserved: { window: "How long it has not been seen", instrument_check: "How you know that it would have been" },
  not_reproducible: {},
  obsolete: {},
  duplicate: {},
};

export function Closer({ node, onDone }: Props) {
  const [start] = useState(node);
  const [status, setStatus] = useState("resolved");
  const [closure, setClosure] = useState("");
  const [notes, setNotes] = useState("");
  const [evidence, setEvidence] = useState<Record<string, string>>({});
  const needed = Object.entries(CLOSURES[closure] ?? {});
  const save = (revision: number) =>
    write("findings/update", {
      ref: node.id,
      expected_revision: revision,
      status,
      closure: closure || null,
      notes: notes.trim() || null,
      evidence: needed.length ? Object.fromEntries(needed.map(([name]) => [name, evidence[name] ?? ""])) : null,
    });
  return (
    <Form node={node} start={start} onDone={onDone} label="Close it" save={save}>
      <div class="bar">
        Close as
        <Choice label="Status" value={status} onChange={setStatus} options={["resolved", "closed", "wont_fix"]} />
        because
        <Choice
          label="Closure"
          value={closure}
          onChange={setClosure}
          options={Object.keys(CLOSURES)}
          none="(no reason)"
        />
      </div>
      {needed.map(([name, hint]) => (
        <Field
          key={name}
          label={`${sentence(spaced(name)).slice(0, -1)} (needed)`}
          hint={hint}
          value={evidence[name] ?? ""}
          onChange={(value) => setEvidence({ ...evidence, [name]: value })}
        />
      ))}
      <Field label="Notes" rows={3} value={notes} onChange={setNotes} />
    </Form>
  );
}
