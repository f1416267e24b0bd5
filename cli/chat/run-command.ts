/** A slash command is mendcode itself, run as a child on the chat's session. */
import { UserError } from "../../core/base/errors";
import { IN_CHAT_VARIABLE } from "../../core/base/variables";
import { nameSession } from "../../core/model/session-name";
import type { ChatSession } from "../../core/send/chat-session";
import type { Host } from "../../core/store/workspace";
import { withHome } from "../../git/base/environment";
import { isWithin } from "../../git/base/paths";
import type { Sender } from "./sender";
import type { Transcript } from "./transcript";

/** These can make a new session the current one. */
const FORKING = ["fork", "handoff"];

interface ChatParts {
  host: Host;
  session: ChatSession;
  sender: Sender;
  transcript: Transcript;
  /** Runs `work` with the terminal as the shell left it. */
  lend(work: () => Promise<number>): Promise<number>;
}

/** A session cannot keep a model before it exists, so the chat does. */
function chooseFirstModel({ sender, transcript }: ChatParts, model: string | undefined): void {
  if (model?.startsWith("-") && model !== "--reset")
    throw new UserError("invalid_input", "/model takes a name, or --reset.", "/models lists some.");
  if (model) sender.setModel(model === "--reset" ? undefined : model);
  const { agent, model: chosen = "its default model" } = sender.choice;
  transcript.remark(`The next prompt goes to ${agent}, with ${chosen}.`);
}

/** What the chat adds to the words that were typed. */
function wordsFor({ session: { id }, sender }: ChatParts, name: string, argv: readonly string[]): string[] {
  if (id === undefined || name === "switch") return [...argv];
  const forAgent = name === "model" ? ["--agent", sender.choice.agent] : [];
  const toFile = name === "export" && argv.length === 1 ? ["--output", `session-${id}.html`] : [];
  return ["--session", id, ...argv, ...forAgent, ...toFile];
}

async function runChild(parts: ChatParts, words: readonly string[]): Promise<number> {
  const { cwd, env } = parts.host;
  const { root } = (await parts.session.workspace()).repository;
  const command = [process.execPath, ...words.map((word) => withHome(word, env))];
  const place = { cwd: isWithin(cwd, root) ? cwd : root, env: { ...env, [IN_CHAT_VARIABLE]: "1" } };
  return parts.lend(() => Bun.spawn(command, { ...place, stdio: ["inherit", "inherit", "inherit"] }).exited);
}

/** Returns whether a prompt was `undone`, or the chat has `moved` to another session. */
export async function runSlashCommand(
  parts: ChatParts,
  name: string,
  argv: readonly string[],
): Promise<"undone" | "moved" | undefined> {
  const { session, sender, transcript } = parts;
  if (name === "model" && session.source === undefined) return void chooseFirstModel(parts, argv[2]);
  const id = await session.settle();
  if (!id && name !== "models" && name !== "switch")
    throw new UserError("not_found", "This chat has no turn yet.", "Send a prompt, or /switch to a session.");
  // The turn belongs on the chat's own screen.
  if (id && name === "queue" && argv[1] === "send" && argv.length <= 3 && !argv[2]?.startsWith("-"))
    return void (await sender.release(id, argv[2]));

  const tipBefore = (await session.journal())?.tip;
  const run = () => runChild(parts, wordsFor(parts, name, argv));
  const status = await (FORKING.includes(name) ? session.following(run) : run());
  const isDone = status === 0 && !argv.some((word) => ["--dry-run", "--help", "-h"].includes(word));
  if (isDone && name === "switch") await session.joinCurrent();
  if (isDone && name === "model" && argv.length > 2) sender.setModel(undefined);
  const journal = await session.journal();
  if (journal && session.id !== id) {
    transcript.remark(`The chat goes on in session ${nameSession(journal.state)}.`);
    return "moved";
  }
  return isDone && name === "undo" && journal?.tip !== tipBefore ? "undone" : undefined;
}
