import type { ComponentType } from "preact";
import { useEffect, useErrorBoundary, useState } from "preact/hooks";
import { type Failure, refusals, token, who } from "./api";
import { GraphPage } from "./graph/GraphPage";
import { Icon, IconButton, type IconName } from "./Icon";
import { connected, followChanges } from "./live";
import { Context } from "./pages/Context";
import { Conversations } from "./pages/Conversations";
import { Findings } from "./pages/Findings";
import { Impact } from "./pages/Impact";
import { Library } from "./pages/Library";
import { Profile } from "./pages/Profile";
import { Review, useWaiting } from "./pages/Review";
import { Skills } from "./pages/Skills";
import { Tools } from "./pages/Tools";
import { LivePanel } from "./panel/LivePanel";
import { Empty, Problem } from "./parts";
import { href, useRoute } from "./route";
import { Search } from "./Search";
import { identify, SignIn } from "./SignIn";
import { useStore } from "./store";
import { Toast } from "./Toast";
import { switchTheme } from "./theme";
import type { Who } from "./types";

const PAGES: [IconName, string, ComponentType][] = [
  ["graph", "Graph", GraphPage],
  ["context", "Context", Context],
  ["review", "Review", Review],
  ["conversations", "Conversations", Conversations],
  ["findings", "Findings", Findings],
  ["skills", "Skills", Skills],
  ["impact", "Impact", Impact],
  ["library", "Library", Library],
  ["tools", "Tools", Tools],
  ["profile", "Profile", Profile],
];

function Guarded({ Shown }: { Shown: ComponentType }) {
  const [error] = useErrorBoundary();
  return error ? <Problem error={error} /> : <Shown />;
}

function Shell({ caller, onSignIn, onSignOut }: { caller: Who; onSignIn: () => void; onSignOut: () => void }) {
  const { page, params } = useRoute();
  const [, title, Shown] = PAGES.find(([name]) => name === page) ?? [];
  const node = params.get("node");
  const online = useStore(connected);
  const waiting = useWaiting();
  useEffect(followChanges, []);
  useEffect(() => {
    document.title = [title, caller.graph, "Loregraph"].filter(Boolean).join(" · ");
  }, [title, caller.graph]);

  return (
    <div class="shell">
      <button type="button" class="skip" onClick={() => document.querySelector("main")?.focus()}>
        Skip to the page
      </button>
      <a class="brand" href="#/graph">
        <Icon name="graph" />
        <span>
          Loregraph<small>{caller.graph}</small>
        </span>
      </a>
      <header>
        <Search />
        <span class={`live ${online ? "" : "off"}`} role="status" title="Whether changes show as they are made">
          <span>{online ? "Live" : "Offline"}</span>
        </span>
        <IconButton name="theme" label="Switch between light and dark" onClick={switchTheme} />
        {!caller.personal && (
          <button type="button" title={`${caller.name}, ${caller.role}`} onClick={token.value ? onSignOut : onSignIn}>
            {token.value ? "Sign out" : "Sign in"}
          </button>
        )}
      </header>
      <nav>
        {PAGES.map(([name, label]) => (
          <a key={name} href={href({}, name)} title={label} aria-current={name === page ? "page" : undefined}>
            <Icon name={name} />
            {label}
            {name === "review" && waiting > 0 && <span class="badge">{waiting}</span>}
          </a>
        ))}
      </nav>
      <div class="work">
        <main tabIndex={-1}>
          {Shown ? (
            <Guarded key={page} Shown={Shown} />
          ) : (
            <Empty title="There is no such page">Choose one from the menu.</Empty>
          )}
        </main>
        {node && <LivePanel key={node} id={node} />}
      </div>
      <Toast />
    </div>
  );
}

export function App() {
  const caller = useStore(who);
  const refused = useStore(refusals);
  const [asking, setAsking] = useState<"needed" | "wanted" | null>(null);
  const [error, setError] = useState<Error>();

  /** A token that is no longer good is dropped, since the server may not need one. */
  function enter(secret: string) {
    identify(secret).catch((failure: Failure) => {
      if (failure.code === "unavailable") return setError(failure);
      token.set("");
      if (secret) enter("");
      else setAsking("needed");
    });
  }
  const online = useStore(connected); // a server that comes back may have another graph
  useEffect(() => enter(token.value), [refused, online]);

  if (asking) {
    return <SignIn onDone={() => setAsking(null)} onCancel={asking === "wanted" ? () => setAsking(null) : undefined} />;
  }
  if (!caller) return <Problem error={error} />;
  return <Shell key={caller.name} caller={caller} onSignIn={() => setAsking("wanted")} onSignOut={() => enter("")} />;
}
