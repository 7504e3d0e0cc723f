import { once } from 'node:events';
import { styleText } from 'node:util';

export const EXIT = { ok: 0, gateFailed: 1, badInput: 2, incomplete: 3 } as const;

// Questions and documents can hold escape sequences, so the only ones let through are our own colours.
const STYLE_MARK = /\uE000(\w+)\uE001([^\uE000\uE002]*)\uE002/g;
const STYLES = ['bold', 'dim', 'green', 'red', 'yellow'] as const;
const CONTROL = /(?![\n\t])\p{Cc}/gu;

export const styled = (style: (typeof STYLES)[number], text: string): string => `\uE000${style}\uE001${text}\uE002`;

const unstyled = (text: string) => text.replace(STYLE_MARK, '$2');

function write(stream: NodeJS.WriteStream, text: string): void {
  const paint = (_: string, name: string, inner: string) => {
    const style = STYLES.find((known) => known === name);
    return style && stream.isTTY && !process.env.NO_COLOR ? styleText(style, inner) : inner;
  };
  stream.write(`${text.replace(CONTROL, '').replace(STYLE_MARK, paint)}\n`);
}

export const print = (text: string): void => write(process.stdout, text);
export const warn = (text: string): void => write(process.stderr, text);
export const printJson = (value: unknown): void => void process.stdout.write(`${JSON.stringify(value)}\n`);

export const indent = (text: string, by = '  '): string => text.replace(/^(?=.)/gm, by);

export function table(rows: string[][]): string {
  const widthOf = (cell = '') => unstyled(cell).length;
  const widths = (rows[0] ?? []).map((_, column) =>
    rows.reduce((widest, row) => Math.max(widest, widthOf(row[column])), 0),
  );
  const pad = (cell: string, column: number) => cell + ' '.repeat(Math.max(0, (widths[column] ?? 0) - widthOf(cell)));
  return rows.map((row) => row.map(pad).join('  ').trimEnd()).join('\n');
}

export const headedTable = (titles: string[], rows: string[][]): string =>
  table([titles.map((title) => styled('bold', title)), ...rows]);

/** Prints the data for `--json`, else the text. */
export function show({ json }: { json?: boolean }, data: unknown, text: () => string): void {
  if (json) printJson(data);
  else print(text());
}

export const untilTerminated = (): Promise<unknown> =>
  Promise.race([once(process, 'SIGTERM'), once(process, 'SIGINT')]);
