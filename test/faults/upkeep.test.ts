import { expect } from "bun:test";
import { Fixture } from "../compatibility/fixture";
import { holds, startProject } from "../support/faults/projects";
import { type Job, testReruns } from "../support/faults/rerun";
import { noise } from "../support/samples/noise";
import type { Sandbox } from "../support/sandbox";
import { SECRET } from "../support/scenarios/purge";

const LARGE_BYTES = 600_000;

/** The secret is in a pack of git's, in one of ours, in loose objects and in a safety copy. */
function leak(repo: Sandbox): void {
  startProject(repo);
  repo.turn("Leak", { "key.txt": SECRET });
  repo.sh("git gc -q");
  repo.turn("Again", { "key.txt": `${SECRET}!` });
  repo.json("gc");
  repo.json("undo");
  repo.turn("Clear up", { "key.txt": null, "app.txt": "two\n" });
}

function deleting(repo: Sandbox, ...args: string[]): Job {
  expect(holds(repo, SECRET)).toBe(true);
  return {
    args,
    verify: () => expect(holds(repo, SECRET)).toBe(false),
    look: () => [holds(repo, SECRET), repo.json("recover").copies.length],
  };
}

testReruns({
  "a purge of a text"(repo) {
    leak(repo);
    repo.turn(`Use ${SECRET}`, { "app.txt": "three\n" }, "--new");
    return deleting(repo, "purge", "--text", SECRET, "--yes");
  },
  "a purge of a path"(repo) {
    leak(repo);
    return deleting(repo, "purge", "key.txt", "--yes");
  },
  "a gc that prunes"(repo) {
    leak(repo);
    repo.turn("Kept", { "app.txt": "three\n" }, "--new");
    repo.json("session", "pin");
    return deleting(repo, "gc", "--older-than", "0s", "--yes");
  },
  "a gc that packs"(repo) {
    startProject(repo);
    repo.turn("First", { "app.txt": "two\n" });
    repo.json("gc");
    repo.turn("Second", { "app.txt": "three\n" });
    const counts = () => repo.git("count-objects", "-v").match(/^(count|packs|garbage): .*/gm);
    return {
      args: ["gc"],
      verify: () => expect(counts()).toEqual(["count: 0", "packs: 1", "garbage: 0"]),
      look: counts,
    };
  },
  "a gc that packs the versions of a large file"(repo) {
    startProject(repo);
    const addVersion = (line: string) => {
      repo.write({ "data.bin": Buffer.concat([noise("data", LARGE_BYTES), Buffer.from(line)]) });
      repo.turn(line, { "app.txt": line });
    };
    for (const line of ["First", "Second"]) addVersion(line);
    repo.json("gc");
    addVersion("Third");
    const isSmall = () => Number.parseInt(repo.sh("du -sb .git/objects/pack"), 10) < 2.5 * LARGE_BYTES;
    return { args: ["gc"], verify: () => expect(isSmall()).toBe(true), look: isSmall };
  },
  "gc --upgrade"(repo) {
    using released = new Fixture("local-state");
    startProject(repo);
    repo.git(
      "fetch",
      "--quiet",
      released.root,
      ...["journal", "sessions"].map((it) => `refs/mendcode/${it}/*:refs/mendcode/${it}/*`),
    );
    const recent = () => repo.git("rev-list", "--since-as-filter=2020-01-01", "--glob=refs/mendcode/*");
    expect(recent()).not.toBe("");
    return { args: ["gc", "--upgrade"], verify: () => expect(recent()).toBe(""), look: recent };
  },
});
