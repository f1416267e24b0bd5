/** The text beside the list. It is made as it is scrolled to, so a huge turn costs no more than a screenful. */

import { userErrorOrThrow } from "../../core/base/errors";
import { preview } from "../../core/base/text";
import { changesBetween } from "../../core/changes/diff";
import { IDLE, type Presence } from "../../core/model/presence";
import { lastCommitOf, type RunningTurn, type TurnRecord, titleOf } from "../../core/model/state";
import type { Usage } from "../../core/model/transcript";
import { totalTokens } from "../../core/model/transcript";
import { projectFolders } from "../../core/query/show";
import type { ShownRunningTurn } from "../../core/query/show-running";
import { standingsOf } from "../../core/query/standing";
import { turnJson } from "../../core/query/turn-json";
import { turnsBetween } from "../../core/store/find-turn";
import type { Journal } from "../../core/store/journal";
import { homeElsewhere } from "../../core/store/sessions";
import { latestStep } from "../../core/store/steps";
import { readTranscript } from "../../core/store/turn-commit";
import { quotePath } from "../../git/base/quote-path";
import { linesIn } from "../../git/diff/hunks";
import { type FilePatch, patchesOf } from "../../git/diff/patch";
import { readFrom } from "../../git/diff/renames";
import { showDiffLines, showExtent } from "../render/patch";
import { showPresence, showStanding } from "../render/presence";
import { showPullRequest, showTags } from "../render/sessions";
import { turnRemarks } from "../render/turn";
import { screenText, wrap, wrapIndented } from "../render/wrap";
import { count, cut, flow, showDuration, showTime, showTokens } from "../terminal/text";
import { wrapCode } from "../terminal/wrap-words";
import { spread } from "./cells";
import { inheritedBy } from "./forest";
import { itemLines, type PaneStyle, subAgentLines } from "./preview-items";
import type { Row } from "./rows";
import type { State } from "./state";

/** What a session is doing now. */
export interface Live {
  presence: Presence;
  /** Absent if no turn is running. It reads the agent's log, so it is called only once the turn is in view. */
  readRunning?: () => ShownRunningTurn;
}

type Range = [from: string, to: string];

function rangesOf({ spans }: TurnRecord): Range[] {
  return spans.flatMap(({ base, commit, hasSnapshot }): Range[] => (hasSnapshot ? [[base, commit]] : []));
}

/** From before the first of these turns that is live to after the last, or to the latest step of the running one. */
function netRanges(journal: Journal, first: number, last: number, running: RunningTurn | undefined): Range[] {
  const counts = ({ undone, spans }: TurnRecord) => !undone && spans[0].hasSnapshot;
  const oldest = first > last ? undefined : turnsBetween(journal, first, last).find(counts);
  const newest = oldest && turnsBetween(journal, last, first).find(counts);
  const open = running?.hasSnapshot ? running : undefined;
  const step = open && latestStep(journal.repository.objects, open);
  const from = oldest?.spans[0].base ?? open?.base;
  const to = step ?? (newest && lastCommitOf(newest));
  return from && to ? [[from, to]] : [];
}

function* patchesIn({ repository: { objects } }: Journal, ranges: readonly Range[]): Generator<FilePatch> {
  for (const range of ranges) yield* patchesOf(changesBetween(objects, ...range), readFrom(objects));
}

const STATUS_LETTERS: Partial<Record<FilePatch["status"], "A" | "D">> = { added: "A", deleted: "D" };

function fileLine(patch: FilePatch, { width, theme }: PaneStyle): string {
  const letters = { A: theme.green, D: theme.red, M: theme.yellow };
  const letter = STATUS_LETTERS[patch.status] ?? "M";
  const name = `${letters[letter](letter)} ${theme.bold(screenText(quotePath(patch.path)))}`;
  return spread(name, showExtent(patch, theme), width);
}

function* fileLines(patches: Iterable<FilePatch>, pane: PaneStyle): Generator<string> {
  let isFirst = true;
  for (const patch of patches) {
    if (isFirst) yield* ["", pane.theme.bold(pane.theme.yellow("Files"))];
    isFirst = false;
    yield fileLine(patch, pane);
  }
}

function* diffLines(
  patches: Iterable<FilePatch>,
  pane: PaneStyle,
  ifEmpty = "No change to the files was recorded.",
): Generator<string> {
  const { width, theme } = pane;
  let isEmpty = true;
  for (const patch of patches) {
    isEmpty = false;
    yield* ["", fileLine(patch, pane), theme.dim("─".repeat(width))];
    const lines = (patch.halves ?? [patch]).values().flatMap((half) => linesIn(half.hunks()));
    const fitForScreen = lines.map((line) => screenText(line.replace(/\r$/, "")));
    for (const line of showDiffLines(patch.path, fitForScreen, theme))
      yield* wrapCode("", line, width).flatMap((part) => wrap(part, width, true));
  }
  if (isEmpty) yield* ["", theme.dim(ifEmpty)];
}

function factLines(facts: readonly (string | false | undefined)[], { width, theme }: PaneStyle): string[] {
  const known = facts.flatMap((fact) => (fact ? screenText(preview(fact)) : []));
  return flow(known, width).map(theme.dim);
}

function tokensOf(usage: Usage): string | false {
  const tokens = totalTokens(usage);
  return tokens > 0 && `${showTokens(tokens)} tokens`;
}

function turnHeading(turn: TurnRecord, pane: PaneStyle): string[] {
  const { theme, width } = pane;
  const { number, label, at, endedAt, agent, model, usage, spans } = turn;
  const marks = [
    ...(label ? [theme.cyan(`[${screenText(label)}]`)] : []),
    ...turnRemarks(turnJson(turn)).map(theme.yellow),
  ];
  const facts = [showTime(at), agent, model, tokensOf(usage), showDuration(endedAt - at), spans[0].commit.slice(0, 10)];
  return [...flow([theme.bold(`Turn ${number}`), ...marks], width), ...factLines(facts, pane)];
}

