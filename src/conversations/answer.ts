import { type AgentName, runAgent } from '../agent/agents.ts';
import type { AgentConfig, Profile, Turn } from '../agent/types.ts';
import type { Library } from '../policies/library.ts';
import { topicOf } from '../policies/search/query.ts';
import type { Access } from '../policies/types.ts';
import { type Audiences, type FullRun, type Run, type Source, saveRun } from '../runs/runs.ts';
import type { Database } from '../store/database.ts';
import { dayOf } from '../support/dates.ts';
import { InputError } from '../support/errors.ts';
import { newId } from '../support/ids.ts';
import { sum } from '../support/lists.ts';
import { whole } from '../support/text.ts';
import { isModelCall } from '../traces/describe.ts';
import { buildOf } from './build.ts';
import { mergeAudiences } from './visibility.ts';

export const MAX_QUESTION_CHARS = 4000;

/** The parts that answering needs, wired once by the command line. */
export interface Bot {
  db: Database;
  library: Library;
  agent: AgentName;
  config: AgentConfig;
  timeZone?: string;
  now(): number;
  exportRun?(run: Run): void;
}

export interface Ask {
  question: string;
  source: Source;
  access: Access;
  profile: Profile;
  history?: Turn[];
  /** Those that the question or its earlier turns are restricted to already. */
  audiences?: Audiences;
  /** The day whose rules apply, if not today. */
  on?: string;
  isPrivate?: boolean;
  inChannel?: boolean;
  /** Store the run without its text. */
  figuresOnly?: boolean;
  /** Runs in the transaction that stores the run. */
  alongside?(run: FullRun): void;
}

export const today = ({ now, timeZone }: Pick<Bot, 'now' | 'timeZone'>): string => dayOf(now(), timeZone);

export function problemWithQuestion(question: string): string | undefined {
  if (!question.trim()) return 'The question is empty. Ask about a policy, such as "How much leave can I carry over?"';
  if (question.length <= MAX_QUESTION_CHARS) return undefined;
  return `The question has ${whole(question.length)} characters, and the limit is ${whole(MAX_QUESTION_CHARS)}. Please shorten it.`;
}

/** The one way to an answer. Slack, the terminal, the dashboard and evals all come through here. */
export async function answerQuestion(bot: Bot, ask: Ask): Promise<FullRun> {
  const problem = problemWithQuestion(ask.question);
  if (problem) throw new InputError(problem);

  const at = bot.now();
  const { history = [], inChannel = false } = ask;
  const question = ask.question.trim();
  const build = buildOf(bot);
  const shelf = bot.library.shelf(inChannel ? { ...ask.access, audiences: [] } : ask.access, ask.on ?? today(bot));
  const { answer, inquiry } = await runAgent(
    bot.agent,
    { question, history, profile: ask.profile, inChannel, shelf },
    bot.config,
  );

  const { spans, subject } = inquiry;
  const isPrivate = ask.isPrivate || (ask.source === 'slack' && answer.outcome === 'handed_over');
  const retrieved = [...inquiry.retrieved.values()].map(({ document }) => document.audience);
  const run: FullRun = {
    id: newId(),
    at,
    source: ask.source,
    privacy: isPrivate ? 'private' : 'public',
    audiences: mergeAudiences([...retrieved, ...(ask.audiences ?? [])]),
    build,
    outcome: answer.outcome,
    stop: inquiry.capped ? 'capped' : 'self',
    calls: spans.filter(isModelCall).length,
    tokens_in: sum(spans.map((span) => span.tokens_in)),
    tokens_out: sum(spans.map((span) => span.tokens_out)),
    cost: sum(spans.map((span) => span.cost)),
    duration_ms: inquiry.elapsedMs,
    spans,
    text: {
      question,
      history,
      answer,
      profile: { country: subject.countries[0], workerType: subject.workerTypes[0] },
      topic: answer.outcome === 'not_covered' ? topicOf(inquiry.opening.concepts) : undefined,
    },
  };
  bot.db.write(() => {
    saveRun(bot.db, ask.figuresOnly ? { ...run, text: undefined } : run);
    ask.alongside?.(run);
  });
  bot.exportRun?.(run);
  return run;
}
