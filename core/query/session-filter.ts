/** The language that narrows a list of sessions. A session must match every term. */
import { basename } from "../../git/platform/paths";
import { messageOf, UserError } from "../base/errors";
import { COLORS, type Color } from "../model/organisation";

export interface Searchable {
  id: string;
  title: string;
  tags: readonly string[];
  color?: Color;
  agents: readonly string[];
  models: readonly string[];
  directory: string;
}

type Test = (session: Searchable) => boolean;

/** Shorter runs of hex digits, such as "add" or "face", are more likely words. */
const MIN_ID_PREFIX = 6;

/** Undefined for `none`. */
export function parseColor(name: string): Color | undefined {
  const color = COLORS.find((known) => known === name.toLowerCase());
  if (color || name.toLowerCase() === "none") return color;
  throw new UserError("invalid_input", `"${name}" is not a colour.`, `Choose from: ${COLORS.join(", ")}, none.`);
}

/** The terms of a query that was typed as one line. Double quotes hold a phrase together, and may be left open. */
export function splitQuery(text: string): string[] {
  return Array.from(text.matchAll(/(?:"[^"]*"?|[^\s"])+/g), ([term]) => term.replaceAll('"', ""));
}

function parsePattern(source: string): RegExp {
  try {
    return new RegExp(source, "i");
  } catch (error) {
    throw new UserError(
      "invalid_input",
      `re:${source} does not work. ${messageOf(error)}`,
      "Correct it, or drop `re:`.",
    );
  }
}

/**
 * A term is matched against the folder's name alone, unless it has a slash. Otherwise "home" would match every session
 * under /home.
 */
function inAnyField(term: string, matches: (text: string) => boolean): Test {
  return ({ title, tags, agents, models, directory }) =>
    [title, term.includes("/") ? directory : basename(directory), ...tags, ...agents, ...models].some(matches);
}

function folded(text: string): string {
  return text.normalize().toLowerCase();
}

function parseTerm(term: string): Test {
  const [, key, value = ""] = /^(tag|color|re):(.*)$/is.exec(term) ?? [];
  switch (key?.toLowerCase()) {
    case "tag":
      return ({ tags }) => tags.some((tag) => folded(tag).startsWith(folded(value)));
    case "color": {
      const wanted = parseColor(value);
      return ({ color }) => color === wanted;
    }
    case "re": {
      const pattern = parsePattern(value);
      return inAnyField(value, (text) => pattern.test(text));
    }
    default: {
      const word = folded(term);
      const holds = inAnyField(word, (text) => folded(text).includes(word));
      return (session) => (word.length >= MIN_ID_PREFIX && session.id.startsWith(word)) || holds(session);
    }
  }
}

export function parseQuery(terms: readonly string[]): Test {
  const tests = terms.map(parseTerm);
  return (session) => tests.every((test) => test(session));
}
