import { nameUpToFive } from "../../core/base/errors";
import { preview } from "../../core/base/text";
import type { Color, PullRequest, SettleRules } from "../../core/model/organisation";
import type { Group, SessionEntry } from "../../core/query/entry";
import { basename } from "../../git/platform/paths";
import { count, cut, flow, showTime } from "../terminal/text";
import { type Colors, inert } from "../terminal/ui";
import { stateLines } from "./presence";

/** In the terminal's table of 256 colours. */
const SHADES: Record<Color, number> = {
  red: 196,
  orange: 208,
  yellow: 220,
  green: 40,
  cyan: 44,
  blue: 33,
  purple: 135,
  pink: 212,
};
const HEADINGS: Record<Group, string> = { pinned: "Pinned", active: "Active", settled: "Settled" };
const MIN_TITLE_WIDTH = 24;

export interface ListView {
  colors: Colors;
  width: number | undefined;
  time: "workedAt" | "createdAt";
  withProject: boolean;
  now: number;
}

export function showTags({ tags = [], color }: { tags?: readonly string[]; color?: Color }, colors: Colors): string[] {
  const isColored = colors.bold("x") !== "x";
  const swatch = color && (isColored ? `\x1b[38;5;${SHADES[color]}m● ${color}\x1b[39m` : `● ${color}`);
  return [...(swatch ? [swatch] : []), ...tags.map((tag) => colors.cyan(`#${inert(tag)}`))];
}

export function showPullRequest({ number, state, title, url }: PullRequest): string {
  return inert(`#${number} ${title} (${state}) ${url}`);
}

export function showRules({ idleDays, pullRequestClosed }: SettleRules): string {
  const rules = [
    idleDays && `after ${count(idleDays, "idle day")}`,
    pullRequestClosed && "when its pull request has closed",
  ];
  return rules.filter(Boolean).join(", or ");
}

function marksOf(session: SessionEntry, { colors, width }: ListView): string[] {
  const { pullRequest, archiveReason } = session;
  const link = pullRequest && `PR #${pullRequest.number} ${pullRequest.state}`;
  // A terminal has no room to spare for the address, which `session show` gives.
  const marks = [
    link && (width ? link : `${link} ${inert(pullRequest.url)}`),
    archiveReason && colors.dim(`(${inert(archiveReason)})`),
  ];
  return [...showTags(session, colors), ...marks.filter((mark) => typeof mark === "string")];
}

/** When a line has to fit, its title is shortened, and then its marks move to the lines below. */
function rowLines(start: string, session: SessionEntry, view: ListView): string[] {
  const { width, colors } = view;
  const title = inert(session.title) || colors.dim("(no title)");
  const marks = marksOf(session, view);
  const below = session.draft ? [`${colors.yellow("draft:")} ${inert(preview(session.draft))}`] : [];
  const indented = (line: string) => `    ${line}`;
  const state = session.group === "settled" && !session.running ? [] : stateLines(session, view);
  if (!width) return [[start, title, ...marks].join("  "), ...below.map(indented), ...state];
  const roomWith = (kept: string[]) => width - Bun.stringWidth([start, "", ...kept].join("  "));
  const kept = roomWith(marks) >= Math.min(MIN_TITLE_WIDTH, Bun.stringWidth(title)) ? marks : [];
  const isCramped = roomWith(kept) < Math.min(MIN_TITLE_WIDTH / 2, Bun.stringWidth(title));
  return [
    isCramped ? cut(start, width) : [start, cut(title, roomWith(kept)), ...kept].join("  "),
    ...flow([...(isCramped ? [title] : []), ...marks.slice(kept.length), ...below], width - 4).map(indented),
    ...state,
  ];
}

/** Under a heading for each group. The sessions come in the order of their groups. */
export function showSessions(sessions: readonly SessionEntry[], view: ListView): string[] {
  const { bold, dim, yellow } = view.colors;
  const widest = (cell: (session: SessionEntry) => string) => {
    const most = sessions.reduce((width, session) => Math.max(width, Bun.stringWidth(cell(session))), 0);
    return (session: SessionEntry) => cell(session) + " ".repeat(most - Bun.stringWidth(cell(session)));
  };
  const turns = widest((session) => count(session.turns, "turn"));
  const project = view.withProject && widest((session) => inert(basename(session.project)));
  return sessions.flatMap((session, position) => {
    const { id, group, current } = session;
    const heading =
      group === sessions[position - 1]?.group ? [] : [...(position > 0 ? [""] : []), bold(HEADINGS[group])];
    const cells = [
      yellow(id),
      dim(showTime(session[view.time])),
      turns(session),
      ...(project ? [project(session)] : []),
    ];
    return [...heading, ...rowLines(`${current ? "*" : " "} ${cells.join("  ")}`, session, view)];
  });
}

export function cannotBeRead(names: readonly string[]): string {
  return `${nameUpToFive(names)} cannot be read. Run \`mendcode doctor\`.`;
}
