import type { TurnRecord } from "../model/state";

/** The fields by which every command's JSON describes a turn. */
export interface TurnJson
  extends Pick<
    TurnRecord,
    | "number"
    | "turnId"
    | "at"
    | "preview"
    | "rewound"
    | "label"
    | "kind"
    | "endedAt"
    | "part"
    | "agent"
    | "model"
    | "outcome"
    | "usage"
  > {
  commit: string;
  /** The turn is undone. */
  reverted: TurnRecord["undone"];
  /** `mendcode edit` has changed its conversation. */
  revised?: true;
  hasSnapshot: boolean;
}

export function turnJson(turn: TurnRecord): TurnJson {
  const { number, turnId, kind, at, endedAt, preview, undone, part, label, agent, model, outcome, usage, spans } = turn;
  const [{ commit, hasSnapshot }] = spans;
  return {
    number,
    turnId,
    commit,
    at,
    preview,
    reverted: undone,
    rewound: turn.rewound,
    revised: spans.some(({ revisedAt }) => revisedAt) || undefined,
    label,
    kind,
    endedAt,
    part,
    agent,
    model,
    outcome,
    usage,
    hasSnapshot,
  };
}
