import { distance } from 'fastest-levenshtein';
import { parse } from 'yaml';
import * as z from 'zod';
import { daySchema } from '../../support/dates.ts';
import { describeIssues, messageOf } from '../../support/errors.ts';
import { keyName } from '../../support/text.ts';
import { countrySchema } from '../places.ts';
import { UnreadableFile } from '../readers/blocks.ts';
import type { Fields } from '../sources/source.ts';
import type { PolicyDocument } from '../types.ts';
import { workerTypeSchema } from '../worker-types.ts';

/** The file was read, but it is not safe to serve as it is described. */
export class BadMetadata extends UnreadableFile {}

const OTHER_SPELLINGS: Record<string, string> = {
  country: 'countries',
  worker_type: 'worker_types',
  workertypes: 'worker_types',
  effective_date: 'effective',
  effective_from: 'effective',
  expiry: 'expires',
  expiry_date: 'expires',
  supercedes: 'supersedes',
};

const NO_LIMIT = /^(all|any|everyone|global|worldwide|\*)$/i;

const list = z
  .union(
    [z.array(z.string()), z.string().transform((text) => text.split(/[,;]/))],
    'expected a name or a list of names',
  )
  .transform((items) => items.map((item) => item.trim()).filter(Boolean));

const limit = <Item extends z.ZodType<string, string>>(item: Item) =>
  list.transform((items) => (items.some((name) => NO_LIMIT.test(name)) ? [] : items)).pipe(z.array(item));

const metadataSchema = z.object({
  id: z.string().trim().optional(),
  title: z.string().trim().optional(),
  // Site generators use these two keys for other things.
  url: z
    .url({ protocol: /^https?$/ })
    .optional()
    .catch(undefined),
  owner: z
    .union([z.string(), z.array(z.string()).transform((names) => names.join(', '))])
    .optional()
    .catch(undefined),
  worker_types: limit(workerTypeSchema).default([]),
  countries: limit(countrySchema).default([]),
  audience: list
    .refine((names) => names.length > 0, 'is empty. Name an audience, or remove the key.')
    .pipe(z.array(z.string().toLowerCase()))
    .transform((names) => (names.some((name) => NO_LIMIT.test(name)) ? [] : names))
    .default([]),
  effective: daySchema.optional(),
  expires: daySchema.optional(),
  supersedes: list.default([]),
});

export type Metadata = z.output<typeof metadataSchema>;

/** Every value stays a string, so that `NO` is Norway and `007` keeps its zeros. */
export function parseYaml(text: string, what: string): unknown {
  try {
    return parse(text, { schema: 'failsafe', logLevel: 'error', merge: true });
  } catch (error) {
    throw new BadMetadata(`${what} is not valid YAML: ${messageOf(error).split('\n')[0]?.replace(/:$/, '')}`);
  }
}

export function fieldsOf(value: unknown, what: string): Fields {
  const parsed = z.record(z.string(), z.unknown()).nullish().safeParse(value);
  if (!parsed.success) throw new BadMetadata(`${what} is not a set of "key: value" lines`);
  const fields: Fields = {};
  for (const [written, field] of Object.entries(parsed.data ?? {})) {
    const spelt = keyName(written);
    const key = Object.hasOwn(OTHER_SPELLINGS, spelt) ? String(OTHER_SPELLINGS[spelt]) : spelt;
    if (key !== 'audience' && (distance(key, 'audience') <= 2 || key.includes('audience'))) {
      throw new BadMetadata(`${what} has the key "${written}". Did you mean "audience"?`);
    }
    if (/"audiences?":/i.test(JSON.stringify(field) ?? '')) {
      throw new BadMetadata(`${what} has "audience" inside "${written}". Move it to the top level`);
    }
    if (key === 'audience' && key in fields) throw new BadMetadata(`${what} gives "audience" twice`);
    if (key === 'audience' || !['', 'null', '~'].includes(String(field))) fields[key] = field;
  }
  return fields;
}

