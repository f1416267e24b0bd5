import { type Files, sandbox } from "../sandbox";

/** No pattern takes this for a secret. */
export const PHRASE = "plum-harbour-violin-eleven";
export const ENV = `PORT=3000\nMAILER=${PHRASE}\n`;

/** A project with the usual ignored files. */
export function guardedProject(more: Files = {}) {
  const repo = sandbox({
    ".gitignore": ".env\n*.db\n*.db-*\n*.log\nuploads/\nnode_modules/\ndist/\n",
    "app.js": "one\n",
  });
  repo.write({
    ".env": ENV,
    "dev.db": "rows\n",
    "uploads/a.png": "picture a\n",
    "uploads/2026/b.png": "picture b\n",
    "node_modules/left-pad/index.js": "code\n",
    "dist/app.js": "built\n",
    ...more,
  });
  return repo;
}

/** What a report says of each protected file. */
export function results(report: { protected?: { path: string; result: string }[] }): Record<string, string> {
  return Object.fromEntries((report.protected ?? []).map(({ path, result }) => [path, result]));
}
