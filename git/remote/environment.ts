import type { Environment } from "../base/environment";

/** The `GIT_*` variables that say how to reach a remote. Those that say which repository to use stay dropped. */
const FOR_TRANSPORT = new RegExp(
  "^GIT_(?:SSH(?:_COMMAND|_VARIANT)?|ASKPASS|TERMINAL_PROMPT|(?:CONFIG|SSL|PROXY|HTTP|CURL)_\\w+|" +
    "ALLOW_PROTOCOL|PROTOCOL_FROM_USER|EXEC_PATH)$",
);

/** Adds `settings` after the user's own. They go in variables, since a command line would show a URL's password. */
export function transportVariables(env: Environment, settings: readonly (readonly [string, string])[]): Environment {
  const kept = Object.fromEntries(Object.entries(env).filter(([name]) => FOR_TRANSPORT.test(name)));
  let count = Number(kept.GIT_CONFIG_COUNT) || 0;
  for (const [key, value] of settings) {
    kept[`GIT_CONFIG_KEY_${count}`] = key;
    kept[`GIT_CONFIG_VALUE_${count++}`] = value;
  }
  return { ...kept, GIT_CONFIG_COUNT: String(count) };
}
