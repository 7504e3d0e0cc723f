import { type Figure, figuresIn, MONTH, normaliseFigures } from '../../support/figures.ts';

const OPERATOR = '[-+−–×x*/÷]';
const OPERAND = `\\({0,3}[£$€]?\\d{1,12}(?:\\.\\d+)?%?(?: (?!x )[a-z]+){0,3}\\){0,3}`;
const SUM = `${OPERAND}(?: ?${OPERATOR} ?${OPERAND}){1,8}`;
const EQUATION = new RegExp(`(?<![\\d.:])(${SUM}) ?([=≈]) ?(?:about )?[£$€]?(\\d+(?:\\.\\d+)?%?)`, 'gi');
const RESULT_THEN_SUM = new RegExp(
  `(?<![\\d.])([£$€]?\\d+(?:\\.\\d+)?(?: [a-z]+){0,2}) \\((?=[^()]*[×x*÷+])(${SUM})\\)(?! ?[=≈×x*/÷+-])`,
  'gi',
);
/** In "a + b = c × 3 = d" the sides are steps, so only the last is an equation. */
const MIDDLE_OF_CHAIN = new RegExp(`= ?(?=${SUM} ?[=≈])`, 'gi');
const TOKEN = new RegExp(`\\d+(?:\\.\\d+)?%?|[()]|(?<![a-z])${OPERATOR}(?![a-z])`, 'gi');

const DATE = `(?:\\d\\d?(?:st|nd|rd|th)? ${MONTH}|${MONTH} \\d\\d?(?:st|nd|rd|th)?)(?:,? \\d{4})?`;
const DATE_SUM = new RegExp(`\\b(${DATE}) ?([-+−–]) ?(\\d{1,4}) ((?:[a-z]+ )?)(day|week|month)s? ?= ?(${DATE})`, 'g');

const numberOf = (token: string) => Number.parseFloat(token) / (token.endsWith('%') ? 100 : 1);

function evaluate(tokens: string[]): number {
  const factor = (): number => {
    const token = tokens.shift() ?? '';
    if (token !== '(') return numberOf(token);
    const value = total();
    tokens.shift();
    return value;
  };
  const product = () => {
    let value = factor();
    while (/[×x*/÷]/i.test(tokens[0] ?? ''))
      value = /[/÷]/.test(tokens.shift() ?? '') ? value / factor() : value * factor();
    return value;
  };
  const total = () => {
    let value = product();
    while (/[-+−–]/.test(tokens[0] ?? '')) value = tokens.shift() === '+' ? value + product() : value - product();
    return value;
  };
  return total();
}

/** The usual ways to show a sum, all as "a × b = c". */
const asEquations = (text: string) =>
  normaliseFigures(text.replace(/(?<=[\d)a-z]) \* (?=[\d(£$€])|(?<=\d)\*(?=\d)/g, ' × '), () => true)
    .replace(/(?<=\d)\/(?=[a-z]{2})/gi, ' per ')
    .replace(RESULT_THEN_SUM, '$2 = $1')
    .replace(MIDDLE_OF_CHAIN, '; ');

function dateOf(written: string, thisYear: number): Date {
  const [month = 1, day] = (figuresIn(written)[0]?.value ?? '').split('-').map(Number);
  return new Date(Date.UTC(Number(/\d{4}/.exec(written)?.[0] ?? thisYear), month - 1, day));
}

/** A sum with no year may be meant for this one or the next, and only one of them may have a 29 February. */
function isDateSumRight([, start = '', sign, amount, , unit, end = '']: string[], thisYear: number): boolean {
  const by = Number(amount) * (sign === '+' ? 1 : -1);
  return [thisYear - 1, thisYear, thisYear + 1].some((year) => {
    const date = dateOf(start, year);
    const day = date.getUTCDate();
    if (unit === 'month') date.setUTCMonth(date.getUTCMonth() + by);
    else date.setUTCDate(day + by * (unit === 'week' ? 7 : 1));
    // 31 January and a month is the end of February.
    if (unit === 'month' && date.getUTCDate() !== day) date.setUTCDate(0);
    return date.getTime() === dateOf(end, date.getUTCFullYear()).getTime();
  });
}

/** The sums in a text that do not add up, and its figures apart from the results of sums. */
export function checkSums(text: string, thisYear: number): { wrongSums: string[]; figures: Figure[] } {
  const wrongSums: string[] = [];
  const results: string[] = [];
  const rest = asEquations(text)
    .replace(DATE_SUM, (...parts: string[]) => {
      const [equation = '', start = '', , amount, kind = '', unit, end = ''] = parts;
      // Working days depend on a calendar that we do not have.
      if (/^(calendar )?$/.test(kind) && !isDateSumRight(parts, thisYear)) wrongSums.push(equation);
      results.push(...figuresIn(`${start}; ${end}`).map(({ value }) => value));
      return `${start}; ${amount} ${unit};`;
    })
    .replace(EQUATION, (equation, expression: string, sign: string, result: string) => {
      const actual = evaluate(expression.match(TOKEN) ?? []) * (result.endsWith('%') && /%/.test(expression) ? 100 : 1);
      const stated = Number.parseFloat(result);
      const rounding = sign === '≈' ? 1 : 0.5001 / 10 ** (result.replace('%', '').split('.')[1]?.length ?? 0);
      const readings = result.endsWith('%') ? [actual, actual * 100] : [actual];
      // "2 weeks + 3 days" is a sum that only a reader can follow.
      const lengthsOfTime = new Set(`${expression} `.match(/\b(hour|day|week|month|year)(?=s? *[-+−–]|s? $)/g));
      const isPlain = lengthsOfTime.size < 2 || !/[-+−–]/.test(expression);
      if (isPlain && !readings.some((value) => Math.abs(value - stated) < rounding)) wrongSums.push(equation);
      results.push(String(stated));
      return `${expression.replace(/(?<=\d) ?[-−–x] ?/g, ' + ')}; ${stated}`;
    });
  const slack = /\bround(ed|s|ing)\b/i.test(text) ? 1 : 1e-9;
  const isResult = ({ value }: Figure) =>
    results.some((result) => result === value || Math.abs(Number(result) - Number(value)) < slack);
  return { wrongSums, figures: figuresIn(rest, { bareWords: false }).filter((figure) => !isResult(figure)) };
}
