import type { Repository } from "../../git/repository/repository";
import type { QueuedPrompt } from "../store/queue-state";
import { hasRunner, readQueue } from "../store/queue-state";

export interface QueuedPromptJson extends Pick<QueuedPrompt, "id" | "agent" | "model" | "policy" | "allow" | "at"> {
  /** From 1 up. */
  position: number;
  text: string;
  attachments: NonNullable<QueuedPrompt["prompt"]["attachments"]>;
}

export interface QueueJson {
  session: string;
  /** Prompts are waiting, and no process is running that would send them. */
  held: boolean;
  prompts: QueuedPromptJson[];
}

function promptJson({ id, at, prompt, agent, model, policy, allow }: QueuedPrompt, index: number): QueuedPromptJson {
  return {
    position: index + 1,
    id,
    text: prompt.text,
    attachments: prompt.attachments ?? [],
    agent,
    model,
    policy,
    allow,
    at,
  };
}

export function queryQueue(repository: Repository, session: string): QueueJson {
  const queue = readQueue(repository, session);
  const prompts = queue.entries.map(promptJson);
  return { session, held: prompts.length > 0 && !hasRunner(queue), prompts };
}
