/**
 * Usage: bun .ci/layers.ts. Fails if an import runs upward through the layers. Type-only and lazy imports count.
 * Also fails if a file outside git/platform/ depends on the operating system. docs/architecture.md says what each
 * layer is for.
 */
import { readdirSync, readFileSync } from "node:fs";
import { posix, resolve } from "node:path";

const AGENT_FOLDERS = readdirSync(resolve(import.meta.dir, "../core/agents"), { withFileTypes: true })
  .filter((entry) => entry.isDirectory() && entry.name !== "shared")
  .map(({ name }) => `core/agents/${name}`);

/**
 * Lowest first. A file belongs to the longest entry that its path starts with, and may import from its own entry and
 * from lower layers. Entries that share a layer are siblings, which may not import each other.
 */
export const LAYERS: readonly (readonly string[])[] = [
  ["git/platform"],
  ["git/base"],
  ["git/objects"],
  ["git/refs"],
  ["git/repository"],
  ["git/watch"],
  ["git/snapshot", "git/history"],
  ["git/diff", "git/protect"],
  ["git/merge"],
  ["git/restore", "git/maintenance", "git/commit", "git/copy"],
  ["git/remote"],

  ["core/secrets"],
  ["core/base"],
  ["core/model", "core/config", "core/changelog"],
  ["core/store"],
  ["core/resident"],
  ["core/agents/shared"],
  AGENT_FOLDERS,
  ["core/agents/registry.ts"],
  ["core/changes", "core/cost"],
  ["core/index", "core/context"],
  ["core/blame"],
  ["core/query"],
  ["core/record"],
  ["core/setup"],
  ["core/history", "core/checkout"],
  ["core/forks"],
  ["core/resume", "core/replay", "core/organise", "core/logs"],
  ["core/recall", "core/review", "core/ship"],
  ["core/hooks"],
  ["core/drivers/shared"],
  ["core/drivers/engine", "core/drivers/headless"],
  ["core/drivers/acp"],
  ["core/send"],
  ["core/upkeep"],
  ["core/transfer"],

  ["cli/terminal"],
  ["cli/framework"],
  ["cli/render"],
  ["cli/screen"],
  ["cli/shared"],
  ["cli/completion", "cli/mcp"],
  ["cli/commands"],
  ["cli/browse", "cli/chat", "cli/web"],
  ["cli/catalogue.ts"],
  ["cli/dispatch.ts"],
  ["cli/main.ts"],
];

/** The package's entry point is the one file that exists to export others. */
const LIBRARY = "core/replay/library.ts";

/** What only git/platform/ may use. */
const SYSTEM_SPECIFIC = [
  /\bprocess\.(?:platform|arch|umask)\b/,
  /\bgete?uid\b/,
  /\bbun:ffi\b/,
  /\b(?:fsync|rename|realpath)Sync\b/,
  /(?<!import \{ posix \} from )"node:path"/,
  /(?<=["'`])\/proc\b/,
  /\/bin\/sh\b/,
  /(?<=["'])(?:[\w/]*\/)?ps(?=["'])/,
];

/** The rest of the source reaches the platform through these files, never through one system's implementation. */
const PLATFORM_ENTRIES = ["current", "interface", "paths", "sockets"].map((name) => `git/platform/${name}.ts`);

interface Place {
  entry: string;
  layer: number;
}

function placeOf(file: string): Place | undefined {
  return LAYERS.flatMap((entries, layer) => entries.map((entry) => ({ entry, layer })))
    .filter(({ entry }) => file === entry || file.startsWith(`${entry}/`))
    .sort((a, b) => b.entry.length - a.entry.length)[0];
}

/** The source files that a file imports. Read as text, since a transpiler drops the imports of types. */
function importsOf(file: string, source: string): string[] {
  const specifiers = source.matchAll(/\b(?:from|import|require)\s*\(?\s*"(\.\.?\/[^"]*)"/g);
  return Array.from(specifiers, ([, specifier = ""]) => posix.join(posix.dirname(file), specifier))
    .filter((path) => !/^(?:templates|dist)\//.test(path) && path !== "package.json")
    .map((path) => (path.endsWith(".ts") ? path : `${path}.ts`));
}

function platformFaults(file: string, source: string): string[] {
  if (file.startsWith("git/platform/")) return [];
  const uses = SYSTEM_SPECIFIC.flatMap((pattern) => pattern.exec(source)?.[0] ?? []);
  const implementations = importsOf(file, source).filter(
    (imported) => imported.startsWith("git/platform/") && !PLATFORM_ENTRIES.includes(imported),
  );
  return [...uses, ...implementations].map(
    (used) => `${file} uses ${used}, which depends on the operating system. Go through git/platform/current.ts.`,
  );
}

/** What is wrong with one source file, a line for each fault. */
export function faultsOf(file: string, source: string): string[] {
  const own = placeOf(file);
  if (!own) return [`${file} is in no layer. Move it, or add its folder to .ci/layers.ts.`];
  const faults = importsOf(file, source).flatMap((imported) => {
    const other = placeOf(imported);
    if (other && (other.entry === own.entry || other.layer < own.layer)) return [];
    return [`${file} imports ${imported}, which is not in a layer below ${own.entry}.`];
  });
  if (file !== LIBRARY && /^export (?:type )?(?:\*[^;]*|\{[^}]*\}) from /m.test(source))
    faults.push(`${file} exports another file's names. Import them from where they are defined.`);
  return [...faults, ...platformFaults(file, source)];
}

if (import.meta.main) {
  const root = resolve(import.meta.dir, "..");
  const files = [...new Bun.Glob("{cli,core,git}/**/*.ts").scanSync(root)].sort();
  const faults = files.flatMap((file) => faultsOf(file, readFileSync(resolve(root, file), "utf8")));
  console.error(faults.length > 0 ? faults.join("\n") : `No import runs upward in ${files.length} files.`);
  process.exit(faults.length > 0 ? 1 : 0);
}
