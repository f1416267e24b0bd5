/** A model server on loopback that answers from a script. Each API has a subclass. */
export abstract class ScriptedServer<Step> {
  protected readonly scripts = new Map<string, Step[]>();
  private readonly server = Bun.serve({
    hostname: "127.0.0.1",
    port: 0,
    idleTimeout: 0,
    fetch: (request) => this.answer(request),
  });
  readonly url = this.server.url.origin;
  /** Whose key the requests count as carrying. */
  account = "first";
  /** Why requests broke a vendor's rule. An agent may retry in another form, and so hide the refusal from its user. */
  readonly refusals: string[] = [];

  /** Answers a prompt that contains `text` with these steps, one a request, and after them with "Done.". */
  script(text: string, ...steps: Step[]): void {
    this.scripts.set(text, steps);
  }

  [Symbol.dispose](): void {
    this.server.stop(true);
  }

  /** The API's answer to a request with this fault. */
  protected refusal(fault: string | undefined): { status: number; message: string } | undefined {
    if (!fault) return undefined;
    this.refusals.push(fault);
    return { status: 400, message: fault };
  }

  protected abstract answer(request: Request): Promise<Response>;
}
