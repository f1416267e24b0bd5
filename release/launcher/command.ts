/** The main package's `mendcode` command, wherever postinstall.ts has not replaced it with a link to the binary. */
import { thisMachine } from "../platforms";
import { reportingRefusals } from "../refusal";
import { findBinary } from "./find-binary";
import { endAs, passThrough } from "./pass-through";

await reportingRefusals(async () => endAs(await passThrough(findBinary(thisMachine()), process.argv.slice(2))));
