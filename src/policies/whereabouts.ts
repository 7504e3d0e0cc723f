import { groupBy, memoize, once } from '../support/lists.ts';
import { holdsRule } from './rules.ts';
import { phraseOf } from './search/terms.ts';
import type { IndexedDocument, Passage, PolicyDocument, Rule, Whereabouts } from './types.ts';
import type { Versions } from './versions.ts';

/** A shorter sentence turns up in unrelated documents. */
const SHORTEST_TELLING_RULE = 30;

interface Contents {
  served: IndexedDocument[];
  withheld: PolicyDocument[];
  versions: Versions;
  read(entry: IndexedDocument): Passage[];
  /** The documents that have these terms in a row. */
  withPhrase(phrase: string): IndexedDocument[];
}

/** Follows rules through new versions, moves and renames. It keeps what it reads, so make one for each job. */
export function ruleFinder({ served, withheld, versions, read, withPhrase }: Contents): (rule: Rule) => Whereabouts {
  const servedById = once(() => groupBy(served, ({ document }) => document.id));
  const passagesById = memoize(200, (id) => (servedById().get(id) ?? []).flatMap(read));

  function idsNow(rule: Rule): string[] {
    if (servedById().has(rule.doc) || withheld.some(({ id }) => id === rule.doc)) return [rule.doc];
    const isTelling = rule.text.length >= SHORTEST_TELLING_RULE;
    const moved = withPhrase(phraseOf(rule.text))
      .map(({ document }) => document)
      .filter(({ title, approved }) => !approved && (isTelling || title === rule.title));
    const renamed = served.map(({ document }) => document).filter(({ title }) => title === rule.title);
    return (moved.length ? moved : renamed.length === 1 ? renamed : []).map(({ id }) => id);
  }

  return (rule) => {
    const ids = new Set(idsNow(rule));
    const versionsOf = (id: string) => [
      ...(servedById().get(id) ?? []).map(({ document }) => document),
      ...withheld.filter((document) => document.id === id),
    ];
    for (const id of ids)
      for (const newer of versionsOf(id).flatMap((document) => versions.successorsOf(document))) ids.add(newer.id);
    const passages = [...ids].flatMap(passagesById);
    return {
      passages,
      holders: passages.filter((passage) => holdsRule(passage, rule)),
      withheld: withheld.filter(({ id }) => ids.has(id)),
    };
  };
}
