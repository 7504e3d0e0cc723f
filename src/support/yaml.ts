import type * as z from 'zod';
import { describeIssues, InputError, messageOf } from './errors.ts';
import { readTextFile } from './text.ts';

/** A key with no value counts as left out. */
export async function readYamlFile<Schema extends z.ZodType>(path: string, schema: Schema): Promise<z.output<Schema>> {
  const { parse } = await import('yaml');
  const text = readTextFile(path);
  let content: unknown;
  try {
    content = parse(text, (_, value) => value ?? undefined, { logLevel: 'error' });
  } catch (error) {
    throw new InputError(`${path} is not valid YAML: ${messageOf(error).split('\n')[0]?.replace(/:$/, '')}`);
  }
  const parsed = schema.safeParse(content ?? {});
  if (!parsed.success) throw new InputError(`${path}: ${describeIssues(parsed.error)}`);
  return parsed.data;
}
