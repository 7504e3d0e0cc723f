import type { ZodError } from 'zod';

/** Bad input or settings. Its message is for a person, and is shown without a stack trace. */
export class InputError extends Error {}

export const messageOf = (error: unknown): string => (error instanceof Error ? error.message : String(error));

export function describeIssues(error: ZodError): string {
  return error.issues.map(({ path, message }) => (path.length ? `${path.join('.')}: ${message}` : message)).join('; ');
}
