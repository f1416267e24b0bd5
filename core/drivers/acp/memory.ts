/**
 * Remembers which of an ACP agent's own sessions goes with ours. ACP cannot remove or change a turn, so the agent's
 * session is used again only if it holds exactly our live turns. After an undo or an edit, a new one is started with a
 * digest.
 */
import * as is from "../../../git/base/schema";
import { missedDigest } from "../../context/briefing";
import { digestsText } from "../../context/digest";
import { sha256 } from "../../model/fingerprint";
import { liveTurns, revisionTimes, type TurnRecord } from "../../model/state";
import { locked } from "../../record/lock";
import type { Journal } from "../../store/journal";
import { LocalState } from "../../store/local";
import { requireSession } from "../../store/sessions";
import { reopened, type Workspace } from "../../store/workspace";

/** By our session's id: the id of the agent's own session, and a hash of the turns that it holds. */
const acpSessions = new LocalState("acp", is.looseObject({ nativeId: is.string(), holds: is.string() }));

/** The live turns as they are when a turn begins, for comparison with what the agent's session holds. */
export class AcpMemory {
  private readonly journal: Journal;
  private readonly turns: TurnRecord[];

  constructor(
    private readonly workspace: Workspace,
    session: string,
    private readonly agent: string,
  ) {
    this.journal = requireSession(workspace.repository, session);
    this.turns = [...liveTurns(this.journal)].filter(({ rewound }) => !rewound).reverse();
  }

  private hash(next?: string): string {
    const held = this.turns.map((turn) => [turn.turnId, turn.part, ...revisionTimes([turn])].join(":"));
    const all = next ? [...held, `${next}:`] : held;
    return sha256(JSON.stringify([this.agent, this.workspace.repository.root, all]));
  }

  /** The agent's session that holds exactly the live turns, if there is one. */
  exactSession(): string | undefined {
    const known = acpSessions.read(this.workspace.repository, this.journal.id);
    return known?.holds === this.hash() ? known.nativeId : undefined;
  }

  /** What a new session is told of the live turns. */
  digest(): string | undefined {
    const { config } = this.workspace;
    const digest = missedDigest(this.journal, this.turns, config);
    return digest && digestsText([digest], config);
  }

  /**
   * Call this before the prompt goes out. From then on, the agent's session holds this turn too, even if the turn fails
   * or is undone.
   */
  forget(): void {
    locked(this.workspace, (writer) => acpSessions.remove(writer, this.journal.id));
  }

  /** Notes that the agent's session `nativeId` now holds the live turns and the running one. */
  async remember(nativeId: string): Promise<void> {
    const { id, state } = this.journal;
    const workspace = await reopened(this.workspace);
    locked(workspace, (writer) => acpSessions.write(writer, id, { nativeId, holds: this.hash(state.running?.turnId) }));
  }
}
