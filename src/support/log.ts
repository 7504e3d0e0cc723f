type Write = (fields: Record<string, unknown>, event: string) => void;

/** Fields hold ids, counts and error codes: never message text or secrets. */
export interface Log {
  info: Write;
  warn: Write;
  error: Write;
}

/** An error's message can quote the input that caused it, so logs get its kind and place only. */
export function errorFields(error: unknown): Record<string, unknown> {
  if (!(error instanceof Error)) return { error: typeof error };
  const code = 'code' in error ? error.code : undefined;
  return { error: error.constructor.name, code, at: error.stack?.match(/^ {4}at (.+:\d+:\d+\)?)$/m)?.[1] };
}
