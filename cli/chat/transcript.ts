/** Turns a running turn's events into lines for the scrollback. A reply is rendered block by block as it arrives. */
import MarkdownIt from "markdown-it";
import { asUserError, messageOf } from "../../core/base/errors";
import { preview } from "../../core/base/text";
import { tokensIn } from "../../core/model/transcript";
import type { TurnEvent } from "../../core/send/turn";
import { gist } from "../render/agent-text";
import { showMarkdown, type Theme } from "../render/markdown";
import { screenText, wrap, wrapIndented } from "../render/wrap";
import { cutWords, showTokens } from "../terminal/text";

const blocks = MarkdownIt({ html: false }).disable(["reference", "inline"]);

/** How much of a text no later text can change: all before its last block, going by whole lines only. */
export function settledLength(text: string): number {
  const lines = text.split("\n").slice(0, -1);
  const last = blocks.parse(`${lines.join("\n")}\n`, {}).findLast(({ level, map }) => level === 0 && map);
  return lines.slice(0, last?.map?.[0] ?? 0).reduce((length, line) => length + line.length + 1, 0);
}

export class Transcript {
  private unsettled = { type: "text" as "text" | "reasoning", text: "" };
  /** What was printed last. Calls that follow each other have no blank line between them. */
  private previous: "call" | "other" = "other";

  constructor(
    private readonly theme: Theme,
    private readonly width: () => number,
    private readonly print: (lines: string[]) => void,
  ) {}

  /** Prints the blocks that have settled, and returns the lines of the one that is still being written. */
  advance(): string[] {
    const { type, text } = this.unsettled;
    const length = settledLength(text);
    this.paragraph(this.rendered(text.slice(0, length)));
    this.unsettled = { type, text: text.slice(length) };
    const lines = this.rendered(this.unsettled.text);
    return lines.length > 0 ? ["", ...lines] : [];
  }

  prompt(text: string): void {
    const { bold, cyan } = this.theme;
    const lines = wrapIndented(screenText(text.trimEnd()), this.width() - 2);
    this.say(lines.map((line, at) => `${at === 0 ? cyan("›") : " "} ${bold(line)}`));
  }

  reply(text: string): void {
    this.say(showMarkdown(text, this.width(), this.theme));
  }

  remark(text: string, style: (text: string) => string = this.theme.dim): void {
    this.say(wrapIndented(screenText(text), this.width()).map(style));
  }

  failure(error: unknown): void {
    const known = asUserError(error);
    this.remark(known ? `error: ${known.message}\nhint: ${known.hint}` : `error: ${messageOf(error)}`, this.theme.red);
  }

  /** `folders` are left out of the paths in calls. */
  show(event: TurnEvent, folders: readonly string[]): void {
    const { cyan, red, yellow } = this.theme;
    switch (event.type) {
      case "text":
      case "reasoning":
        if (event.type !== this.unsettled.type) this.flush();
        this.unsettled = { type: event.type, text: this.unsettled.text + event.text.replace(/\r/g, "") };
        return;
      case "notice":
        this.remark(event.text, yellow);
        return;
      case "call":
        this.aboutCall(`${cyan(screenText(preview(event.name)))} ${screenText(gist(event.input, folders))}`);
        return;
      case "result":
        if (event.isError)
          this.aboutCall(
            red(`↳ ${cutWords(screenText(preview(Bun.stripANSI(event.text), 240)), 200) || "It failed."}`),
          );
        return;
      case "begun":
      case "joined":
        for (const { prompt } of event.prompts) this.prompt(prompt.text);
        return;
      case "ended": {
        const { turn, outcome, error, usage } = event;
        if (error) this.remark(`error: ${error.message}`, red);
        const tokens =
          usage.output > 0 ? `, ${showTokens(tokensIn(usage))} tokens in, ${showTokens(usage.output)} out` : "";
        this.remark(`Recorded turn ${turn}${outcome === "completed" ? "" : ` (${outcome})`}${tokens}.`);
      }
    }
  }

  private aboutCall(line: string): void {
    this.flush();
    this.print([...(this.previous === "call" ? [] : [""]), ...wrap(line, this.width())]);
    this.previous = "call";
  }

  private say(lines: string[]): void {
    this.flush();
    this.paragraph(lines);
  }

  private flush(): void {
    this.paragraph(this.rendered(this.unsettled.text));
    this.unsettled.text = "";
  }

  private rendered(text: string): string[] {
    if (text.trim() === "") return [];
    if (this.unsettled.type === "text") return showMarkdown(text, this.width(), this.theme);
    return wrapIndented(screenText(text.trim()), this.width()).map((line) => this.theme.dim(line));
  }

  private paragraph(lines: string[]): void {
    if (lines.length === 0) return;
    this.print(["", ...lines]);
    this.previous = "other";
  }
}
