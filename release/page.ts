/** Bundles page/ for the browser. The binary embeds the two results as files, which only `mendcode ui` reads. */
import { renameSync } from "node:fs";

const BUNDLES = { "script.txt": "page/main.tsx", "style.txt": "page/styles/main.css" };

export async function bundlePage(root: string): Promise<void> {
  for (const [name, entry] of Object.entries(BUNDLES)) {
    const { outputs } = await Bun.build({
      entrypoints: [`${root}/${entry}`],
      target: "browser",
      minify: true,
      jsx: { runtime: "automatic", importSource: "preact", development: false },
    });
    // Another build may be reading it, or writing it from this same process.
    const temporary = `${root}/dist/page/${crypto.randomUUID()}-${name}`;
    await Bun.write(temporary, new Blob(outputs));
    renameSync(temporary, `${root}/dist/page/${name}`);
  }
}
