const SIGNALS = ["SIGINT", "SIGTERM", "SIGHUP"];

/** Until the result is disposed of, a signal cancels the work, and does not end this process before that is recorded. */
export function cancelOnSignals(): AbortController & Disposable {
  const cancelling = new AbortController();
  const cancel = () => cancelling.abort();
  for (const signal of SIGNALS) process.on(signal, cancel);
  return Object.assign(cancelling, {
    [Symbol.dispose]() {
      for (const signal of SIGNALS) process.off(signal, cancel);
    },
  });
}
