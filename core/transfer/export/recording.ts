import { recordingLines } from "../../replay/write";
import { maskWith } from "../../secrets/mask";
import { redactValue } from "../../secrets/redact";
import { atTheGate } from "../../secrets/rule-set";
import type { Journal } from "../../store/journal";
import type { Workspace } from "../../store/workspace";

/** A secret that was stored stays out of a recording too, although its hashes may then no longer fit. */
export function* redactedRecording(workspace: Workspace, journal: Journal, onSecret: () => void): Generator<string> {
  let hasSecret = false;
  const gate = atTheGate(journal.secrets.mask);
  const mask = maskWith(gate.finders, (secret) => {
    hasSecret = true;
    return gate(secret);
  });
  for (const line of recordingLines(workspace, journal))
    yield `${JSON.stringify(redactValue(JSON.parse(line), mask))}\n`;
  if (hasSecret) onSecret();
}
