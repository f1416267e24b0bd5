/** Usage: bun release/bundle.ts ENTRY OUTFILE. Makes one script for Node out of a file in this folder and its imports. */
import { chmodSync } from "node:fs";

export async function bundleForNode(entry: string, outfile: string): Promise<void> {
  const { outputs } = await Bun.build({
    entrypoints: [`${import.meta.dir}/${entry}`],
    target: "node",
    banner: "#!/usr/bin/env node",
  });
  await Bun.write(outfile, new Blob(outputs));
  chmodSync(outfile, 0o755);
}

if (import.meta.main) await bundleForNode(process.argv[2] ?? "", process.argv[3] ?? "");
