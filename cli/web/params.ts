import { UsageError } from "../framework/command";

/** The query of an address. An empty value counts as none. */
export class Params {
  constructor(private readonly values: URLSearchParams) {}

  optional(name: string): string | undefined {
    return this.values.get(name) || undefined;
  }

  text(name: string): string {
    const value = this.optional(name);
    if (value === undefined)
      throw new UsageError(`This address lacks its ${name}.`, "Start from the list of sessions.");
    return value;
  }

  number(name: string, fallback: number): number {
    const value = this.optional(name);
    if (value === undefined) return fallback;
    if (/^\d{1,9}$/.test(value)) return Number(value);
    throw new UsageError(`The ${name} in this address is no whole number.`, "Start from the list of sessions.");
  }
}
