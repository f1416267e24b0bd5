import { expect, test } from "bun:test";
import { runAsync } from "../../support/agents/engine";
import { sandbox } from "../../support/sandbox";

const KEY = "dummy-key-for-loopback";

/** Each provider is a path on one server. */
function modelLists() {
  const requests: string[] = [];
  const server = Bun.serve({
    hostname: "127.0.0.1",
    port: 0,
    fetch({ url, headers }) {
      const { pathname, searchParams } = new URL(url);
      requests.push(`${pathname} ${headers.get("x-api-key") ?? headers.get("authorization")}`);
      const isFirst = searchParams.get("after_id") !== "new";
      const answers: Record<string, () => Response | Promise<Response>> = {
        "/paged/models": () => Response.json({ data: [{ id: isFirst ? "new" : "old" }], has_more: isFirst }),
        "/local/models": () => Response.json({ data: [{ id: "z\u001b[2J" }, { id: "meta/llama" }] }),
        "/bare/models": () => Response.json([{ id: "one" }]),
        "/empty/models": () => Response.json({ data: null }),
        "/locked/models": () => Response.json({ error: { message: `Bad key ${KEY}` } }, { status: 401 }),
        "/page/models": () => new Response("<html>"),
        "/moved/models": () => Response.redirect("/bare/models", 307),
        "/silent/models": () => new Promise(() => {}),
      };
      return answers[pathname]?.() ?? new Response(null, { status: 404 });
    },
  });
  const repo = sandbox();
  repo.env.TEST_KEY = KEY;
  return {
    repo,
    requests,
    configure(model: string, providers: Record<string, object>) {
      const entries = Object.entries(providers).map(([name, settings]) => [
        name,
        { type: "openai-compatible", baseUrl: `${server.url.origin}/${name}/`, ...settings },
      ]);
      const engine = { model, responseTimeout: 1, providers: Object.fromEntries(entries) };
      repo.write({ [`${repo.home}/.config/mendcode/config.yaml`]: JSON.stringify({ engine }) });
    },
    [Symbol.dispose]() {
      server.stop(true);
      repo[Symbol.dispose]();
    },
  };
}

test("each server's models are listed, also outside a project, and one that fails hides nothing else", async () => {
  using site = modelLists();
  const keyed = { apiKeyEnv: "TEST_KEY" };
  site.configure("local/meta/llama", {
    silent: {},
    paged: { type: "anthropic", ...keyed },
    local: {},
    bare: {},
    empty: {},
    locked: keyed,
    page: {},
    moved: keyed,
    keyless: { apiKeyEnv: "UNSET" },
  });
  const { stdout, exitCode } = await runAsync(site.repo, "-C", site.repo.home, "models", "--json");
  const { configured, providers } = JSON.parse(stdout);
  expect([exitCode, configured]).toEqual([0, [{ setting: "model", name: "local/meta/llama" }]]);
  expect(providers).toMatchObject([
    { name: "silent", models: null, error: { code: "timeout" } },
    { models: ["paged/new", "paged/old"] },
    { models: ["local/meta/llama", "local/z\u001b[2J"] },
    { models: ["bare/one"] },
    { models: [] },
    { error: { code: "auth" } },
    { error: { message: expect.stringContaining("no list of models") } },
    { error: { message: expect.stringContaining("307") } },
    { error: { message: expect.stringContaining("UNSET") } },
  ]);
  expect(stdout).not.toContain(KEY);
  expect([...new Set(site.requests.filter((request) => request.includes(KEY)))].sort()).toEqual([
    `/locked/models Bearer ${KEY}`,
    `/moved/models Bearer ${KEY}`,
    `/paged/models ${KEY}`,
  ]);
});

test("people get a list and a warning, and --offline asks no server", async () => {
  using site = modelLists();
  expect(site.repo.run("models").stdout).toBe("No model is configured.\n");
  site.configure("llama", { local: {}, gone: {} });
  expect((await runAsync(site.repo, "models", "--offline")).stdout).toContain("not asked");
  expect(site.requests).toEqual([]);
  const { stdout, stderr } = await runAsync(site.repo, "models");
  expect(stdout).toMatch(/^engine.model {2}llama\n\nlocal .*: 2 models\n {2}local\/meta\/llama\n {2}local\/z\\u001b/);
  expect(stderr).toMatch(/does not name its provider.*\nwarning: gone answered 404/);
});
