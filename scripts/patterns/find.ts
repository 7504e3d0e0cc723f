import { readdirSync, readFileSync, rmSync } from 'node:fs';
import { join, relative, resolve, sep } from 'node:path';
import { pathToFileURL } from 'node:url';
import { parse } from '@babel/parser';
import { build } from 'esbuild';
import { uniqueBy } from '../../src/support/lists.ts';

export interface Pattern {
  /** `file:line`. */
  place: string;
  source: string;
  flags: string;
}

/** The parts of Babel's tree that are read here. */
interface Syntax {
  type: string;
  start: number;
  end: number;
  loc: { start: { line: number } };
  name?: string;
  pattern?: string;
  flags?: string;
  callee?: Syntax;
  arguments?: Syntax[];
  expressions?: Syntax[];
}

/** Stands for what is known only while the bot runs, which must be escaped text. */
const ANY_WORD = "'word'";

function* walk(node: unknown): Generator<Syntax> {
  if (typeof node !== 'object' || node === null) return;
  if ('type' in node) yield node as Syntax;
  for (const child of Object.values(node)) yield* walk(child);
}

/** The literals in a file, and its code rewritten so that loading it reports each pattern that it builds. */
function examine(file: string) {
  const original = readFileSync(file, 'utf8');
  const nodes = [
    ...walk(parse(original, { sourceType: 'module', plugins: ['typescript'], attachComment: false }).program),
  ];
  const placeOf = ({ loc }: Syntax) => `${relative('.', file).replaceAll(sep, '/')}:${loc.start.line}`;
  const textOf = ({ start, end }: Pick<Syntax, 'start' | 'end'>) => original.slice(start, end);
  const literals = nodes
    .filter(({ type }) => type === 'RegExpLiteral')
    .map((node): Pattern => ({ place: placeOf(node), source: node.pattern ?? '', flags: node.flags ?? '' }));
  const calls = nodes.filter(({ callee }) => callee?.name === 'RegExp').sort((a, b) => b.start - a.start);

  let code = original;
  for (const call of calls) {
    const recorder = `(globalThis.patternRecorder(${JSON.stringify(placeOf(call))}))`;
    const [template, flags] = call.arguments ?? [];
    code = code.slice(0, call.start) + recorder + code.slice(call.callee?.end);
    if (template?.type !== 'TemplateLiteral') continue;
    // Loading runs no function's body, so the template is filled in once more: by the module's constants, where it can be.
    const filled = (template.expressions ?? []).reduceRight(
      (text, part) =>
        `${text.slice(0, part.start - template.start)}(() => { try { return ${textOf(part)}; } catch { return ${ANY_WORD}; } })()${text.slice(part.end - template.start)}`,
      textOf(template),
    );
    code += `\n${recorder}(${filled}, ${flags ? textOf(flags) : "''"});`;
  }
  return { file, literals, code, places: calls.map(placeOf) };
}

/** Every regular expression under a folder. `unseen` names the calls to `RegExp` whose pattern could not be worked out. */
export async function findPatterns(folder: string): Promise<{ patterns: Pattern[]; unseen: string[] }> {
  const files = readdirSync(folder, { recursive: true, encoding: 'utf8' })
    .filter((name) => name.endsWith('.ts'))
    .sort()
    .map((name) => examine(resolve(folder, name)));
  const builders = files.filter(({ places }) => places.length);
  const built: Pattern[] = [];
  const patternRecorder = (place: string) => (source: string | RegExp, flags?: string) => {
    const pattern = new RegExp(source, flags);
    built.push({ place, source: pattern.source, flags: pattern.flags });
    return pattern;
  };

  // As deep as the folders of src/, where modules look for the package's files.
  const outfile = resolve(join('node_modules', '.cache', `patterns-${process.pid}.mjs`));
  await build({
    stdin: { contents: builders.map(({ file }) => `import ${JSON.stringify(file)};`).join('\n'), resolveDir: '.' },
    outfile,
    bundle: true,
    format: 'esm',
    platform: 'node',
    packages: 'external',
    plugins: [
      {
        name: 'record-patterns',
        setup: (bundler) =>
          bundler.onLoad({ filter: /\.ts$/ }, ({ path }) => {
            const contents = builders.find(({ file }) => file === path)?.code;
            return contents ? { contents, loader: 'ts' } : undefined;
          }),
      },
    ],
  });
  Object.assign(globalThis, { patternRecorder });
  await import(pathToFileURL(outfile).href).finally(() => rmSync(outfile));

  return {
    patterns: uniqueBy([...files.flatMap(({ literals }) => literals), ...built], (pattern) => JSON.stringify(pattern)),
    unseen: builders.flatMap(({ places }) => places).filter((place) => !built.some((one) => one.place === place)),
  };
}
