import type { VNode } from "preact";
import { useEffect, useRef, useState } from "preact/hooks";
import type { TimelineTurn } from "../../core/query/timeline";
import { go, href } from "../base/route";
import { useQuery } from "../base/server";
import { Badges, Counts, Loaded } from "../parts/basics";
import type { SessionProps } from "./session";

/** What is unusual about a turn. */
export function turnBadges(turn: Partial<TimelineTurn>): (string | false | undefined)[] {
  const { reverted, part, outcome, kind, label, committed, partlyCommitted, rewound } = turn;
  return [
    reverted && "undone",
    part !== undefined && `undone from call ${part}`,
    rewound && "rewound",
    outcome !== "completed" && outcome,
    kind !== "turn" && kind,
    committed && "committed",
    partlyCommitted && "partly committed",
    label && `“${label}”`,
  ];
}

export function TurnList({ place, session, selected }: Omit<SessionProps, "values"> & { selected: number }): VNode {
  const [around, setAround] = useState(selected);
  const query = useQuery("timeline", { ...place, around }, { version: session.version });
  const list = useRef<HTMLOListElement>(null);
  const { turns = [], more, hasLater, running } = query.data ?? {};
  const entries: (Partial<TimelineTurn> & { number: number })[] = [
    ...turns,
    ...(running && !hasLater ? [running] : []),
  ];
  const position = entries.findIndex(({ number }) => number === selected);
  const [earlier, later] = position < 0 ? [] : [entries[position - 1], entries[position + 1]];

  // The list moves on when the selection reaches its edge.
  useEffect(() => {
    if (position < 0 || (more && !earlier) || (hasLater && !later)) setAround(selected);
  }, [selected]);
  useEffect(() => {
    const current = list.current?.querySelector<HTMLElement>("[aria-current]");
    if (current) list.current?.scrollTo({ top: current.offsetTop - list.current.clientHeight / 2 });
  }, [selected, position]);

  const open = (turn: number | undefined) => go("session", { ...place, turn });
  return (
    <nav class="turn-list card" aria-label="Turns">
      <div class="bar">
        <input
          type="number"
          min={1}
          max={session.newest}
          aria-label="Go to turn"
          aria-keyshortcuts="n"
          placeholder="Go to turn"
          onKeyDown={({ key, currentTarget }) => {
            if (key !== "Enter" || !currentTarget.value || !currentTarget.reportValidity()) return;
            open(currentTarget.valueAsNumber);
            currentTarget.value = "";
            currentTarget.blur();
          }}
        />
        <button
          type="button"
          aria-label="Previous turn"
          aria-keyshortcuts="k"
          disabled={!earlier}
          onClick={() => open(earlier?.number)}
        >
          ↑
        </button>
        <button
          type="button"
          aria-label="Next turn"
          aria-keyshortcuts="j"
          disabled={!later}
          onClick={() => open(later?.number)}
        >
          ↓
        </button>
      </div>
      <Loaded query={query}>
        {() => (
          <ol ref={list}>
            {more && (
              <li>
                <button type="button" class="more" onClick={() => setAround(turns[0]?.number ?? 1)}>
                  Earlier turns
                </button>
              </li>
            )}
            {entries.map((turn) => (
              <li key={turn.number}>
                <a
                  href={href("session", { ...place, turn: turn.number })}
                  class={turn.reverted ? "undone" : undefined}
                  aria-current={turn.number === selected ? "true" : undefined}
                >
                  <span class="turn-number">{turn.number}</span>
                  <span class="preview">{turn.preview || "(no prompt)"}</span>
                  <span class="marks">
                    {Boolean(turn.files) && "additions" in turn && <Counts {...turn} />}
                    <Badges
                      of={turn === running ? [session.state === "idle" ? "cut off" : "running"] : turnBadges(turn)}
                    />
                  </span>
                </a>
              </li>
            ))}
            {hasLater && (
              <li>
                <button type="button" class="more" onClick={() => setAround(turns.at(-1)?.number ?? 1)}>
                  Later turns
                </button>
              </li>
            )}
          </ol>
        )}
      </Loaded>
    </nav>
  );
}
