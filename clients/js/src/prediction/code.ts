import type { Predicted } from "../api";
import { UsageError } from "../errors";
import type { Catalog, Layout } from "../replication/layout";
import type { Fields } from "../schema/containers";

export type Code = Predicted<unknown, Fields>;

const PREDICTORS: unknown[] = ["owner", "everyone", "nobody"];

/** What the page has given to `client.predict`. It outlives a restart of the server. */
export class Codebook {
  /** It rises with each change. */
  revision = 0;
  readonly #byName = new Map<string, Code>();
  #byLayout = new WeakMap<Layout, Code | null>();
  readonly #missed = new Set<string>();

  add(name: string, code: Code): void {
    this.#byName.set(name, { ...this.#byName.get(name), ...code });
    this.#byLayout = new WeakMap();
    this.revision++;
  }

  /** A class inherits each function, as it does in Python. Null if the page has named none of its lineage. */
  of(layout: Layout): Code | null {
    if (!this.#byLayout.has(layout)) {
      const found = layout.lineage.flatMap((name) => this.#byName.get(name) ?? []).reverse();
      this.#byLayout.set(layout, found.length ? Object.assign({}, ...found) : null);
    }
    return this.#byLayout.get(layout) ?? null;
  }

  warnOfMissing({ name, controls }: Layout): void {
    if (this.#missed.has(name)) return;
    this.#missed.add(name);
    console.warn(
      `tickwire: the server expects this client to predict ${name}, so it does not rewind it for hits. It is drawn in ` +
        `the past until you call client.predict("${name}", { ${controls ? "simulate" : "step"} }); or declare the ` +
        `class with predicted_by="nobody".`,
    );
  }
}

/** From what `client.predict` takes. */
export function codeFrom(given: unknown): Code {
  if (typeof given === "function") return { simulate: given as Code["simulate"] };
  if (typeof given !== "object" || !given) throw new UsageError("predict takes a function, or { simulate, step }");
  const entries = Object.entries(given).filter(([, value]) => value !== undefined);
  for (const [key, value] of entries) {
    if (key === "simulate" || key === "step") {
      if (typeof value !== "function") throw new UsageError(`${key} must be a function`);
    } else if (key !== "predictedBy") {
      throw new UsageError(`predict has no option ${key}; it has simulate, step, predictedBy`);
    } else if (!PREDICTORS.includes(value)) {
      throw new UsageError(`predictedBy is one of ${PREDICTORS.join(", ")}, not ${value}`);
    }
  }
  return Object.fromEntries(entries);
}

export function checkCode(catalog: Catalog, name: string, { simulate }: Code): void {
  const family = catalog.under(name);
  if (simulate && !family.some(({ controls }) => controls)) throw new UsageError(`${name} has no simulate method`);
  if (!simulate && !family.some(({ predicted }) => predicted.length)) {
    throw new UsageError(`${name} has no field with predicted=True, so nothing of it runs ahead`);
  }
}
