/**
 * The questions that agents have put to the user in their running turns. Each is a file of its own, so that a hook needs
 * no lock to note one. They are not redacted: only their owner can read them, and they go when their turn ends.
 */
import { listIfPresent, readIfReadable, removeIfPresent, replaceFile } from "../../git/base/disk";
import type * as is from "../../git/base/schema";
import { shortHash } from "../../git/base/short-hash";
import { parseStored } from "../../git/base/stored-json";
import type { Repository } from "../../git/repository/repository";
import { unlessDamaged } from "../base/errors";
import { AskedQuestion } from "../model/presence";

/** One of an agent's conversations. Its session may not exist yet, if its prompt is still in the spool. */
export interface Asker {
  agent: string;
  nativeId: string;
}

function questionsFolder({ cacheDir }: Repository): string {
  return `${cacheDir}/questions`;
}

function prefixOf({ agent, nativeId }: Asker): string {
  return `${agent}-${shortHash(nativeId)}-`;
}

function fileOf(repository: Repository, asker: Asker, id: string): string {
  return `${questionsFolder(repository)}/${prefixOf(asker)}${shortHash(id)}`;
}

function filesOf(repository: Repository, asker: Asker): string[] {
  const folder = questionsFolder(repository);
  return listIfPresent(folder).flatMap((name) => (name.startsWith(prefixOf(asker)) ? `${folder}/${name}` : []));
}

/** Undefined for a file that is gone, half written or another user's. */
export function readNote<T>(schema: is.Parser<T>, file: string): T | undefined {
  const text = readIfReadable(file)?.toString();
  return text === undefined ? undefined : unlessDamaged(() => parseStored(schema, text, file));
}

export function noteQuestion(repository: Repository, asker: Asker, id: string, question: AskedQuestion): void {
  replaceFile(fileOf(repository, asker, id), JSON.stringify(question), 0o600);
}

export function noteAnswer(repository: Repository, asker: Asker, id: string, answeredAt: number): void {
  const question = readNote(AskedQuestion, fileOf(repository, asker, id));
  if (question) noteQuestion(repository, asker, id, { ...question, answeredAt });
}

/** Oldest first. */
export function questionsOf(repository: Repository, asker: Asker): AskedQuestion[] {
  return filesOf(repository, asker)
    .flatMap((file) => readNote(AskedQuestion, file) ?? [])
    .sort((a, b) => a.since - b.since);
}

export function hasQuestions(repository: Repository): boolean {
  return listIfPresent(questionsFolder(repository)).length > 0;
}

/** A turn that ends in the spool is recorded late, and the questions after `endedAt` are then the next turn's. */
export function forgetQuestions(repository: Repository, asker: Asker, endedAt: number): void {
  for (const file of filesOf(repository, asker))
    if ((readNote(AskedQuestion, file)?.since ?? 0) <= endedAt) removeIfPresent(file);
}
