/** Who may ask. Any web page that the user has open, and any user of this machine, can send requests to 127.0.0.1. */
import { timingSafeEqual } from "node:crypto";

export interface Door {
  port: number;
  /** The first folder of every address. A cookie would also go to every other port of this machine. */
  secret: string;
}

export const SECURITY_HEADERS = {
  "Content-Security-Policy":
    "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; " +
    "base-uri 'none'; form-action 'none'; frame-ancestors 'none'",
  "Cache-Control": "no-store",
  "Cross-Origin-Opener-Policy": "same-origin",
  "Cross-Origin-Resource-Policy": "same-origin",
  // With `no-referrer`, the page's own requests would have no `Origin`.
  "Referrer-Policy": "same-origin",
  "X-Content-Type-Options": "nosniff",
};

function isSame(given: string, secret: string): boolean {
  const [a, b] = [Buffer.from(given), Buffer.from(secret)];
  return a.length === b.length && timingSafeEqual(a, b);
}

/** Why a request is turned away, or undefined if it may pass. */
export function whyRefused({ method, headers, url }: Request, { port, secret }: Door): string | undefined {
  const host = headers.get("host");
  const origin = headers.get("origin");
  // Another site's name may be made to resolve to 127.0.0.1.
  const isLocal = ["127.0.0.1", "localhost"].some((name) => host === new URL(`http://${name}:${port}`).host);
  if (!isLocal) return "This page answers only as 127.0.0.1 or localhost.";
  if (origin === null ? method !== "GET" : origin !== `http://${host}`) return "Only the page itself may ask this.";
  const [, given = ""] = new URL(url).pathname.split("/");
  return isSame(given, secret) ? undefined : "Open the address that `mendcode ui` has printed. It is new each time.";
}
