import { render } from "preact";
import { session } from "./lib/session.ts";
import { useStore } from "./lib/store.ts";
import { followTheme } from "./lib/theme.ts";
import { Shell } from "./shell.tsx";
import { SignIn } from "./sign-in.tsx";
import "./styles/index.css";

function App() {
  const state = useStore(session);
  return state === "active" ? <Shell /> : <SignIn refused={state === "refused"} />;
}

followTheme();
render(<App />, document.getElementById("app") as HTMLElement);
