/** A small shop with a session, two forks and an agent that waits, recorded through Claude Code's hooks. */
import { HookSession } from "../agents/hooks";
import { sandbox } from "../sandbox";
import { askPermission } from "./board";

const CHECKOUT = `import { charge } from "./payments";
import type { Cart } from "./cart";

/** Charges the cart, and returns the receipt. */
export async function checkout(cart: Cart): Promise<Receipt> {
  const total = cart.items.reduce((sum, item) => sum + item.price, 0);
  const receipt = await charge(cart.customer, total);
  return receipt;
}
`;
const RETRY = `export async function retry<T>(times: number, work: () => Promise<T>): Promise<T> {
  for (let attempt = 1; ; attempt++) {
    try {
      return await work();
    } catch (error) {
      if (attempt === times) throw error;
    }
  }
}
`;

export function showcase() {
  const repo = sandbox({
    "src/checkout.ts": CHECKOUT,
    ".gitignore": ".env\n",
    ".mendcode.yaml": "prices:\n  scripted: {input: 300, output: 1500}\n",
  });
  const agent = new HookSession(repo);
  const edit = (who: HookSession, root: string, from: string, to: string) =>
    who.write({ "src/checkout.ts": repo.read(`${root}/src/checkout.ts`).replace(from, to) });

  const session = agent.prompt("Count each item's quantity in the checkout total");
  edit(agent, repo.root, "item.price,", "item.price * item.quantity,");
  agent.stop("The total now multiplies each price by its `quantity`.");
  repo.json("commit", "-m", "Count quantities at checkout");

  agent.prompt("Payments time out now and then. Retry them, but never charge a customer twice.");
  agent.startCall("Grep", { pattern: "charge\\(" })("src/checkout.ts:7");
  agent.write({ "src/retry.ts": RETRY });
  edit(
    agent,
    repo.root,
    "await charge(cart.customer, total)",
    "await retry(3, () => charge(cart.customer, total, cart.id))",
  );
  edit(agent, repo.root, "import type { Cart }", 'import { retry } from "./retry";\nimport type { Cart }');
  agent.startCall("Bash", { command: "npm test" })("14 pass\n0 fail");
  agent.stop(
    "A charge is now tried **up to three times**. Each try sends `cart.id` as its idempotency key, so a retry cannot charge twice.",
  );
  repo.json("label", "tests pass");

  const forks = [
    ["Back off between tries", "retry(3,", "retry({ times: 5, backoffMs: 200 },"],
    ["Queue failed charges", "await retry(3, () =>", "await queue.add(() =>"],
  ].map(([title, from, to]) => {
    const fork = repo.json("fork", "2", "--worktree", "--title", title);
    const forked = new HookSession(repo, fork.directory);
    forked.prompt(title);
    edit(forked, fork.directory, from, to);
    forked.stop(`Done: ${title.toLowerCase()}.`);
    return fork;
  });

  agent.prompt("Log every receipt");
  edit(agent, repo.root, "  return receipt;", "  console.log(receipt);\n  return receipt;");
  agent.stop("Receipts are logged.");
  repo.json("undo");

  const waiting = new HookSession(repo);
  repo.json("session", "new");
  waiting.prompt("Upgrade the payment library");
  askPermission(waiting, "npm install payments@latest");
  return { repo, session, forks };
}
