import { decodeName, encodeName, isWithin } from "../../../git/base/paths";
import { PREVIEW_LENGTH, preview } from "../../base/text";

export const MARKER = "‹purged›";
/** A shorter start or end of the text gives too little away to be worth the false matches. */
const MIN_FRAGMENT = 4;
/** A line of a longer secret is purged on its own from this length, since tools show lines numbered or indented. */
const MIN_LINE = 16;
/** Where stored output, or a digest, leaves text out. */
const CUT = /(\n… \d+ bytes left out …\n| \[…\] |\nOutput ended: )/;

export interface PurgeTarget {
  /** Relative to the worktree's root. A folder stands for all that is in it. */
  paths: readonly string[];
  texts: readonly string[];
}

/** Finds and replaces what is to be purged, in each form in which it may have been stored. */
export class Scrubber {
  readonly paths: readonly string[];
  private readonly forms: string[];
  /**
   * `forms`, and each long line of the texts. A line alone is purged from conversations but not from files, since an
   * innocent file may have the same line.
   */
  private readonly conversationForms: string[];
  private readonly needles: Buffer[];
  private readonly mentions: RegExp[];

  constructor({ paths, texts }: PurgeTarget) {
    this.paths = paths;
    const formsOf = (text: string) => [
      text,
      text.replace(/\r?\n/g, "\n"),
      text.replace(/\r?\n/g, "\r\n"),
      JSON.stringify(text).slice(1, -1),
      // JSON as Python and others write it.
      JSON.stringify(text)
        .slice(1, -1)
        .replace(/[^\0-\x7f]/g, (unit) => `\\u${unit.charCodeAt(0).toString(16).padStart(4, "0")}`),
      preview(text, text.length),
      // Earlier releases left the rest of a colour code in a preview.
      preview(text.replace(/\p{Cc}/gu, " "), text.length),
    ];
    this.forms = [...new Set(texts.flatMap(formsOf))].sort((a, b) => b.length - a.length);
    const lines = texts.flatMap((text) => text.split("\n").map((line) => line.trim()));
    this.conversationForms = [...new Set([...this.forms, ...lines.filter(({ length }) => length >= MIN_LINE)])];
    this.needles = this.forms.map((form) => Buffer.from(form));
    this.mentions = paths.map((path) => new RegExp(`(?<![\\w.-])${RegExp.escape(path)}(?![\\w-]|\\.\\w)`));
  }

  get hasTexts(): boolean {
    return this.forms.length > 0;
  }

  coversPath(path: string): boolean {
    return this.paths.some((purged) => isWithin(path, purged));
  }

  /** Whether a tool's input names a purged path, so that the call or its result may hold that file's content. */
  namesPath(input: unknown): boolean {
    if (typeof input === "string") return this.mentions.some((mention) => mention.test(input));
    return typeof input === "object" && input !== null && Object.values(input).some((item) => this.namesPath(item));
  }

  isIn(content: Buffer): boolean {
    return this.needles.some((needle) => content.includes(needle));
  }

  /** Every other byte stays as it is. */
  bytes(content: Buffer): Buffer {
    if (!this.isIn(content)) return content;
    const marker = Buffer.from(MARKER).toString("latin1");
    const text = this.needles.reduce(
      (rest, needle) => rest.replaceAll(needle.toString("latin1"), marker),
      content.toString("latin1"),
    );
    return Buffer.from(text, "latin1");
  }

  name(name: string): string {
    return this.hasTexts ? decodeName(this.bytes(encodeName(name))) : name;
  }

  /** Also takes what is left of the text where mendcode cut it short: at the end of a preview, and around a gap. */
  text(text: string, isPreview = false): string {
    const whole = this.conversationForms.reduce((rest, form) => rest.replaceAll(form, MARKER), text);
    if (isPreview && text.length >= PREVIEW_LENGTH - 20) return this.withoutStart(whole);
    const parts = whole.split(CUT);
    const scrubbed = parts.map((part, at) => {
      if (at % 2 === 1) return part;
      const rest = at > 0 ? this.withoutEnd(part) : part;
      return at < parts.length - 1 ? this.withoutStart(rest) : rest;
    });
    return scrubbed.join("");
  }

  private withoutStart(text: string): string {
    const length = this.longestFragment((form, size) => text.endsWith(form.slice(0, size)));
    return length > 0 ? text.slice(0, -length) + MARKER : text;
  }

  private withoutEnd(text: string): string {
    const length = this.longestFragment((form, size) => text.startsWith(form.slice(-size)));
    return length > 0 ? MARKER + text.slice(length) : text;
  }

  private longestFragment(fits: (form: string, size: number) => boolean): number {
    for (let size = this.forms[0]?.length ?? 0; size >= MIN_FRAGMENT; size--) {
      if (this.forms.some((form) => size <= form.length && fits(form, size))) return size;
    }
    return 0;
  }
}
