import { fingerprint } from '../../support/ids.ts';
import type { DocumentSource, ParsedFile } from '../sources/source.ts';
import { APPROVED_SOURCE } from '../sources/source.ts';
import type { PublishedAnswer } from './answers.ts';
import { publishedAnswerSchema } from './answers.ts';

/** An approved answer as a document of one passage. Its words are never parsed, so none can be taken for metadata. */
export function asDocument(answer: PublishedAnswer): ParsedFile {
  const {
    answer: text,
    question,
    wordings,
    approvedOn,
    replaces,
    isContested,
    ...scope
  } = publishedAnswerSchema.parse(answer);
  const hash = fingerprint(JSON.stringify([question, wordings, text, scope, replaces, isContested]));
  const approved = { on: approvedOn, wordings, replaces, isContested };
  return {
    document: { ...scope, path: scope.id, title: question, supersedes: [], hash, content: hash, approved },
    passages: [{ section: question, text, links: [] }],
  };
}

/** The answers that are in use, for the index. */
export function approvedSource(inUse: () => PublishedAnswer[]): DocumentSource {
  let listed = new Map<string, PublishedAnswer>();
  return {
    name: APPROVED_SOURCE,
    async list() {
      const answers = inUse().sort((a, b) => (a.id < b.id ? -1 : 1));
      listed = new Map(answers.map((answer) => [answer.id, answer]));
      const entries = answers.map((answer) => {
        const stamp = asDocument(answer).document.hash + answer.approvedOn;
        return { path: answer.id, size: answer.answer.length, stamp, changedAt: 0 };
      });
      const metadata = { stamp: '', changedAt: 0, load: async () => ({ layersFor: () => [], strays: [] }) };
      return { entries, skipped: [], metadata };
    },
    read: async (id) => asDocument(publishedAnswerSchema.parse(listed.get(id))),
  };
}
