import type { Recorder, Signal } from "../agents/shared/adapter";
import { userErrorOrThrow } from "../base/errors";
import { callingAgent, ownerOf } from "../base/processes";
import { isUnderAgent } from "../recall/caller";
import { stringsIn } from "../recall/messages";
import { mentionedSessions, withThreads } from "../recall/threads";
import { withoutSecrets } from "../secrets/unnumbered";
import { allTurns } from "../store/find-turn";
import { grantAccess } from "../store/grants";
import { Journal } from "../store/journal";
import { knownSecrets } from "../store/known-secrets";
import { agentBinding, bindingKey } from "../store/local";
import { readTranscript } from "../store/turn-commit";
import type { LockedWorkspace } from "../store/workspace";

/** An agent can schedule a prompt for itself, which later reaches the hook just as a typed one does. */
function isAgentsOwn(journal: Journal, prompt: string): boolean {
  const stored = withoutMarkers(withoutSecrets(prompt, knownSecrets(journal.repository)));
  return allTurns(journal).some((turn) =>
    readTranscript(journal.repository.objects, turn).items.some(({ tool }) =>
      stringsIn(tool?.input).some((text) => withoutMarkers(text) === stored),
    ),
  );
}

function withoutMarkers(text: string): string {
  return text.replace(/‹secret(?::\d+)?›/g, "").trim();
}

/** For a prompt that a hook has just recorded: opens the sessions that it mentions, and adds their digests to `briefing`. */
export function addThreads(
  workspace: LockedWorkspace,
  { name, contextLimit }: Recorder,
  signal: Signal,
  briefing: string | undefined,
): string | undefined {
  const { repository } = workspace;
  if (signal.type !== "prompt") return briefing;
  try {
    if (isUnderAgent(workspace, signal.pid ? ownerOf(signal.pid) : callingAgent())) return briefing;
    const own = agentBinding.read(repository, bindingKey(repository, name, signal.nativeId))?.session ?? "";
    const session = Journal.open(repository, own);
    if (!session || isAgentsOwn(session, signal.text)) return briefing;
    const threads = mentionedSessions(repository, signal.text).filter((id) => id !== own);
    const context = withThreads(workspace, briefing, threads, contextLimit);
    grantAccess(workspace, session, threads);
    return context;
  } catch (error) {
    const known = userErrorOrThrow(error);
    // A hook does not hold a prompt back, so the model passes this on.
    return `${briefing ?? ""}\nmendcode attached no thread. Tell the user: ${known.message} ${known.hint}`.trim();
  }
}
