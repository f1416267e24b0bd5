import { UserError } from "../../core/base/errors";
import type { Policy } from "../../core/config/schema";
import type { UserMessage } from "../../core/model/messages";
import { type DraftJson, discardStoredDraft, parkPrompt, unparkSent } from "../../core/organise/park";
import { repairAndOpen } from "../../core/record/open-session";
import { agentNames } from "../../core/send/agents";
import { enqueue, redeem } from "../../core/send/send";
import { draftMessage } from "../../core/store/draft";
import type { Journal } from "../../core/store/journal";
import { sessionDraft } from "../../core/store/local";
import type { Workspace } from "../../core/store/workspace";
import { command, exclusive, openConfigured, UsageError } from "../framework/command";
import { nameSessionById } from "../render/session-name";
import {
  ALLOW_OPTION,
  ATTACH_OPTION,
  attachmentsOf,
  permissionsOf,
  readPrompt,
  reportSent,
  terminalObserver,
} from "../shared/sending";
import { editText } from "../terminal/editor";
import { inert, type Ui } from "../terminal/ui";

const MODES = new Map<string, Policy | undefined>([
  ["auto", undefined],
  ["queue", "after-response"],
  ["steer", "after-tools"],
  ["restart", "immediate"],
]);

function policyOf(mode = "auto"): Policy | undefined {
  if (MODES.has(mode)) return MODES.get(mode);
  throw new UsageError(`--mode takes ${[...MODES.keys()].join(", ")}, not "${mode}".`);
}

async function fromDraft(
  workspace: Workspace,
  ui: Ui,
  journal: Journal,
  typed: string | undefined,
): Promise<UserMessage & { isRelayed?: boolean }> {
  const { host } = workspace;
  const draft = draftMessage(journal);
  if (!draft)
    throw new UserError("not_found", "This session has no draft.", "`undo`, `handoff` and `send --park` leave one.");
  const opensEditor =
    typed === undefined && ((await ui.canPrompt()) || (!ui.isJson && (host.env.VISUAL || host.env.EDITOR)));
  const text = opensEditor ? (await editText(host, draft.text, "prompt.md")).trimEnd() : (typed ?? draft.text);
  if (typed === undefined && /‹secret(?::\d+)?›/.test(text)) {
    throw new UserError(
      "invalid_input",
      "The draft has a placeholder where a secret was, and the secret was not kept. Nothing was sent.",
      "Type it in again, or give the whole text with `mendcode send --draft 'PROMPT'`.",
    );
  }
  // An undone prompt may have come with a fetch or an import.
  return { ...draft, text, isRelayed: typed === undefined && !opensEditor };
}

/** A draft holds only a text and attachments. How it is to run is said when it is sent. */
const SENDING_FLAGS = ["agent", "model", "mode", "wait", "allow", "request-id"] as const;

function reportParked({ repository }: Workspace, ui: Ui, json: DraftJson): undefined {
  ui.result(json, () => [`Parked the prompt as the draft of session ${nameSessionById(repository, json.session)}.`]);
  ui.hint(`Send it with \`mendcode send --draft -s ${json.session}\`. \`mendcode sessions --drafts\` lists drafts.`);
}

/** The text is printed, so that a draft discarded by mistake is not lost. */
function discard(workspace: Workspace, ui: Ui, name: string | undefined): undefined {
  const { session, text } = discardStoredDraft(workspace, name);
  ui.result({ session, draft: null, discarded: text } satisfies DraftJson, () => [
    `Discarded the draft of session ${nameSessionById(workspace.repository, session)}:`,
    [inert(text)],
  ]);
}

export default command({
  usage:
    "PROMPT [--new] [--agent AGENT] [--model MODEL] [--attach FILE] [--mode MODE]\n--draft [PROMPT]\n--park PROMPT [--new | --draft] [--attach FILE]\n--discard",
  details:
    "The agent runs with its own permission settings, and remembers exactly the live turns. A PROMPT of - is read\n" +
    "from stdin. If a turn is running, the prompt is queued, and the process that runs that turn sends it.",
  maxArgs: 1,
  options: {
    new: { help: "Start a new session" },
    agent: { value: "AGENT", help: `${agentNames().join(", ")} or an ACP agent (default: the session's own)` },
    model: { value: "MODEL", help: "The model, by the agent's name for it. The session keeps it" },
    attach: ATTACH_OPTION,
    draft: { help: "Edit and send the session's draft. A PROMPT replaces its text" },
    park: { help: "Send nothing, and keep the prompt as the session's draft. With --draft, change that draft" },
    discard: { help: "Send nothing, and remove the session's draft" },
    mode: { value: "MODE", help: "If a turn is running: queue behind it, steer it, restart it, or auto" },
    wait: { help: "If the prompt is queued, wait for its answer" },
    allow: ALLOW_OPTION,
    "request-id": { value: "ID", help: "Send only once: a retry with this id gives the first result" },
  },
  examples: [
    "mendcode send 'Fix the failing test' --agent claude",
    "mendcode send 'Use the other API' --mode steer",
    "mendcode send --draft --attach screenshot.png",
    "mendcode send --park 'Then update the docs'",
  ],
  async run({ host, ui, args: [word], flags }) {
    exclusive(flags, "new", "session");
    exclusive(flags, "new", "draft");
    for (const name of SENDING_FLAGS) exclusive(flags, "park", "discard", name);
    if (flags.discard) {
      if (word !== undefined || flags.new || flags.attach)
        throw new UsageError("--discard takes no prompt, --attach or --new.");
      return discard(await openConfigured(host), ui, flags.session);
    }
    const policy = policyOf(flags.mode);
    const allow = permissionsOf(flags.allow);
    if (word === undefined && !flags.draft)
      throw new UsageError("Give the prompt, in quotes, or - to read it from stdin.");
    if (flags["request-id"] === "") throw new UsageError("--request-id is empty.");
    const typed = word === "-" ? await readPrompt(ui) : word;
    const added = attachmentsOf(host, flags.attach);
    const workspace = await openConfigured(host, !flags.draft && flags.session === undefined);
    const drafted = flags.draft ? repairAndOpen(workspace, flags.session) : undefined;
    const stored = drafted && sessionDraft.read(workspace.repository, drafted.id);
    const { text, attachments, isRelayed } = drafted
      ? await fromDraft(workspace, ui, drafted, typed)
      : { text: typed ?? "", attachments: [] };
    const { session, agent, model } = flags;
    const message = { text, attachments: [...attachments, ...added] };
    if (flags.park)
      return reportParked(
        workspace,
        ui,
        parkPrompt(workspace, message, { session: drafted?.id ?? session, isNew: flags.new, replaces: flags.draft }),
      );
    const request = {
      message,
      session,
      agent,
      model,
      policy,
      allow,
      isRelayed,
      isNew: flags.new,
      requestId: flags["request-id"],
    };
    const observer = terminalObserver(ui);
    const ticket = await enqueue(workspace, request);
    if (drafted && stored?.isParked && !ticket.isRepeat) unparkSent(workspace, drafted.id, stored);
    const sent = await redeem(ticket, observer, { waits: flags.wait });
    return reportSent(ui, sent);
  },
});
