/** The screen of `sessions --watch`, as one string a line. */

import { STATES } from "../../core/model/presence";
import type { BoardView } from "../../core/query/board";
import type { SessionEntry } from "../../core/query/entry";
import { basename } from "../../git/platform/paths";
import { stateLines } from "../render/presence";
import { cannotBeRead } from "../render/sessions";
import { cut } from "../terminal/text";
import { type Colors, inert } from "../terminal/ui";
import { spread } from "./cells";
import type { Size } from "./terminal";

export interface BoardStyle {
  colors: Colors;
  now: number;
  withProject: boolean;
}

/** The id, the project if there may be several, and the title. */
export function headingOf({ id, title, project }: SessionEntry, { colors, withProject }: BoardStyle): string {
  const place = withProject ? [colors.cyan(inert(basename(project)))] : [];
  return [colors.yellow(id), ...place, inert(title) || colors.dim("(no title)")].join("  ");
}

/** Waiting sessions come first, then working ones, so that only idle ones fall off a full screen. */
export function drawBoard({ sessions, unreadable }: BoardView, style: BoardStyle, { columns, rows }: Size): string[] {
  const { bold, dim, yellow } = style.colors;
  const byState = Map.groupBy(sessions, ({ state }) => state);
  const counts = STATES.map((state) => `${byState.get(state)?.length ?? 0} ${state}`).join(", ");
  const lines = [spread(bold(counts), dim("q quits"), columns, counts.length), ""];
  if (unreadable.length > 0) lines[1] = yellow(inert(cannotBeRead(unreadable)));
  let left = sessions.length;
  for (const session of STATES.flatMap((state) => byState.get(state) ?? [])) {
    const heading = `${session.current ? "*" : " "} ${headingOf(session, style)}`;
    const own = [heading, ...stateLines(session, { ...style, width: columns })];
    if (lines.length + own.length > (left > 1 ? rows - 1 : rows)) break;
    lines.push(...own);
    left--;
  }
  if (left > 0) lines.push(dim(`  and ${left} more`));
  if (sessions.length === 0) lines.push(dim("  No sessions to show yet."));
  return Array.from({ length: rows }, (_, row) => cut(lines[row] ?? "", columns));
}
