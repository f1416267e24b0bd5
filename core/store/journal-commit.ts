/**
 * One commit of a journal. It holds one event, or all the events of one turn: while that turn runs, each new event
 * replaces the journal's newest commit with one that holds the event too.
 */
import { damaged } from "../../git/base/errors";
import * as is from "../../git/base/schema";
import { parseStored, prettyJson } from "../../git/base/stored-json";
import { readCommit, writeCommit } from "../../git/objects/commit";
import type { ObjectStore } from "../../git/objects/store";
import { blobEntry, editTree, folderEntry, readTree, type Tree, type TreeEntry } from "../../git/objects/tree";
import { commitsIn, commitsKeptBy, type Event } from "../model/events";
import { fingerprint } from "../model/fingerprint";
import type { SessionState } from "../model/state";
import { encodeMessage, encodeRows, eventsFile, JOURNAL_FILES, subjectOf } from "./commit-format";
import { isChain } from "./steps";

/** A hook writes only the last file again, so a long turn's hooks cost no more than a short one's. */
const EVENTS_PER_FILE = 32;

type Edit = readonly [path: string, entry: TreeEntry | undefined];

/** An event of any version. It is kept whole, so that what a later version wrote stays as it is. */
const AnyEvent = is.looseObject({ type: is.string(), at: is.number() });
export type AnyEvent = is.Infer<typeof AnyEvent>;

/** Whether an event belongs in the same commit as the one before it, which was of type `previous` and led to `state`. */
export function joinsPrevious(state: SessionState, previous: string, event: Event): boolean {
  if (state.running) return true;
  const isLateWork = event.type === "turn_supplemented" || (event.type === "turn_begun" && event.turn.continues);
  return isLateWork && (previous === "turn_ended" || previous === "turn_supplemented");
}

/** The type of a commit's last event. Undefined for a commit of format 1, which no further event can join. */
export function lastEventIn(objects: ObjectStore, commit: string): string | undefined {
  const { tree, message } = readCommit(objects, commit);
  return readTree(objects, tree).has(eventsFile(1)) ? subjectOf(message) : undefined;
}

function eventFilesIn(root: Tree): string[] {
  const ids: string[] = [];
  for (let file = root.get(eventsFile(1)); file; file = root.get(eventsFile(ids.length + 1))) ids.push(file.id);
  return ids;
}

function linesOf(objects: ObjectStore, file: string): string[] {
  return objects.read(file, "blob").toString().trimEnd().split("\n");
}

/** Oldest first. */
export function readEventsIn(objects: ObjectStore, commit: string, tree: string): AnyEvent[] {
  const root = readTree(objects, tree);
  const single = root.get(JOURNAL_FILES.format1Event);
  const texts = single ? [objects.read(single.id, "blob")] : eventFilesIn(root).flatMap((id) => linesOf(objects, id));
  if (texts.length === 0) throw damaged(`The commit ${commit} holds no event.`);
  const events = texts.map((text) => parseStored(AnyEvent, text, `The event in ${commit}`));
  const steps = root.get(JOURNAL_FILES.runningSteps)?.id;
  const stepped = events.findLast(({ type }) => type === "tool_stepped");
  return events.map((event) => (steps && event === stepped ? { ...event, steps } : event));
}

/** Each `tool_stepped` replaces the steps of the one before, which nothing keeps. So its line names none. */
function lineOf(event: Event): string {
  return encodeRows([event.type === "tool_stepped" ? { ...event, steps: undefined } : event]);
}

function eventEdits(objects: ObjectStore, root: Tree, { events, replacesTip }: Staged): Edit[] {
  const files = eventFilesIn(root);
  const last = replacesTip ? files.at(-1) : undefined;
  const lines = [...(last ? linesOf(objects, last).map((line) => `${line}\n`) : []), ...events.map(lineOf)];
  const first = last ? files.length : 1;
  const written = Array.from({ length: Math.ceil(lines.length / EVENTS_PER_FILE) }, (_, position): Edit => {
    const text = lines.slice(position * EVENTS_PER_FILE, (position + 1) * EVENTS_PER_FILE).join("");
    return [eventsFile(first + position), blobEntry(objects.write("blob", text))];
  });
  if (replacesTip) return written;
  const earlier = [JOURNAL_FILES.format1Event, ...files.map((_, position) => eventsFile(position + 1))];
  return [...earlier.map((name): Edit => [name, undefined]), ...written];
}

