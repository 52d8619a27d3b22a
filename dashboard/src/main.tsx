import { render } from "preact";

render(<h1>Hookward</h1>, document.getElementById("app") as HTMLElement);
