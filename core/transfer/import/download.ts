import { closeSync, writeFileSync } from "node:fs";
import { tooLarge } from "../../agents/shared/logs/refusals";
import { Source, scratchFile } from "../../agents/shared/logs/source";
import { asUserError, messageOf, UserError } from "../../base/errors";

const PATIENCE_SECONDS = 20;
const BY_HAND = "Download it yourself, and import the file.";

export function isUrl(name: string): boolean {
  return /^[a-z][a-z0-9+.-]*:\/\//i.test(name);
}

function checked(address: string): URL {
  const url = URL.parse(address);
  if (!url || !["http:", "https:"].includes(url.protocol))
    throw new UserError("invalid_input", "That is not a valid http or https URL.", BY_HAND);
  if (url.username || url.password)
    throw new UserError("invalid_input", "A URL is read anonymously, so it may not hold a user or password.", BY_HAND);
  return url;
}

async function save(url: URL, name: string, fd: number, limit: number, signal: AbortSignal): Promise<number> {
  // A compressed body could grow far past the limit within one chunk.
  const headers = { "accept-encoding": "identity" };
  const response = await fetch(url, { redirect: "manual", headers, decompress: false, signal });
  const { status } = response;
  if (status >= 300 && status < 400)
    throw new UserError("invalid_input", `${name} redirects, which is not followed.`, "Give the final URL instead.");
  if (status !== 200) throw new UserError(status === 404 ? "not_found" : "io", `${name} answered ${status}.`, BY_HAND);
  if (Number(response.headers.get("content-length")) > limit) throw tooLarge(name, limit);
  let size = 0;
  for await (const chunk of response.body ?? []) {
    size += chunk.length;
    if (size > limit) throw tooLarge(name, limit);
    writeFileSync(fd, chunk);
  }
  return size;
}

export async function download(address: string, limit: number): Promise<Source> {
  const url = checked(address);
  // The query may be what grants access.
  const name = url.origin + url.pathname;
  const fd = scratchFile();
  const stop = new AbortController();
  const timer = setTimeout(() => stop.abort(), PATIENCE_SECONDS * 1000);
  try {
    return new Source(name, fd, await save(url, name, fd, limit, stop.signal));
  } catch (error) {
    closeSync(fd);
    if (error instanceof UserError) throw error;
    const cause = stop.signal.aborted
      ? `it took over ${PATIENCE_SECONDS} seconds`
      : (asUserError(error)?.message ?? messageOf(error)).replaceAll(url.href, name);
    throw new UserError("io", `${name} could not be read: ${cause.replace(/[.?]$/, "")}.`, BY_HAND);
  } finally {
    clearTimeout(timer);
    stop.abort();
  }
}
