import { UserError } from "../../core/base/errors";
import { ownerOf } from "../../core/base/processes";
import { preview } from "../../core/base/text";
import { parseItems } from "../../core/hooks/items";
import type { ManualTurnJson } from "../../core/hooks/json";
import { beginManualTurn, endManualTurn, type TurnResult } from "../../core/hooks/manual";
import { conversationOf } from "../../core/model/conversation";
import { OUTCOMES } from "../../core/model/transcript";
import { openWorkspace } from "../../core/record/lock";
import { lstatIfPresent } from "../../git/base/disk";
import { resolve } from "../../git/platform/paths";
import {
  type Context,
  command,
  exclusive,
  type Options,
  openConfigured,
  UsageError,
  wholeNumber,
} from "../framework/command";
import { SPOOLED_NOTE } from "../render/turn";
import { readInput } from "../terminal/input";
import { inert } from "../terminal/ui";

const MAX_ITEMS_KIB = 64 << 10;

const BEGIN_OPTIONS = {
  message: { short: "m", value: "PROMPT", help: "begin: the prompt" },
  new: { help: "begin: start a new session" },
  agent: { value: "NAME", help: "begin: the tool's name, for the record" },
  context: { help: "begin: take the digests that wait for the model, and print them" },
  pid: { value: "PID", help: "begin: the turn counts as interrupted once this process has ended" },
} as const satisfies Options;

const END_OPTIONS = {
  items: { value: "FILE", help: "end: the conversation, as a JSON list of items (- for stdin)" },
  outcome: { value: "OUTCOME", help: `end: ${OUTCOMES.join(", ")} (default: completed)` },
} as const satisfies Options;

type TurnContext = Context<typeof BEGIN_OPTIONS & typeof END_OPTIONS>;

async function begin({ host, flags }: TurnContext): Promise<TurnResult> {
  if (flags.message === undefined) throw new UsageError("Give the prompt with -m.");
  exclusive(flags, "new", "session");
  const pid = wholeNumber("pid", flags.pid);
  const owner = pid === undefined ? undefined : ownerOf(pid);
  if (pid !== undefined && !owner)
    throw new UserError(
      "not_found",
      `No process has the id ${pid}.`,
      "Give the id of the running tool, such as $$ in a script.",
    );
  const start = {
    prompt: flags.message,
    agent: preview(flags.agent ?? "", 40) || "manual",
    session: flags.session,
    isNew: flags.new,
    owner,
    takesDigests: flags.context,
  };
  return beginManualTurn(await openConfigured(host, true), start);
}

async function end({ host, flags }: TurnContext): Promise<TurnResult> {
  const outcome = OUTCOMES.find((known) => known === (flags.outcome ?? "completed"));
  if (!outcome) throw new UsageError(`--outcome is one of ${OUTCOMES.join(", ")}.`);
  const file = flags.items === undefined || flags.items === "-" ? undefined : resolve(host.cwd, flags.items);
  if (file && !lstatIfPresent(file))
    throw new UserError("not_found", `There is no file ${file}.`, "Check the path. The turn is still open.");
  const read = () => readInput(file, MAX_ITEMS_KIB, "Leave out long tool output. The turn is still open.");
  const items = flags.items === undefined ? [] : parseItems(read(), file ?? "stdin");
  const workspace = await openWorkspace(host);
  const result = await endManualTurn(workspace, {
    session: flags.session,
    outcome,
    conversation: () => conversationOf(items),
  });
  return result;
}

export default command({
  usage: "begin -m PROMPT [--new] [--agent NAME] [--pid PID] [--context]\nend [--items FILE] [--outcome OUTCOME]",
  details:
    "All that changes between the two is the turn's.\n" +
    "A turn left open is closed as interrupted by the next `turn begin`.",
  maxArgs: 1,
  options: { ...BEGIN_OPTIONS, ...END_OPTIONS },
  examples: ["mendcode turn begin -m 'Rename the module' --pid $$", "mendcode turn end --items reply.json"],
  async run(context) {
    const { ui, flags } = context;
    const [action] = context.args;
    if (action !== "begin" && action !== "end") throw new UsageError("Say `turn begin` or `turn end`.");
    const misplaced = Object.keys(action === "begin" ? END_OPTIONS : BEGIN_OPTIONS).find((name) => name in flags);
    if (misplaced) throw new UsageError(`\`turn ${action}\` does not take --${misplaced}.`);
    const {
      session,
      turn,
      failure,
      warnings = [],
      isSpooled,
      context: digests,
    } = await (action === "begin" ? begin : end)(context);
    ui.result({ session, turn, context: digests } satisfies ManualTurnJson, () => [
      `${action === "begin" ? "Began" : "Recorded"} turn ${turn} of session ${session}.`,
      ...(digests ? [[inert(digests)]] : []),
    ]);
    for (const warning of warnings) ui.remark(`warning: ${warning}`);
    if (isSpooled) ui.remark(SPOOLED_NOTE);
    if (failure) ui.remark(`warning: this turn has no snapshot, so its changes cannot be undone. ${failure}`);
  },
});
