import { preview } from "../../core/base/text";
import { queryQueue } from "../../core/query/queue";
import { locateSession } from "../../core/send/control";
import {
  dropAllPrompts,
  dropPrompt,
  editPrompt,
  findEntry,
  type Located,
  movePrompt,
  promote,
} from "../../core/send/queue";
import { redeem } from "../../core/send/send";
import { hasRunner } from "../../core/store/queue-state";
import { findOriginal } from "../../core/store/unsent";
import {
  type CatalogueEntry,
  type Command,
  type Context,
  command,
  openConfigured,
  UsageError,
} from "../framework/command";
import { hintAtHeld, reportSent, terminalObserver } from "../shared/sending";
import { editText } from "../terminal/editor";
import { count, table } from "../terminal/text";
import { inert, type Ui } from "../terminal/ui";

const locate = async ({ host, flags }: Pick<Context<Record<never, never>>, "host" | "flags">) =>
  locateSession(await openConfigured(host), flags.session);

function required(word: string | undefined): string {
  if (word === undefined) throw new UsageError("Name the prompt, by its number or id. `mendcode queue` lists them.");
  return word;
}

/** Every change ends with the queue as it now stands. */
function showQueue(ui: Ui, { workspace, session }: Located, done?: string): undefined {
  const queue = queryQueue(workspace.repository, session);
  const { held, prompts } = queue;
  const { yellow, dim } = ui.colors;
  const rows = prompts.map(({ position, id, agent, model, policy, text, attachments }) => [
    String(position),
    yellow(id),
    inert(model ? `${agent}:${model}` : agent),
    dim(policy),
    inert(preview(text, 70)) + (attachments.length > 0 ? dim(` (${count(attachments.length, "attachment")})`) : ""),
  ]);
  ui.result(queue, () => [...(done ? [done] : []), ...(rows.length > 0 ? table(rows, [0]) : ["The queue is empty."])]);
  hintAtHeld(ui, held ? prompts.length : 0);
}

const edit = command({
  usage: "N [PROMPT]",
  details: "Without a PROMPT, your editor opens. Attachments stay.",
  maxArgs: 2,
  options: {},
  examples: ["mendcode queue edit 1", "mendcode queue edit 2 'Use tabs'"],
  async run({ host, ui, args: [name, typed], flags }) {
    const located = await locate({ host, flags });
    const { workspace, session, queue } = located;
    const { id, prompt } = findEntry(queue, required(name));
    const old = findOriginal(workspace.repository, session, prompt) ?? prompt;
    editPrompt(located, id, typed ?? (await editText(host, old.text, "prompt.md")).trimEnd());
    return showQueue(ui, located, `Changed ${id}.`);
  },
});

const move = command({
  usage: "N POSITION",
  maxArgs: 2,
  options: {},
  examples: ["mendcode queue move 3 1"],
  async run({ host, ui, args: [name, position = ""], flags }) {
    if (!/^[1-9]\d*$/.test(position)) throw new UsageError("Name the prompt, and its new position from 1 up.");
    const located = await locate({ host, flags });
    return showQueue(ui, located, `Moved ${movePrompt(located, required(name), Number(position)).id}.`);
  },
});

const drop = command({
  usage: "N\n--all",
  maxArgs: 1,
  options: { all: { help: "Empty the queue" } },
  examples: ["mendcode queue drop 2", "mendcode queue drop --all"],
  async run({ host, ui, args: [name], flags }) {
    if (flags.all && name !== undefined) throw new UsageError("Name one prompt, or say --all.");
    const located = await locate({ host, flags });
    const dropped = flags.all ? dropAllPrompts(located) : [dropPrompt(located, required(name))];
    return showQueue(ui, located, `Dropped ${count(dropped.length, "prompt")}.`);
  },
});

const steer = command({
  usage: "N",
  details: "Where the agent cannot take a message during a turn, the prompt goes first in the next one.",
  maxArgs: 1,
  options: {},
  examples: ["mendcode queue steer 2"],
  async run({ host, ui, args: [name], flags }) {
    const located = await locate({ host, flags });
    const ticket = promote(located, required(name), "after-tools", false);
    return hasRunner(located.queue) ? reportSent(ui, await redeem(ticket, {})) : showQueue(ui, located);
  },
});

const sendNow = command({
  usage: "[N]",
  details: "With N, that prompt goes first, and a running turn is interrupted for it. A held queue runs here.",
  maxArgs: 1,
  options: {},
  examples: ["mendcode queue send", "mendcode queue send 2"],
  async run({ host, ui, args: [name], flags }) {
    const ticket = promote(
      await locate({ host, flags }),
      name ?? "1",
      name === undefined ? undefined : "immediate",
      true,
    );
    return reportSent(ui, await redeem(ticket, terminalObserver(ui), { isOwn: false }));
  },
});

const listed = (summary: string, subcommand: Command): CatalogueEntry => ({
  summary,
  load: async () => ({ default: subcommand }),
});

const list = command({
  usage: "",
  maxArgs: 0,
  options: {},
  examples: ["mendcode queue list"],
  run: async (context) => showQueue(context.ui, await locate(context)),
});

export default command({
  ...list,
  details: "A prompt is named by its number or its id. After a cancel, a failure or a crash the queue is held.",
  subcommands: {
    list: listed("List the prompts that wait (the default)", list),
    edit: listed("Change a prompt's text", edit),
    move: listed("Put a prompt elsewhere in the queue", move),
    drop: listed("Remove a prompt", drop),
    steer: listed("Have a prompt join the running turn", steer),
    send: listed("Send a prompt now, or run a held queue", sendNow),
  },
  examples: ["mendcode queue", "mendcode queue move 3 1", "mendcode queue send 2"],
});
