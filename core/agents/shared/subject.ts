import { fieldsOf, listOf, nonEmptyStringOf } from "./fields";

/** What a call's input is about, in the words that the agents' tools share: a command, path, address or question. */
export function subjectOf(input: unknown): string | undefined {
  const { command, file_path, filePath, notebook_path, url, urls, query, questions } = fieldsOf(input);
  const { question } = fieldsOf(listOf(questions)[0]);
  return [command, file_path, filePath, notebook_path, url, listOf(urls)[0], query, question]
    .map(nonEmptyStringOf)
    .find(Boolean);
}
