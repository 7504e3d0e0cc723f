import { actionOf, auditLog } from '../../feedback/audit.ts';
import { listCandidates, runsOf } from '../../feedback/candidates.ts';
import { questionOfCandidate } from '../../feedback/card.ts';
import { exportCases, exportKnowledge } from '../../feedback/export.ts';
import { ago, wallClock } from '../../support/dates.ts';
import { clip, count, oneLine } from '../../support/text.ts';
import { headedTable, show, table, warn } from '../output/terminal.ts';
import { type CommonOptions, loadPolicies, noteRestrictions, type Project } from '../project.ts';

export async function list(project: Project, options: CommonOptions & { all?: boolean }): Promise<void> {
  await noteRestrictions(project);
  const { viewer } = project;
  const { db, now } = project.bot;
  const candidates = listCandidates(db, viewer, { settledToo: options.all }).map((candidate) => {
    const { id, status, verdict, flags, case_id, opened_at } = candidate;
    return {
      id: String(id),
      question: questionOfCandidate(db, candidate),
      status,
      verdict,
      flags,
      alone: !!candidate.alone,
      case_id,
      opened_at,
      run_ids: runsOf(db, id),
    };
  });
  show(options, { candidates }, () => {
    const rows = candidates.map(({ id, status, flags, opened_at, question }) => [
      `#${id}`,
      status,
      String(flags),
      ago(opened_at, now()),
      clip(oneLine(question), 90),
    ]);
    return rows.length
      ? headedTable(['', 'Status', 'Flags', 'Opened', 'Question'], rows)
      : 'Nothing is waiting for review.';
  });
}

export async function exportToFiles(project: Project, options: CommonOptions): Promise<void> {
  await loadPolicies(project);
  const { path, exported, leftOut } = await exportCases(project.bot, project.evalsDir);
  const knowledge = exportKnowledge(project.bot, project.evalsDir);
  leftOut.push(...knowledge.leftOut);
  for (const { id, reason } of leftOut) warn(`Left out ${id}: ${reason}.`);
  const lines = [
    `Wrote ${count(exported.length, 'case')} to ${path}.`,
    knowledge.path &&
      `Wrote ${count(knowledge.answers.length, 'approved answer')} and the taught words to ${knowledge.path}.`,
  ];
  show(options, { path, exported, answers: knowledge.answers, left_out: leftOut }, () =>
    lines.filter(Boolean).join('\n'),
  );
}

export function log({ bot }: Project, options: CommonOptions & { limit: number }): void {
  const entries = auditLog(bot.db, options.limit).map((entry) => ({ ...entry, action: actionOf(entry) }));
  show(
    options,
    { entries },
    () =>
      table(
        entries.map(({ at, actor, action, subject }) => [wallClock(at, bot.timeZone), actor, `${action} ${subject}`]),
      ) || 'No decisions yet.',
  );
}
