/** Gemini CLI's own folder, and what it keeps there about each project. */

import { parse } from "jsonc-parser";
import * as z from "zod/mini";
import { listIfPresent, readIfReadable, replaceFile } from "../../../git/base/disk";
import { shortHash } from "../../../git/base/short-hash";
import { basename, isSamePath, nativePath } from "../../../git/platform/paths";
import type { Place } from "../shared/adapter";
import { entryAtPath, stringOf } from "../shared/fields";
import { geminiHome } from "./settings-files";

const MARKER = ".project_root";

/** Undefined if the file is absent or has another shape. */
export function readJson<T>(file: string, schema: z.ZodMiniType<T>): T | undefined {
  return schema.safeParse(parse(readIfReadable(file)?.toString() ?? "")).data;
}

/** `projects.json` gives a project its short name. Failing that, Gemini CLI adopts a folder whose marker names it. */
function knownName({ directory, env }: Place): string | undefined {
  const home = geminiHome(env);
  const areas = [`${home}/tmp`, `${home}/history`];
  const ownerOf = (area: string, name: string) => readIfReadable(`${area}/${name}/${MARKER}`)?.toString().trim();
  const Registry = z.object({ projects: z.record(z.string(), z.string()) });
  const listed = stringOf(entryAtPath(readJson(`${home}/projects.json`, Registry)?.projects, directory));
  if (listed && areas.every((area) => isSamePath(ownerOf(area, listed) ?? directory, directory))) return listed;
  return areas.flatMap((area) =>
    listIfPresent(area).filter((name) => isSamePath(ownerOf(area, name) ?? "", directory)),
  )[0];
}

/** The only folder in which `--resume` looks. Undefined if Gemini CLI has never run in the directory. */
export function chatsFolder(place: Place): string | undefined {
  const name = knownName(place);
  return name && `${geminiHome(place.env)}/tmp/${name}/chats`;
}

/**
 * Chooses a chats folder for a project that has none, and writes the marker by which Gemini CLI will adopt it. That
 * leaves `projects.json` and its lock to Gemini CLI.
 */
export function claimChatsFolder({ directory, env }: Place): string {
  const words =
    basename(directory)
      .toLowerCase()
      .match(/[a-z0-9]+/g) ?? [];
  const folder = `${geminiHome(env)}/tmp/${[...words, shortHash(directory)].join("-")}`;
  replaceFile(`${folder}/${MARKER}`, nativePath(directory));
  return `${folder}/chats`;
}
