/** Invented turns, each with queries that should find it. The turns and the queries are model-labelled. */
export const LABELLED: { prompt: string; reply: string; queries: string[] }[] = [
  {
    prompt: "Rebase the checkout branch onto main and sort out the conflicts",
    reply: "Done. Two files conflicted, and I kept main's version of the lockfile.",
    queries: ["rebasing", "when did we rebase the checkout branch?", "lockfile conflicts"],
  },
  {
    prompt: "The session store keeps dropping logins. Move it off Redis.",
    reply: "Sessions now live in Postgres. Redis evicted keys under memory pressure, which logged people out.",
    queries: ["why did we move sessions off redis", "evicting keys", "users getting logged out"],
  },
  {
    prompt: "Uploads over 10 MB fail with a timeout",
    reply: "The proxy buffered the whole body first. Uploads are now streamed straight to the bucket.",
    queries: ["how did we fix large uploads timing out?", "streaming upload", "upload timeout"],
  },
  {
    prompt: "Add retries to the payment webhook",
    reply: "It retries five times with exponential backoff, and an idempotency key stops double charges.",
    queries: ["retry webhook", "what stops a customer being charged twice?", "idempotency"],
  },
  {
    prompt: "The date picker test is flaky on CI",
    reply: "It depended on the machine's time zone. The test now pins the clock and the zone.",
    queries: ["which test was flaky", "pinned clock", "why does the date picker fail only on CI?"],
  },
  {
    prompt: "Switch the package manager to pnpm",
    reply: "Switched. Installs take a third of the time, and the workspace no longer hoists dependencies.",
    queries: ["why did we switch to pnpm", "hoisting", "faster installs"],
  },
  {
    prompt: "Cache the product list",
    reply: "The list is cached for a minute, and any write to a product invalidates it.",
    queries: ["caching products", "how is the cache invalidated?", "cache"],
  },
  {
    prompt: "Write a migration that splits the name column",
    reply: "The migration adds first and last name, fills them in batches, and can be rolled back.",
    queries: ["migrating columns", "where did we split the name column?", "rolling back a migration"],
  },
  {
    prompt: "Memory grows all day in the worker",
    reply: "Each job added a listener that was never removed. I remove it when the job ends, and the leak is gone.",
    queries: ["what caused the memory leak in the worker?", "leaking listeners", "memory worker"],
  },
  {
    prompt: "Rotate the signing keys without logging anyone out",
    reply: "Tokens carry a key id, and the old key is still accepted for a week.",
    queries: ["key rotation", "how long is the old key accepted?", "signing key"],
  },
  {
    prompt: "Make the error messages in the sign-up form clearer",
    reply: "Each field now says what is wrong and how to correct it, and a screen reader announces that.",
    queries: ["error message", "did we improve the form for screen readers?", "announcing errors"],
  },
  {
    prompt: "Compress responses",
    reply: "Responses over 1 KB are sent with Brotli, or gzip for old clients. Images are left alone.",
    queries: ["compression", "which responses do we compress", "gzip"],
  },
  {
    prompt: "The build breaks on Windows",
    reply: "A script joined paths with a slash and ran rm. Both now go through Node.",
    queries: ["why was the windows build broken?", "windows paths", "breaking build"],
  },
  {
    prompt: "Limit how often one address may try to log in",
    reply: "Five attempts a minute for each address, counted in a sliding window. The sixth gets a 429.",
    queries: ["login throttling", "how many login attempts are allowed?", "limiting attempts"],
  },
  {
    prompt: "Delete accounts for good thirty days after the request",
    reply: "A nightly job erases them, and anonymises their orders, which we have to keep for tax.",
    queries: ["account deletion", "what happens to orders when an account is deleted?", "anonymising"],
  },
];
