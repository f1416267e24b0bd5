/** What a command has left, as the binary's own commands, plain git and a listing of files show it. */
import { readdirSync } from "node:fs";
import { basename, dirname } from "node:path";
import { BINARY, type Sandbox } from "../sandbox";
import { fsck } from "../system/fsck";

/** Ids and times are left out, since they differ from run to run. */
const STEADY = ["title", "turns", "number", "outcome", "items", "kind", "text", "changes", "path", "diff"];

const SESSION_ID = /\b[0-9a-f]{12}\b/g;

export interface Listed {
  id: string;
  title: string;
  turns: number;
  current: boolean;
  running: boolean;
  directory?: string;
}

export function listed(repo: Sandbox): Listed[] {
  return repo.json("sessions").sessions;
}

export function contentOf(repo: Sandbox, { id, current, running }: Listed): string {
  const { stdout } = repo.run("export", id, "--format", "json");
  return JSON.stringify([JSON.parse(stdout || "null"), current, running], STEADY);
}

/** A repository's refs, each with its commit's subject and without a session's id. */
export function refsOf(repo: Sandbox, gitDir: string): string[] {
  const named = repo.git(`--git-dir=${gitDir}`, "for-each-ref", "--format=%(refname) %(subject)").split("\n");
  return named
    .filter(Boolean)
    .map((line) => line.replace(SESSION_ID, "ID"))
    .sort();
}

export function problemsOf(repo: Sandbox): string[] {
  const { problems } = JSON.parse(repo.exec([BINARY, "--json", "doctor"]).stdout);
  return problems.map(({ message }: { message: string }) => message);
}

/** Every path in the project's `.git`, the home and the temp folder. */
export function storedPaths({ base }: Sandbox): string[] {
  return readdirSync(base, { recursive: true, encoding: "utf8" }).filter((path) => /^(project|home|tmp)\//.test(path));
}

/** The repositories that hold sessions: the project's, and a plain folder's or a standby. */
function gitDirsOf(repo: Sandbox, paths: string[]): string[] {
  return paths.flatMap((path) => (path.endsWith("/refs/mendcode") ? [`${repo.base}/${dirname(dirname(path))}`] : []));
}

export function litterOf(repo: Sandbox, paths = storedPaths(repo)): string[] {
  const present = new Set(paths);
  const isPartOfNoPack = (path: string) => {
    const pack = /^(.*\/objects\/pack\/.*)\.\w+$/.exec(path)?.[1];
    return pack !== undefined && !(present.has(`${pack}.pack`) && present.has(`${pack}.idx`));
  };
  return paths.filter(
    (path) =>
      path.startsWith("tmp/") ||
      /^\.?tmp|tmp$|\.(lock|keep|new)$|-journal$|^locked$/.test(basename(path)) ||
      path.includes("/refs/mendcode/incoming/") ||
      isPartOfNoPack(path),
  );
}

/** What is stored under a session's id, besides refs and the marks of deleted sessions. */
function filesOfSessions(paths: string[]): string[] {
  return paths
    .filter((path) => path.startsWith("project/") && path.match(SESSION_ID) && !/\/(refs|deleted)\//.test(path))
    .map((path) => path.replace(SESSION_ID, "ID"))
    .sort();
}

/** What `git fsck` says of every repository in the project and the home. */
export function fsckOf(repo: Sandbox): string {
  const paths = storedPaths(repo);
  return gitDirsOf(repo, paths)
    .map((gitDir) => fsck(repo, gitDir, paths))
    .join("")
    .replace(/^notice: .*\n/gm, "");
}

export function endState(repo: Sandbox) {
  // First, since mendcode's commands put right some of what they find.
  const paths = storedPaths(repo);
  return {
    litter: litterOf(repo, paths),
    refs: gitDirsOf(repo, paths)
      .sort()
      .map((gitDir) => refsOf(repo, gitDir))
      .filter((refs) => refs.length > 0),
    filesOfSessions: filesOfSessions(paths),
    problems: problemsOf(repo),
    fsck: fsckOf(repo),
    sessions: listed(repo)
      .map((session) => contentOf(repo, session))
      .sort(),
    files: repo.state(),
  };
}
