import { expect, test } from "bun:test";
import { call, callWithText, type Step, say } from "../support/agents/responses-server";
import { sandbox } from "../support/sandbox";
import { boardShows, expectWaitThenWork, IDLE, waitingFor } from "../support/scenarios/board";
import { gate, until } from "../support/scenarios/recording";
import { Codex, patchAdding } from "./codex";
import {
  ASKED_COMMAND,
  editWhileAsked,
  expectUndoToLeave,
  filesOf,
  openCalls,
  PROJECT,
  watcherEnds,
} from "./questions";

const run = (input: object) => `tools.exec_command(${JSON.stringify({ yield_time_ms: 30_000, ...input })})`;
const script = (...calls: string[]) => callWithText("exec", `text(await Promise.all([${calls}]));`);
const MAY_ASK = "default_mode_request_user_input = true";
const escalated = (cmd: string) => run({ cmd, sandbox_permissions: "require_escalated", justification: "?" });
const ASKED = escalated(ASKED_COMMAND);
const asking = () => script(ASKED);

test("Codex asks: edits made meanwhile survive undo, as do those beside a background command", async () => {
  using repo = sandbox(PROJECT);
  await using codex = new Codex(repo);
  const config = `${codex.home}/config.toml`;
  repo.write({
    [config]: repo.read(config).replace('approval_policy = "never"\n', "").replace("[features]\n", `$&${MAY_ASK}\n`),
  });
  await codex.approveHooks();
  const server = codex.connect();
  await server.request("initialize", { clientInfo: { name: "test", version: "0" } });
  const { thread } = await server.request("thread/start", { cwd: repo.root });
  const start = (text: string, ...steps: Step[]) => {
    codex.model.script(text, ...steps);
    return server.request("turn/start", { threadId: thread.id, input: [{ type: "text", text }] });
  };
  let files = PROJECT;
  const editAndAnswer = async (decision: string, round = decision) => {
    const { id } = await server.next("item/commandExecution/requestApproval");
    files = await editWhileAsked(repo, round, files);
    await boardShows(repo, waitingFor("permission", { tool: "Bash", subject: ASKED_COMMAND }));
    server.send({ id, result: { decision } });
    await server.next("turn/completed");
    await boardShows(repo, IDLE);
  };

  const patch = `tools.apply_patch(${JSON.stringify(patchAdding("c.txt"))})`;
  await start("Approved job", script(run({ cmd: "echo a > a.txt" }), run({ cmd: "echo b > b.txt" }), patch), asking());
  await editAndAnswer("accept");
  expect(filesOf(repo)).toMatchObject({ "a.txt": "a\n", "b.txt": "b\n", "c.txt": "new\n", "made.txt": "agent\n" });
  expectUndoToLeave(repo, files);

  await start("Denied job", asking());
  await editAndAnswer("decline");
  expectUndoToLeave(repo, files);

  const { session } = repo.json("status");
  for (const decision of ["decline", "accept"]) {
    const free = run({ cmd: "echo free > free.txt" });
    await start(`Two commands, ${decision}`, script(ASKED, free));
    await until(() => repo.exists("free.txt") && openCalls(repo, session).some(({ idleAt }) => idleAt?.length === 3));
    await editAndAnswer(decision, `sibling-${decision}`);
    // On a slow machine the free command's time is in doubt, and so its file may stay.
    const { skipped } = repo.json("undo", "--keep-unknown").files;
    const { "free.txt": left, ...rest } = filesOf(repo);
    expect(rest).toEqual(files);
    expect(skipped.find(({ path }) => path === "free.txt")?.reason).toBe(left && "unknown");
    if (left) repo.write({ "free.txt": null });
  }

  const background = gate(repo, "tmp/gate");
  await start("Background job", script(run({ cmd: background.command, yield_time_ms: 300 })), async () => {
    await background.reached();
    repo.write({ "beside.txt": "mine\n" });
    return say("It is running.");
  });
  await server.next("turn/completed");
  files = { ...files, "beside.txt": "mine\n" };
  expectUndoToLeave(repo, files, false);

  await start("Polling job", () => {
    const session_id = Number([...codex.model.seen.matchAll(/session_id\\":(\d+)/g)].at(-1)[1]);
    repo.write({ "later.txt": "mine\n" });
    background.open();
    return script(`tools.write_stdin(${JSON.stringify({ session_id, chars: "", yield_time_ms: 30_000 })})`);
  });
  await server.next("turn/completed");
  repo.json("undo");
  expect(filesOf(repo)).toEqual({ ...files, "later.txt": "mine\n" });
  await watcherEnds(repo);

  const [long, free] = [gate(repo, "tmp/long"), gate(repo, "tmp/free")];
  const options = ["Tea", "Coffee"].map((label) => ({ label, description: label }));
  const question = { id: "drink", question: "Which drink?", header: "Drink", options };
  const thinking = Promise.withResolvers<void>();
  const decide = async (decision: string) =>
    server.send({ id: (await server.next("item/commandExecution/requestApproval")).id, result: { decision } });
  await start(
    "Watched job",
    script(escalated(long.command), run({ cmd: free.command })),
    call("request_user_input", { questions: [question] }),
    asking(),
    () => thinking.promise.then(asking),
  );
  await free.reached();
  await expectWaitThenWork(repo, long, "Bash", waitingFor("permission"), () => decide("accept"));
  free.open();
  await boardShows(repo, waitingFor("answer", { subject: "Which drink?" }));
  const { id } = await server.next("item/tool/requestUserInput");
  server.send({ id, result: { answers: { drink: { answers: ["Tea"] } } } });
  await boardShows(repo, waitingFor("permission"));
  await decide("decline");
  expect(await boardShows(repo, { state: "working" })).not.toHaveProperty("tool");
  thinking.resolve();
  await boardShows(repo, waitingFor("permission"));
  server.kill();
  await boardShows(repo, IDLE);
});

test("Codex counts as recording while only the hook for questions lacks its approval", async () => {
  await using codex = new Codex();
  const { repo } = codex;
  await codex.approveHooks();
  const config = `${codex.home}/config.toml`;
  const stateWithout = (event: string) => {
    repo.write({ [config]: repo.read(config).replace(`:${event}:`, `:${event}_gone:`) });
    return repo.json("status").agents.find(({ agent }) => agent === "codex").state;
  };
  expect([stateWithout("permission_request"), stateWithout("stop")]).toEqual(["recording", "needs_approval"]);
  expect(repo.read(config)).toContain("permission_request_gone");
});
