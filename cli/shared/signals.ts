/** From here on a signal cancels the work, and does not end this process before that is recorded. */
export function cancelOnSignals(): AbortController {
  const cancelling = new AbortController();
  for (const signal of ["SIGINT", "SIGTERM", "SIGHUP"]) process.on(signal, () => cancelling.abort());
  return cancelling;
}
