import type { MessageParam } from '@anthropic-ai/sdk/resources/messages';
import type { Subject } from '../policies/types.ts';
import type { Trace } from '../traces/trace.ts';
import { type Reading, subjectOf } from '../understanding/reading.ts';
import { type Phrasebook, phrasebookFor } from './languages/phrasebook.ts';
import { Limits } from './limits.ts';
import { Retrieval } from './retrieval.ts';
import type { AgentConfig, Answer, Task } from './types.ts';

/** What an agent has to work with for one question. */
export type Inquiry = Readonly<{
  task: Task;
  reading: Reading;
  /** Whose rules apply, by the reading and the profile. */
  subject: Subject;
  config: AgentConfig;
  phrases: Phrasebook;
  limits: Limits;
  retrieval: Retrieval;
  trace: Trace;
}>;

/** An answer, and whose rule it gives if that is not the inquiry's subject. */
export type Conclusion = Answer & { subject?: Subject };

/** What came of one reply from the model: the end of the run, or what to tell the model next. */
export type Step =
  { answer: Conclusion } | { check: 'arguments' | 'answer'; passed: boolean; feedback: MessageParam['content'] };

export function openInquiry(task: Task, reading: Reading, config: AgentConfig, trace: Trace): Inquiry {
  // "UK", in reply to "Which country?", tells us what the asker's own rules are.
  const { country = reading.writer.country, workerType = reading.writer.workerType } = task.profile;
  const subject = subjectOf(reading.about, { country, workerType });
  const { hitsPerSearch } = config.limits;
  return {
    task,
    reading,
    subject,
    config,
    trace,
    phrases: phrasebookFor(reading.language ?? 'en'),
    limits: new Limits(config.limits, trace),
    retrieval: new Retrieval({ shelf: task.shelf, trace, query: reading.query, subject, hitsPerSearch }),
  };
}
