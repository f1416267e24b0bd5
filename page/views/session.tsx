/** What all of a session's views have around them. It follows the session, and gives them its `version`. */
import type { VNode } from "preact";
import type { SessionView } from "../../cli/web/views/session";
import { href, type Route, type SessionPlace } from "../base/route";
import { useQuery } from "../base/server";
import { folderName, titleOr } from "../base/words";
import { ActionButton } from "../parts/action";
import { Loaded, State, useTitle } from "../parts/basics";

export interface SessionProps {
  place: SessionPlace;
  session: SessionView;
  values: Route["values"];
}

const TABS = [
  { view: "session", name: "Turns", key: "t" },
  { view: "review", name: "Review", key: "e" },
  { view: "family", name: "Family", key: "g" },
  { view: "compare", name: "Compare", key: "p" },
];

function Header({ place, session, view }: Omit<SessionProps, "values"> & { view: string }): VNode {
  const { id, title, agent, branch, worktree, unreviewed = 0, canRedo, isAside } = session;
  useTitle(titleOr(title, id));
  return (
    <div class="session-head">
      <div class="bar">
        <h1 class="title">{titleOr(title, id)}</h1>
        <span class="gap" />
        {isAside && (
          <ActionButton
            place={place}
            action={{ name: "switch", flags: {} }}
            title="Show this session's files in the worktree"
            verb="Switch"
          >
            Switch to it…
          </ActionButton>
        )}
        {canRedo && (
          <ActionButton
            place={place}
            action={{ name: "redo", flags: {} }}
            title="Redo what was undone last"
            verb="Redo"
            hotkey="r"
          >
            Redo…
          </ActionButton>
        )}
      </div>
      <p class="facts">
        <State {...session} />
        <a href={href("code", place)}>{folderName(place.project)}</a>
        {agent && <span>{agent}</span>}
        {branch && <span>on {branch}</span>}
        {worktree && worktree !== place.project && <span>in {folderName(worktree)}</span>}
        <code>{id}</code>
      </p>
      {session.problem && <p class="warning">The last valid config is used: {session.problem}</p>}
      <nav class="tabs" aria-label="This session">
        {TABS.map((tab) => (
          <a
            key={tab.view}
            href={href(tab.view, place)}
            aria-keyshortcuts={tab.key}
            aria-current={tab.view === view ? "page" : undefined}
          >
            {tab.name} {tab.view === "review" && unreviewed > 0 && <span class="badge accent">{unreviewed}</span>}
          </a>
        ))}
      </nav>
    </div>
  );
}

export function InSession({
  route: { view, values },
  Content,
}: {
  route: Route;
  Content(props: SessionProps): VNode;
}): VNode {
  const { project = "", session: name } = values;
  const query = useQuery("session", { project, session: name }, { live: true });
  return (
    <Loaded query={query}>
      {(session) => {
        const place = { project, session: session.id };
        return (
          <>
            <Header place={place} session={session} view={view} />
            <Content place={place} session={session} values={values} />
          </>
        );
      }}
    </Loaded>
  );
}
