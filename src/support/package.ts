import { readFileSync } from 'node:fs';
import { fileURLToPath } from 'node:url';
import * as z from 'zod';
import { jsonOf } from './json.ts';

/** A file that ships with policybot, whether the code runs from `src/` or `dist/`. */
export const packagePath = (path: string): string => fileURLToPath(new URL(`../../${path}`, import.meta.url));

export const readPackageFile = (path: string): string => readFileSync(packagePath(path), 'utf8');

export const VERSION = jsonOf(z.object({ version: z.string() })).parse(readPackageFile('package.json')).version;
