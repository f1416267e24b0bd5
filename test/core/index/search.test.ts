import { afterAll, describe, expect, test } from "bun:test";
import fc from "fast-check";
import { subjectOf } from "../../../core/index/questions";
import { search } from "../../../core/index/search";
import { repositoryAt } from "../../../git/repository/discovery";
import { Repository } from "../../../git/repository/repository";
import { BINARY, sandbox } from "../../support/sandbox";
import { answer, talk, workedFork } from "../../support/scenarios/family";
import { found, hits } from "../../support/scenarios/search";

describe("in one history", () => {
  const repo = sandbox({ "a.txt": "a\n" });
  afterAll(() => repo[Symbol.dispose]());
  talk(repo, repo.root, "Add a rate limit to login", { "src/throttle.ts": "1\n" }, [
    { kind: "reasoning", text: "privately pondering" },
    answer("Über-careful: 修复登录错误 in the café 🎉"),
  ]);
  talk(repo, repo.root, "Run the tests", { "src-old/x.ts": "1\n" }, [
    {
      kind: "tool",
      text: "\x1b[31mE4012\x1b[0m: rate limit hit, 100%",
      tool: { name: "Bash", input: { command: 'grep "a\\b" NOT(x*)' } },
    },
  ]);
  talk(repo, repo.root, "Limit the bit rate", {}, [answer("Bell \x07 and \x1b]0;title\x07 done")]);

  test.each<[string, string[], number[]]>([
    ["a prompt, above the same words in a tool's output", ["rate limit"], [1, 2]],
    ["a reply, in another case", ["üBER"], [1]],
    ["part of a word", ["areful"], [1]],
    ["a tool's input as it was typed", ['"a\\b"'], [2]],
    ["a tool's output across its colours", ["E4012: rate"], [2]],
    ["a changed path", ["throttle"], [1]],
    ["three Chinese characters", ["登录错"], [1]],
    ["two", ["登录"], [1]],
    ["one", ["误"], [1]],
    ["an emoji", ["🎉"], [1]],
    ["an accent typed apart", ["cafe\u0301"], [1]],
    ["FTS5's operators as text", ["NOT(x*)"], [2]],
    ["a wildcard of LIKE as text", ["%"], [2]],
    ["a dash after --", ["--", "-careful"], [1]],
    ["turns with all arguments, long and short", ["limit", "登录"], [1]],
    ["the words of a phrase that is nowhere", ["login rate"], [1]],
    ["a regular expression", ["--regex", "e\\d{4}|^limit"], [3, 2]],
    ["by a folder, and not its namesake", ["rate", "--file", "src"], [1]],
    ["by a file alone", ["--file", "src-old/x.ts"], [2]],
    ["by the root folder alone", ["--file", "."], [2, 1]],
    ["by date", ["login", "--since", "1h", "--until", "2999-01-01"], [1]],
    ["nothing after the last turn", ["login", "--since", "2999-01-01"], []],
    ["nothing before the first", ["login", "--until", "1d"], []],
    ["nothing of another agent", ["login", "--agent", "codex"], []],
    ["a long phrase", ["Über-careful: 修复登录错误 in the café 🎉"], [1]],
    ["nothing for a long phrase with a wrong end", ["Über-careful: 修复登录错误 in the café 🎉 wrong"], []],
    ["another form of a word", ["limiting"], [3, 1, 2]],
    ["only the form that is in quotes", ['"limiting"'], []],
    ["a question by its subject", ["why did we add login throttling?"], [1]],
    ["a question that is typed without quotes", ["where", "are", "the", "tests", "run"], [2]],
    ["no reasoning", ["pondering"], []],
    ["nothing for no text", [""], []],
  ])("search finds %s", (_, args, turns) => expect(found(repo, ...args)).toEqual(turns));

  test("a hit says where its snippet matches, and a terminal shows that", () => {
    const [hit] = hits(repo, "登录");
    expect(hit?.highlights.map(([start, end]) => hit.snippet.slice(start, end))).toEqual(["登录"]);
    expect(found(repo, "login", "--agent", hit?.agent ?? "")).toEqual([1]);
    expect(repo.ok([BINARY, "search", "登录"], { env: { FORCE_COLOR: "1" } })).toContain("\x1b[31m登录\x1b[39m");
    expect(repo.run("search", "title").stdout).toEndWith("\n  reply   Bell and ]0;title done\n");
    expect(repo.json("search", "rate", "--limit", "2")).toMatchObject({ hits: { length: 2 }, more: true });
  });

  test("a word's other form is highlighted whole", () => {
    const [{ snippet, highlights }] = hits(repo, "testing");
    expect(highlights.map(([start, end]) => snippet.slice(start, end))).toEqual(["tests"]);
  });

  test.each([
    [["logni"], ["login"]],
    [
      ["E4012", "limmit"],
      ["E4012", "limit"],
    ],
    [["logni", "tests"], undefined],
    [["xylophone"], undefined],
  ])("for %j, which finds nothing, it suggests %j", (args, expected) => {
    const { hits, didYouMean } = repo.json("search", ...args);
    expect([hits, didYouMean]).toEqual([[], expected]);
  });

  test("any text is a valid query, and every piece of a reply is found", () => {
    const location = repositoryAt(repo.root);
    if (!location) throw new Error("no repository");
    const repository = new Repository(location, repo.env);
    const text = fc.string({ unit: fc.constantFrom(..."\"'*^:-+(){}%_\\ \0\n\ud800aOR登") });
    fc.assert(
      fc.property(text, (query) => search(repository, [query]).unreadable.length === 0),
      { seed: 1 },
    );
    const reply = [..."Über-careful: 修复登录错误 in the café 🎉"];
    const piece = fc
      .tuple(fc.nat(reply.length - 1), fc.integer({ min: 1, max: 6 }))
      .map(([at, length]) => reply.slice(at, at + length).join(""));
    const isFound = (query: string) => search(repository, [query]).hits.some(({ turn }) => turn === 1);
    fc.assert(
      fc.property(
        piece.filter((it) => it !== " "),
        isFound,
      ),
      { seed: 1 },
    );
  });

  test.each([[[]], [["x", "--since", "soon"]], [["x", "--until", "2026-02-30"]]])("search %j is wrong usage", (args) =>
    expect(repo.run("search", ...args).exitCode).toBe(2),
  );

  test("a bad pattern is refused", () => expect(repo.refusal("search", "--regex", "(").code).toBe("invalid_input"));
});

