/** What protecting 200 ignored files costs a hook, beside a `node_modules` of 100,000 files. */
import { HookSession } from "../support/agents/hooks";
import { sandboxOnDisk } from "../support/sandbox";
import { HOOK, hooksOfTurn } from "./hooks";
import { Pairs, timeProcess, WARM_UP } from "./timing";

/** A tenth of a hook is less than the noise between a few runs. */
const ROUNDS = 100;

function files(count: number, path: (at: number) => string): Record<string, string> {
  return Object.fromEntries(Array.from({ length: count }, (_, at) => [path(at), `content ${at}\n`]));
}

function project(isProtected: boolean) {
  const repo = sandboxOnDisk({
    ".gitignore": "node_modules/\nuploads/\n.env\n",
    ".mendcode.yaml": `protect: ${isProtected}\n`,
    ...files(700, (at) => `src/${Math.floor(at / 15)}/${at}.js`),
  });
  repo.write(files(100_000, (at) => `node_modules/${Math.floor(at / 50)}/${at}.js`));
  repo.write({
    ...files(199, (at) => `uploads/${at % 10}/${at}.png`),
    ".env": "PORT=3000\nMAILER=plum-harbour-violin\n",
  });
  return repo;
}

export default () => {
  using on = project(true);
  using off = project(false);
  const sides = [on, off].map((repo) => ({ repo, agent: new HookSession(repo) }));
  const pairs = new Pairs();
  for (let round = 0; round < WARM_UP + ROUNDS; round++) {
    const turns = sides.map(({ agent }) => hooksOfTurn(agent, round));
    for (let hook = 0; hook < 4; hook++) {
      const times = [0, 0];
      let name = "";
      for (const side of round % 2 === 0 ? [0, 1] : [1, 0]) {
        const { repo } = sides[side];
        const { event, payload } = turns[side].next().value;
        if (event === "PostToolUse") repo.write({ "src/0/0.js": `round ${round}\n` });
        times[side] = timeProcess(repo, HOOK, payload);
        name = event;
      }
      pairs.add(`${name}: protection on ÷ off`, times[0], times[1]);
    }
  }
  if (on.json("status").protection.files !== 200) throw new Error("the files were not protected");
  return pairs.rows(1.1);
};
