export type Handler = (...values: never[]) => unknown;

export const drawnTopic = (topic: string) => `drawn ${topic}`;

/** The page's handlers, by topic. One that throws stops neither the others nor the client. */
export class Handlers {
  readonly #byTopic = new Map<string, Handler[]>();

  /** Set from the end of a session until the next begins. */
  muted = false;

  constructor(readonly report: (error: unknown) => void) {}

  add(topic: string, handler: Handler): () => void {
    // Lists are replaced, not edited, so that a handler may add or remove one.
    this.#byTopic.set(topic, [...(this.#byTopic.get(topic) ?? []), handler]);
    return () => {
      this.#byTopic.set(topic, this.#byTopic.get(topic)?.filter((other) => other !== handler) ?? []);
    };
  }

  has(topic: string): boolean {
    return Boolean(this.#byTopic.get(topic)?.length);
  }

  emit(topic: string, ...values: unknown[]): void {
    for (const handler of (this.muted ? null : this.#byTopic.get(topic)) ?? []) {
      this.guard(() => handler(...(values as never[])));
    }
  }

  guard(action: () => unknown): void {
    try {
      const result = action();
      if (result instanceof Promise) result.catch(this.report);
    } catch (error) {
      this.report(error);
    }
  }
}