function* conversationLines(journal: Journal, turn: TurnRecord, pane: PaneStyle): Generator<string> {
  const { items, subAgents = [], error } = readTranscript(journal.repository.objects, turn);
  const folders = projectFolders(journal);
  yield* itemLines(items, pane, folders);
  yield* subAgentLines(subAgents, pane, folders);
  if (error) yield* ["", ...wrap(pane.theme.red(screenText(error.message)), pane.width)];
  yield* fileLines(patchesIn(journal, rangesOf(turn)), pane);
}

function* runningLines({ json, patches, folders }: ShownRunningTurn, pane: PaneStyle): Generator<string> {
  yield* itemLines(json.items, pane, folders);
  yield* subAgentLines(json.subAgents ?? [], pane, folders);
  yield* fileLines(patches, pane);
}

/** Without an age, since a preview is not made anew as time passes. */
function stateLines(presence: Presence, { theme, width }: PaneStyle): string[] {
  return [...wrap(showPresence(presence, undefined, theme), width)];
}

function* turnLines({ journal, number }: Row, tab: State["tab"], pane: PaneStyle, live: Live): Generator<string> {
  const turn = journal.turn(number);
  const running = journal.state.running?.number === number ? live.readRunning?.() : undefined;
  yield* turn ? turnHeading(turn, pane) : [pane.theme.bold(`Turn ${number}`)];
  if (running) {
    yield* stateLines(live.presence, pane);
    yield* tab === "diff"
      ? diffLines(running.patches, pane, "No change is recorded yet.")
      : runningLines(running, pane);
  } else if (turn) {
    yield* tab === "diff"
      ? diffLines(patchesIn(journal, rangesOf(turn)), pane)
      : conversationLines(journal, turn, pane);
  }
}

/** A session, or the part of it that it inherited, reads as one conversation. */
function* sessionLines(
  { journal, kind }: Row,
  tab: State["tab"],
  pane: PaneStyle,
  { presence, readRunning }: Live,
): Generator<string> {
  const { theme, width } = pane;
  const { id, state, repository } = journal;
  const first = kind === "inherited" ? 1 : inheritedBy(journal) + 1;
  const last = kind === "inherited" ? inheritedBy(journal) : state.last;
  const directory = homeElsewhere(repository, id);
  yield* wrap(theme.bold(screenText(titleOf(state)) || "(no title)"), width);
  yield* factLines([id, count(state.liveTurns, "turn"), tokensOf(state.usage), showTime(state.updatedAt)], pane);
  const standing = standingsOf(repository, [id]).get(id);
  yield* stateLines(presence, pane);
  if (standing) yield* flow(showStanding(standing, theme), width);
  yield* factLines([state.parent && `forked from ${state.parent.session} at turn ${state.parent.atTurn}`], pane);
  yield* factLines([directory && `in ${quotePath(directory)}`], pane);
  yield* factLines([state.pullRequest && showPullRequest(state.pullRequest)], pane);
  yield* flow(showTags(state, theme), width);
  const running = kind === "session" && readRunning ? state.running : undefined;
  if (tab === "diff") return yield* diffLines(patchesIn(journal, netRanges(journal, first, last, running)), pane);
  const rule = (number: number) => ["", theme.dim(cut(`── Turn ${number} `.padEnd(width, "─"), width))];
  if (journal.notes()) yield* ["", theme.bold("Notes"), ...wrapIndented(screenText(journal.notes().trimEnd()), width)];
  for (const turn of first > last ? [] : turnsBetween(journal, first, last)) {
    if (turn.undone || turn.number === running?.number) continue;
    yield* rule(turn.number);
    yield* conversationLines(journal, turn, pane);
  }
  if (!running || !readRunning) return;
  yield* rule(running.number);
  yield* runningLines(readRunning(), pane);
}

function* previewLines(row: Row, tab: State["tab"], pane: PaneStyle, live: Live): Generator<string> {
  try {
    yield* (row.kind === "turn" ? turnLines : sessionLines)(row, tab, pane, live);
  } catch (error) {
    const problem = userErrorOrThrow(error);
    yield* ["", ...wrap(pane.theme.red(screenText(`${problem.message} ${problem.hint}`)), pane.width)];
  }
}

/** One key reads no more than this many new lines, so that End never hangs on a long session. */
const MAX_LEAP = 20_000;

export class Preview {
  private readonly made: string[] = [];
  private readonly source: Generator<string>;

  constructor(row: Row, tab: State["tab"], pane: PaneStyle, live: Live = { presence: IDLE }) {
    this.source = previewLines(row, tab, pane, live);
  }

  /** The nearest line to `wanted` from which a pane of `height` lines is still filled. */
  scrollTo(wanted: number, height: number): number {
    this.makeUpTo(Math.min(wanted + height, this.made.length + MAX_LEAP));
    return Math.max(0, Math.min(wanted, this.made.length - height));
  }

  window(wanted: number, height: number): { lines: string[]; hasAbove: boolean; hasBelow: boolean } {
    const from = this.scrollTo(wanted, height);
    this.makeUpTo(from + height + 1);
    return {
      lines: this.made.slice(from, from + height),
      hasAbove: from > 0,
      hasBelow: this.made.length > from + height,
    };
  }

  private makeUpTo(length: number): void {
    while (this.made.length < length) {
      const { done, value } = this.source.next();
      if (done) return;
      this.made.push(value);
    }
  }
}
