import { useEffect, useRef, useState } from "preact/hooks";
import { request, token, who } from "./api";
import { Problem, useAction } from "./parts";

/** Takes the secret for this browser if the server accepts it. An empty one signs out. */
export async function identify(secret: string) {
  if (!/^[ -~]*$/.test(secret)) throw new Error("a token has only plain letters, digits and signs");
  const known = await (await request("whoami", {}, secret)).json();
  token.set(secret);
  who.set(known);
}

export function SignIn({ onDone, onCancel }: { onDone: () => void; onCancel?: () => void }) {
  const [secret, setSecret] = useState("");
  const { busy, error, run } = useAction();
  const field = useRef<HTMLInputElement>(null);
  useEffect(() => field.current?.focus(), []);
  function submit(event: Event) {
    event.preventDefault();
    void run(() => identify(secret.trim()).then(onDone));
  }
  return (
    <div class="sign-in">
      <form class="card form" onSubmit={submit}>
        <h1>Sign in to Loregraph</h1>
        <p class="muted">
          Whoever runs this server can make you a token with <code>loregraph token create NAME</code>. It stays in this
          browser until you sign out.
        </p>
        <label>
          Token
          <input
            ref={field}
            type="password"
            required
            value={secret}
            onInput={(event) => setSecret(event.currentTarget.value)}
          />
        </label>
        <Problem error={error} />
        <div class="bar">
          <button type="submit" class="primary" disabled={busy}>
            Sign in
          </button>
          {onCancel && (
            <button type="button" onClick={onCancel}>
              Cancel
            </button>
          )}
        </div>
      </form>
    </div>
  );
}
