import { unique } from '../../support/lists.ts';
import type { People } from '../people.ts';

const NAMES_LOOKED_UP = 5;
const ENTITIES: Record<string, string> = { '&lt;': '<', '&gt;': '>', '&amp;': '&' };

export const colleaguesMentioned = (people: People, text: string): string[] =>
  unique([...text.matchAll(/<@(\w+)/g)].map(([, id = '']) => id)).filter((id) => id !== people.identity.userId);

/** A message as its author typed it, without the mention of the bot. */
export async function asTyped(people: People, text: string): Promise<string> {
  const names = new Map<string, string>();
  for (const id of colleaguesMentioned(people, text).slice(0, NAMES_LOOKED_UP)) {
    names.set(
      id,
      await people.person(id).then(
        ({ name }) => name,
        () => 'someone',
      ),
    );
  }
  const spell = (_: string, target: string, label?: string) => {
    const id = target.slice(1);
    if (target.startsWith('@')) return id === people.identity.userId ? '' : `@${label ?? names.get(id) ?? 'someone'}`;
    if (target.startsWith('#')) return `#${label || 'channel'}`;
    if (target.startsWith('!')) return label ?? `@${id}`;
    return !label ? target : target.endsWith(label) ? label : `${label} (${target})`;
  };
  return text
    .replace(/<([^<>|]+)(?:\|([^<>]*))?>/g, spell)
    .replace(/&(lt|gt|amp);/g, (entity) => ENTITIES[entity] ?? entity)
    .replace(/^[\s,:]+(?=\s)/, '')
    .trim();
}
