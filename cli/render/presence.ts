/** The words for a session's state, which `sessions`, `status`, `tree` and `browse` share. */

import { preview } from "../../core/base/text";
import type { Presence, Wait } from "../../core/model/presence";
import type { SessionEntry } from "../../core/query/entry";
import type { Standing } from "../../core/query/standing";
import { basename } from "../../git/platform/paths";
import { flow, showDuration } from "../terminal/text";
import { type Colors, inert } from "../terminal/ui";

const WAITS: Record<Wait["kind"], string> = {
  permission: "permission",
  answer: "an answer",
  plan: "a plan's approval",
};
const NAME_LENGTH = 40;

const nameOf = (text: string) => inert(preview(text, NAME_LENGTH));

/** With a space before it. Nothing without `now`. */
function ageOf(since: number, now: number | undefined): string {
  return now === undefined ? "" : ` ${showDuration(Math.max(0, now - since))}`;
}

/** Such as `waiting 12s` or `working: Bash 3s`. */
export function showPresenceBriefly(
  { state, tool, waitingFor }: Presence,
  now: number | undefined,
  colors: Colors,
): string {
  if (waitingFor) return colors.bold(colors.yellow(`waiting${ageOf(waitingFor.since, now)}`));
  if (state === "idle") return colors.dim(state);
  return colors.green(tool ? `working: ${nameOf(tool.name)}${ageOf(tool.since, now)}` : state);
}

/** Such as `waiting 12s for permission: Bash npm test`. */
export function showPresence(presence: Presence, now: number | undefined, colors: Colors): string {
  const brief = showPresenceBriefly(presence, now, colors);
  if (!presence.waitingFor) return brief;
  const { kind, tool, subject, mayBeAnswered } = presence.waitingFor;
  const about = [tool && nameOf(tool), subject && inert(subject)].filter(Boolean).join(" ");
  return `${brief} for ${WAITS[kind]}${mayBeAnswered ? " (unless given)" : ""}${about && `: ${about}`}`;
}

export function showStanding({ agent, branch, unreviewed }: Standing, { dim }: Colors): string[] {
  const facts = [agent, branch && `on ${branch}`, unreviewed > 0 && `${unreviewed} unreviewed`];
  return facts.flatMap((fact) => (fact ? dim(inert(fact)) : []));
}

/** What goes under a listed session. Only a linked worktree is named, by its folder. */
export function stateLines(
  session: SessionEntry,
  view: { colors: Colors; now: number; width: number | undefined },
): string[] {
  const { worktree, project } = session;
  const { colors, now, width } = view;
  const phrases = [showPresence(session, now, colors), ...showStanding(session, colors)];
  if (worktree && worktree !== project) phrases.push(colors.dim(`in ${nameOf(basename(worktree))}`));
  const line = phrases.join("  ");
  const lines = width && Bun.stringWidth(line) > width - 4 ? flow(phrases, width - 4) : [line];
  return lines.map((it) => `    ${it}`);
}
