import type { Codebook } from "./code";

/** What the page decides. */
export interface Choices {
  readonly predicting: boolean;
  readonly interpolating: boolean;
  readonly codebook: Codebook;
  readonly maxRewindS: number;
}
