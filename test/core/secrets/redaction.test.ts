import { expect, test } from "bun:test";
import { CommandOutput } from "../../../core/base/command-output";
import { conversationOf, redactConversation } from "../../../core/model/conversation";
import { redactSigned, redactText, redactValue } from "../../../core/secrets/redact";
import { sandbox } from "../../support/sandbox";
import { allObjects, fakeToken } from "../../support/scenarios/recording";

const mask = () => "‹secret›";
const filler = (length: number, alphabet = "aB3xY7") => alphabet.repeat(length).slice(0, length);
const VALUE = filler(24);
const pem = (edge: string) => `-----${edge} OPENSSH ${"PRIVATE"} KEY-----`;

const TOKENS = [
  ["Anthropic", `sk-ant-api03-${filler(93, "aB3_-x")}AA`],
  ["OpenAI", `sk-proj-${filler(120)}`],
  ["OpenRouter", `sk-or-v1-${filler(64, "a0f")}`],
  ["GitHub", fakeToken()],
  ["GitHub, fine-grained", `github_pat_${filler(22)}_${filler(59)}`],
  ["GitLab", `glpat-${filler(20)}`],
  ["GitLab, routable", `glpat-${filler(27)}.01.${filler(9, "a1")}`],
  ["Slack", `xoxb-${filler(12, "12")}-${filler(24)}`],
  ["Stripe", `sk_live_${filler(24)}`],
  ["AWS", `AKIA${filler(16, "QZ7")}`],
  ["Google", `AIza${filler(35)}`],
  ["Google OAuth", `ya29.c.${filler(80)}`],
  ["npm", `npm_${filler(36)}`],
  ["Hugging Face", `hf_${filler(34, "aBc")}`],
  ["PyPI", `pypi-AgE${filler(60)}`],
  ["SendGrid", `SG.${filler(22)}.${filler(43)}`],
  ["Docker", `dckr_pat_${filler(27)}`],
  ["Vault", `hvs.${filler(90)}`],
  ["Linear", `lin_api_${filler(40)}`],
  ["Supabase", `sbp_${filler(40, "a0f")}`],
  ["JWT", `eyJ${filler(17)}.eyJ${filler(40)}.${filler(43)}`],
  ["private key", `${pem("BEGIN")}\n${filler(70)}\n${filler(9)}=\n${pem("END")}`],
  ["encrypted key", `${pem("BEGIN")}\nProc-Type: 4,ENCRYPTED\nDEK-Info: AES-128-CBC,0A\n\n${VALUE}\n${pem("END")}`],
];

test.each(TOKENS)("a token of this kind is masked whole, wherever it stands: %s", (_, token) => {
  for (const around of [
    "#",
    "use # now",
    'key = "#";',
    "a\\n#\\nb",
    "?t=#&a",
    "t%3D#",
    "\x1b[32m#\x1b[0m",
    "+#",
    "-#",
  ]) {
    expect(redactText(around.replace("#", token), mask)).toBe(around.replace("#", mask()));
  }
});

test.each([
  "DATABASE_URL=postgres://app:#@db.example.com/app",
  "curl -H 'Authorization: Bearer #'",
  "curl -H 'x-api-key: #'",
  "curl -u admin:# localhost",
  "export AWS_SECRET_ACCESS_KEY=#",
  "SECRET_KEY_BASE=#",
  '{"client_secret": "#"}',
  '{\\"password\\":\\"#\\"}',
  "  password: #",
  "login --token=# --verbose",
  "login --password # --verbose",
  "//registry.example.com/:_authToken=#",
  'const apiKey: string = "#";',
])("a value is masked by what stands before it: %s", (line) => {
  expect(redactText(line.replace("#", VALUE), mask)).toBe(line.replace("#", mask()));
});

test.each([
  "const token = await getToken(user2);",
  "password: z.string().min(8),",
  "apiKey: process.env.OPENAI_API_KEY,",
  "token = self.tokens2[index]",
  "let secret: Uint8Array;",
  "const token = base64Token;",
  "accessToken: oauth2Token,",
  "credentials: 'same-origin'",
  'const password = "";',
  'password: "Password",',
  'token: "IdentifierName"',
  'secret_key = "STRIPE_SECRET_KEY"',
  "API_KEY=$OTHER_KEY_2 TOKEN=<your-token-1> SECRET=your_secret_here",
  "max_tokens: 100000000",
  "git checkout task-1234-add-the-risk-assessment-form",
  '<div class="sk-folding-cube-with-a-long-name">',
  "commit 9f2c1e0a7b3d4c5e6f708192a3b4c5d6e7f80912",
  "http://localhost:3000/users/@me ssh://git@example.com:22/repo",
  "Pass --token followed by the value",
])("ordinary code is left as it is: %s", (line) => {
  expect(redactText(line, mask)).toBe(line);
});

test("a value is masked by its key in a tool's input, and redacting again changes nothing", () => {
  const redacted = redactValue({ headers: { api_key: VALUE }, list: [`TOKEN=${fakeToken()}`], size: 3 }, mask);
  expect(redacted).toEqual({ headers: { api_key: mask() }, list: [`TOKEN=${mask()}`], size: 3 });
  expect(redactValue(redacted, () => "again")).toEqual(redacted);
});

