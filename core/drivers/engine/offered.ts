/** The models that the user's config names, and those that its servers offer. */
import { isFields } from "../../../git/base/schema";
import { unlessUserError, userErrorOrThrow } from "../../base/errors";
import type { Provider } from "../../config/schema";
import { failureOf, ModelFailure, reportedFailure } from "./failure";
import { type Server, serverOf, splitName, type UserSettings } from "./models";
import { directFetch } from "./stream";

const MAX_SECONDS = 10;
const ANTHROPIC_VERSION = "2023-06-01";
/** Anthropic's list comes in pages of at most this size. */
const PAGE_SIZE = 1000;
const MAX_PAGES = 10;

export interface ConfiguredModel {
  setting: "model" | "smallModel";
  /** `PROVIDER/MODEL`, or as it is written if no provider fits it. */
  name: string;
  /** Why no turn could use it. */
  error?: string;
}

export interface ProviderModels {
  name: string;
  type: Provider["type"];
  /** The server's host and port. */
  host: string | null;
  /** As `--model` takes them. Null if the server was not asked, or gave no list. */
  models: string[] | null;
  error?: { code: string; message: string };
}

/** What `models` prints with `--json`. */
export interface ModelsJson {
  configured: ConfiguredModel[];
  providers: ProviderModels[];
}

function headersFor({ type, apiKey }: Server): Record<string, string> {
  if (type === "anthropic") return { "anthropic-version": ANTHROPIC_VERSION, "x-api-key": apiKey ?? "" };
  return apiKey ? { authorization: `Bearer ${apiKey}` } : {};
}

async function readPage(
  server: Server,
  after: string | undefined,
  signal: AbortSignal,
): Promise<{ ids: string[]; hasMore: boolean }> {
  const url = new URL(server.baseUrl);
  url.pathname = `${url.pathname.replace(/\/$/, "")}/models`;
  if (server.type === "anthropic") url.searchParams.set("limit", String(PAGE_SIZE));
  if (after) url.searchParams.set("after_id", after);
  const response = await directFetch(url, { headers: headersFor(server), signal });
  const body = await response.text();
  if (!response.ok) throw reportedFailure(server, response.status, body);
  const [page] = Bun.JSONL.parseChunk(body).values;
  // Together AI sends the bare list, and Ollama null for an empty one.
  const list = isFields(page) ? page.data : page;
  if (list !== null && !Array.isArray(list))
    throw new ModelFailure({ code: "refused" }, `${server.name} answered with no list of models. Check its baseUrl.`);
  const ids = (list ?? []).flatMap((model) => (isFields(model) && typeof model.id === "string" ? [model.id] : []));
  return { ids, hasMore: server.type === "anthropic" && isFields(page) && page.has_more === true };
}

async function offeredBy(server: Server): Promise<string[]> {
  const seconds = Math.min(server.timeoutSeconds, MAX_SECONDS);
  const signal = AbortSignal.timeout(seconds * 1000);
  const all: string[] = [];
  try {
    for (let page = 0; page < MAX_PAGES; page++) {
      const { ids, hasMore } = await readPage(server, all.at(-1), signal);
      for (const id of ids) all.push(id);
      if (!hasMore) break;
    }
  } catch (error) {
    if (!signal.aborted) throw failureOf(server, error);
    throw new ModelFailure({ code: "timeout" }, `${server.name} did not answer within ${seconds} s.`);
  }
  return [...new Set(all)].sort().map((id) => `${server.name}/${id}`);
}

function errorOf(error: unknown): { code: string; message: string } {
  if (error instanceof ModelFailure) return { code: error.code, message: error.message };
  const { code, message, hint } = userErrorOrThrow(error);
  return { code, message: `${message} ${hint}` };
}

async function modelsOf(
  settings: UserSettings,
  name: string,
  provider: Provider,
  asks: boolean,
): Promise<ProviderModels> {
  const listed = { name, type: provider.type, host: URL.parse(provider.baseUrl ?? "")?.host ?? null };
  try {
    const server = serverOf(settings, name, provider);
    return { ...listed, host: new URL(server.baseUrl).host, models: asks ? await offeredBy(server) : null };
  } catch (error) {
    return { ...listed, models: null, error: errorOf(error) };
  }
}

function configuredModels(settings: UserSettings): ConfiguredModel[] {
  return (["model", "smallModel"] as const).flatMap((setting) => {
    const name = settings.config.engine[setting];
    if (!name) return [];
    try {
      const { key, id } = splitName(settings, name);
      return [{ setting, name: `${key}/${id}` }];
    } catch (error) {
      return [{ setting, name, error: errorOf(error).message }];
    }
  });
}

/** Anthropic needs no entry in the config. It counts only if a model is set to it: a key alone leads to no request. */
function providersIn(settings: UserSettings): Map<string, Provider> {
  const { model, smallModel, providers } = settings.config.engine;
  const all = new Map(Object.entries(providers));
  for (const name of [model, smallModel]) {
    const used = name ? unlessUserError(() => splitName(settings, name)) : undefined;
    if (used) all.set(used.key, used.provider);
  }
  return all;
}

/** Asks all the servers at once. One that fails has an `error`, and the others are listed all the same. */
export async function listModels(settings: UserSettings, { asks }: { asks: boolean }): Promise<ModelsJson> {
  const asked = Array.from(providersIn(settings), ([name, provider]) => modelsOf(settings, name, provider, asks));
  return { configured: configuredModels(settings), providers: await Promise.all(asked) };
}
