import { createInterface } from 'node:readline';
import { type AgentName, usesModel } from '../../agent/agents.ts';
import { fullText } from '../../agent/types.ts';
import { answerQuestion, findPassages, problemWithQuestion } from '../../conversations/answer.ts';
import { today } from '../../conversations/bot.ts';
import { noteDisagreement } from '../../feedback/disagreements.ts';
import { InputError } from '../../support/errors.ts';
import { clip } from '../../support/text.ts';
import { EXIT, indent, printJson, show, styled } from '../output/terminal.ts';
import { botWith, type CommonOptions, loadPolicies, type Project, requireWorkerType } from '../project.ts';

interface Options extends CommonOptions {
  country?: string;
  workerType?: string;
  on?: string;
  limit?: number;
  agent?: AgentName;
}

/** Runs `reply` on the question, or with `-` on each line of standard input. */
async function forEachQuestion(
  project: Project,
  words: string[],
  options: Options,
  reply: (question: string, how: Options) => Promise<void>,
) {
  const question = words.join(' ');
  const problem = problemWithQuestion(question);
  if (problem) throw new InputError(problem);
  await loadPolicies(project);
  if (options.workerType)
    requireWorkerType(project.bot.library.shelf(project.viewer, today(project.bot)), options.workerType);
  if (question !== '-') return void (await reply(question, options));

  let exit: number = EXIT.ok;
  for await (const line of createInterface({ input: process.stdin })) {
    if (!line.trim()) continue;
    const error = problemWithQuestion(line);
    if (error) {
      printJson({ error });
      exit = EXIT.badInput;
    } else await reply(line.trim(), { ...options, json: true });
  }
  return exit;
}

export function ask(project: Project, options: Options, words: string[]) {
  const bot = botWith(project, options.agent);
  const { country, workerType, on } = options;
  return forEachQuestion(project, words, options, async (question, how) => {
    const run = await answerQuestion(bot, {
      question,
      source: 'cli',
      access: project.viewer,
      profile: { country, workerType },
      on,
      // Another day's documents may disagree where today's do not.
      alongside: (stored) =>
        !on && noteDisagreement({ ...bot, fileCases: [], reviewersNeeded: 1, announce() {} }, stored),
    });
    const { answer } = run.text;
    const citations = answer.citations.map(({ passage: _, relied: __, ...citation }) => citation);
    const { outcome, calls, stop, cost } = run;
    show(
      how,
      {
        run_id: run.id,
        outcome,
        text: fullText(answer),
        calls,
        citations,
        stop,
        cost,
        agent: bot.agent,
        failure: answer.failure,
        concern: answer.concern,
      },
      () => {
        const sources = citations.map(({ title, section, url, quote }, index) =>
          [
            `[${index + 1}] ${title} · ${section}`,
            url && indent(styled('dim', url), '    '),
            !answer.quoted && indent(quote, '    > '),
          ]
            .filter(Boolean)
            .join('\n'),
        );
        const footer = `${usesModel(bot.agent) ? bot.config.model : 'Quoted, with no model'} · policybot trace ${run.id}`;
        return [
          fullText({ ...answer, helpLine: undefined }),
          sources.join('\n'),
          answer.helpLine,
          styled('dim', footer),
        ]
          .filter(Boolean)
          .join('\n\n');
      },
    );
  });
}

export function search(project: Project, options: Options, words: string[]) {
  const { country, workerType, on, limit: hitsPerSearch } = options;
  const { config } = project.bot;
  const bot = { ...project.bot, config: { ...config, limits: { ...config.limits, hitsPerSearch } } };
  return forEachQuestion(project, words, options, async (question, how) => {
    const ask = { question, source: 'cli', access: project.viewer, profile: { country, workerType }, on } as const;
    const hits = (await findPassages(bot, ask)).map(({ document, section, page, text, score }) => ({
      doc: document.id,
      section,
      page,
      text,
      score,
    }));
    show(
      how,
      { hits },
      () =>
        hits
          .map(
            ({ doc, section, text, score }) =>
              `${styled('bold', `${doc} · ${section}`)} ${styled('dim', score.toFixed(1))}\n${indent(clip(text, 400))}`,
          )
          .join('\n\n') || 'No passage matches.',
    );
  });
}
