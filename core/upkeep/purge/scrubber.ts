import { decodeName, encodeName, isWithin } from "../../../git/paths";
import { PREVIEW_LENGTH, preview } from "../../model/transcript";

export const MARKER = "‹purged›";
/** A shorter start or end of the text gives too little away to be worth the false matches. */
const MIN_FRAGMENT = 4;
const CUT = /(\n… \d+ bytes left out …\n)/;

export interface PurgeTarget {
  /** Relative to the worktree's root. A folder stands for all that is in it. */
  paths: readonly string[];
  texts: readonly string[];
}

/** Finds and replaces what is to be purged, in each form in which it may have been stored. */
export class Scrubber {
  readonly paths: readonly string[];
  private readonly forms: string[];
  private readonly needles: Buffer[];
  private readonly mentions: RegExp[];

  constructor({ paths, texts }: PurgeTarget) {
    this.paths = paths;
    const formsOf = (text: string) => [
      text,
      text.replaceAll("\n", "\r\n"),
      JSON.stringify(text).slice(1, -1),
      preview(text, text.length),
    ];
    this.forms = [...new Set(texts.flatMap(formsOf))].sort((a, b) => b.length - a.length);
    this.needles = this.forms.map((form) => Buffer.from(form));
    this.mentions = paths.map(
      (path) => new RegExp(`(?<![\\w.-])${RegExp.escape(JSON.stringify(path).slice(1, -1))}(?![\\w-]|\\.\\w)`),
    );
  }

  get hasTexts(): boolean {
    return this.forms.length > 0;
  }

  coversPath(path: string): boolean {
    return this.paths.some((purged) => isWithin(path, purged));
  }

  /** Whether a tool's input names a purged path, so that the call or its result may hold that file's content. */
  namesPath(input: unknown): boolean {
    const json = JSON.stringify(input) ?? "";
    return this.mentions.some((mention) => mention.test(json));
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
    const whole = this.forms.reduce((rest, form) => rest.replaceAll(form, MARKER), text);
    if (isPreview && text.length >= PREVIEW_LENGTH - 20) return this.withoutStart(whole);
    const [start = "", gap, ...rest] = whole.split(CUT);
    return gap ? this.withoutStart(start) + gap + this.withoutEnd(rest.join("")) : whole;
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
