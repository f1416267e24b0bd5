/** Usage: bun .ci/library.ts [FOLDER]. Builds what package.json's `exports` names: JavaScript and its types. */
import { readFileSync, rmSync, writeFileSync } from "node:fs";
import { resolve } from "node:path";

const root = resolve(import.meta.dir, "..");
const outdir = resolve(root, process.argv[2] ?? "dist/library");
const entry = "core/replay/library.ts";

rmSync(outdir, { recursive: true, force: true });
await Bun.build({ entrypoints: [`${root}/${entry}`], outdir, target: "node", packages: "external" });

const language = ["--ignoreConfig", "--strict", "--target", "esnext", "--module", "preserve", "--types", "bun"];
const output = ["--declaration", "--emitDeclarationOnly", "--rootDir", ".", "--outDir", `${outdir}/types`];
await Bun.$`${process.execPath} run --silent tsc ${language} --skipLibCheck ${output} ${entry}`.cwd(root);

// Node's way of resolving modules wants extensions, which our sources leave out.
for (const file of new Bun.Glob("**/*.d.ts").scanSync({ cwd: outdir, absolute: true }))
  writeFileSync(file, readFileSync(file, "utf8").replace(/(from |import\()"(\.[^"]*)"/g, '$1"$2.js"'));
