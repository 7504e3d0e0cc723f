import { runAgent, usesModel } from '../agent/agents.ts';
import { type Inquiry, openInquiry } from '../agent/inquiry.ts';
import { ENGLISH } from '../agent/languages/phrasebook.ts';
import type { Answer } from '../agent/types.ts';
import type { PublishedAnswer } from '../policies/approved/answers.ts';
import { restrictionsOn } from '../policies/restrictions.ts';
import { topicOf } from '../policies/search/query.ts';
import type { Shelf } from '../policies/shelf.ts';
import type { Access, Hit } from '../policies/types.ts';
import type { Audiences, FullRun, Run, Source } from '../runs/run.ts';
import { mergeAudiences } from '../runs/run.ts';
import { saveRun } from '../runs/runs.ts';
import { InputError } from '../support/errors.ts';
import { newId } from '../support/ids.ts';
import { unique } from '../support/lists.ts';
import { clip, whole } from '../support/text.ts';
import { Trace } from '../traces/trace.ts';
import { ASKED_DIRECTLY, type Profile, type Reading, type Situation, type Turn } from '../understanding/reading.ts';
import { isOwnStory } from '../understanding/rules/subject.ts';
import { understand } from '../understanding/understand.ts';
import { type Bot, today } from './bot.ts';
import { buildOf } from './build.ts';
import { withWarning } from './doubts.ts';
import { admitUnchecked, asFailure, type Unchecked } from './unchecked.ts';

export const MAX_QUESTION_CHARS = 4000;

export interface Ask {
  question: string;
  source: Source;
  access: Access;
  profile: Profile;
  unchecked?: Unchecked;
  history?: Turn[];
  situation?: Partial<Situation>;
  /** Those that the question or its earlier turns are restricted to already. */
  audiences?: Audiences;
  /** The documents that those drew on. */
  documents?: string[];
  /** The day whose rules apply, if not today. */
  on?: string;
  isPrivate?: boolean;
  /** Store the run without its text. */
  figuresOnly?: boolean;
  /** An answer that is not yet approved, to see what the bot would make of it. */
  trying?: PublishedAnswer;
  /** Nobody asked the bot. Unless it has a checked answer, the run keeps no text and counts as no question. */
  isOverheard?: boolean;
  /** Runs in the transaction that stores the run. */
  alongside?(run: FullRun, inquiry: Inquiry): void;
}

/** A message once it has been read, with the trace that its answer carries on. */
export interface Understood {
  at: number;
  reading: Reading;
  shelf: Shelf;
  trace: Trace;
}

export function problemWithQuestion(question: string, phrases = ENGLISH): string | undefined {
  if (!question.trim()) return 'The question is empty. Ask about a policy, such as "How much leave can I carry over?"';
  if (question.length <= MAX_QUESTION_CHARS) return undefined;
  return phrases.say('tooLong', { length: whole(question.length), limit: whole(MAX_QUESTION_CHARS) });
}

export async function readMessage(bot: Bot, ask: Ask, { mayUseModel = true } = {}): Promise<Understood> {
  const at = bot.now();
  const situation = { ...ASKED_DIRECTLY, ...ask.situation };
  const access = situation.inChannel ? { ...ask.access, audiences: [] } : ask.access;
  const shelf = bot.library.shelf(access, ask.on ?? today(bot), ask.trying);
  const trace = new Trace();
  const claude = mayUseModel && usesModel(bot.agent) ? bot.config.claude : undefined;
  const message = { ...situation, text: ask.question.trim(), earlier: ask.history ?? [] };
  const reading = await understand(message, { claude, model: bot.config.smallModel, shelf, trace });
  return { at, reading, shelf, trace };
}

function inquiryFor({ config }: Bot, ask: Ask, { reading, shelf, trace }: Understood): Inquiry {
  const inChannel = ask.situation?.inChannel ?? false;
  const question = clip(ask.question.trim(), MAX_QUESTION_CHARS);
  const afterCrisis = !inChannel && ask.situation?.afterHelp === 'crisis';
  // What a channel reads must not depend on who asked.
  const profile = inChannel ? {} : ask.profile;
  return openInquiry(
    { question, history: ask.history ?? [], profile, inChannel, afterCrisis, shelf },
    reading,
    config,
    trace,
  );
}

