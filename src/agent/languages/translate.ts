import * as z from 'zod';
import type { Claude } from '../../claude/client.ts';
import type { Trace } from '../../traces/trace.ts';
import { linksIn } from '../checks/links.ts';
import { type Phrasebook, PLACEHOLDER } from './phrasebook.ts';
import { PHRASES, type PhraseName } from './phrases.ts';

const TIMEOUT_MS = 20_000;
const MAX_TOKENS = 8000;

const PROMPT =
  'Translate the phrases of a workplace chat bot into the language with the given ISO 639 code, in the same order. Be warm and plain. Keep every {placeholder}, number and emoji exactly as it is.';

const translationSchema = z.object({ translations: z.array(z.string()) });

/** A translation may reword a phrase, but not drop a route or a number, or add a link. */
export function isFaithful(name: PhraseName, translation: string): boolean {
  const fixedParts = (text: string) =>
    [...(text.match(PLACEHOLDER) ?? []), ...(text.match(/\d+/g) ?? [])].sort().join();
  return !!translation.trim() && fixedParts(translation) === fixedParts(PHRASES[name]) && !linksIn(translation).length;
}

/** Has the small model translate the phrases that a phrasebook lacks. The request holds nobody's words. */
export async function translateMissing(
  phrasebook: Phrasebook,
  wanted: PhraseName[],
  { claude, model, trace }: { claude: Claude; model: string; trace: Trace },
): Promise<void> {
  const missing = wanted.filter((name) => phrasebook.lacks(name));
  if (!missing.length) return;
  const input = { language: phrasebook.language, phrases: missing.map((name) => PHRASES[name]) };
  const result = await trace.fillIn(
    { claude, model, kind: 'task', tool: 'model.translate', timeoutMs: TIMEOUT_MS, retries: 0 },
    { system: PROMPT, input, schema: translationSchema, maxTokens: MAX_TOKENS },
  );
  if (!result.ok || result.value.translations.length !== missing.length) return;
  for (const [index, name] of missing.entries()) {
    const translation = result.value.translations[index] ?? '';
    // Settling for English keeps one stubborn phrase from costing a call on every question.
    phrasebook.learn(name, isFaithful(name, translation) ? translation : PHRASES[name]);
  }
}
