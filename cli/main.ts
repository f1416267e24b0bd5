// Nothing is imported up front: a hook runs at every tool call, and must not pay for the other commands.
const argv = process.argv.slice(2);

// Not an agent's event: a hook starts this process, to finish rewinding a conversation once the hook has ended.
if (argv[0] === "hook" && argv[2] === "--finish-rewind") {
  const { findAdapter } = await import("../core/agents/registry");
  const launcher = await findAdapter(argv[1] ?? "")?.launcher();
  await launcher?.finishRewind?.(argv.slice(3), process.env);
  process.exit(0);
}
// Nor is this: a hook starts it to watch the files while a permission question is open.
if (argv[0] === "hook" && argv[2] === "--watch-wait") {
  const { watchWait } = await import("../core/hooks/watcher");
  const { processHost } = await import("./framework/host");
  await watchWait(processHost("."), { agent: argv[1] ?? "", nativeId: argv[3] ?? "" }, Number(argv[4]));
  process.exit(0);
}
// Nor is this: a scan of a large tree starts it, to learn from then on which folders have changed.
if (argv[0] === "hook" && argv[1] === "--watch-folders") {
  (await import("../git/watch/serve")).serveWatcher(argv[2] ?? "", argv[3] ?? "");
  process.exit(0);
}
// Nor is this: a hook starts it, to do the work of the hooks that follow.
if (argv[0] === "hook" && argv[1] === "--resident") {
  const { serveHooks } = await import("../core/resident/serve");
  await serveHooks(argv[2] ?? "", argv[3] ?? "", (await import("./shared/run-hook")).runForHook);
  process.exit(0);
}
// Nor are these. They record the hooks that came while another process held the lock.
if (argv[0] === "hook" && (argv[1] === "--await-lock" || argv[1] === "--record-spool")) {
  const { runDrain } = await import("./shared/run-drain");
  process.exit(await runDrain(argv[1] === "--await-lock", argv[2] ?? ""));
}
// Nor is this. It clears up after a `send` that has crashed, which closes its standard input.
if (argv[0] === "hook" && argv[1] === "--outlive") {
  await Bun.stdin.bytes();
  argv.splice(0, 2, "wait", "--session");
}
// An installed hook, such as `mendcode hook claude`, skips the catalogue and the argument parser.
if (argv[0] === "hook" && argv.length > 1 && !argv.some((word) => ["-h", "--help", "-C"].includes(word))) {
  const options = {
    agent: argv[1] ?? "",
    announcesCalls: argv.includes("--before-calls"),
    isGlobal: argv.includes("--global"),
  };
  const result = await (await import("../core/resident/hand-over")).handOver(options);
  if (result.is === "unfinished") await (await import("./shared/run-hook")).runHook(options, result);
  else if (result.output) (await import("./terminal/ui")).writeAll(1, Buffer.from(result.output));
  process.exit(0);
}
const { dispatch } = await import("./dispatch");
process.exit(await dispatch(argv));

export {};
