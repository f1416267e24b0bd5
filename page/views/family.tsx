import type { VNode } from "preact";
import { count } from "../../cli/terminal/text";
import { type GraphEdge, type GraphRow, layOut } from "../base/graph-layout";
import { href } from "../base/route";
import { useQuery } from "../base/server";
import { titleOr } from "../base/words";
import { Ago, Badges, Loaded, State } from "../parts/basics";
import type { SessionProps } from "./session";

/** As `.graph a` in the style sheet. */
const ROW_HEIGHT = 36;
const LANE_WIDTH = 20;
const MAX_WIDTH = 140;
const COLORS = 6;

function Lines({ rows, edges, lanes }: { rows: GraphRow[]; edges: GraphEdge[]; lanes: number }): VNode {
  const step = Math.min(LANE_WIDTH, MAX_WIDTH / lanes);
  const laneAt = (row: number) => rows[row]?.lane ?? 0;
  const pointAt = (row: number) => ({ x: 16 + laneAt(row) * step, y: (row + 0.5) * ROW_HEIGHT });
  const pathOf = ({ from, to, kind }: GraphEdge) => {
    const [a, b] = [pointAt(from), pointAt(to)];
    // A fork leaves its parent's lane at once, and a merge stays in its own until the last row.
    const top = kind === "merge" ? b.y - ROW_HEIGHT : a.y;
    const middle = top + ROW_HEIGHT / 2;
    return `M${a.x} ${a.y}V${top}C${a.x} ${middle} ${b.x} ${middle} ${b.x} ${top + ROW_HEIGHT}V${b.y}`;
  };
  return (
    <svg width={28 + (lanes - 1) * step} height={rows.length * ROW_HEIGHT} aria-hidden="true">
      {edges.map((edge) => (
        <path
          key={`${edge.from} ${edge.to}`}
          d={pathOf(edge)}
          class={`edge-${edge.kind} lane-${laneAt(edge.kind === "merge" ? edge.from : edge.to) % COLORS}`}
        />
      ))}
      {rows.map(({ lane, turn, session }, at) => {
        const { x, y } = pointAt(at);
        const key = `${session.id} ${turn?.number}`;
        const color = `lane-${lane % COLORS}`;
        if (!turn) return <rect key={key} x={x - 5} y={y - 5} width={10} height={10} rx={2} class={color} />;
        return <circle key={key} cx={x} cy={y} r={4.5} class={turn.undone ? `${color} hollow` : color} />;
      })}
    </svg>
  );
}

export function Family({ place, session: { version } }: SessionProps): VNode {
  const query = useQuery("family", place, { version, live: true });
  return (
    <Loaded query={query}>
      {(family) => {
        const { rows, edges } = layOut(family);
        const nameOf = (id: string) => titleOr(family.find((it) => it.id === id)?.title ?? "", id);
        return (
          <>
            <div class="bar">
              <h2>{count(family.length, "session")} in this family</h2>
              {family.length === 1 && <span class="soft">To try another path, open a turn and fork it.</span>}
            </div>
            <div class="graph card">
              <Lines rows={rows} edges={edges} lanes={family.length} />
              <ol>
                {rows.map(({ session, turn }) => (
                  <li key={`${session.id} ${turn?.number}`}>
                    <a
                      data-row
                      class={turn?.undone ? "undone" : undefined}
                      href={href("session", { ...place, session: session.id, turn: turn?.number })}
                    >
                      {turn ? (
                        <>
                          <span class="turn-number">{turn.number}</span>
                          <span class="preview title">{turn.preview}</span>
                          <span class="unseen">in {nameOf(session.id)}</span>
                          <Badges
                            of={[
                              turn.undone && "undone",
                              turn.merged && "merge",
                              turn.label && `“${turn.label}”`,
                              turn.skipped > 0 && `after ${turn.skipped} more`,
                            ]}
                          />
                        </>
                      ) : (
                        <>
                          <b class="title">{nameOf(session.id)}</b>
                          {session.from && (
                            <span class="unseen">
                              , a fork of {nameOf(session.from.session)} at turn {session.from.turn}
                            </span>
                          )}
                          <Badges of={[session.id === place.session && "this one", session.settled && "settled"]} />
                          {session.state !== "idle" && <State state={session.state} />}
                        </>
                      )}
                      <span class="gap" />
                      <Ago at={turn?.at ?? session.createdAt} />
                    </a>
                  </li>
                ))}
              </ol>
            </div>
          </>
        );
      }}
    </Loaded>
  );
}
