/** A failure whose message tells the person what to do next. It needs no stack trace. */
export class Refusal extends Error {}

export async function reportingRefusals(work: () => Promise<void>): Promise<void> {
  try {
    await work();
  } catch (error) {
    if (!(error instanceof Refusal)) throw error;
    console.error(`error: ${error.message}`);
    process.exitCode = 1;
  }
}
