import type { SessionControl } from "../drivers/shared/driver";
import type { Workspace } from "../store/workspace";
import { cancelTurn, waitForSession } from "./control";
import { send } from "./send";

/** `send`, `wait` and `cancel` for an agent that acts on other sessions from inside its own turn. */
export function sessionControl(workspace: Workspace): SessionControl {
  return {
    async send(session, message, { signal, approve }) {
      const { answer, queued } = await send(
        workspace,
        { session, message, isRelayed: true },
        { signal, approve: ({ kind, summary }) => approve({ kind, summary }) },
      );
      return { answer, position: queued?.position };
    },
    wait: (session, timeoutMs, signal) => waitForSession(workspace, session, { timeoutMs, signal }),
    cancel: (session) => cancelTurn(workspace, session),
  };
}
