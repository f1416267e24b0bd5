/** A recording for a bug report: a journal's lines, under a header that says how this machine is set up. */

import { version } from "../../package.json";
import type { Config } from "../config/schema";
import { SECRET_MARKER } from "../secrets/markers";
import { redactValue } from "../secrets/redact";
import type { Journal } from "../store/journal";
import { sessionHome } from "../store/local";
import type { Workspace } from "../store/workspace";
import { storedLines } from "./journal-lines";

/** Arguments and addresses can hold keys of any shape, so only programs and hosts are kept. */
function redactConfig(config: Config): unknown {
  const acp = Object.entries(config.acp).map(([name, argv]) => [
    name,
    argv.map((word, at) => (at ? SECRET_MARKER : word)),
  ]);
  const providers = Object.entries(config.engine.providers).map(([name, provider]) => [
    name,
    { ...provider, baseUrl: provider.baseUrl && URL.parse(provider.baseUrl)?.origin },
  ]);
  const engine = { ...config.engine, providers: Object.fromEntries(providers) };
  return redactValue({ ...config, acp: Object.fromEntries(acp), engine }, () => SECRET_MARKER);
}

/** What `export --format jsonl` writes: one line at a time, each with its line end. */
export function* recordingLines({ repository, config }: Workspace, journal: Journal): Generator<string> {
  const directory = sessionHome.read(repository, journal.id)?.directory ?? repository.root;
  const about = { version, directory, config: redactConfig(config) };
  for (const line of storedLines(repository.objects, { id: journal.id, tip: journal.tip ?? "" }, about))
    yield `${JSON.stringify(line)}\n`;
}
