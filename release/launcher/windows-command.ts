/** `dist/mendcode` in a package built on Windows. package.json names that file, but the binary has to end in `.exe`. */
import { fileURLToPath } from "node:url";
import { reportingRefusals } from "../refusal";
import { endAs, passThrough } from "./pass-through";

const binary = fileURLToPath(new URL("mendcode.exe", import.meta.url));
await reportingRefusals(async () => endAs(await passThrough(binary, process.argv.slice(2))));
