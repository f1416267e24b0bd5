/** The last step of `npm start`: runs the given command where npm was called, or the demo. */
import { resolve } from "node:path";
import { endAs, passThrough } from "../release/launcher/pass-through";
import { programName } from "../release/platforms";

const binary = resolve(import.meta.dir, "../dist", programName(process.platform));
const args = process.argv.slice(2);
endAs(await passThrough(binary, args.length > 0 ? args : ["demo"], { cwd: process.env.INIT_CWD }));
