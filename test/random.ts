/** The Park–Miller generator: the same numbers in [0, 1) for the same seed. */
export function seeded(seed: number): () => number {
  let state = (seed * 7919 + 104_729) % 2_147_483_647;
  return () => {
    state = (state * 48_271) % 2_147_483_647;
    return state / 2_147_483_647;
  };
}
