/** Each real agent behind one face, for `send`: a project with no `init`, and a user whose own settings allow a shell. */
import { writeFileSync } from "node:fs";
import { shellWords } from "../../core/base/shell-words";
import type { ScriptedServer } from "../support/agents/scripted-server";
import type { Sandbox } from "../support/sandbox";
import { type PROGRAMS, programPath } from "./programs";

/** The model's reply, or the command that it runs. */
type Move = string | { shell: string };
export type Fault = "cut" | 429 | 400;

export interface Rig extends AsyncDisposable {
  repo: Sandbox;
  script(prompt: string, ...moves: Move[]): void;
  /** What becomes of the next requests that offer tools. */
  faults: Fault[];
  /** The newest such request. */
  seen(): string;
  approveHooks?(): Promise<void>;
}

function faulty(fault: Fault, events: string): Response {
  if (fault === "cut") {
    const start = events.slice(0, events.lastIndexOf("data:") + 20);
    return new Response(start.replace(/event: message_delta.*/s, ""), {
      headers: { "content-type": "text/event-stream" },
    });
  }
  const error = {
    type: fault === 429 ? "rate_limit_error" : "invalid_request_error",
    code: fault,
    message: "Scripted refusal",
  };
  return Response.json({ type: "error", error }, { status: fault, headers: { "retry-after": "1" } });
}

export function userRig<Step>(
  name: keyof typeof PROGRAMS,
  agent: AsyncDisposable & { repo: Sandbox; model: ScriptedServer<Step>; env?: Sandbox["env"] },
  steps: { say(text: string): NoInfer<Step>; shell(command: string): NoInfer<Step> },
  command = [programPath(name)],
): Rig {
  const { repo, model, env } = agent;
  repo.json("init", "--remove", "--agent", name);
  writeFileSync(`${repo.base}/${name}`, `#!/bin/sh\nexec ${shellWords(command)} "$@"\n`, { mode: 0o755 });
  Object.assign(repo.env, env, { PATH: `${repo.base}:${repo.env.PATH}` });
  const faults: Fault[] = [];
  let seen = "";
  const answer: (request: Request) => Promise<Response> = Reflect.get(model, "answer").bind(model);
  Reflect.set(model, "answer", async (request: Request) => {
    const body = await request.clone().text();
    if (!/"(?:input_schema|parameters|functionDeclarations|instructions|additional_tools)"/.test(body))
      return answer(request);
    seen = body;
    const fault = faults.shift();
    return fault ? faulty(fault, await (await answer(request)).text()) : answer(request);
  });
  return {
    repo,
    faults,
    seen: () => seen,
    script: (prompt, ...moves) =>
      model.script(
        prompt,
        ...moves.map((move) => (typeof move === "string" ? steps.say(move) : steps.shell(move.shell))),
      ),
    [Symbol.asyncDispose]: () => agent[Symbol.asyncDispose](),
  };
}

export function editSettings(repo: Sandbox, file: string, more: object): void {
  repo.write({ [file]: JSON.stringify({ ...(repo.exists(file) && JSON.parse(repo.read(file))), ...more }) });
}
