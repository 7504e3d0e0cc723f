import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterAll, describe, expect, test } from 'vitest';
import { checkFigures } from '../../src/agent/checks/figures.ts';
import { foreignLinks } from '../../src/agent/checks/links.ts';
import { readCaseFiles } from '../../src/evals/cases/files.ts';
import { matcherFor } from '../../src/evals/grading/match.ts';
import { scoreShortAnswer } from '../../src/evals/grading/short-answer.ts';
import { formForRun, withoutAddress } from '../../src/feedback/approved/drafts.ts';
import { differsByRules } from '../../src/feedback/recalls/differences.ts';
import { formForGoodAnswer, inGeneralTerms } from '../../src/feedback/suggest.ts';
import { supportFor } from '../../src/feedback/support.ts';
import { reservedPlaces } from '../../src/policies/search/reserved.ts';
import { phraseOf } from '../../src/policies/search/terms.ts';
import { excerptsOf, withoutTables } from '../../src/policies/sentences.ts';
import { COMMON_WORKER_TYPES } from '../../src/policies/worker-types.ts';
import { asTyped } from '../../src/slack/events/text.ts';
import type { People } from '../../src/slack/people.ts';
import { escapeText, safeMarkdown, splitText } from '../../src/slack/views/text.ts';
import { readingsOfDate } from '../../src/support/dates.ts';
import { InputError } from '../../src/support/errors.ts';
import { ASKED_DIRECTLY } from '../../src/understanding/reading.ts';
import { readByRules } from '../../src/understanding/rules/read.ts';
import { turnMeantBy } from '../../src/understanding/rules/reply-cues.ts';
import { folder, open } from '../harness.ts';
import { expectLinear, expectLinearOn, repeated } from './repetition.ts';

const piecesOf = (list: string) => list.split('¦');

const MESSAGE = piecesOf(
  " ¦\n¦@¦a¦A¦1¦№ ¦w№ ¦.¦?¦,¦-¦:¦(¦'¦é¦👍¦smil¦thank you ¦ok, ¦no ¦not ¦wrong ¦I am ¦in Berlin ¦contractor ¦ing¦ha¦I meant ¦my manager Ann ¦a.b¦Dr. ",
);
const MARKUP = piecesOf(' ¦\n¦@¦a¦a.¦-¦<¦>¦|¦&¦#¦!¦[¦]¦(¦)¦](¦[a.bc](¦]: ¦<@U№>¦https://¦/¦+¦\n| --- |\n¦\n|a|');
const FIGURES = piecesOf(
  ' ¦\n¦a¦1¦№ ¦№ days ¦.¦,¦,000¦-¦£¦%¦(¦)¦§¦](¦[¦|¦ × ¦+¦ = ¦x¦one ¦hundred ¦up to ¦1 May ¦1:¦№ + 1 = № ¦№ × 1 = № ¦per ',
);

describe('long, repetitive text takes linear time', () => {
  test('as a message, and as the turn before it', () =>
    expectLinearOn(
      MESSAGE,
      (text) => {
        const turn = { question: text.slice(-text.length / 10), answer: `${text.slice(0, text.length / 4)}.` };
        readByRules({ ...ASKED_DIRECTLY, text, earlier: [turn] }, COMMON_WORKER_TYPES);
      },
      { mixtures: 20 },
    ));

  test('as a reply in a thread', () =>
    expectLinearOn(MESSAGE, (text) =>
      turnMeantBy(text, [
        { question: text, answer: '' },
        { question: '', answer: text },
      ]),
    ));

  test('as a rule that has been edited, or a reply to be approved', () =>
    expectLinearOn(MESSAGE, (text) => [differsByRules(text, `${text} and more`), withoutAddress(text, 'Ann')]));

  test('as a question in parts', () => {
    const vocabulary = { glossaries: [], rarity: () => 1, repair: () => undefined };
    return expectLinearOn(piecesOf(' ¦?¦and ¦how ¦also ¦w№ ¦,'), (text) =>
      reservedPlaces([{ text, weight: 1 }], vocabulary, () => []),
    );
  });

  test('as a question to search for, or to make a case of', () =>
    expectLinearOn(MESSAGE, (question) => [phraseOf(question), inGeneralTerms({ question, history: [] })]));

  test('in an answer and a correction that a case is suggested from', async () => {
    const { ask, bot, viewer } = await open(folder());
    const { run } = await ask('How much leave can I carry over?');
    const shelf = bot.library.shelf(viewer, '2027-01-01');
    const suggest = (text: string) => {
      const citations = run.text.answer.citations.map((citation) => ({ ...citation, quote: text }));
      const long = { ...run.text, question: text, answer: { ...run.text.answer, text, citations } };
      return [formForGoodAnswer(long), supportFor(shelf, long, text), formForRun(shelf, { ...run, text: long }, [])];
    };
    await expectLinearOn(piecesOf(' ¦@¦.¦:¦|¦-¦leave ¦w№ ¦№ days ¦A. '), suggest, { mixtures: 10 });
  });

  test('from Slack', () => {
    const people = { identity: { userId: 'UBOT' }, person: async () => ({ name: 'Ana' }) } as unknown as People;
    return expectLinearOn(MARKUP, (text) => asTyped(people, text));
  });

  test('on its way to Slack', () =>
    expectLinearOn(
      MARKUP,
      (text) => [escapeText(text), splitText(safeMarkdown(text), 3000), withoutTables(text), excerptsOf(text)],
      { mixtures: 200 },
    ));

  test('in the check of links', () => expectLinearOn(MARKUP, (text) => foreignLinks(text, [text]), { mixtures: 200 }));

  test('in the check of figures and sums', () =>
    expectLinearOn(FIGURES, (text) => [
      checkFigures(text, { cited: [text], around: [], asked: [text], year: 2027 }),
      readingsOfDate(text),
    ]));

  test('in an answer that is graded, and in the phrase looked for', () =>
    expectLinearOn(FIGURES, (text) => {
      const says = matcherFor(text);
      return [says(`${text.slice(50, 250)}z`), says(`${text}z`), scoreShortAnswer(text, `z ${text}`)];
    }));
});

