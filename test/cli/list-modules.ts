/** A preload for Bun. When the process exits, it writes the path of every loaded module to $MODULE_LIST. */
import { writeFileSync } from "node:fs";

process.on("exit", () => writeFileSync(process.env.MODULE_LIST ?? "", Object.keys(require.cache).join("\n")));
