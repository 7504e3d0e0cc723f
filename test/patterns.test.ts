import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { findPatterns } from '../scripts/patterns/find.ts';
import { faultIn } from '../scripts/patterns/judge.ts';

test('patterns are found as literals, built as a module loads, and built in a function', async () => {
  const dir = mkdtempSync(join(tmpdir(), 'policybot-'));
  onTestFinished(() => rmSync(dir, { recursive: true }));
  const lines = [
    'export const literal = /a+/g;',
    "const PART: string = 'b+';",
    "const anyOf = (...parts: string[]) => new RegExp(parts.join('|'));",
    "export const loaded = anyOf(PART, 'c');",
    `export const later = (name: string) => new RegExp(\`\${PART} \${name}\`, 'i');`,
    'export const unknown = (source: string) => new RegExp(source);',
  ];
  writeFileSync(join(dir, 'a.ts'), lines.join('\n'));
  const { patterns, unseen } = await findPatterns(dir);
  expect(patterns.map(({ source, flags }) => `/${source}/${flags}`)).toEqual(['/a+/g', '/b+|c/', '/b+ word/i']);
  expect(unseen).toEqual([expect.stringMatching(/a\.ts:6$/)]);
});

test.each([
  [/^((thank|thank you|you) )+$/, /exponential/],
  [/\S+@\S+\.\w+/, /polynomial/],
  [/(?:§+ ?|\b(?:sections?|clause|page|step) )\d[\d.]*|\[\d+\]|^[ >]{0,20}\d+[.)] |(?<!a)b/gim, /polynomial/],
  [/(?<!\s)\s+$/, /^$/],
])('the verdict on %s', async (pattern, verdict) => {
  expect((await faultIn(pattern)) ?? '').toMatch(verdict);
});