test("a search points to import only while there is no session", () => {
  using repo = sandbox({ "a.txt": "a\n" });
  expect(repo.run("search", "blue").stderr).toContain("import --all");
  repo.turn("Paint it green", "true");
  expect(repo.run("search", "blue").stderr).toBe("");
});

test("undone turns are found only on request, and again after redo", () => {
  using repo = sandbox({ "a.txt": "a\n" });
  repo.turn("Paint it green", "echo 1 > a.txt");
  expect(found(repo, "green")).toEqual([1]);
  repo.json("undo");
  expect(repo.run("search", "green")).toMatchObject({
    stdout: "No turn matches.\n",
    stderr: expect.stringContaining("--undone"),
  });
  expect(hits(repo, "green", "--undone")).toMatchObject([{ turn: 1, reverted: true }]);
  repo.json("redo");
  expect(found(repo, "green")).toEqual([1]);
});

test("a turn that a fork shares is one hit, in the session that made it unless only the fork has it", () => {
  using repo = sandbox({ "a.txt": "a\n" });
  const { session } = repo.turn("Common ground", "echo 1 > a.txt");
  const fork = workedFork(repo, "side");
  expect(hits(repo, "ground")).toMatchObject([{ session, turn: 1 }]);
  expect(hits(repo, "ground", "-s", fork.session)).toMatchObject([{ session: fork.session, turn: 1 }]);
  expect(hits(repo, "side", "-s", session)).toEqual([]);
  repo.json("undo");
  expect(hits(repo, "ground")).toMatchObject([{ session: fork.session }]);
});

test("a revised message is found by its new text, and no longer by its old", () => {
  using repo = sandbox({ ".mendcode.yaml": "edit: { enabled: true }\n" });
  talk(repo, repo.root, "Use the legacy API", {}, [answer("Done")]);
  expect(found(repo, "legacy")).toEqual([1]);
  repo.json("edit", "1", "1", "--text", "Use the modern API");
  expect([found(repo, "legacy"), found(repo, "modern")]).toEqual([[], [1]]);
});

test("a fetched session is found, and so are the turns of a later fetch", () => {
  using repo = sandbox({ "a.txt": "a\n" });
  using other = sandbox({ "a.txt": "a\n" });
  repo.git("remote", "add", "origin", other.root);
  for (const turns of [[1], [2, 1]]) {
    other.turn("A needle from afar", "true");
    repo.json("fetch");
    expect(found(repo, "needle")).toEqual(turns);
  }
});

test("--all-projects ranks every project's turns together, also from outside any project", () => {
  using shop = sandbox({ "a.txt": "a\n" });
  using blog = sandbox({ "a.txt": "a\n" });
  blog.env.HOME = shop.home;
  blog.turn("Add a rate limit", "true");
  shop.turn("Run it", "echo rate limit exceeded");
  shop.turn("Limit the bit rate", "true");
  const everywhere = (from, ...args) => shop.json("-C", from, "search", "--all-projects", ...args);
  for (const from of [shop.root, shop.home]) {
    expect(everywhere(from, "rate limit")).toMatchObject({
      hits: [
        { project: blog.root, field: "prompt" },
        { project: shop.root, field: "tool" },
      ],
      more: false,
    });
  }
  expect(everywhere(shop.home, "rate", "--limit", "2")).toMatchObject({ hits: { length: 2 }, more: true });
  expect(everywhere(shop.home, "limit the")).toMatchObject({ hits: [{ turn: 2 }], byWords: false });
  expect(everywhere(shop.home, "limmit").didYouMean).toEqual(["limit"]);
  expect(shop.run("search", "--all-projects", "add").stdout).toStartWith(`${blog.root}\n`);
  expect(shop.refusal("-C", shop.home, "search", "--all-projects", "--regex", "(").code).toBe("invalid_input");
  expect(shop.run("search", "--all-projects", "--file", "a.txt").exitCode).toBe(2);
});

test.each([
  ["Why did we drop Redis?", ["drop", "Redis"]],
  ["is the cache flushed?", ["cache", "flushed"]],
  ["what is it", []],
  ["why not", []],
  ["do not commit this", []],
  ['why "rate limit" fails', []],
  ["a ? b : c ?", []],
])("the subject of %j is %j", (text, subject) => expect(subjectOf(text)).toEqual(subject));

test("a quoted phrase beside a question's word stays a phrase, and a form has at least three letters", () => {
  using repo = sandbox();
  for (const prompt of ["When is the rate limit hit", "Tell us the limit", "Use a higher rate"])
    repo.turn(prompt, "true");
  const turns = (...query) => repo.json("search", ...query).hits.map(({ turn }) => turn);
  expect([turns("when", "rate limit"), turns("using"), turns("higher rate?")]).toEqual([[1], [3], [3]]);
});
