import type { Claude } from '../claude/client.ts';
import type { Shelf } from '../policies/shelf.ts';
import type { Trace } from '../traces/trace.ts';
import { readByModel } from './by-model.ts';
import type { MessageToRead, Reading } from './reading.ts';
import { plainDisclosureIn } from './rules/concern.ts';
import { readByRules } from './rules/read.ts';

export interface Reader {
  /** Absent where no model may be used. */
  claude?: Claude;
  model: string;
  shelf: Shelf;
  trace: Trace;
}

/** The one reading of a message. A model reads it if one can, except that a plain disclosure is sent to none. */
export async function understand(message: MessageToRead, { claude, ...reader }: Reader): Promise<Reading> {
  const mayUseModel = claude && message.text && plainDisclosureIn(message.text) === 'none';
  const byModel = mayUseModel && (await readByModel(message, { claude, ...reader }));
  if (byModel) return Object.freeze(byModel);

  const end = reader.trace.begin('reading', 'rules.read');
  const reading = readByRules(message, reader.shelf.workerTypes);
  const { intent, concern, about } = reading;
  const facts = [intent, concern !== 'none' && concern, ...about.workerTypes, ...about.countries];
  end('ok', { detail: { note: facts.filter(Boolean).join(', ') } });
  return Object.freeze(reading);
}
