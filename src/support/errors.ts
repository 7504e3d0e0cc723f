import type { ZodError } from 'zod';

/** Bad input or settings. Its message is for a person, and is shown without a stack trace. */
export class InputError extends Error {}

export const messageOf = (error: unknown): string => (error instanceof Error ? error.message : String(error));

export function describeIssues(error: ZodError): string {
  return error.issues.map(({ path, message }) => (path.length ? `${path.join('.')}: ${message}` : message)).join('; ');
}

/** Why a connection failed, as a code or the proxy's status. The errors' own words can hold an address and its password. */
export function whyUnreachable(error: unknown): string | undefined {
  if (!(error instanceof Error)) return undefined;
  const status = /^Proxy response \((\d{3})\)/.exec(error.message)?.[1];
  if (status) return `the proxy answered HTTP ${status}`;
  const code = 'code' in error ? /^[A-Z][A-Z\d_]+$/.exec(String(error.code))?.[0] : undefined;
  return whyUnreachable(error.cause) ?? code;
}
