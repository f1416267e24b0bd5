/** A slider that moves one file through the turns that changed it. */
import type { VNode } from "preact";
import { href, replace, type SessionPlace } from "../base/route";
import { useQuery } from "../base/server";
import { Empty, Loaded, Path } from "../parts/basics";
import { FileLines, FileTitle, LayoutSwitch } from "../parts/diff";
import type { SessionProps } from "./session";

function FileAtTurn(values: SessionPlace & { path: string; turn: number; whole?: number }): VNode {
  return (
    <Loaded query={useQuery("fileAtTurn", values)}>
      {(diff) => (
        <div class="card file">
          <div class="bar head">{diff.files[0] && <FileTitle file={diff.files[0]} />}</div>
          <FileLines diff={diff} at={0} />
        </div>
      )}
    </Loaded>
  );
}

export function FileHistory({ place, session, values: { path = "", turn, changes } }: SessionProps): VNode {
  const query = useQuery("fileTurns", { ...place, path }, { version: session.version });
  return (
    <Loaded query={query}>
      {({ turns, more }) => {
        const position = Math.max(
          0,
          turns.findLastIndex(({ number }) => turn === undefined || number <= Number(turn)),
        );
        const current = turns[position];
        if (!current) return <Empty title="No live turn of this session changed that file." />;
        const moveTo = (at: number) => replace("history", { ...place, path, turn: turns[at]?.number, changes });
        return (
          <>
            <div class="slider card">
              <div class="bar">
                <h2>
                  <Path path={path} />
                </h2>
                <span class="soft">
                  change {position + 1} of {more && "the last "}
                  {turns.length}
                </span>
                <span class="gap" />
                <label class="check">
                  <input
                    type="checkbox"
                    aria-keyshortcuts="w"
                    checked={!changes}
                    onChange={() => replace("history", { ...place, path, turn, changes: changes ? undefined : 1 })}
                  />
                  Whole file
                </label>
                <LayoutSwitch />
              </div>
              <div class="bar">
                <button
                  type="button"
                  aria-label="Earlier change"
                  aria-keyshortcuts="k"
                  disabled={position === 0}
                  onClick={() => moveTo(position - 1)}
                >
                  ←
                </button>
                <input
                  type="range"
                  aria-label="Turn"
                  aria-valuetext={`Turn ${current.number}: ${current.preview}`}
                  min={0}
                  max={turns.length - 1}
                  value={position}
                  onInput={(event) => moveTo(event.currentTarget.valueAsNumber)}
                />
                <button
                  type="button"
                  aria-label="Later change"
                  aria-keyshortcuts="j"
                  disabled={position === turns.length - 1}
                  onClick={() => moveTo(position + 1)}
                >
                  →
                </button>
              </div>
              <a class="title" href={href("session", { ...place, turn: current.number })}>
                Turn {current.number}: {current.preview}
              </a>
            </div>
            <FileAtTurn {...place} path={path} turn={current.number} whole={changes ? undefined : 1} />
          </>
        );
      }}
    </Loaded>
  );
}
