import { closest, distance } from "fastest-levenshtein";
import { type Document, isAlias, isMap, isNode, isScalar, isSeq, LineCounter, parseDocument, visit } from "yaml";
import { messageOf, UserError } from "../base/errors";
import { decodeText } from "../base/text";
import { DEFAULT_CONFIG, USER_ONLY } from "./schema";
import { type Settings, settingsSchema } from "./settings";

/** The offset in the file of the key at `path`. If the key is missing, the offset of the section around it. */
function offsetOf(document: Document, path: readonly PropertyKey[]): number {
  let node: unknown = document.contents;
  let offset = isNode(node) ? (node.range?.[0] ?? 0) : 0;
  for (const key of path) {
    const pair = isMap(node)
      ? node.items.find((item) => isScalar(item.key) && String(item.key.value) === key)
      : undefined;
    node = isSeq(node) ? node.items[Number(key)] : pair?.value;
    const start = pair?.key ?? node;
    offset = (isNode(start) ? start.range?.[0] : undefined) ?? offset;
  }
  return offset;
}

function keysIn([section, subsection]: readonly PropertyKey[]): string[] {
  if (subsection === "providers") return ["type", "baseUrl", "apiKeyEnv", "reasoning"];
  if (section === "prices") return ["input", "output", "cacheRead", "cacheWrite"];
  return Object.keys(Object.entries(DEFAULT_CONFIG).find(([name]) => name === section)?.[1] ?? DEFAULT_CONFIG);
}

function hintForUnknownKey(path: readonly PropertyKey[], key: string): string {
  const known = keysIn(path);
  const guess = closest(key, known);
  return distance(key, guess) <= 3 ? `Did you mean ${guess}?` : `The keys here are: ${known.join(", ")}.`;
}

function asProjects(settings: Settings): Settings {
  const { setup, ...others } = settings.worktree ?? {};
  const worktree = { ...others, projectSetup: setup };
  return { ...settings, worktree };
}

/** Errors name the file, the line and the key. */
export function parseSettings(file: string, content: Buffer, isUserConfig: boolean): Settings {
  const lineCounter = new LineCounter();
  const document = parseDocument(decodeText(content, file), { lineCounter, prettyErrors: false, logLevel: "silent" });
  const invalid = (offset: number, problem: string, hint = "Correct that line, or remove it to use the default.") =>
    new UserError("invalid_input", `${file}:${lineCounter.linePos(offset).line}: ${problem}`, hint);
  const [syntax] = document.errors;
  if (syntax) throw invalid(syntax.pos[0], `${syntax.message}.`);
  visit(document, {
    Node(_, node) {
      // Unquoted, `*.log` is an alias and `!keep.log` a tag on an empty text.
      const isMisread = isAlias(node) ? !node.resolve(document) : node.tag?.startsWith("!");
      if (isMisread)
        throw invalid(node.range?.[0] ?? 0, "A pattern that starts with * or ! needs quotes.", 'Write it as "*.log".');
      // `1.000` may mean one or a thousand. As text, the schema refuses it.
      if (isScalar(node) && /^\d+\.\d{3}$/.test(node.source ?? "")) node.value = node.source;
    },
  });
  let value: unknown;
  try {
    value = document.toJS() ?? {};
  } catch (error) {
    throw invalid(0, `${messageOf(error)}.`);
  }
  const result = settingsSchema().safeParse(value);
  if (result.success) {
    const key = isUserConfig ? undefined : USER_ONLY.find((name) => name in result.data);
    if (!key) return isUserConfig ? result.data : asProjects(result.data);
    const hint = "Move it to mendcode/config.yaml in your own config folder, usually ~/.config.";
    throw invalid(offsetOf(document, [key]), `${key} cannot be set by a project.`, hint);
  }
  const [issue] = result.error.issues;
  const path = issue?.path ?? [];
  if (issue?.code !== "unrecognized_keys")
    throw invalid(offsetOf(document, path), `${path.join(".") || "The file"} ${issue?.message}.`);
  const [key = ""] = issue.keys;
  throw invalid(
    offsetOf(document, [...path, key]),
    `${[...path, key].join(".")} is not a setting.`,
    hintForUnknownKey(path, key),
  );
}
