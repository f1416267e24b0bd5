/** One of the agents that have an adapter, run without its screen on exactly the session's live turns. */

import { isOnPath } from "../../agents/registry";
import type { AgentAdapter } from "../../agents/shared/adapter";
import type { Headless } from "../../agents/shared/headless";
import { startOfLog } from "../../agents/shared/log-lines";
import { ourCommand } from "../../agents/shared/our-command";
import { hooksInForce } from "../../agents/shared/user-level";
import { UserError } from "../../base/errors";
import { leaveContext, waitingContext } from "../../hooks/driven-signal";
import type { Conversation } from "../../model/conversation";
import { withThreads } from "../../recall/threads";
import { locked } from "../../record/lock";
import { openTurn } from "../../record/open-turn";
import { prepareResume, type Resumption } from "../../resume/resume";
import { TEXT } from "../../store/attachments";
import { readCheckpoint } from "../../store/checkpoint";
import { agentBinding, type Binding, bindingKey, sessionHome, worktreeState } from "../../store/local";
import { requireSession } from "../../store/sessions";
import { reopened, type Workspace } from "../../store/workspace";
import type { Agent, DrivenTurn, Engagement } from "../shared/driver";
import { withMessages } from "../shared/messages";
import { runProcess } from "./process";

class HeadlessEngagement implements Engagement {
  readonly notes: string[];
  /** What the conversation knew before this turn. */
  private binding: Binding | undefined;

  constructor(
    private readonly workspace: Workspace,
    private readonly adapter: AgentAdapter,
    private readonly headless: Headless,
    private readonly ready: Resumption,
    /** The file with our hooks, if the agent still wants the user's approval of them. */
    private readonly unapprovedHooks: string | undefined,
  ) {
    const limit =
      `mendcode's hooks are not approved in ${adapter.title}, so this turn gets no snapshots between its tool calls. ` +
      "`mendcode status` says how to approve them.";
    this.notes = this.runsHooks ? [] : [limit];
  }

  private get runsHooks(): boolean {
    return this.unapprovedHooks === undefined || this.headless.loadsHooksByName === true;
  }

  private get key(): string | undefined {
    const { nativeId } = this.ready;
    return nativeId ? bindingKey(this.workspace.repository, this.adapter.name, nativeId) : undefined;
  }

  open: Engagement["open"] = (runningTurns, journal, start, threads) => {
    const { adapter, key } = this;
    const { workspace } = runningTurns;
    const { repository } = workspace;
    const binding = key ? agentBinding.read(repository, key) : undefined;
    this.binding = binding;
    const worktree = worktreeState.read(repository, repository.worktreeKey);
    if (worktree) worktreeState.write(workspace, repository.worktreeKey, { ...worktree, awaited: undefined });
    const limit = adapter.contextLimit;
    const opened = openTurn(runningTurns, journal, {
      ...start,
      adapter,
      log: binding?.log,
      telling: {
        tell: "briefing",
        conversation: key && binding ? { key, binding } : undefined,
        room: threads.length > 0 ? limit / 2 : limit,
      },
      addContext: (context) => withThreads(workspace, context, threads, limit),
      // The first hook to run turns this into "calls".
      activity: { watch: "ends", open: [] },
    });
    leaveContext(repository, journal.id, (this.runsHooks && opened.context) || "");
    return opened;
  };

  async run(turn: DrivenTurn) {
    const { adapter, headless, ready, unapprovedHooks } = this;
    const { workspace, session } = turn;
    // Hooks pass context on as such. In a prompt, some agents would read the files that it mentions.
    const preface = this.runsHooks ? undefined : turn.context;
    const { streamed, steered, ...ending } = await runProcess(turn, adapter, headless, {
      args: ready.argv.slice(1),
      unapprovedHooks,
      preface,
    });
    const logged = this.readConversation(await reopened(workspace), session);
    // Only now, since that has recorded any hooks that were spooled.
    if (waitingContext(workspace.repository, session) && ending.outcome === "completed")
      turn.report({
        type: "notice",
        text: `${adapter.title} ran no hooks, so it was not told of the turns that it has missed.`,
      });
    const conversation = withMessages(
      logged?.items.length ? logged : { ...streamed, cursor: logged?.cursor },
      turn.messages,
      steered,
      preface,
    );
    const outcome = ending.outcome ?? logged?.outcome ?? "failed";
    const error =
      outcome === "failed"
        ? ((ending.outcome && logged?.error?.message ? logged.error : undefined) ?? ending.error)
        : undefined;
    return { ...conversation, outcome, error };
  }

  /**
   * The turn as the agent's own log has it. This also stores the log's path in the binding, and puts the binding back
   * as it was if the agent never got the prompt.
   */
  private readConversation(workspace: Workspace, session: string): Conversation | undefined {
    const { adapter, headless, key, binding } = this;
    const { repository, host } = workspace;
    const { nativeId } = this.ready;
    return locked(workspace, (writer) => {
      const home = sessionHome.read(repository, session);
      const log =
        home?.log ??
        (nativeId ? headless.findLog?.(nativeId, { directory: repository.root, env: host.env }) : undefined);
      const from = log && !home?.log ? startOfLog(log) : requireSession(repository, session).state.cursor;
      const logged = (log && adapter.readLog?.(log, { from })) || readCheckpoint(repository, session, "hook");
      const now = key && agentBinding.read(repository, key);
      if (key && now && binding) agentBinding.write(writer, key, { ...(logged?.items.length ? now : binding), log });
      return logged && { ...logged, promptId: home?.promptId ?? logged.promptId };
    });
  }
}

export async function headlessAgent(adapter: AgentAdapter): Promise<Agent> {
  const headless = await (await adapter.launcher()).headless?.();
  if (!headless)
    throw new UserError("unsupported", `${adapter.title} runs only with its screen.`, "Use `mendcode resume`.");
  return {
    canSteer: headless.steer !== undefined,

    check({ host }, model, { text, attachments }) {
      if (!isOnPath(adapter, host.env))
        throw new UserError("not_found", `${adapter.program} is not on PATH.`, "Install it, or name another agent.");
      headless.check?.(host.env);
      if (model?.startsWith("-"))
        throw new UserError("invalid_input", `"${model}" is not the name of a model.`, "Check --model.");
      const command = ourCommand(text);
      if (command)
        throw new UserError(
          "invalid_input",
          "That is a command of mendcode's, not a prompt.",
          `Run \`mendcode ${command.join(" ")}\`.`,
        );
      const refused = attachments.find(({ mime }) => mime !== TEXT && !headless.takes.test(mime));
      if (refused)
        throw new UserError(
          "invalid_input",
          `${adapter.title} takes no ${refused.mime} such as ${refused.name}.`,
          "Name its path in the prompt instead, for the agent to read.",
        );
    },

    async engage(workspace, session) {
      const wasSetUp = (await hooksInForce(adapter, workspace))?.isComplete;
      const ready = await prepareResume(workspace, { session, agent: adapter.name });
      const hooks = await hooksInForce(adapter, workspace);
      const engagement = new HeadlessEngagement(workspace, adapter, headless, ready, hooks?.approval && hooks.file);
      if (!wasSetUp) engagement.notes.unshift(`Added hooks for ${adapter.title} to ${hooks?.file}.`);
      return engagement;
    },
  };
}
