/** Git sorts loose objects into 256 folders by their ids, so the count of calls in a run depends on those ids. */
import { mkdirSync } from "node:fs";
import type { WriteStep } from "./strace";

/** With every folder in place it does not. */
export function addLooseFolders(store: string): void {
  for (let byte = 0; byte < 256; byte++) mkdirSync(`${store}/${Buffer.of(byte).toHex()}`, { recursive: true });
}

/** Whether a step makes such a folder in `store`. A sample that counted these steps would shift with the ids. */
export function makesLooseFolder({ call, path }: WriteStep, store: string): boolean {
  const folder = /^(.*)\/[0-9a-f]{2}$/.exec(path)?.[1];
  return call.startsWith("mkdir") && folder === store;
}