test('a run of thanks is small talk, however long', () => {
  const earlier = [{ question: 'How much leave do I get?', answer: '25 days.' }];
  const text = `${'thank you '.repeat(3999)}again`;
  expect(readByRules({ ...ASKED_DIRECTLY, text, earlier }, []).intent).toBe('small_talk');
});

test('a phrase with a run of hyphens is looked for in one way, not in every way', () => {
  const says = matcherFor(`a${'-'.repeat(40)}b`);
  expect([says(`a${'-'.repeat(80)}b`), says(`a${'-'.repeat(80)}c`)]).toEqual([true, false]);
});

test('a long header is not repeated in full for each row of a table in a reply', () => {
  const table = `| ${'word '.repeat(4000)} |\n| --- |\n${'| a |\n'.repeat(3000)}`;
  expect(withoutTables(table).length).toBeLessThan(20 * table.length);
});

test('a link whose real host lies beyond a long user name loses its label', () => {
  expect(safeMarkdown(`[hr.example](https://hr.example:${'a'.repeat(5000)}@other.example)`)).not.toContain(
    '[hr.example]',
  );
});

describe('a case file takes linear time', () => {
  const dir = mkdtempSync(join(tmpdir(), 'policybot-'));
  afterAll(() => rmSync(dir, { recursive: true }));

  async function read(name: string, text: string) {
    writeFileSync(join(dir, name), text);
    await readCaseFiles([join(dir, name)]).catch((error) => expect(error).toBeInstanceOf(InputError));
  }

  test.each([
    ['a.jsonl', '{"id":"a",', ' ¦\n¦"¦,¦{¦[¦:¦\\¦"rubric":¦"must_№":1,¦"k№":1,¦{"id":"№","q":"№","rubric":"a"}\n'],
    ['a.csv', 'id,q,rubric', ' ¦\n¦"¦,¦;¦|¦id¦,c№¦\n№,№,a¦ OR '],
    ['a.yml', '', ' ¦\n¦"¦,¦- ¦: ¦#¦---\n¦k№: a\n¦- {id: №, q: №, rubric: a}\n'],
  ])('%s', (name, opening, alphabet) =>
    expectLinearOn(piecesOf(alphabet), (text) => read(name, opening + text), { length: 60_000, mixtures: 10 }),
  );

  test.each([
    ['many keys', 'a.yml', (size: number) => repeated('k№: a\n', size)],
    [
      'many aliases',
      'a.yml',
      (size: number) => `- {id: a, q: a, rubric: &r a}\n${repeated('- {id: №, q: №, rubric: *r}\n', size)}`,
    ],
    [
      'many columns and rows',
      'a.csv',
      (size: number) => `id${repeated(',c№', size / 10)}\n${repeated('№\n', size / 10)}`,
    ],
  ])('with %s', (label, name, make) => expectLinear((size) => read(name, make(size)), 200_000, label));
});