function runningStepsEdits({ events, state }: Staged): Edit[] {
  if (state.running && !events.some(({ type }) => type === "tool_stepped")) return [];
  const steps = state.running?.steps;
  return [[JOURNAL_FILES.runningSteps, steps === undefined ? undefined : folderEntry(steps)]];
}

/** What is to go into a journal's next commit. */
export interface Staged {
  events: Event[];
  /** The events join those of the journal's newest commit, and the new commit takes its place. */
  replacesTip: boolean;
  /** After the events. */
  state: SessionState;
  /** The other files that follow from the events, by path: text, or a blob that is stored. Undefined removes one. */
  files: Map<string, string | TreeEntry | undefined>;
}

/** All that the events name stays through `git gc`: commits as further parents, and trees of steps under `steps/`. */
export function writeJournalCommit(objects: ObjectStore, tip: string | undefined, staged: Staged): string {
  const { events, replacesTip, state, files } = staged;
  const old = tip === undefined ? undefined : readCommit(objects, tip);
  const named = events.filter(({ type }) => type !== "tool_stepped").map(commitsIn);
  const { chains = [], trees = [] } = Object.groupBy(
    named.flatMap(({ steps }) => steps),
    (id) => (isChain(objects, id) ? "chains" : "trees"),
  );
  const [previous, ...keptAlready] = replacesTip ? (old?.parents ?? []) : [tip];
  // A span's commit leads to its base.
  const bases = new Set(named.flatMap(({ spans }) => spans.map(({ base }) => base)));
  const kept = [...keptAlready, ...events.flatMap(commitsKeptBy), ...chains].filter((id) => id && !bases.has(id));

  const file = (text: string | TreeEntry | undefined) =>
    typeof text === "string" ? blobEntry(objects.write("blob", text)) : text;
  // `git log -p` would list every file of every step as deleted, except in a commit with several parents.
  const dropsEarlierSteps = !replacesTip && kept.length > 0;
  const tree = editTree(objects, old?.tree, [
    ...eventEdits(objects, old ? readTree(objects, old.tree) : new Map(), staged),
    [JOURNAL_FILES.state, file(prettyJson(state))],
    ...Array.from(files, ([path, text]): Edit => [path, file(text)]),
    ...runningStepsEdits(staged),
    ...(dropsEarlierSteps ? [[JOURNAL_FILES.steps, undefined] as const] : []),
    ...trees.map((id): Edit => [`${JOURNAL_FILES.steps}/${id}`, folderEntry(id)]),
  ]);
  const seal = state.running ? undefined : fingerprint(state);
  const eventType = events.at(-1)?.type ?? "";
  const message = encodeMessage({ type: "journal", eventType, position: state.events, seal });
  const parents = [previous, ...kept].filter((id) => id !== undefined);
  return writeCommit(objects, { tree, parents, at: state.updatedAt, message });
}

/** The trees of steps that a journal commit's tree keeps. */
export function stepTreesIn(objects: ObjectStore, root: Tree): string[] {
  const folder = root.get(JOURNAL_FILES.steps);
  const ended = folder ? [...readTree(objects, folder.id).values()] : [];
  return [...ended, root.get(JOURNAL_FILES.runningSteps)].flatMap((entry) => entry?.id ?? []);
}

/** The objects of a running turn's commit that no later commit shares: its tree, state and unfilled file of events. */
export function ownObjectsOf(objects: ObjectStore, tree: string): string[] {
  const root = readTree(objects, tree);
  const last = eventFilesIn(root).at(-1);
  const unfilled = last && linesOf(objects, last).length < EVENTS_PER_FILE ? last : undefined;
  return [tree, root.get(JOURNAL_FILES.state)?.id, unfilled].filter((id) => id !== undefined);
}
