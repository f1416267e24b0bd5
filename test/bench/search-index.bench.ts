/** The first search in 100 sessions that are mostly tool output, against what git takes to read the same history. */
import { statSync } from "node:fs";
import { BINARY, sandbox } from "../support/sandbox";
import { stretchOf, technicalText, writeLog } from "../support/scenarios/search-corpus";
import { median, type Row, timeProcess } from "./timing";

const INDEX = ".git/mendcode/index";

export default function bench(): Row[] {
  using repo = sandbox();
  const text = technicalText();
  for (let session = 0; session < 100; session++) {
    const turns = Array.from({ length: 10 }, (_, turn) => {
      const stretch = (name, length) => stretchOf(text, `${session} ${turn} ${name}`, length);
      const outputs = Array.from({ length: 8 }, (_, call) => stretch(call, 4000));
      return { prompt: `Look at ${stretch("prompt", 150)}`, reply: stretch("reply", 1000), outputs };
    });
    repo.json("import", writeLog(`${repo.base}/logs`, session, turns));
  }
  repo.json("gc");
  const rounds = [1, 2, 3].map(() => {
    repo.sh(`rm -rf ${INDEX}`);
    return [timeProcess(repo, [BINARY, "search", "listener"]), timeProcess(repo, ["git", "fsck", "--no-dangling"])];
  });
  const [ours, gits] = [0, 1].map((side) => median(rounds.map((round) => round[side])));
  const history = Number(/size-pack: (\d+)/.exec(repo.git("count-objects", "-v"))[1]) * 1024;
  const index = statSync(`${repo.root}/${INDEX}/turns.sqlite`).size;
  return [
    { measure: "first search ÷ git fsck", ms: ours, "baseline ms": gits, value: ours / gits },
    { measure: "search index ÷ packed history", value: index / history, atMost: 1.5 },
  ];
}
