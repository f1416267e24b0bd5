/** Serves the page, answers its queries on GET, and performs its actions on POST. */
import { randomBytes } from "node:crypto";
import { asUserError, messageOf, UserError } from "../../core/base/errors";
import type { Host } from "../../core/store/workspace";
import script from "../../dist/page/script.txt" with { type: "file" };
import style from "../../dist/page/style.txt" with { type: "file" };
import { errno } from "../../git/base/errors";
import type { Location } from "../../git/base/location";
import icon from "../../templates/page/icon.txt" with { type: "file" };
import shell from "../../templates/page/index.txt" with { type: "file" };
import { UsageError } from "../framework/command";
import { loadHighlighter } from "../render/highlight/diff";
import { inert } from "../terminal/ui";
import { act } from "./act";
import { SECURITY_HEADERS, whyRefused } from "./guard";
import { Params } from "./params";
import { type Failure, QUERIES } from "./queries";
import { Site } from "./site";

const MAX_BODY_BYTES = 4 << 20;

const FILES = new Map([
  ["", { file: shell, type: "text/html" }],
  ["script.js", { file: script, type: "text/javascript" }],
  ["style.css", { file: style, type: "text/css" }],
  ["icon.svg", { file: icon, type: "image/svg+xml" }],
]);

const STATUSES: Record<string, number> = { invalid_input: 400, not_found: 404, internal: 500 };

/** The page sends these back, or counts characters in them, so they stay as they are. It spells them out itself. */
const NAMES = new Set(["path", "project", "item", "agentId", "snippet"]);

function respond(body: string | Blob, type: string, status = 200): Response {
  return new Response(body, { status, headers: { ...SECURITY_HEADERS, "Content-Type": `${type}; charset=utf-8` } });
}

/** Control characters are spelled out, as on a terminal. One that turns the text around could disguise a change. */
function respondWithJson(value: unknown, status?: number): Response {
  const text = JSON.stringify(value, (key, it) => (typeof it === "string" && !NAMES.has(key) ? inert(it) : it));
  return respond(text, "application/json", status);
}

function failureOf(error: unknown): Failure {
  if (error instanceof UsageError) return { code: "invalid_input", message: error.message, hint: error.hint ?? "" };
  const unexpected = {
    code: "internal",
    message: messageOf(error),
    hint: "This is a bug in mendcode. Please report it.",
  };
  const { code, message, hint } = asUserError(error) ?? unexpected;
  return { code, message, hint };
}

async function route(site: Site, request: Request): Promise<Response> {
  const { pathname, searchParams } = new URL(request.url);
  const [, secret, ...rest] = pathname.split("/");
  const name = rest.join("/");
  if (request.method === "POST" && name === "act") return respondWithJson(await act(site, await request.text()));
  if (request.method !== "GET" || name === "act") return respond("That method is not allowed.\n", "text/plain", 405);
  // The page's addresses are relative to the folder.
  if (rest.length === 0)
    return new Response(null, { status: 308, headers: { ...SECURITY_HEADERS, Location: `/${secret}/` } });
  const known = FILES.get(name);
  if (known) return respond(Bun.file(known.file), known.type);
  const query = Object.entries(QUERIES).find(([key]) => name === `api/${key}`)?.[1];
  if (!query) return respond("There is nothing at this address.\n", "text/plain", 404);
  return respondWithJson(await query(site, new Params(searchParams)));
}

function listen(site: Site, port: number, secret: string): Bun.Server<undefined> {
  return Bun.serve({
    hostname: "127.0.0.1",
    port,
    development: false,
    // A first search builds an index, and a commit waits for the user's hooks.
    idleTimeout: 0,
    maxRequestBodySize: MAX_BODY_BYTES,
    async fetch(request, server) {
      const refusal = whyRefused(request, { port: server.port ?? port, secret });
      if (refusal) return respond(`${refusal}\n`, "text/plain", 403);
      try {
        return await route(site, request);
      } catch (thrown) {
        const error = failureOf(thrown);
        return respondWithJson({ error }, STATUSES[error.code] ?? 409);
      }
    },
  });
}

/** `here` is undefined outside any project. With port 0 the system picks one. */
export async function serve(
  host: Host,
  here: Location | undefined,
  port: number,
): Promise<{ url: string; stop(): Promise<void> }> {
  await loadHighlighter();
  const secret = randomBytes(24).toString("base64url");
  try {
    const server = listen(new Site(host, here), port, secret);
    // An action that is under way is finished first.
    return { url: `http://127.0.0.1:${server.port}/${secret}/`, stop: () => server.stop() };
  } catch (error) {
    if (!["EADDRINUSE", "EACCES"].includes(errno(error) ?? "")) throw error;
    throw new UserError("busy", `Port ${port} is in use, or not allowed.`, "Name another, or leave --port out.");
  }
}
