import { ADAPTERS } from "../agents/registry";
import { nonEmptyStringOf } from "../agents/shared/fields";
import type { Importer } from "../agents/shared/logs/importer";
import type { Source } from "../agents/shared/logs/source";
import { UserError } from "../base/errors";
import { importer as mendcode } from "./own-format";
import { ofOtherAgent, otherAgentOf } from "./unreadable";

const agentImporters = await Promise.all(ADAPTERS.map((adapter) => adapter.importer()));

/** In the order in which they are tried on a file. */
export const IMPORTERS: readonly Importer[] = [mendcode, ...agentImporters];
export const FORMATS = IMPORTERS.map(({ name }) => name).join(", ");

/**
 * The first of `importers` to recognise a row. A file's name says nothing: agents' logs get renamed. Throws if the log
 * is that of an agent that we cannot read.
 */
export function sniff(source: Source, importers: readonly Importer[]): Importer | undefined {
  for (const { value } of source.rows()) {
    const otherAgent = otherAgentOf(value);
    if (otherAgent) throw ofOtherAgent(source, otherAgent);
    const importer = importers.find(({ recognises }) => recognises(value));
    if (importer) return importer;
  }
  return undefined;
}

export function unrecognised(source: Source, wanted: Importer | undefined): UserError {
  const actual = wanted && sniff(source, IMPORTERS);
  const [first] = source.rows();
  const expected = wanted ? `the ${wanted.name} format` : "a format that mendcode reads";
  const problem = first ? `, line ${first.position.line}: this is not in ${expected}` : " is empty";
  const hint = actual ? `It looks like ${actual.name}'s. Leave out --from.` : `The formats are: ${FORMATS}.`;
  const isRecording = nonEmptyStringOf(first?.value.format)?.startsWith("mendcode-recording@");
  const replay = "It is a recording, which `mendcode replay FILE` reads. Export the session as JSON to import it.";
  return new UserError("invalid_input", `${source.name}${problem}.`, isRecording ? replay : hint);
}