test("signatures stay intact, and a signed block that holds a secret is dropped", () => {
  const signature = `Eq+/${fakeToken()}==`;
  const clean = [
    { type: "thinking", thinking: "Harmless.", signature },
    { type: "redacted_thinking", data: signature },
  ];
  const call = (value: string) => ({ type: "tool_use", input: { type: "base64", signature: value, data: value } });
  const content = [...clean, { type: "thinking", thinking: fakeToken(), signature }, call(fakeToken())];

  expect(redactSigned({ content }, mask)).toEqual({ content: [...clean, call(mask())] });
});

test.each([
  ["a thought goes", (text) => ({ text, thought: true, thoughtSignature: "signed" }), () => []],
  [
    "a call stays",
    (command) => ({ type: "tool_use", input: { command }, signature: "signed" }),
    (command) => [{ type: "tool_use", input: { command } }],
  ],
  ["a reply stays", (text) => ({ text, thoughtSignature: "signed" }), (text) => [{ text }]],
])("with a secret and a signature, %s, and no signature is left", (_, block, expected) => {
  expect(redactSigned([block(fakeToken())], mask)).toEqual(expected(mask()));
});

// Quadratic matching would take hours on these, so the test runner's own limit is the only clock needed.
test.each([
  "a",
  " ",
  "sk-",
  "_sk-",
  "_eyJ",
  "_SG.",
  "token=",
  "token: ",
  "://a:",
  "Bearer ",
  pem("BEGIN"),
  "\\n",
  "a.b",
  "curl ",
  "-eyJabcdefgh",
])("megabytes of %j do not stall redaction", (unit) => {
  const text = `password=${unit.repeat(2e6 / unit.length)}( ${fakeToken()}`;
  expect(redactText(text, mask).slice(-20)).toEndWith(` ${mask()}`);
});

test("no piece of a secret is left where long output is cut", () => {
  const token = fakeToken("Qz9");
  for (const size of [3000, 200_000]) {
    for (let padding = 400; padding < 520; padding += 7) {
      const text = `${" ".repeat(padding)}${token}${" ".repeat(size)}${token}${" ".repeat(padding)}`;
      const output = new CommandOutput(1000);
      output.add(Buffer.from(text));
      const tool = { itemId: "1", kind: "tool", status: "completed", tool: { name: "shell", input: { text } } };
      const { items } = redactConversation(
        conversationOf([
          { ...tool, text },
          { ...tool, ...output.text(mask) },
        ]),
        mask,
        1000,
      );

      expect(items).toMatchObject([{ truncated: true }, { truncated: true }]);
      expect(JSON.stringify(items)).not.toMatch(/ghp|Qz|z9/);
    }
  }
});

test("a value keeps its number across turns and forks, and no number is reused once the cache is lost", () => {
  using repo = sandbox({ "a.txt": "a\n" });
  const [first, second, third] = ["aB1", "aB2", "aB3"].map(fakeToken);
  const stored = (prompt: string) => repo.json("show", String(repo.turn(prompt, {}).turn)).prompt;

  expect(stored(`${first} ${first}`)).toBe("‹secret:1› ‹secret:1›");
  expect(stored(`${second} ${first}`)).toBe("‹secret:2› ‹secret:1›");
  repo.json("fork", "1");
  expect(stored(`${third} ${first} ${second}`)).toBe("‹secret:3› ‹secret:1› ‹secret:2›");
  repo.write({ ".git/mendcode": null });
  expect(stored(`${third}`)).toBe("‹secret:4›");
  expect(allObjects(repo)).not.toMatch(/(aB\d){3}/);
});

test("redacting twice changes nothing more", () => {
  const once = redactText(`postgres://me:${VALUE}@db.example.com/app`, () => "‹secret:1›");
  expect(once).toBe("postgres://me:‹secret:1›@db.example.com/app");
  expect(redactText(once, mask)).toBe(once);
});

test("every kind of token and name, alone in a text, gets past the quick scan", () => {
  const prefixes = [
    ..."sk- sk_live_ rk_test_ whsec_ gho_ ghu_ ghs_ ghr_ glrt- gldt- glptt- xoxp- xapp-1- GOCSPX-".split(" "),
    ..."gsk_ dop_v1_ shpat_ xai- pplx- hvb. AGE-SECRET-KEY-1".split(" "),
  ];
  for (const prefix of prefixes) expect(redactText(prefix + filler(60, "Q7"), mask)).toBe("‹secret›");
  const kinds = "api access secret private auth account signing encryption master".split(" ");
  const keys = kinds.flatMap((kind) => [`${kind}Key`, `${kind}_KEY`, `${kind}-key`]);
  for (const name of ["PASSWORD", "passwd", "passphrase", "secret", "Token", "credentials", ...keys])
    expect(redactText(`${name}: "${VALUE}"`, mask)).toBe(`${name}: "‹secret›"`);
});

test("a text of the same length as a clean one is still searched", () => {
  const padding = " ".repeat(300);
  redactText(padding + ".".repeat(fakeToken().length), mask);
  expect(redactText(padding + fakeToken(), mask)).toBe(`${padding}‹secret›`);
});
