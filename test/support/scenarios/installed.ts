import { type Files, sandbox } from "../sandbox";

/** A project with one turn, whose dependencies, settings and data git ignores. */
export function installedProject(tracked: Files = {}, parent?: string) {
  const ignores = "node_modules/\n.env\ndata/\ndist/\n*.local\n";
  const repo = sandbox(
    { "app.js": "app\n", "packages/lib/index.js": "lib\n", ".gitignore": ignores, ...tracked },
    parent,
  );
  repo.write({ ".env": "TOKEN=plum-harbour-violin\n", "node_modules/dep/index.js": "dep\n", "data/dev.db": "rows\n" });
  const { session } = repo.turn("Start", { "app.js": "app 1\n" });
  return Object.assign(repo, { session });
}
