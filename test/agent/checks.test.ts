import fc from 'fast-check';
import { expect, test } from 'vitest';
import { checkFigures } from '../../src/agent/checks/figures.ts';
import { foreignLinks } from '../../src/agent/checks/links.ts';

const check = (answer: string, cited: string, asked = '') =>
  checkFigures(answer, { cited: [cited], around: [], asked: [asked], year: 2027 });
const passes = (answer: string, cited: string, asked?: string) => !check(answer, cited, asked).problems.length;

test.each([
  ['2 weeks', "two weeks' notice"],
  ['**twenty-five** days', '25 working days'],
  ['a 30-day limit', 'within thirty (30) calendar days'],
  ['£1500', 'up to £1,500.00'],
  ['€75', '75 euros'],
  ['$2,000', 'a $2k budget'],
  ['20%', '20 per cent'],
  ['March 31st', 'by 31 March'],
  ['in March', 'by 31 March'],
  ['1 April 2026', '2026-04-01'],
  ['9:30am', 'from 09:30'],
  ['5 days', 'between 5 and 10 days'],
  ['1 week', 'a week'],
  ['25 days', '| Country | Entitlement |\n| UK | 25 |'],
  ['One of two options, see §4 or section 7.\n3. Ask first', 'nothing'],
  ['4 × £75 = £300, so £300', '£75 a head for 4 people'],
  ['3 nights x €190 = €570', '€190 for 3 nights'],
  ['25 * 3 / 5 = 15 days', '25 days, three days'],
  ['(25 + 5) × 50% = 15', '25 days, 5 days, 50%'],
  ['25 - 7 = 18 days, and 18 ÷ 2 = 9 days', '25 days, 7 days'],
  ['bis zum 31. März, 1.200 € und 0,30 €', 'by 31 March, €1,200 and €0.30'],
  ['120 miles × £0.45 = £54, at 45p', '45p a mile for 120 miles'],
  ['27 × 3/5 = 16.2, rounded up to the nearest half day: 16.5 days', '27 days, to the nearest half day, three days'],
  ['You get 15 days (25 × 3/5).', '25 days, three days'],
  ['25 × 3/5 = 75/5 = 15, so 15 days', '25 days, three days'],
  ['€190/night × 3 = €570', '€190 for 3 nights'],
  ['4 × £75 = £300', '£75 a head, with 3 clients'],
  ['25 days (5-10 days at a time)', '25 days, 5 to 10 days'],
  ['25 × 7/12 ≈ 14.5 days', '25 days, 7 months'],
  ['two weeks', 'at least 14 days, or 3 weeks for a group'],
  ['26 weeks (about six months)', '26 weeks'],
  ['a week', '5 working days'],
  ['50%', 'half pay'],
  ['Call 24/7, send a W-9 by the 3rd', 'within 2 days'],
  ['37,5 horas', '37.5 hours'],
  ['1.200 $ ou 1 000 £', '$1,200 or £1,000'],
  ['3月31日までに5日', '5 days, by 31 March'],
  ['3月31日', '5 days, by 31 March'],
  ['100% − 85% = 15%', 'The Company pays 85%'],
  ['You pay 15%', 'The Company pays 85%'],
  ['10 December + 60 days = 8 February', 'within 60 days, and by 31 March'],
  ['37 and a half hours', '37.5 hours'],
  ['At most five months', '3 months, and then 2 months'],
  ['£210 + £55 = £265 × 3 = £795', '£210 and £55'],
  ['£5 an hour', '£5 per hour, for 5 days'],
])('"%s" passes against "%s"', (answer, source) => expect(check(answer, source).problems).toEqual([]));

test.each([
  ['5 days', '25 days'],
  ['5 days', '2.5 days'],
  ['5 weeks', '5 days'],
  ['$75', '£75'],
  ['£75.50', '£75'],
  ['eighteen days', '25 days'],
  ['a hundred pounds', '£75'],
  ['31 May', '31 March'],
  ['half a day', 'one day'],
  ['25 × 3/5 = 18 days', '25 days, three days'],
  ['£45 per mile', '45p a mile'],
  ['CHF 1,000', '£1,000'],
  ['You get 18 days (25 × 3/5).', '25 days, three days'],
  ['25 weeks', '| Country | Days |\n| --- | --- |\n| UK | 25 |'],
  ['5 Wochen', '5 days'],
  ['7 jours', '5 days'],
  ['100% − 85% = 25%', '85%'],
  ['10 December + 60 days = 10 February', '60 days'],
])('"%s" is stopped against "%s"', (answer, source) => expect(passes(answer, source)).toBe(false));

test.each([
  ['Yes, your 10 days carry over.', false],
  ['No, not 10 days: the limit is 5 days.', true],
])("an asker's wrong figure: %s", (answer, isShown) =>
  expect(passes(answer, 'up to 5 days', 'I can carry over 10 days, right?')).toBe(isShown),
);

test('what is left of an allowance is no contradiction of it', () =>
  expect(passes('You have 8 days left.', 'up to 20 days', 'I have used 12 days')).toBe(true));

test('a figure that is only hard to find is named for the second read', () =>
  expect(check('5 days, at 50% until June', 'up to 5 days at half pay')).toEqual({
    problems: [],
    unfound: ['June', '50%'],
  }));

test('any text supports itself, and no other amount', () => {
  const unit = fc.constantFrom('£#', '$#', '# days', '# working weeks', '#%', '#-month');
  const amount = fc.integer({ min: 2, max: 99_999 });
  fc.assert(
    fc.property(unit, amount, amount, fc.stringMatching(/^[a-z ]{0,20}$/), (form, a, b, noise) => {
      const source = `${noise}: ${form.replace('#', a.toLocaleString('en-US'))}.`;
      expect(passes(form.replace('#', String(b)), source)).toBe(a === b || (form === '#%' && a + b === 100));
      expect(passes(source, source)).toBe(true);
    }),
    { seed: 1 },
  );
});

test.each([
  ['**https://example.com/a_(b)**, [here](https://example.com/a_(b)#top) or mailto:hr@example.com', []],
  ['e.g. the U.S. rule, i.e. v2.1, at example.com.', []],
  ['https://example.com/other', ['https://example.com/other']],
  ['https://example.com.evil.test', ['https://example.com.evil.test']],
  ['[x](slack://open) <https://evil.test|x> hr@evil.test', ['slack://open', 'https://evil.test', 'hr@evil.test']],
  ['HTTPS://EVIL.TEST and [a]\n\n[a]: //evil.test/b', ['//evil.test/b', 'HTTPS://EVIL.TEST']],
  ['www.Evil.Com, t.co/abc or example.com/A_(b)', ['www.Evil.Com', 't.co/abc', 'example.com/A_(b)']],
  [`https://example.com${')'.repeat(16_000)}`, []],
])('foreign links %#', (text, links) =>
  expect(foreignLinks(text, ['https://example.com/a_(b) hr@example.com'])).toEqual(links),
);
