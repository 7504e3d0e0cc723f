import { type Figure, figuresIn, normaliseFigures } from './figures.ts';

/** Common knowledge, allowed as factors: working days in a week, months in a year and the like. */
const CONSTANTS = new Set(['2', '4', '5', '7', '12', '24', '52', '60', '100', '260', '365']);

const OPERATOR = '[-+−–×x*/÷]';
const OPERAND = `\\(*[£$€]?\\d+(?:\\.\\d+)?%?(?: (?!x )[a-z]+){0,3}\\)*`;
const EQUATION = new RegExp(
  `(?<![\\d.])(${OPERAND}(?: ?${OPERATOR} ?${OPERAND}){1,8}) ?([=≈]) ?(?=(?:about )?[£$€]?(\\d+(?:\\.\\d+)?))`,
  'gi',
);
const TOKEN = new RegExp(`\\d+(?:\\.\\d+)?%?|[()]|(?<![a-z])${OPERATOR}(?![a-z])`, 'gi');

function evaluate(tokens: string[]): number {
  const factor = (): number => {
    const token = tokens.shift() ?? '';
    if (token !== '(') return Number.parseFloat(token) / (token.endsWith('%') ? 100 : 1);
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

/**
 * Checks each sum that is written out, such as "25 × 3/5 = 15 days".
 * Gives the results that hold, what is wrong with the others, and the text without the sums.
 */
export function checkWorking(text: string, isStated: (figure: Figure) => boolean) {
  const results = new Set<string>();
  const problems: string[] = [];
  const isKnown = (figure: Figure) => isStated(figure) || results.has(figure.value);
  const starred = normaliseFigures(text.replace(/(?<=[\d)a-z]) \* (?=[\d(£$€])|(?<=\d)\*(?=\d)/g, ' × '), () => true);

  const rest = starred.replace(EQUATION, (equation, expression: string, sign: string, result: string) => {
    const operands = figuresIn(expression.replace(/(?<=\d) ?[-−–x] ?/g, ' + '));
    const isFactor = ({ value }: Figure) =>
      CONSTANTS.has(value) && new RegExp(`[×x*/÷] ?\\(?${value}(?![\\d.])`, 'i').test(expression);
    const unknown = operands.find((figure) => !isKnown(figure) && !isFactor(figure));
    const actual = evaluate(expression.match(TOKEN) ?? []);
    const rounding = sign === '≈' ? 1 : 0.5001 / 10 ** (result.split('.')[1]?.length ?? 0);
    if (unknown)
      problems.push(`"${unknown.written}" in "${equation}${result}" is not in the cited text or the question.`);
    else if (!(Math.abs(actual - Number(result)) < rounding)) problems.push(`"${equation}${result}" is wrong.`);
    else results.add(String(Number(result)));
    return ' ';
  });
  return { results, problems, rest };
}
