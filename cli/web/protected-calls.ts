/** A call that reads or writes a protected file holds that file's content, in its input or in its result. */
import { filesWrittenBy } from "../../core/agents/shared/written-files";
import { projectPathOf } from "../../core/index/named-files";
import type { Item } from "../../core/model/transcript";
import { projectFolders } from "../../core/query/show";
import { showableIn } from "../../core/query/showable";
import { isCredentialFile } from "../../core/secrets/credential-files";
import type { OpenSession } from "./site";

const PATH_FIELD = /^(?:(?:file|absolute|notebook)?_?paths?|files?|include)$/i;

/** A patch's header. Inside a script that applies it, the line ends in an escaped line break. */
const PATCHED_FILE = /\*\*\* (?:\w+ File|Move to): (.+?)(?:\\n|$)/gm;

/** At any depth, since some tools take a list of files, or of objects that each name one. */
function pathsIn(value: unknown, isPath = false): string[] {
  if (typeof value === "string")
    return isPath ? [value] : Array.from(value.matchAll(PATCHED_FILE), ([, path = ""]) => path);
  if (Array.isArray(value)) return value.flatMap((it) => pathsIn(it, isPath));
  return Object.entries(value ?? {}).flatMap(([key, it]) => pathsIn(it, PATH_FIELD.test(key)));
}

/** Returns the function that lists the protected files which an item's call names. */
export function protectedFileFinder({ workspace, journal }: OpenSession): (item: Item) => string[] {
  const roots = projectFolders(journal).toSorted((a, b) => b.length - a.length);
  const isShowable = showableIn(workspace);
  const isProtected = (name: string) => {
    const path = projectPathOf(name, { directory: workspace.repository.root, roots });
    return path === undefined ? isCredentialFile(name.replace(/^\/+/, "")) : !isShowable(path);
  };
  return ({ tool }) => {
    const named = tool ? [...pathsIn(tool.input), ...(filesWrittenBy(tool.name, tool.input) ?? [])] : [];
    return [...new Set(named)].filter(isProtected);
  };
}
