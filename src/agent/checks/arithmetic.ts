import { type Figure, figuresIn, normaliseFigures, UNITS } from '../../support/figures.ts';

/** Common knowledge, allowed as factors: working days in a week, months in a year and the like. */
const CONSTANTS = new Set(['2', '4', '5', '7', '12', '24', '52', '60', '100', '260', '365']);

const OPERATOR = '[-+−–×x*/÷]';
const OPERAND = `\\({0,3}[£$€]?\\d{1,12}(?:\\.\\d+)?%?(?: (?!x )[a-z]+){0,3}\\){0,3}`;
const SUM = `${OPERAND}(?: ?${OPERATOR} ?${OPERAND}){1,8}`;
const EQUATION = new RegExp(`(?<![\\d.])(${SUM}) ?([=≈]) ?(?=(?:about )?[£$€]?(\\d+(?:\\.\\d+)?))`, 'gi');
const RESULT_THEN_SUM = new RegExp(
  `(?<![\\d.])([£$€]?\\d+(?:\\.\\d+)?(?: [a-z]+){0,2}) \\((?=[^()]*[×x*/÷+])(${SUM})\\)(?! ?[=≈×x*/÷+-])`,
  'gi',
);
const MIDDLE_OF_CHAIN = new RegExp(`= ?${SUM} ?(?=[=≈])`, 'gi');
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

/** The usual ways to show a sum, all as "a × b = c". */
const asEquations = (text: string) =>
  normaliseFigures(text.replace(/(?<=[\d)a-z]) \* (?=[\d(£$€])|(?<=\d)\*(?=\d)/g, ' × '), () => true)
    .replace(/(?<=\d)\/(?=[a-z]{2})/gi, ' per ')
    .replace(RESULT_THEN_SUM, '$2 = $1')
    .replace(MIDDLE_OF_CHAIN, '');

/** Every figure in the text must be stated, or be the result of a sum that is written out, such as "25 × 3/5 = 15 days". */
export function checkFigures(text: string, isStated: (figure: Figure) => boolean) {
  const results: { value: number; units: string[] }[] = [];
  const problems: string[] = [];
  const slack = /\bround(ed|s|ing)\b/i.test(text) ? 1 : 1e-9;
  const isKnown = (figure: Figure) =>
    isStated(figure) ||
    results.some(({ value, units }) => Math.abs(value - Number(figure.value)) < slack && units.includes(figure.unit));

  const rest = asEquations(text).replace(
    EQUATION,
    (equation, expression: string, sign: string, result: string, at: number, whole: string) => {
      const operands = figuresIn(expression.replace(/(?<=\d) ?[-−–x] ?/g, ' + '));
      const multiplies = (value: string) =>
        new RegExp(`[×x*/÷] ?\\(?${value}(?![\\d.])|(?<![\\d.£$€])${value}( \\w+)? ?×`, 'i').test(expression);
      // "Three clients and me" is four.
      const isHeadCount = (value: string) =>
        isStated({ value: String(Number(value) - 1), unit: '', written: '' }) &&
        operands.some(({ unit }) => /[£$€]/.test(unit));
      const unknown = operands.find(
        (figure) =>
          !isKnown(figure) && !(multiplies(figure.value) && (CONSTANTS.has(figure.value) || isHeadCount(figure.value))),
      );
      const actual = evaluate(expression.match(TOKEN) ?? []);
      const rounding = sign === '≈' ? 1 : 0.5001 / 10 ** (result.split('.')[1]?.length ?? 0);
      const [written] = figuresIn(whole.slice(at + equation.length, at + equation.length + 40));
      const units = written?.unit
        ? [written.unit]
        : UNITS.filter((unit) => operands.some((operand) => isStated({ ...operand, unit })));
      if (unknown)
        problems.push(`"${unknown.written}" in "${equation}${result}" is not in the cited text or the question.`);
      else if (!operands.some(isKnown))
        problems.push(`"${equation}${result}" uses nothing from the cited text or the question.`);
      else if (!(Math.abs(actual - Number(result)) < rounding)) problems.push(`"${equation}${result}" is wrong.`);
      else results.push({ value: Number(result), units: ['', ...units] });
      return ' ';
    },
  );
  return { problems, unsupported: figuresIn(rest, { bareWords: false }).filter((figure) => !isKnown(figure)) };
}
