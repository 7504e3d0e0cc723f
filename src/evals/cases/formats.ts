import { extname } from 'node:path';
import type { Scalar, YAMLMap, YAMLSeq } from 'yaml';
import { InputError, messageOf } from '../../support/errors.ts';
import { keyName, readTextFile } from '../../support/text.ts';

export interface FileRecord {
  /** `file:line`. */
  where: string;
  fields: unknown;
}

/** `JSON.parse` keeps only the last of two equal keys, which would drop a check without a word. */
const CHECK_KEY = /[{,]\s*"(must_\w+|rubric|outcome)" *:/g;

function firstRepeated<T>(items: T[], keyOf = (item: T): unknown => item): T | undefined {
  const seen = new Set();
  return items.find((item) => seen.has(keyOf(item)) || !seen.add(keyOf(item)));
}

export function readJsonLines(path: string): FileRecord[] {
  return readTextFile(path)
    .split(/\r\n?|\n/)
    .flatMap((line, index) => {
      const where = `${path}:${index + 1}`;
      const repeated = firstRepeated(Array.from(line.matchAll(CHECK_KEY), ([, key = '']) => key));
      if (repeated) throw new InputError(`${where}: "${repeated}" is given twice`);
      try {
        return line.trim() ? [{ where, fields: JSON.parse(line.trim()) }] : [];
      } catch (error) {
        throw new InputError(`${where}: not one JSON object on one line (${messageOf(error)})`);
      }
    });
}

async function readYaml(path: string): Promise<FileRecord[]> {
  const { isMap, isNode, isScalar, isSeq, LineCounter, parseAllDocuments, visit } = await import('yaml');
  const lineCounter = new LineCounter();
  const at = (offset = 0) => `${path}:${lineCounter.linePos(offset).line}`;
  // Every value stays text, so that 75.50 keeps its zero and NO stays Norway.
  const source = readTextFile(path);
  return parseAllDocuments(source, { schema: 'failsafe', merge: true, uniqueKeys: false, lineCounter }).flatMap(
    (document) => {
      const [error] = document.errors;
      if (error) throw new InputError(`${at(error.pos[0])}: not valid YAML (${error.message.split(' at line')[0]})`);
      // Left to itself, the parser compares each key with every other, and walks the whole file for each alias.
      const anchors = new Map<string, YAMLMap | YAMLSeq | Scalar>();
      visit(document, {
        Value(_, node) {
          if (node.anchor) anchors.set(node.anchor, node);
        },
        Alias(_, alias) {
          const target = anchors.get(alias.source);
          alias.resolve = () => target;
        },
      });
      visit(document, {
        Map(_, { items }) {
          const keys = items.map(({ key }) => key).filter(isScalar);
          const again = firstRepeated(keys, ({ value }) => value);
          if (again) throw new InputError(`${at(again.range?.[0])}: not valid YAML (Map keys must be unique)`);
        },
        Seq(_, { flow, items }) {
          const split = items.find(
            (item) =>
              flow &&
              isScalar(item) &&
              item.type === 'PLAIN' &&
              /^\d,\d{3}\b/.test(source.slice((item.range?.[1] ?? 1) - 1).slice(0, 6)),
          );
          if (isScalar(split))
            throw new InputError(
              `${at(split.range?.[0])}: the comma after ${split.value} splits it in two. Put the amount in quotes`,
            );
        },
        Scalar(key, scalar) {
          if (key === 'value' && scalar.type === 'PLAIN' && /^(~|null)$/.test(String(scalar.value))) scalar.value = '';
        },
      });
      const top = document.contents;
      const list =
        isMap(top) && top.items.length === 1 ? (top.get('tasks', true) ?? top.get('cases', true) ?? top) : top;
      const nodes: unknown[] = isSeq(list) ? list.items : [list];
      return nodes.filter(isNode).flatMap((node) => {
        try {
          const fields = node.toJS(document);
          return fields ? [{ where: at(node.range?.[0]), fields }] : [];
        } catch (error) {
          throw new InputError(`${at(node.range?.[0])}: not valid YAML (${messageOf(error)})`);
        }
      });
    },
  );
}

const LIST_COLUMNS = ['must_cite', 'must_contain', 'must_not_contain', 'audience'];

function cellValue(column: string, cell: string, where: string): unknown {
  if (cell.startsWith('[') && [...LIST_COLUMNS, 'history'].includes(column)) {
    try {
      return JSON.parse(cell);
    } catch {
      throw new InputError(`${where}: ${column} starts with "[" but is not a JSON list`);
    }
  }
  if (!LIST_COLUMNS.includes(column)) return cell;
  const items = cell.split(column.endsWith('contain') ? /[;|\r\n]/ : /[;|,\r\n]/).filter((item) => item.trim());
  return column === 'must_contain' ? items.map((item) => item.split(' OR ')) : items;
}

async function readSpreadsheet(path: string): Promise<FileRecord[]> {
  const { parse } = await import('csv-parse/sync');
  const lines = readTextFile(path).split(/\r\n?|\n/);
  // The header is the first line with an id column: above it there may be a title.
  const ID_COLUMN = /([,;\t|]) *"?id"? *(?:\1|$)|^ *"?id"? *([,;\t|])/i;
  const headerLine = lines.findIndex((line) => ID_COLUMN.test(line));
  const [, before, after] = ID_COLUMN.exec(lines[headerLine] ?? '') ?? [];
  if (headerLine < 0) throw new InputError(`${path}:1: no header row with the columns "id" and "q"`);

  const rows: { where: string; cells: string[] }[] = [];
  let line = headerLine + 1;
  try {
    parse(lines.slice(headerLine).join('\n'), {
      delimiter: before ?? after,
      relax_column_count: true,
      relax_quotes: true,
      ltrim: true,
      on_record(cells, info) {
        rows.push({ where: `${path}:${line}`, cells: cells.map((cell) => cell.trim()) });
        line = headerLine + info.lines + 1;
        return null;
      },
    });
  } catch (error) {
    throw new InputError(`${path}:${line}: not valid CSV (${messageOf(error)})`);
  }

  const columns = rows.shift()?.cells.map(keyName) ?? [];
  const repeated = firstRepeated(columns.filter(Boolean));
  if (repeated) throw new InputError(`${path}:${headerLine + 1}: the column "${repeated}" appears twice`);
  return rows
    .filter(({ cells }) => cells.some(Boolean))
    .map(({ where, cells }) => {
      const stray = cells.find((cell, index) => cell && !columns[index]);
      if (stray)
        throw new InputError(`${where}: "${stray}" is in a column with no name. Is a separator missing its quotes?`);
      return {
        where,
        fields: Object.fromEntries(
          cells.flatMap((cell, index) => {
            const column = columns[index];
            return column ? [[column, cell && cellValue(column, cell, where)]] : [];
          }),
        ),
      };
    });
}

const READERS: Record<string, (path: string) => FileRecord[] | Promise<FileRecord[]>> = {
  '.jsonl': readJsonLines,
  '.ndjson': readJsonLines,
  '.yml': readYaml,
  '.yaml': readYaml,
  '.csv': readSpreadsheet,
  '.tsv': readSpreadsheet,
};

export async function readRecords(path: string): Promise<FileRecord[]> {
  const reader = READERS[extname(path).toLowerCase()];
  if (!reader) throw new InputError(`${path}: cases are read from .jsonl, .yml and .csv files only`);
  return reader(path);
}
