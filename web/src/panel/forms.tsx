// Forms that change a node. Each names the revision that it started from, so nobody's edit is overwritten unseen.

import type { ComponentChildren } from "preact";
import { useState } from "preact/hooks";
import { call, changes, Failure, write } from "../api";
import { Choice, Problem, useAction } from "../parts";
import type { Node } from "../types";
import { moment, sentence, spaced } from "../words";
import { Difference } from "./Difference";

type Props = { node: Node; onDone: () => void };
type FormProps = Props & { label: string; save: (revision: number) => Promise<unknown>; children: ComponentChildren };

function Form({ node, onDone, label, save, children }: FormProps) {
  const [start] = useState(node);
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

type FieldProps = { label: string; value: string; onChange: (value: string) => void; rows?: number };

function Field({ label, value, onChange, rows }: FieldProps) {
  const shared = { value, onInput: (event: Event) => onChange((event.currentTarget as HTMLInputElement).value) };
  return (
    // biome-ignore lint/a11y/noLabelWithoutControl: either control lies within it
    <label>
      {label}
      {rows ? <textarea rows={rows} aria-label={label} {...shared} /> : <input type="text" {...shared} />}
    </label>
  );
}

export function Editor({ node, onDone }: Props) {
  const [start] = useState({ title: node.title, body: node.body, tags: node.tags.join(", ") });
  const [draft, setDraft] = useState(start);
  const field = (name: keyof typeof start) => ({
    value: draft[name],
    onChange: (value: string) => setDraft({ ...draft, [name]: value }),
  });

  /** Only what was changed is sent, so that another's change to the rest stays. */
  async function save(revision: number) {
    const changed = (name: keyof typeof start) => (draft[name] === start[name] ? undefined : draft[name]);
    const tags = changed("tags")
      ?.split(",")
      .map((tag) => tag.trim())
      .filter(Boolean);
    const fields = { title: changed("title"), body: changed("body"), tags };
    if (Object.values(fields).some((value) => value !== undefined)) {
      await write("update", { ref: node.id, expected_revision: revision, ...fields });
    }
  }

  return (
    <Form node={node} onDone={onDone} label="Save" save={save}>
      <Field label="Title" {...field("title")} />
      <Field label="Text" rows={12} {...field("body")} />
      <Field label="Tags, with commas" {...field("tags")} />
    </Form>
  );
}

const CLOSURES: Record<string, string[]> = {
  fix_verified: ["deployed", "observed"],
  unobserved: ["window", "instrument_check"],
  not_reproducible: [],
  obsolete: [],
  duplicate: [],
};

export function Closer({ node, onDone }: Props) {
  const [status, setStatus] = useState("resolved");
  const [closure, setClosure] = useState("");
  const [notes, setNotes] = useState("");
  const [evidence, setEvidence] = useState<Record<string, string>>({});
  const needed = CLOSURES[closure] ?? [];
  const save = (revision: number) =>
    write("findings/update", {
      ref: node.id,
      expected_revision: revision,
      status,
      closure: closure || null,
      notes: notes.trim() || null,
      evidence: needed.length ? Object.fromEntries(needed.map((name) => [name, evidence[name] ?? ""])) : null,
    });
  return (
    <Form node={node} onDone={onDone} label="Close it" save={save}>
      <div class="bar">
        <Choice label="Status" value={status} onChange={setStatus} options={["resolved", "closed", "wont_fix"]} />
        <Choice
          label="Closure"
          value={closure}
          onChange={setClosure}
          options={Object.keys(CLOSURES)}
          none="no closure class"
        />
      </div>
      {needed.map((name) => (
        <Field
          key={name}
          label={sentence(spaced(name)).slice(0, -1)}
          value={evidence[name] ?? ""}
          onChange={(value) => setEvidence({ ...evidence, [name]: value })}
        />
      ))}
      <Field label="Notes" rows={3} value={notes} onChange={setNotes} />
    </Form>
  );
}
