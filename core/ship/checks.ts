/** The tests, linters and builds that turns ran, and how each ended. */
import { preview } from "../base/text";
import { commandOf, type Item } from "../model/transcript";

export interface Check {
  command: string;
  /** `ran` if its exit status is not known, as after a pipe. */
  result: "passed" | "failed" | "ran";
  /** The line of its output that sums it up, if one does. */
  summary?: string;
}

const RUNNERS =
  /^(?:npx|bunx|pnpx|uvx|(?:uv|poetry|pipenv|pdm) run|(?:pnpm|yarn|npm|bundle) exec|python3? -m|time|timeout \d+\w?) /;
const TOOLS =
  /^(?:\S*\/)?(?:pytest|unittest|tox|nox|mypy|pyright|ruff check|flake8|pylint|jest|vitest|mocha|tsc|eslint|biome (?:check|ci|lint)|prettier (?:--check|-c)|playwright test|rspec|rubocop|phpunit|ctest|shellcheck|golangci-lint|node --test|(?:run[-_]?)?(?:tests?|checks?|lint)\.(?:sh|py|js))(?: |$)/;
const TASKS =
  /^(?:\S*\/)?(?:npm|pnpm|yarn|bun|deno|cargo|go|make|just|mvnw?|gradlew?|dotnet|mix|rake|swift|zig|turbo|nx)(?: \S+){0,4}? (?:test|tests|check|lint|build|typecheck|type-check|clippy|vet|verify|t)(?:[: -]|$)/;
const INSTALLS = /^\S+ (?:install|add|remove|get|i) /;
const SUMMARY =
  /\b\d+ (?:tests? |examples?, \d+ )?(?:pass(?:ed|ing)?|fail(?:ed|ing|ures?)?|errors?|problems?)\b|^\W*(?:pass|fail) \d+$/i;

function isCheck(simple: string): boolean {
  const bare = simple.replace(/^(?:\w+=\S* )+/, "");
  return !INSTALLS.test(bare) && [bare, bare.replace(RUNNERS, "")].some((it) => TOOLS.test(it) || TASKS.test(it));
}

const GOES_ON =
  /\b(?:running in|moved to|promoted to) (?:the )?background|^(?:Process running with session|Background shell started|Monitor started)/im;

/** Gemini CLI counts a call as completed whatever its command's status, and so does any agent for one that goes on. */
function resultOf({ status, text }: Item): Check["result"] {
  if (status !== "completed" || /^(?:Exit Code: [1-9]|Signal: \d)/m.test(text)) return "failed";
  return GOES_ON.test(text) ? "ran" : "passed";
}

/** Undefined for an item that is no check, or that never ran to its end. */
export function checkOf(item: Item): Check | undefined {
  const typed = item.kind === "tool" ? commandOf(item)?.trim() : undefined;
  if (!typed || typed.includes("\n") || typed.length > 500 || !["completed", "failed"].includes(item.status))
    return undefined;
  const line = typed
    .replace(/^(?:\S*\/)?(?:ba|z)?sh -\w*c (['"]?)(.*)\1$/, "$2")
    .replace(/^cd \S+ && /, "")
    .replace(/ 2>&1/g, "");
  const parts = line.split(/ *(&&?|\|\|?|;) */);
  const position = parts.findIndex(isCheck);
  if (position < 0) return undefined;
  const isHidden = parts.slice(position).some((part) => /^(?:\|\|?|;|&)$/.test(part));
  const lines = Bun.stripANSI(item.text.slice(-2000)).split("\n").slice(-15);
  const summary = lines
    .flatMap((text) => (SUMMARY.test(text.trim()) ? text.replace(/^[\s=#ℹ]+|[\s=]+$/g, "") : []))
    .slice(-2);
  return {
    command: line.replace(/ *\| *(?:tail|head|cat)\b[^|;&]*$/, ""),
    result: isHidden ? "ran" : resultOf(item),
    summary: preview(summary.join(", "), 100) || undefined,
  };
}