/** Written from the policies and checked, or approved by the team. A bare quotation may be beside the point. */
export const isChecked = ({ outcome, quoted, isSure, warning }: Answer): boolean =>
  outcome === 'answered' && !warning && (!quoted || !!isSure);

/** The one way to an answer. Slack, the terminal, the dashboard and evals all come through here. */
export async function answerQuestion(bot: Bot, ask: Ask, alreadyRead?: Understood): Promise<FullRun> {
  const problem = !alreadyRead && problemWithQuestion(ask.question);
  if (problem) throw new InputError(problem);

  const build = buildOf(bot);
  const understood = alreadyRead ?? (await readMessage(bot, ask));
  const inquiry = inquiryFor(bot, ask, understood);
  const { subject = inquiry.subject, ...found } = await runAgent(bot.agent, inquiry);
  const hadNoPolicies = ask.source === 'slack' && found.outcome === 'not_covered' && !bot.library.size;
  const admitted = hadNoPolicies ? asFailure(inquiry, found) : admitUnchecked(inquiry, found, ask.unchecked);
  // An eval, or a reviewer's trial, shows what the build answers by itself.
  const answer = ask.source === 'eval' ? admitted : withWarning(bot.db, inquiry, admitted);
  const isLeftToPeople = ask.isOverheard && !isChecked(answer);

  const { task, trace, limits, retrieval, reading } = inquiry;
  const isPrivate = ask.isPrivate || (ask.source === 'slack' && answer.outcome === 'handed_over');
  const retrieved = retrieval.passages.flatMap(({ document }) => [
    document.audience,
    ...(document.approved ? restrictionsOn(bot.db, [document.path]) : []),
  ]);
  // The report quotes gaps, and a story that no model has read may be a disclosure.
  const isGap = answer.outcome === 'not_covered' && (reading.by === 'model' || !isOwnStory(task.question));
  const run: FullRun = {
    id: newId(),
    at: understood.at,
    source: ask.source,
    privacy: isPrivate ? 'private' : 'public',
    audiences: mergeAudiences([...retrieved, ...(ask.audiences ?? [])]),
    build,
    outcome: isLeftToPeople ? 'no_question' : answer.outcome,
    stop: limits.wasCapped || answer.failure === 'capped' ? 'capped' : 'self',
    ...trace.totals,
    spans: trace.spans,
    text: {
      question: task.question,
      history: task.history,
      answer,
      language: reading.language,
      documents: unique([...retrieval.passages.map(({ document }) => document.path), ...(ask.documents ?? [])]),
      profile: { country: subject.countries[0], workerType: subject.workerTypes[0] },
      topic: isGap ? topicOf(retrieval.firstSearch().concepts) : undefined,
    },
  };
  bot.db.write(() => {
    saveRun(bot.db, ask.figuresOnly || isLeftToPeople ? { ...run, text: undefined } : run);
    ask.alongside?.(run, inquiry);
  });
  bot.exportRun?.(run);
  return run;
}

/** Keeps the figures of model calls that led to no answer, such as reading chatter or judging. It keeps no text. */
export function recordCalls(bot: Bot, source: Source, trace: Trace): void {
  const { totals, spans } = trace;
  if (!totals.calls) return;
  const run: Run = {
    id: newId(),
    at: bot.now() - Math.round(totals.duration_ms),
    source,
    privacy: 'private',
    audiences: [],
    build: buildOf(bot),
    outcome: 'no_question',
    stop: 'self',
    ...totals,
    spans,
  };
  bot.db.write(() => saveRun(bot.db, run));
  bot.exportRun?.(run);
}

/** The passages that the answering model would be given first. */
export async function findPassages(bot: Bot, ask: Ask): Promise<Hit[]> {
  const understood = await readMessage(bot, ask);
  const { reading } = understood;
  // A disclosure may hold no question, and still has words to search for.
  const query = reading.question ? reading.query : [{ text: ask.question, weight: 1 }];
  const { retrieval, trace } = inquiryFor(bot, ask, understood);
  const { hits } = retrieval.search(query);
  recordCalls(bot, ask.source, trace);
  return hits;
}
