/** The bar at the top, and the view that the address names. */
import type { VNode } from "preact";
import { useEffect, useRef } from "preact/hooks";
import { go, href, type Route, useRoute } from "./base/route";
import { isConnected } from "./base/server";
import { theme } from "./base/settings";
import { useStore } from "./base/store";
import { CurrentAction } from "./parts/action";
import { Empty } from "./parts/basics";
import { HelpButton } from "./parts/help";
import { Blame } from "./views/blame";
import { Code } from "./views/code";
import { Commit } from "./views/commit";
import { Compare } from "./views/compare";
import { Family } from "./views/family";
import { FileHistory } from "./views/file-history";
import { Review } from "./views/review";
import { Search } from "./views/search";
import { InSession, type SessionProps } from "./views/session";
import { Sessions } from "./views/sessions";
import { Turns } from "./views/turns";
import { Usage } from "./views/usage";

const VIEWS = new Map<string, (values: Route["values"]) => VNode>(
  Object.entries({ "": Sessions, search: Search, usage: Usage, code: Code, file: Blame, commit: Commit }),
);
const SESSION_VIEWS = new Map<string, (props: SessionProps) => VNode>(
  Object.entries({ session: Turns, review: Review, family: Family, compare: Compare, history: FileHistory }),
);

const SECTIONS = [
  { view: "", name: "Sessions", key: "1", holds: ["", ...SESSION_VIEWS.keys()] },
  { view: "code", name: "Code", key: "2", holds: ["code", "file", "commit"] },
  { view: "usage", name: "Usage", key: "3", holds: ["usage"] },
];

function View({ route }: { route: Route }): VNode {
  const { view, values } = route;
  const Whole = VIEWS.get(view);
  const Content = SESSION_VIEWS.get(view);
  if (Whole) return <Whole {...values} />;
  if (Content) return <InSession key={`${values.project} ${values.session}`} route={route} Content={Content} />;
  return (
    <Empty title="There is no such view.">
      <a href={href("")}>Go to the sessions.</a>
    </Empty>
  );
}

function SearchBox({ view, values }: Route): VNode {
  const current = view === "search" ? values : {};
  return (
    <search>
      <input
        key={current.q}
        type="search"
        aria-label="Search all turns"
        aria-keyshortcuts="/"
        placeholder="Search all turns"
        defaultValue={current.q}
        onKeyDown={({ key, currentTarget }) => {
          if (key !== "Enter") return;
          go("search", { ...current, q: currentTarget.value.trim() });
          currentTarget.blur();
        }}
      />
    </search>
  );
}

function ThemeSelect(): VNode {
  return (
    <select
      class="quiet"
      aria-label="Theme"
      value={useStore(theme)}
      onChange={(event) => theme.set(event.currentTarget.value as typeof theme.value)}
    >
      <option value="system">Auto</option>
      <option value="light">Light</option>
      <option value="dark">Dark</option>
    </select>
  );
}

export function App(): VNode {
  const route = useRoute();
  const main = useRef<HTMLElement>(null);
  const { view, values } = route;
  // As after loading a page. The slider's turn is no new page.
  useEffect(() => {
    scrollTo(0, 0);
    if (document.activeElement === document.body) main.current?.focus({ preventScroll: true });
  }, [view, values.project, values.session, values.path, values.q, view === "session" && values.turn]);
  return (
    <>
      <header class="top">
        <b class="brand">mendcode</b>
        <nav aria-label="Sections">
          {SECTIONS.map((section) => (
            <a
              key={section.view}
              href={href(section.view)}
              aria-keyshortcuts={section.key}
              aria-current={section.holds.includes(view) ? "true" : undefined}
            >
              {section.name}
            </a>
          ))}
        </nav>
        <SearchBox {...route} />
        <ThemeSelect />
        <HelpButton />
      </header>
      <main ref={main} tabIndex={-1}>
        {!useStore(isConnected) && (
          <p class="warning" role="alert">
            <code>mendcode ui</code> does not answer, so this page may be out of date. Run it again, and open the new
            address.
          </p>
        )}
        <View route={route} />
      </main>
      <CurrentAction />
    </>
  );
}
