import { render } from "preact";
import { App } from "./App";
import { token } from "./api";
import { Exported } from "./Exported";
import { go } from "./route";
import "./styles/base.css";
import "./styles/shell.css";
import "./styles/graph.css";
import "./styles/panel.css";
import "./styles/pages.css";

/** `loregraph ui` hands over its key in the address. It is taken out at once, so that the address can be shared. */
function takeKey(): boolean {
  const key = /^#key=([\w-]+)$/.exec(location.hash)?.[1];
  if (!key) return false;
  token.set(key);
  go("#/graph", { replace: true });
  return true;
}

takeKey();
addEventListener("hashchange", () => takeKey() && location.reload());

const exported = document.getElementById("exported")?.textContent;
render(exported ? <Exported {...JSON.parse(exported)} /> : <App />, document.getElementById("app") as Element);
