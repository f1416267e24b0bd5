import { ADAPTERS } from "../../core/agents/registry";
import { userErrorOrThrow } from "../../core/base/errors";
import { preview } from "../../core/base/text";
import { sessionSummaries } from "../../core/index/summaries";
import { titleOf } from "../../core/model/state";
import { openWorkspace } from "../../core/record/lock";
import { allTurns } from "../../core/store/find-turn";
import { findSessionId, requireSession } from "../../core/store/sessions";
import type { Host } from "../../core/store/workspace";
import { resolve } from "../../git/platform/paths";
import type { Repository } from "../../git/repository/repository";
import type { CatalogueEntry } from "../framework/command";
import { type Candidate, expectedAfter } from "./expected";

/** Older turns are offered by their labels alone. */
const NUMBERED_TURNS = 30;

function sessions(repository: Repository): Candidate[] {
  const newestFirst = sessionSummaries(repository).sessions.toSorted((a, b) => b.workedAt - a.workedAt);
  return newestFirst.map(({ id, state }) => [id, titleOf(state)]);
}

function turns(repository: Repository, session: string | undefined): Candidate[] {
  const all = allTurns(requireSession(repository, findSessionId(repository, session))).reverse();
  const last: Candidate[] = all.some(({ undone }) => !undone) ? [["last", "the newest live turn"]] : [];
  return [
    ...last,
    ...all.flatMap(({ label, number }): Candidate[] => (label ? [[label, `turn ${number}`]] : [])),
    ...all.slice(0, NUMBERED_TURNS).map((turn): Candidate => [String(turn.number), turn.preview]),
  ];
}

async function recorded(host: Host, placeholder: string, session: string | undefined): Promise<Candidate[]> {
  if (placeholder === "AGENT") return ADAPTERS.map(({ name, title }) => [name, title]);
  if (!["SESSION", "FORK", "TURN", "REMOTE"].includes(placeholder)) return [];
  try {
    const { repository } = await openWorkspace(host);
    if (placeholder !== "REMOTE") return placeholder === "TURN" ? turns(repository, session) : sessions(repository);
    return repository.config.keys("remote.").flatMap((key): Candidate[] => {
      const name = /^remote\.(.+)\.url$/.exec(key)?.[1];
      return name ? [[name]] : [];
    });
  } catch (error) {
    userErrorOrThrow(error);
    return [];
  }
}

/** For the shell scripts: `files` if paths belong here too, else `words`; then a value and a description on each line. */
export async function complete(
  host: Host,
  commands: ReadonlyMap<string, CatalogueEntry>,
  words: readonly string[],
): Promise<string[]> {
  const { candidates, placeholders, given } = await expectedAfter(commands, words);
  const there = { ...host, cwd: resolve(host.cwd, given.get("directory") ?? ".") };
  // After `2..`, it is the range's other end that is completed.
  const rangeStart = /^.*\.\./.exec(words.at(-1) ?? "")?.[0];
  for (const placeholder of new Set(placeholders)) {
    const isRange = placeholder === "RANGE";
    const found = await recorded(there, isRange ? "TURN" : placeholder, given.get("session"));
    candidates.push(...found);
    if (isRange && rangeStart) candidates.push(...found.map(([end, about]): Candidate => [rangeStart + end, about]));
  }
  const fitting = candidates.filter(([value]) => value.startsWith(words.at(-1) ?? "") && !/\p{Cc}/u.test(value));
  return [
    placeholders.some((name) => /^(?:FILE|PATH|DIR)/.test(name)) ? "files" : "words",
    ...Array.from(new Map(fitting.map(([value, about]) => [value, about])), ([value, about = ""]) => {
      return `${value}\t${preview(about, 70)}`;
    }),
  ];
}
