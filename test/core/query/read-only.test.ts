/** A query never changes history, even where a command would first repair or tidy something. */
import { expect, test } from "bun:test";
import { isAbandoned } from "../../../core/query/activity";
import { queryNotes, queryPullRequest, queryTags } from "../../../core/query/attached";
import { queryBlame } from "../../../core/query/blame";
import {
  comparisonJson,
  contendersAround,
  describeContender,
  patchesBetweenSessions,
} from "../../../core/query/compare";
import { querySession } from "../../../core/query/describe";
import { queryDiff } from "../../../core/query/diff";
import { findSession } from "../../../core/query/find-session";
import { querySessions } from "../../../core/query/list";
import { queryQueue } from "../../../core/query/queue";
import { querySafetyCopies } from "../../../core/query/safety-copies";
import { querySearch } from "../../../core/query/search";
import { queryTurn } from "../../../core/query/show";
import { queryStats } from "../../../core/query/stats";
import { queryStatus } from "../../../core/query/status";
import { queryTimeline } from "../../../core/query/timeline";
import { queryTree } from "../../../core/query/tree";
import { queryUsage } from "../../../core/query/usage";
import { openWorkspace } from "../../../core/record/lock";
import { repairAndOpen } from "../../../core/record/open-session";
import { type Sandbox, sandbox } from "../../support/sandbox";

const TWO_DAYS_MS = 2 * 86_400_000;

/** Three sessions: one is due to settle, one has a ref behind its journal, and its fork has an abandoned turn. */
async function leaveUnfinishedBusiness(repo: Sandbox) {
  const due = repo.turn("Write the notes", { "notes.txt": "notes\n" }).session;
  repo.json("session", "settle", "--idle-days", "1");

  const behind = repo.turn("Count to one", { "n.txt": "1\n" }, "--new").session;
  const earlier = repo.git("rev-parse", `refs/mendcode/sessions/${behind}`);
  repo.turn("Count to two", { "n.txt": "1\n2\n" });
  const abandoned = repo.json("fork", "1").session;
  repo.git("update-ref", `refs/mendcode/sessions/${behind}`, earlier);

  const agent = Bun.spawn(["sleep", "600"]);
  try {
    repo.json("turn", "begin", "-m", "Count on", "--pid", String(agent.pid));
  } finally {
    agent.kill();
    await agent.exited;
  }
  return { due, behind, abandoned };
}

function refsAndObjects(repo: Sandbox) {
  return { refs: repo.git("for-each-ref"), objects: repo.git("cat-file", "--batch-all-objects", "--batch-check") };
}

test("no query changes a ref or an object, and the repair step does", async () => {
  using repo = sandbox({ "n.txt": "" });
  const { due, behind, abandoned } = await leaveUnfinishedBusiness(repo);
  const before = refsAndObjects(repo);
  const host = { cwd: repo.root, env: repo.env, now: () => Date.now() + TWO_DAYS_MS, uuid: () => crypto.randomUUID() };
  const workspace = await openWorkspace(host);
  const { repository } = workspace;
  expect(findSession(repository, behind).isRefBehind()).toBe(true);
  expect(isAbandoned(findSession(repository, abandoned))).toBe(true);

  const { untidy } = await querySessions(host, workspace);
  expect(untidy.flatMap(({ sessions }) => sessions.map(({ id }) => id))).toEqual([due]);
  for (const session of [due, behind, abandoned]) {
    const journal = findSession(repository, session);
    const answers = [
      (await queryStatus(host, workspace, journal)).json,
      await querySession(journal),
      queryTimeline(journal, {}),
      queryTurn(journal, undefined).json,
      queryDiff(journal, { withPatch: true }).json,
      queryStats(journal),
      queryNotes(journal),
      queryTags(journal.state),
      queryPullRequest(journal.state),
      queryQueue(repository, session),
    ];
    for (const answer of answers) expect(answer.session).toBe(session);
    expect((await queryTree(journal, "everything")).json.nodes.map(({ id }) => id)).toContain(session);
  }
  expect(queryBlame(repository, "n.txt").json.lines).toMatchObject([{ preview: "Count to one" }]);
  expect(querySearch(repository, ["Count to two"]).json.hits).toMatchObject([{ session: behind, turn: 2 }]);
  expect((await queryUsage(host, workspace)).json.total.runningTurns).toBe(1);
  expect(querySafetyCopies(repository, 20).copies).toMatchObject([{ files: ["n.txt"] }]);
  const contenders = contendersAround(findSession(repository, behind), true);
  const comparison = comparisonJson(
    contenders.map((journal) => describeContender(journal, contenders)),
    patchesBetweenSessions(contenders[0], contenders[1]),
  );
  expect(comparison).toMatchObject({
    sessions: [{ state: "completed" }, { state: "interrupted" }],
    changes: [{ path: "n.txt" }],
  });
  // An object that a query wrote might still be in memory.
  repository.objects.flush();
  expect(refsAndObjects(repo)).toEqual(before);

  repairAndOpen(workspace, behind);
  expect(findSession(repository, behind).isRefBehind()).toBe(false);
  expect(repairAndOpen(workspace, abandoned).turn(2)).toMatchObject({ outcome: "interrupted" });
  expect(refsAndObjects(repo).refs).not.toBe(before.refs);
});
