import { DOCUMENT_FORMATS } from "../logs";

const PROGRESS = { type: "text", text: "⠋ Initializing snapshot…", metadata: { "kilocode.lifecycle": "transient" } };

/** An export like opencode's. Each reply still has the progress text that a killed Kilo leaves behind. */
export function sampleLog(prompts: string[], directory?: string, id?: string) {
  const [{ info, messages }] = DOCUMENT_FORMATS.opencode(prompts, directory, id);
  for (const { info, parts } of messages)
    if (info.role === "assistant") parts.push({ ...PROGRESS, id: `prt_${info.id}`, synthetic: true });
  return [{ info: { ...info, version: "7.7.7" }, messages }];
}
