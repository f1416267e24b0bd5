import type { VNode } from "preact";
import { useState } from "preact/hooks";
import { count } from "../../cli/terminal/text";
import type { SessionEntry } from "../../core/query/entry";
import { href, type Route, replace } from "../base/route";
import { useQuery } from "../base/server";
import { folderName, shownPath, titleOr } from "../base/words";
import { Ago, Badges, Empty, Loaded, State, Unreadable, useTitle } from "../parts/basics";

const PAGE = 100;
const HEADINGS = ["Waiting for you", "Working", "Pinned", "To review", "Idle", "Settled"] as const;

function headingOf({ state, group, unreviewed }: SessionEntry): (typeof HEADINGS)[number] {
  if (state !== "idle") return state === "waiting" ? "Waiting for you" : "Working";
  if (group !== "active") return group === "pinned" ? "Pinned" : "Settled";
  return unreviewed > 0 ? "To review" : "Idle";
}

function Entry({ session }: { session: SessionEntry }): VNode {
  const { id, project, title, agent, branch, worktree, turns, unreviewed, workedAt, parent, tags, state } = session;
  return (
    <li>
      <a class="entry" data-row href={href("session", { project, session: id })}>
        <span class="bar">
          <b class="title">{titleOr(title, id)}</b>
          <Badges of={[parent && "fork", ...tags.map((tag) => `#${tag}`)]} />
          <span class="gap" />
          {unreviewed > 0 && <span class="badge accent">{unreviewed} unreviewed</span>}
        </span>
        <span class="facts">
          {state !== "idle" && <State {...session} />}
          <span title={shownPath(project)}>{folderName(project)}</span>
          {agent && <span>{agent}</span>}
          {branch && <span>on {branch}</span>}
          {worktree && worktree !== project && <span>in {folderName(worktree)}</span>}
          <span>{count(turns, "turn")}</span>
          <Ago at={workedAt} />
        </span>
      </a>
    </li>
  );
}

function NoSessions({ filter, settled }: Route["values"]): VNode {
  if (filter)
    return (
      <Empty title="No session matches.">
        The filter looks at titles, tags, agents and folders. Search looks inside the turns.
      </Empty>
    );
  if (settled) return <Empty title="No session is settled." />;
  return (
    <Empty title="There is no open session.">
      Run <code>mendcode init --global</code> and work with your agent as usual, or bring in earlier conversations with{" "}
      <code>mendcode import --all</code>.
    </Empty>
  );
}

export function Sessions({ filter, settled }: Route["values"]): VNode {
  const [limit, setLimit] = useState(PAGE);
  const query = useQuery("sessions", { filter, settled, limit }, { live: !settled });
  const waiting = query.data?.sessions.filter(({ state }) => state === "waiting").length ?? 0;
  useTitle(waiting > 0 ? `(${waiting} waiting) Sessions` : "Sessions");
  return (
    <div class="narrow">
      <div class="bar">
        <h1>Sessions</h1>
        <span class="gap" />
        <input
          type="search"
          aria-label="Filter the sessions"
          aria-keyshortcuts="f"
          placeholder="Filter"
          defaultValue={filter}
          onInput={(event) => replace("", { filter: event.currentTarget.value, settled })}
        />
        <label class="check">
          <input
            type="checkbox"
            checked={Boolean(settled)}
            onChange={() => replace("", { filter, settled: settled ? undefined : 1 })}
          />
          Settled
        </label>
      </div>
      <Loaded query={query}>
        {({ sessions, total, unreadable }) => {
          const groups = Map.groupBy(sessions, headingOf);
          return (
            <>
              <Unreadable names={unreadable} />
              {total === 0 && <NoSessions filter={filter} settled={settled} />}
              {HEADINGS.filter((heading) => groups.has(heading)).map((heading) => (
                <section key={heading} aria-label={heading}>
                  <h2 class="group">{heading}</h2>
                  <ul class="card list">
                    {groups.get(heading)?.map((session) => (
                      <Entry key={session.project + session.id} session={session} />
                    ))}
                  </ul>
                </section>
              ))}
              {total > sessions.length && (
                <button type="button" class="more" onClick={() => setLimit(limit + PAGE)}>
                  Show more of the remaining {total - sessions.length}
                </button>
              )}
            </>
          );
        }}
      </Loaded>
    </div>
  );
}
