import { createHash, randomUUID } from 'node:crypto';

export const fingerprint = (content: string | Uint8Array, length = 12): string =>
  createHash('sha256').update(content).digest('hex').slice(0, length);

/** Starts with the time, so that new rows land at the end of an index. */
export const newId = (): string => Date.now().toString(36) + randomUUID().slice(0, 8);
