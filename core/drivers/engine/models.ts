/** Which model a name means, and where it is served. Nothing here contacts a host. */
import { configHome } from "../../../git/base/environment";
import { nameUpToFive, UserError } from "../../base/errors";
import type { Provider, ReasoningSent } from "../../config/schema";
import type { Workspace } from "../../store/workspace";

const ANTHROPIC_URL = "https://api.anthropic.com";
const ANTHROPIC_KEY = "ANTHROPIC_API_KEY";

/** The engine's settings are the user's alone, so they can be had outside a project. */
export type UserSettings = Pick<Workspace, "host" | "config">;

export interface Server {
  /** The provider's name. For a model, `PROVIDER/MODEL`. */
  name: string;
  type: Provider["type"];
  baseUrl: string;
  apiKey?: string;
  /** How long the server may stay silent. */
  timeoutSeconds: number;
}

export interface Model extends Server {
  /** The model's name on its server, without the provider. */
  id: string;
  /** What the first request of a turn sends back. */
  reasoning: ReasoningSent;
}

function unconfigured({ host }: UserSettings, problem: string, setting: string): UserError {
  return new UserError("invalid_input", problem, `Set ${setting} in ${configHome(host.env)}/mendcode/config.yaml.`);
}

/** The provider of a model whose name gives none, if only one can be meant. `configured` are the user's providers. */
function impliedProvider(name: string, configured: readonly string[]): string | undefined {
  if (configured.length === 0) return name.startsWith("claude") ? "anthropic" : undefined;
  return configured.length === 1 ? configured[0] : undefined;
}

export function splitName(workspace: UserSettings, name: string): { key: string; provider: Provider; id: string } {
  const { providers } = workspace.config.engine;
  const known = new Map(Object.entries<Provider>({ anthropic: { type: "anthropic" }, ...providers }));
  const names = Object.keys(providers);
  const [, prefix = "", rest = ""] = /^([^/]+)\/(.+)$/.exec(name) ?? [];
  // A bare name may hold a slash too, as `meta-llama/llama-3` does.
  const hasProvider = known.has(prefix);
  const key = hasProvider ? prefix : (impliedProvider(name, names) ?? "");
  const provider = known.get(key);
  if (provider) return { key, provider, id: hasProvider ? rest : name };
  if (names.length === 0)
    throw unconfigured(workspace, `No provider serves the model "${name}".`, "its server under engine.providers");
  throw new UserError(
    "ambiguous",
    `The model "${name}" does not name its provider.`,
    `Write it as PROVIDER/MODEL, with one of: ${nameUpToFive(names)}.`,
  );
}

function baseUrlOf(workspace: UserSettings, key: string, { type, baseUrl }: Provider): string {
  const setting = `engine.providers.${key}.baseUrl`;
  if (!baseUrl && type !== "anthropic") throw unconfigured(workspace, `The provider ${key} has no address.`, setting);
  // With ANTHROPIC_BASE_URL set, the key in the environment is for that server, and must not be sent to Anthropic's.
  if (!baseUrl && workspace.host.env.ANTHROPIC_BASE_URL)
    throw unconfigured(workspace, "ANTHROPIC_BASE_URL is set, but endpoints come from your config only.", setting);
  const url = new URL(baseUrl ?? ANTHROPIC_URL);
  if (url.pathname === "/") url.pathname = "/v1";
  return url.href;
}

function keyVariableOf({ type, apiKeyEnv }: Provider): string | undefined {
  return apiKeyEnv ?? (type === "anthropic" ? ANTHROPIC_KEY : undefined);
}

export function serverOf(workspace: UserSettings, key: string, provider: Provider): Server {
  const { config, host } = workspace;
  const baseUrl = baseUrlOf(workspace, key, provider);
  const variable = keyVariableOf(provider);
  const apiKey = (variable && host.env[variable]?.trim()) || undefined;
  if (!apiKey && (provider.apiKeyEnv || !provider.baseUrl))
    throw new UserError("invalid_input", `The provider ${key} has no key.`, `Put it in the variable ${variable}.`);
  if (apiKey && /[^!-~]/.test(apiKey))
    throw new UserError("invalid_input", `${variable} holds characters that no key has.`, "Set it to the key alone.");
  return { name: key, type: provider.type, baseUrl, apiKey, timeoutSeconds: config.engine.responseTimeout };
}

/** The model that the user chose, or else `engine.model`. */
export function chooseModel(workspace: Workspace, chosen: string | undefined): Model {
  const name = chosen ?? workspace.config.engine.model;
  if (!name) {
    const setting = "engine.model to PROVIDER/MODEL, such as anthropic/claude-sonnet-4-5,";
    throw unconfigured(workspace, "No model is configured for the built-in engine.", setting);
  }
  const { key, provider, id } = splitName(workspace, name);
  return { ...serverOf(workspace, key, provider), name: `${key}/${id}`, id, reasoning: provider.reasoning ?? "turn" };
}

/** For recaps and titles. */
export function chooseSmallModel(workspace: Workspace, chosen?: string): Model {
  return chooseModel(workspace, chosen ?? workspace.config.engine.smallModel);
}

/** The environment variables that may hold a provider's key. */
export function keyVariables({ config }: Workspace): Set<string> {
  const configured = Object.values(config.engine.providers).flatMap((provider) => keyVariableOf(provider) ?? []);
  return new Set([ANTHROPIC_KEY, "ANTHROPIC_AUTH_TOKEN", "OPENAI_API_KEY", ...configured]);
}
