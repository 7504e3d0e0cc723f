import type Anthropic from '@anthropic-ai/sdk';
import type { Request } from './request.ts';

const KEYWORDS = new Set(
  (
    'type properties required additionalProperties items minItems enum const anyOf allOf $ref $defs definitions ' +
    '$schema description title default format pattern'
  ).split(' '),
);

function* subschemas(schema: any, path: string): Generator<[any, string]> {
  if (typeof schema !== 'object' || schema === null) return;
  yield [schema, path];
  yield* subschemas(schema.items, `${path}.items`);
  for (const key of ['properties', '$defs', 'definitions', 'anyOf', 'allOf'])
    for (const [name, inner] of Object.entries(schema[key] ?? {})) yield* subschemas(inner, `${path}.${key}.${name}`);
}

function recurses(root: any, schema: any, trail: string[] = []): boolean {
  return [...subschemas(schema, '')].some(([{ $ref }]) => {
    if (typeof $ref !== 'string') return false;
    const target = $ref.split('/').reduce((at, key) => (key === '#' ? root : at?.[key]), root);
    return trail.includes($ref) || recurses(root, target, [...trail, $ref]);
  });
}

/** The limits of constrained decoding, which hold for strict tools and for an output format. */
export function* schemaProblems(request: Request): Generator<string> {
  const roots: [unknown, string][] = ((request.tools ?? []) as Anthropic.Tool[]).flatMap((tool, i) =>
    tool.strict ? [[tool.input_schema, `tools.${i}.input_schema`]] : [],
  );
  if (roots.length > 20) yield 'tools: at most 20 tools may be strict';
  const format = request.output_config?.format;
  if (format && (format.type !== 'json_schema' || !format.schema)) yield 'output_config.format: needs a json_schema';
  if (format) roots.push([format.schema, 'output_config.format.schema']);

  let optional = 0;
  for (const [root, rootPath] of roots) {
    if (recurses(root, root)) yield `${rootPath}: recursive schemas are not supported`;
    for (const [schema, path] of subschemas(root, rootPath)) {
      for (const key of Object.keys(schema)) if (!KEYWORDS.has(key)) yield `${path}: '${key}' is not supported`;
      if (schema.minItems > 1) yield `${path}: 'minItems' other than 0 or 1 is not supported`;
      if ([schema.type].flat().includes('object') && schema.additionalProperties !== false)
        yield `${path}: 'additionalProperties' must be explicitly set to false`;
      optional += Object.keys(schema.properties ?? {}).filter((name) => !schema.required?.includes(name)).length;
    }
  }
  if (optional > 24) yield `Schemas contain too many optional parameters (${optional}); the limit is 24`;
}
