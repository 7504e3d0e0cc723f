import { groupBy, once, unique } from '../support/lists.ts';
import { nameKey, namesOf } from './paths.ts';
import { appliesTo, coversAll } from './scope.ts';
import type { PolicyDocument, Subject } from './types.ts';

const hasStarted = ({ effective }: PolicyDocument, day: string) => !effective || effective <= day;

/** Which documents replace which: those that name another in `supersedes`, and later versions under the same id. */
export class Versions {
  readonly #successors = new Map<PolicyDocument, PolicyDocument[]>();
  /** Names in `supersedes` that match no document. */
  readonly unknown: { id: string; name: string }[] = [];

  /** Withheld documents belong here too: an old rule must not come back because its successor is broken. */
  constructor(documents: PolicyDocument[]) {
    const byName = once(() =>
      groupBy(
        documents.flatMap((document) => unique(namesOf(document)).map((name) => ({ name, document }))),
        ({ name }) => name,
      ),
    );
    const byId = groupBy(documents, ({ id }) => id);
    for (const newer of documents) {
      const olderOnes = newer.supersedes.flatMap((name) => {
        const found = (byName().get(nameKey(name)) ?? []).map(({ document }) => document);
        if (!found.length) this.unknown.push({ id: newer.id, name });
        return found.filter(({ id }) => id !== newer.id);
      });
      const earlierVersions = newer.effective
        ? (byId.get(newer.id) ?? []).filter(({ effective = '' }) => effective < (newer.effective ?? ''))
        : [];
      for (const older of [...olderOnes, ...earlierVersions])
        this.#successors.set(older, [...this.successorsOf(older), newer]);
    }
  }

  successorsOf(document: PolicyDocument): PolicyDocument[] {
    return this.#successors.get(document) ?? [];
  }

  /** For anyone at all. */
  isInForce(document: PolicyDocument, day: string): boolean {
    if (!hasStarted(document, day) || (document.expires && document.expires < day)) return false;
    return !this.#successors.get(document)?.some((newer) => hasStarted(newer, day) && coversAll(newer, document));
  }

  /** A successor for one country or worker type leaves the old document standing for people known to be others. */
  isReplacedFor(subject: Subject, document: PolicyDocument, day: string): boolean {
    return !!this.#successors.get(document)?.some((newer) => hasStarted(newer, day) && appliesTo(subject, newer));
  }
}
