/** A review on the full screen: it takes the keys, and changes nothing until the user says so at its end. */
import { userErrorOrThrow } from "../../core/base/errors";
import { isText } from "../../core/base/text";
import type { Hunk } from "../../core/review/reviewed-file";
import type { Host } from "../../core/store/workspace";
import { baseName } from "../../git/base/paths";
import { editText } from "../terminal/editor";
import type { Colors } from "../terminal/ui";
import { drawReview, type ReviewView, reviewBody } from "./draw-review";
import { edited, type Key } from "./keys";
import type { ReviewWalk } from "./review-walk";
import { Terminal } from "./terminal";

const IDLE_MS = 60_000;

export class ReviewScreen implements Disposable {
  private readonly terminal = new Terminal();
  private view: ReviewView = { scroll: 0 };
  private body: { hunk: Hunk | undefined; columns: number; lines: string[] } | undefined;
  private room = 1;

  constructor(
    private readonly host: Host,
    private readonly walk: ReviewWalk,
    private readonly colors: Colors,
  ) {
    this.terminal.open();
  }

  /** Undefined if the user leaves. If `finish` refuses, as while a turn runs, the decisions stand and can be tried again. */
  async run<T>(finish: () => T): Promise<T | undefined> {
    for (;;) {
      const key = await this.nextKey();
      if (key.name === "ctrl-c") return undefined;
      const { hunk } = this.walk;
      try {
        if (this.moveBy(key)) continue;
        if (hunk) await this.decideBy(key, hunk);
        else if (key.name === "enter") return finish();
      } catch (error) {
        const { message, hint } = userErrorOrThrow(error);
        this.view.message = `${message} ${hint}`;
      }
    }
  }

  [Symbol.dispose](): void {
    this.terminal.close();
  }

  private async nextKey(): Promise<Key> {
    for (;;) {
      this.draw();
      const key = await this.terminal.next(IDLE_MS);
      if (key.name === "idle" || key.name === "repaint") continue;
      this.view.message = undefined;
      return key;
    }
  }

  private draw(): void {
    const { walk, terminal, colors } = this;
    const { size } = terminal;
    if (this.body?.hunk !== walk.hunk) this.view.scroll = 0;
    if (!this.body?.hunk || this.body.hunk !== walk.hunk || this.body.columns !== size.columns)
      this.body = { hunk: walk.hunk, columns: size.columns, lines: reviewBody(walk, size.columns, colors) };
    this.view.scroll = Math.max(0, Math.min(this.view.scroll, this.body.lines.length - this.room));
    const { lines, room } = drawReview(walk, this.body.lines, this.view, size, colors);
    this.room = room;
    terminal.draw(lines);
  }

  /** False for a key that is no move. */
  private moveBy({ name, text }: Key): boolean {
    const { walk, room } = this;
    const pressed = name === "text" ? text : name;
    const lines = { up: -1, down: 1, pageup: -room, pagedown: room, " ": room }[pressed ?? ""];
    const hunks = { left: -1, right: 1, q: walk.hunks.length, escape: walk.hunks.length }[pressed ?? ""];
    this.view.scroll += lines ?? 0;
    walk.move(hunks ?? 0);
    return lines !== undefined || hunks !== undefined;
  }

  private async decideBy({ name, text }: Key, hunk: Hunk): Promise<void> {
    const { walk } = this;
    const earlier = walk.decisions.get(hunk);
    const pressed = name === "text" ? text : undefined;
    if (pressed === "y") walk.decide({ verdict: "keep" });
    else if (pressed === "a") walk.keepRestOfFile();
    else if (pressed === "e") await this.edit(hunk);
    else if (pressed === "s" && !walk.split()) this.view.message = "This hunk cannot be split. Edit it instead.";
    else if (pressed === "d" || pressed === "n") {
      const comment = await this.ask("Why drop it? The agent is told. (Optional)", earlier?.comment);
      if (comment !== undefined) walk.decide({ verdict: "drop", comment });
    } else if (pressed === "c") {
      const comment = await this.ask("Your comment, for the agent:", earlier?.comment);
      if (comment !== undefined) walk.decide({ verdict: "keep", ...earlier, comment });
    }
  }

  /** Undefined if the user goes back. */
  private async ask(question: string, text = ""): Promise<string | undefined> {
    const input = { question, text };
    this.view.input = input;
    let key = await this.nextKey();
    for (; !["enter", "escape", "ctrl-c"].includes(key.name); key = await this.nextKey())
      input.text = edited(input.text, key) ?? input.text;
    this.view.input = undefined;
    return key.name === "enter" ? input.text.trim() : undefined;
  }

  /** The editor gets the hunk's lines as the file has them, and not a patch. */
  private async edit(hunk: Hunk): Promise<void> {
    const { walk, terminal } = this;
    const present = walk.review.files.get(hunk.path)?.presentText(hunk);
    if (!present || !isText(present)) {
      this.view.message = "This hunk has no UTF-8 text to edit. Keep it or drop it.";
      return;
    }
    const earlier = walk.decisions.get(hunk);
    terminal.close();
    const saved = await editText(this.host, (earlier?.text ?? present).toString(), baseName(hunk.path)).finally(() =>
      terminal.open(),
    );
    const text = Buffer.from(saved);
    if (text.equals(present)) this.view.message = "Nothing was edited.";
    else walk.decide({ verdict: "edit", text, comment: earlier?.comment });
  }
}
