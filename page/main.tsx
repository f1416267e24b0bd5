import { render } from "preact";
import { App } from "./app";
import { onKey } from "./base/keys";
import { noteChanceOfChange } from "./base/server";
import { theme } from "./base/settings";

function applyTheme(name: string): void {
  document.documentElement.dataset.theme = name;
}

applyTheme(theme.value);
theme.listen(applyTheme);
addEventListener("keydown", onKey);
addEventListener("focus", noteChanceOfChange);
render(<App />, document.body.appendChild(document.createElement("div")));
