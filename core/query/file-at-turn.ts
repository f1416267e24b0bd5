import { quotePath } from "../../git/base/quote-path";
import { SnapshotView } from "../../git/snapshot/view";
import { UserError } from "../base/errors";
import { isText } from "../base/text";
import { lastCommitOf } from "../model/state";
import { allTurns, findTurn, isRange } from "../store/find-turn";
import type { Journal } from "../store/journal";

export interface FileJson {
  session: string;
  turn: number;
  path: string;
  /** A link's content is its target. */
  type: "file" | "link";
  encoding: "utf8" | "base64";
  content: string;
}

/** The halves of `TURN:PATH`. Undefined for a name without a path. A label wins, even one that holds a colon. */
export function splitTurnAndPath(
  journal: Journal,
  name: string | undefined,
): { turn: string; path: string } | undefined {
  if (!name?.includes(":")) return undefined;
  const labels = allTurns(journal).flatMap(({ label }) => label ?? []);
  const isEnd = (end: string) => !end.includes(":") || labels.includes(end);
  if (labels.includes(name) || (name.includes("..") && name.split("..").every(isEnd))) return undefined;
  const [label] = labels.filter((it) => name.startsWith(`${it}:`)).sort((a, b) => b.length - a.length);
  const turn = label ?? name.slice(0, name.indexOf(":"));
  return { turn: turn || "last", path: name.slice(turn.length + 1) };
}

/** A file as a turn left it. Only snapshots are read, and they never hold a protected file. */
export function queryFile(journal: Journal, name: string, path: string): { json: FileJson; bytes: Buffer } {
  if (isRange(journal, name))
    throw new UserError(
      "invalid_input",
      "A file is shown at one turn, not at a range.",
      "For its changes, run `mendcode diff RANGE -- PATH`.",
    );
  const { objects } = journal.repository;
  const turn = findTurn(journal, name);
  const { number } = turn;
  if (!turn.spans[0].hasSnapshot)
    throw new UserError("invalid_input", `Turn ${number} has no snapshot of the files.`, "Name a turn that has one.");
  const view = SnapshotView.of(objects, lastCommitOf(turn));
  const entry = view.entry(path);
  if (path === "" || entry?.type === "folder")
    throw new UserError("invalid_input", `${quotePath(path || ".")} is a folder.`, "Name a file in it.");
  if (!entry && view.blindSpot(path))
    throw new UserError(
      "not_found",
      `${quotePath(path)} was not captured in turn ${number}, as ignored, credential and very large files are not.`,
      "The copy of a protected file is never printed. `mendcode status` lists what is protected.",
    );
  if (!entry)
    throw new UserError(
      "not_found",
      `There was no file ${quotePath(path)} after turn ${number}.`,
      `Paths start at the current folder. \`mendcode diff ${number} --stat\` lists what that turn changed.`,
    );
  const bytes = objects.read(entry.id, "blob");
  const encoding = isText(bytes) ? "utf8" : "base64";
  return {
    json: { session: journal.id, turn: number, path, type: entry.type, encoding, content: bytes.toString(encoding) },
    bytes,
  };
}
