import type { Element } from '../markup.ts';
import { child, indexBy, setting } from './archive.ts';

/** Formatting elements from the most specific to the least. The first that has a setting decides it. */
export type Cascade = (Element | undefined)[];

export function inherited(cascade: Cascade, name: string): string | undefined {
  for (const properties of cascade) {
    const value = setting(properties, name);
    if (value !== undefined) return value;
  }
  return undefined;
}

/** Looks up a style, followed by those that it is based on. */
export function styleChains(part: Element | undefined): (id: string | undefined) => Element[] {
  const styles = indexBy(part, 'w:style', 'w:styleId');
  return (id) => {
    const chain: Element[] = [];
    // The bound also ends a circle of styles.
    for (let style = styles.get(id); style && chain.length < 20; style = styles.get(setting(style, 'w:basedOn'))) {
      chain.push(style);
    }
    return chain;
  };
}

export const propertiesOf = (owners: Cascade, name: string): Cascade => owners.map((owner) => child(owner, name));
