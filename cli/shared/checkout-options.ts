/** What the commands that make a new checkout have in common. */

import type { CheckoutRequest, SetupQuestion } from "../../core/checkout/plan";
import type { Context, Flags, Options } from "../framework/command";
import { Declined } from "../framework/declined";
import { showCopies } from "../render/checkout";
import { progressBar } from "../terminal/progress";
import { indent } from "../terminal/text";
import type { Ui } from "../terminal/ui";

export const TRUST_OPTIONS = {
  "approve-setup": { help: "Run the config's worktree.setup without asking" },
  credentials: { help: "Copy credential files even for a fetched session" },
} as const satisfies Options;

export const CHECKOUT_OPTIONS = {
  setup: { value: "CMD", help: "Run this in each new checkout first (default: worktree.setup; '' for none)" },
  "no-copy": { help: "Leave the ignored files behind" },
  ...TRUST_OPTIONS,
} as const satisfies Options;

type CheckoutFlags = Flags<typeof CHECKOUT_OPTIONS>;

export function givenCheckoutOption(flags: CheckoutFlags): string | undefined {
  return Object.keys(CHECKOUT_OPTIONS).find((name) => flags[name as keyof CheckoutFlags] !== undefined);
}

async function askAboutSetup(ui: Ui, { command, isForFetched }: SetupQuestion): Promise<boolean> {
  const what = isForFetched
    ? "This session was fetched, and the set-up command would run on its files, which may be anyone's:"
    : "The project's .mendcode.yaml has a set-up command that you have not approved:";
  ui.remark([what, ...indent(command)].join("\n"));
  if (await ui.canPrompt()) {
    const { confirm, isCancel } = await import("@clack/prompts");
    const message = isForFetched ? "Run it this once?" : "Run it, now and until it changes?";
    const answer = await confirm({ message, initialValue: false, output: process.stderr });
    if (isCancel(answer)) throw new Declined("Cancelled.");
    if (answer) return true;
  }
  ui.remark("Going on without it. --approve-setup runs it.");
  return false;
}

/** Tells the user what is copied and run as it happens. What is the same for several checkouts is said and asked once. */
export async function checkoutRequest(
  { host, ui }: Pick<Context, "host" | "ui">,
  flags: CheckoutFlags,
): Promise<CheckoutRequest & Disposable> {
  const bar = await progressBar(ui, host.env, "Copying ignored files");
  const said = new Set<string>();
  const answers = new Map<string, boolean>();
  return {
    noCopy: flags["no-copy"],
    credentials: flags.credentials,
    setup: flags.setup,
    async approve(question) {
      const key = JSON.stringify(question);
      const answer = flags["approve-setup"] ?? answers.get(key) ?? (await askAboutSetup(ui, question));
      answers.set(key, answer);
      return answer;
    },
    warn: (text) => ui.remark(`warning: ${text}`),
    progress: bar.report,
    onCopied(copies, choice) {
      for (const line of showCopies(copies, choice)) {
        if (!ui.isJson && !said.has(line)) ui.remark(line);
        said.add(line);
      }
    },
    onSetup(command) {
      if (!ui.isJson) ui.remark(`Setting up: ${command}`);
    },
    [Symbol.dispose]: bar[Symbol.dispose],
  };
}
