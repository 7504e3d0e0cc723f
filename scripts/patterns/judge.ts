import { check, type Parameters } from 'recheck';
import { alternativesOf } from './alternatives.ts';
import type { Pattern } from './find.ts';

/** Limits are counted in steps, not seconds, so that a busy machine reaches the same verdict. */
const SETTINGS: Parameters = {
  // Only so that a pattern too tangled to check fails rather than hangs.
  timeout: 120_000,
  attackTimeout: null,
  incubationTimeout: null,
  seedingTimeout: null,
  randomSeed: 1,
  // A pattern fails at 250 steps for each character of a text as long as Slack's longest message.
  maxAttackStringSize: 40_000,
  attackLimit: 10_000_000,
  // A small automaton gives a proof at once. A large one takes seconds, so the fuzzer searches those patterns instead.
  maxNFASize: 3000,
  maxPatternSize: 100,
  maxIteration: 4,
};

/** Why the pattern may take more than linear time, or nothing if it does not. */
export async function faultIn({ source, flags }: Pick<Pattern, 'source' | 'flags'>): Promise<string | undefined> {
  // With nothing that repeats, the work at each place in the text is fixed.
  if (!/[*+{]/.test(source)) return undefined;
  const result = await check(source, flags, SETTINGS);
  if (result.status === 'safe') {
    // The fuzzer can overlook one slow alternative among many, so each is checked by itself too.
    const parts = result.checker === 'fuzz' ? alternativesOf(source) : [];
    for (const part of parts.length > 1 ? parts : []) {
      const fault = await faultIn({ source: part, flags });
      if (fault) return fault;
    }
    return undefined;
  }
  return result.status === 'vulnerable'
    ? `${result.complexity.summary}, on ${result.attack.pattern}`
    : `could not be checked (${result.error.kind})`;
}
