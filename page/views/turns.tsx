import type { VNode } from "preact";
import { useRef } from "preact/hooks";
import { showDuration, showTokens } from "../../cli/terminal/text";
import type { TurnView } from "../../cli/web/views/turn";
import { go, href, type SessionPlace } from "../base/route";
import { useQuery } from "../base/server";
import { ActionButton } from "../parts/action";
import { Ago, Badges, Empty, Loaded, Path } from "../parts/basics";
import { Conversation } from "../parts/conversation";
import { Changes } from "../parts/diff";
import type { SessionProps } from "./session";
import { TurnList, turnBadges } from "./turn-list";

function TurnActions({ place, facts, last }: { place: SessionPlace; facts: TurnView["facts"]; last: number }): VNode {
  const { number: turn, reverted, label = "" } = facts;
  const undone = turn === last ? `turn ${turn}` : `turn ${turn} and all after it`;
  return (
    <>
      {!reverted && (
        <ActionButton
          place={place}
          action={{ name: "undo", turn, flags: {} }}
          title={`Undo ${undone}`}
          verb="Undo"
          hotkey="u"
        >
          {turn === last ? "Undo…" : "Undo from here…"}
        </ActionButton>
      )}
      <ActionButton
        place={place}
        action={{
          name: "fork",
          turn,
          flags: facts.hasSnapshot === false ? { "keep-files": true } : { worktree: true },
        }}
        title={`Fork at turn ${turn}`}
        verb="Fork"
        hotkey="f"
        onDone={(session) => go("session", { ...place, session })}
      >
        Fork…
      </ActionButton>
      <ActionButton
        place={place}
        action={{ name: "label", turn, text: label }}
        title={`Label turn ${turn}`}
        verb="Save"
        hotkey="l"
      >
        Label…
      </ActionButton>
    </>
  );
}

function Facts({ at, endedAt = at, agent, model, usage }: TurnView["facts"]): VNode {
  const read = usage ? usage.input + usage.cacheRead + usage.cacheWrite : 0;
  return (
    <p class="facts">
      <Ago at={at} />
      {endedAt - at >= 1000 && <span>took {showDuration(endedAt - at)}</span>}
      <span>{agent}</span>
      {model && <span>{model}</span>}
      {usage && usage.output > 0 && (
        <span>
          {showTokens(read)} tokens in, {showTokens(usage.output)} out
        </span>
      )}
    </p>
  );
}

function Turn({ place, session, turn }: Omit<SessionProps, "values"> & { turn: TurnView }): VNode {
  const { facts, isRunning, isAtWork, items, error, diff } = turn;
  const { number } = facts;
  const none = isRunning
    ? "No file has changed so far."
    : facts.hasSnapshot
      ? "No captured file changed."
      : "This turn's files were not recorded.";
  return (
    <article aria-label={`Turn ${number}`}>
      <div class="bar">
        <h2>Turn {number}</h2>
        <Badges of={isAtWork ? ["running"] : isRunning ? ["cut off"] : turnBadges(facts)} />
        <span class="gap" />
        {!isAtWork && <TurnActions place={place} facts={facts} last={session.running ?? session.last} />}
      </div>
      <Facts {...facts} />
      <Conversation items={items} turn={{ ...place, turn: number }} isRunning={isAtWork} version={session.version} />
      {error && <p class="warning">It failed: {error.message}</p>}
      <Changes
        diff={diff}
        none={none}
        linksOf={({ path, notes }) => (
          <>
            <a href={href("history", { ...place, path, turn: number })}>Through the turns</a>
            {!notes.includes("deleted") && !notes.includes("binary") && (
              <a href={href("file", { ...place, path })}>Prompt behind each line</a>
            )}
          </>
        )}
      />
      {turn.protected && (
        <section class="changes">
          <h2>Protected files</h2>
          <p class="soft">These changed too. Their content is never shown.</p>
          <ul class="card list">
            {turn.protected.map(({ path, status, unprotected }) => (
              <li key={path} class="bar entry">
                <Path path={path} />
                <Badges of={[status, unprotected && "no copy"]} />
              </li>
            ))}
          </ul>
        </section>
      )}
    </article>
  );
}

function SelectedTurn({ place, session, number }: Omit<SessionProps, "values"> & { number: number }): VNode {
  const query = useQuery(
    "turn",
    { ...place, turn: number },
    { version: session.version, live: number === session.running || session.state !== "idle" },
  );
  return (
    <Loaded query={query}>
      {(turn) => <Turn key={turn.facts.number} place={place} session={session} turn={turn} />}
    </Loaded>
  );
}

/** With no turn in the address it follows the newest, unless the user is in the middle of the one before. */
function useSelectedTurn({ session, values }: SessionProps): number {
  const newest = session.running ?? (session.last || session.newest);
  const shown = useRef(newest);
  const known = useRef(newest);
  const isReading = scrollY > 0 || document.querySelector(".conversation > [open]") !== null;
  if (newest < known.current || (newest > known.current && !isReading)) shown.current = newest;
  known.current = newest;
  return Number(values.turn) || shown.current;
}

export function Turns(props: SessionProps): VNode {
  const { place, session } = props;
  const selected = useSelectedTurn(props);
  if (session.newest === 0)
    return <Empty title="This session has no turn yet.">Its first prompt will show here.</Empty>;
  return (
    <div class="turns">
      <TurnList place={place} session={session} selected={selected} />
      <SelectedTurn place={place} session={session} number={selected} />
    </div>
  );
}
