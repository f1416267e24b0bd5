/** The folders and files that development tools make, known by their names. */

/**
 * Only tools make `dependencies` and a `cache`. People also give the other names to folders of their own: seldom those
 * of a build's `output`, as in `data/build`, and often the `unsure` ones.
 */
export type FolderKind = "dependencies" | "cache" | "output" | "unsure";

const NAMES: Record<FolderKind, string> = {
  dependencies: `node_modules bower_components jspm_packages .pnpm-store .yarn .npm .bun .venv .tox .nox .eggs
    __pypackages__ .build Pods .terraform .terragrunt-cache .direnv .devenv`,
  cache: `.next .nuxt .output .svelte-kit .angular .astro .docusaurus .expo .turbo .nx .vite .parcel-cache .nyc_output
    .cache .sass-cache __pycache__ .mypy_cache .pytest_cache .ruff_cache .hypothesis .gradle .dart_tool .stack-work
    dist-newstyle elm-stuff .zig-cache zig-out CMakeFiles DerivedData`,
  output: "dist build _build target obj coverage htmlcov _site storybook-static playwright-report test-results",
  unsure: "out bin vendor deps cache",
};

const KINDS = new Map(
  Object.entries(NAMES).flatMap(([kind, names]) => names.split(/\s+/).map((name) => [name, kind as FolderKind])),
);

export function folderKind(name: string): FolderKind | undefined {
  return KINDS.get(name) ?? (name.startsWith("cmake-build-") || name.endsWith(".egg-info") ? "output" : undefined);
}

/** SQLite rebuilds a database's `-shm` from its `-wal`. */
const LITTER =
  /(?:\.(?:py[co]|tsbuildinfo|sw[op]|pid)|-shm)$|^(?:\.DS_Store|Thumbs\.db|\.(?:es|style)lintcache|\.coverage)$/;

/** Whether a file is one that tools leave lying about. */
export function isLitter(name: string): boolean {
  return LITTER.test(name);
}
