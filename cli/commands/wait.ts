import { openWorkspace } from "../../core/record/lock";
import { waitForSession } from "../../core/send/control";
import { waitedJson } from "../../core/send/json";
import { command, wholeNumber } from "../framework/command";
import { nameSessionById } from "../render/session-name";
import { hintAtHeld } from "../shared/sending";
import { inert } from "../terminal/ui";

export default command({
  usage: "[SESSION] [--timeout SECONDS]",
  details:
    "Waits for the running turn and for the prompts queued behind it, then prints the agent's last message.\n" +
    "It exits 1 if the newest turn did not complete.",
  maxArgs: 1,
  options: { timeout: { value: "SECONDS", help: "Give up after this long. The turn goes on" } },
  examples: ["mendcode wait", "mendcode wait 3fa9c1 --timeout 600"],
  async run({ host, ui, args: [name], flags }) {
    const seconds = wholeNumber("timeout", flags.timeout);
    const workspace = await openWorkspace(host);
    const waited = await waitForSession(workspace, name ?? flags.session, {
      timeoutMs: seconds && seconds * 1000,
    });
    const { session, last, queued } = waited;
    ui.result(waitedJson(waited), () => (last?.text ? [[inert(last.text.trimEnd())]] : []));
    const ending = last ? `Turn ${last.turn}: ${last.outcome}. ${last.error?.message ?? ""}` : "";
    if (!ui.isJson) ui.remark(`Session ${nameSessionById(workspace.repository, session)} is idle. ${ending}`.trim());
    hintAtHeld(ui, queued);
    return !last || last.outcome === "completed" ? 0 : 1;
  },
});
