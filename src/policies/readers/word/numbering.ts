import type { Element } from '../markup.ts';
import { numeral, tidy } from '../plain.ts';
import { child, indexBy, setting } from './archive.ts';

const NUMERAL_STYLES: Record<string, string> = { lowerLetter: 'a', upperLetter: 'A', lowerRoman: 'i', upperRoman: 'I' };

/**
 * Word stores no numbers, only how to count. The function returned gives the label ("4.2", "(a)", "-") of each
 * numbered paragraph, and must be called on them in order.
 */
export function numberer(part: Element | undefined): (listId: string | undefined, depth: number) => string {
  const lists = indexBy(part, 'w:num', 'w:numId');
  const definitions = indexBy(part, 'w:abstractNum', 'w:abstractNumId');
  const counters = new Map<Element, number[]>();
  const restarted = new Set<Element>();
  const levelsIn = (owners: Map<unknown, Element>, name: string) =>
    new Map(Array.from(owners.values(), (owner) => [owner, indexBy(owner, name, 'w:ilvl')]));
  const allOverrides = levelsIn(lists, 'w:lvlOverride');
  const allLevels = levelsIn(definitions, 'w:lvl');

  return (listId, depth) => {
    const list = lists.get(listId);
    const definition = definitions.get(setting(list, 'w:abstractNumId'));
    const overrides = list && allOverrides.get(list);
    const levels = definition && allLevels.get(definition);
    if (!definition || !overrides || !levels || !(depth >= 0 && depth < 9)) return '';
    const levelAt = (at: number) => child(overrides.get(`${at}`), 'w:lvl') ?? levels.get(`${at}`);
    const startAt = (at: number) =>
      Number(setting(overrides.get(`${at}`), 'w:startOverride') ?? setting(levelAt(at), 'w:start') ?? 1);

    // Lists that share a definition count on from each other, unless one says where it starts.
    const previous = counters.get(definition) ?? [];
    const override = overrides.get(`${depth}`);
    const restarts = override && child(override, 'w:startOverride') && !restarted.has(override);
    if (restarts) restarted.add(override);
    const counts = Array.from({ length: depth + 1 }, (_, at) => previous[at] ?? startAt(at));
    counts[depth] = restarts ? startAt(depth) : (previous[depth] ?? startAt(depth) - 1) + 1;
    counters.set(definition, counts);

    const formatAt = (at: number) => setting(levelAt(at), 'w:numFmt') ?? '';
    if (!levelAt(depth)) return '-';
    const label = (setting(levelAt(depth), 'w:lvlText') ?? '').replace(/%(\d)/g, (_, n) => {
      const style = child(levelAt(depth), 'w:isLgl') ? '1' : NUMERAL_STYLES[formatAt(n - 1)];
      return formatAt(n - 1) === 'none' ? '' : numeral(counts[n - 1] ?? 1, style);
    });
    return tidy(label) && formatAt(depth) === 'bullet' ? '-' : tidy(label);
  };
}
