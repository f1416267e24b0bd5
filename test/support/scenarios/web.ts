import { type Browser, type BrowserContextOptions, chromium } from "playwright-core";
import { BINARY, type Sandbox } from "../sandbox";

const OFFLINE = ["--disable-background-networking", "--disable-component-update", "--disable-sync", "--disable-quic"];

export function launchChromium(): Promise<Browser> {
  return chromium.launch({ executablePath: Bun.which("chromium") ?? undefined, args: OFFLINE });
}

/** Runs `mendcode ui` until it is disposed of. */
export async function startUi(repo: Sandbox, { cwd = repo.root, flags = ["--no-open"] } = {}) {
  const child = Bun.spawn([BINARY, "ui", "--json", ...flags], { cwd, env: repo.env, stdout: "pipe", stderr: "ignore" });
  const { value } = await child.stdout.getReader().read();
  const { url } = JSON.parse(Buffer.from(value).toString());
  const { origin } = new URL(url);
  const query = (values) => new URLSearchParams({ project: repo.root, ...values });
  return {
    url: url as string,
    origin,
    /** The address of a view. */
    at: (view: string, values = {}) => `${url}#/${view}?${query(values)}`,
    get: async (name: string, values = {}) => (await fetch(`${url}api/${name}?${query(values)}`)).json(),
    async act(session: string, action: object, agreed?: string) {
      const body = JSON.stringify({ project: repo.root, session, action, agreed });
      return (await fetch(`${url}act`, { method: "POST", headers: { Origin: origin }, body })).json();
    },
    stop() {
      child.kill();
      return child.exited;
    },
    async [Symbol.asyncDispose]() {
      await this.stop();
    },
  };
}

/** `problems` gathers script errors, breaches of the policy, and requests to anywhere else. */
export async function openPage(browser: Browser, address: string, options: BrowserContextOptions = {}) {
  const page = await browser.newPage({ viewport: { width: 1280, height: 800 }, ...options });
  const problems: string[] = [];
  page.setDefaultTimeout(30_000);
  page.on("pageerror", (error) => problems.push(error.message));
  page.on("console", (message) => message.text().startsWith("Failed to load") || problems.push(message.text()));
  page.on("request", (request) => request.url().startsWith(new URL(address).origin) || problems.push(request.url()));
  await page.goto(address);
  return Object.assign(page, { problems });
}