/** Set on the metadata that a whole folder has. As a symbol, it is no part of a document's hash. */
export const FOR_FOLDER = Symbol('for a folder');

const YES = /^(true|yes|on|1)$/i;
const CLOSED = /(?<!\b(?:not|non)[ -])\b(private|confidential|restricted|secret|hidden)\b/i;
/** A tag can also be a topic, as in "private healthcare". */
const CLOSED_TAG = /(^|,)((strictly|highly) )?confidential(,|$)/i;

/** How site generators and wikis say that a page is not for everyone. */
const MARKS: [key: string, value: RegExp, isConfidential: boolean][] = [
  ['confidential', YES, true],
  ['private', YES, true],
  ['restricted', YES, true],
  ['visibility', CLOSED, true],
  ['classification', CLOSED, true],
  ['sensitivity', CLOSED, true],
  ['confidentiality', CLOSED, true],
  ['access', CLOSED, true],
  ['status', CLOSED, true],
  ['tags', CLOSED_TAG, true],
  ['draft', YES, false],
  ['status', /\bdraft\b/i, false],
  ['published', /^(false|no|off|0)$/i, false],
];

function markIn(layers: Fields[]): PolicyDocument['mark'] {
  for (const [key, pattern, isConfidential] of MARKS) {
    const value = layers.map((fields) => String(fields[key] ?? '').trim()).find((text) => pattern.test(text));
    if (value) return { written: `${key}: ${value}`, isConfidential };
  }
  return undefined;
}

/** Later layers win, except that none can lift an earlier layer's audience. */
export function mergeMetadata(
  layers: Fields[],
): Metadata & Pick<PolicyDocument, 'isOpenOnPurpose' | 'isInOpenFolder' | 'mark'> {
  const read = (fields: Fields) => {
    const parsed = metadataSchema.safeParse(fields);
    if (!parsed.success) throw new BadMetadata(`its metadata is wrong: ${describeIssues(parsed.error)}`);
    return parsed.data;
  };
  const audiences = layers.map(({ audience }) => read({ audience }).audience).filter((names) => names.length);
  const audience = audiences[0]?.filter((name) => audiences.every((names) => names.includes(name))) ?? [];
  if (audiences.length && !audience.length) throw new BadMetadata('its metadata gives audiences that conflict');
  const metadata = { ...read(Object.assign({}, ...layers)), audience };
  if (metadata.effective && metadata.expires && metadata.expires < metadata.effective) {
    throw new BadMetadata('it expires before it takes effect');
  }
  const naming = layers.filter((fields) => 'audience' in fields);
  const isOpenOnPurpose = !audience.length && naming.some((fields) => !(FOR_FOLDER in fields));
  return {
    ...metadata,
    isOpenOnPurpose: isOpenOnPurpose || undefined,
    isInOpenFolder: (!audience.length && !isOpenOnPurpose && naming.length > 0) || undefined,
    mark: audience.length || isOpenOnPurpose ? undefined : markIn(layers),
  };
}

/** What can still be made out of a file that cannot be served: enough to know which document it was to replace. */
export function salvageMetadata(
  frontMatter: string,
  layers: Fields[],
): Pick<Metadata, 'id' | 'effective' | 'supersedes'> {
  const fields: Fields = Object.assign({}, ...layers);
  for (const [, key = '', value = ''] of frontMatter.matchAll(/^(id|effective|supersedes) *:(.*(?:\r?\n *- .*)*)/gim)) {
    fields[key.toLowerCase()] = value
      .replace(/\r?\n *- /g, ',')
      .replace(/["'[\]]/g, '')
      .trim();
  }
  const { id, effective, supersedes } = metadataSchema.shape;
  return z
    .object({ id: id.catch(undefined), effective: effective.catch(undefined), supersedes: supersedes.catch([]) })
    .parse(fields);
}
