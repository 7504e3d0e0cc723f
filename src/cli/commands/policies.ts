import { describeScope } from '../../agent/languages/phrasebook.ts';
import { today } from '../../conversations/bot.ts';
import { groupBy } from '../../support/lists.ts';
import { clip, count } from '../../support/text.ts';
import { headedTable, show, styled } from '../output/terminal.ts';
import { type CommonOptions, indexPolicies, type Project } from '../project.ts';

export async function policies(project: Project, options: CommonOptions): Promise<void> {
  const { library } = project.bot;
  await indexPolicies(project);
  const { skipped } = library;
  const { documents, unknownPredecessors } = library.inventory(today(project.bot));
  const warnings = [
    ...[
      ...groupBy(
        documents.filter(({ in_force }) => in_force),
        ({ id }) => id,
      ),
    ]
      .filter(([, files]) => files.length > 1)
      .map(([id, files]) => `${files.map(({ path }) => path).join(' and ')} are all served under the id ${id}.`),
    ...unknownPredecessors.map(({ id, name }) => `${id} supersedes "${name}", which is not here.`),
  ];

  show(options, { documents, skipped, warnings }, () => {
    const rows = documents.map((document) => [
      document.id,
      clip(document.title, 50),
      String(document.passages),
      [
        describeScope(document),
        document.audience.length && `only for ${document.audience.join(', ')}`,
        !document.in_force && 'not in force',
      ]
        .filter(Boolean)
        .join('; '),
    ]);
    return [
      headedTable(['Id', 'Title', 'Passages', 'Limits'], rows),
      ...skipped.map(({ path, reason }) => `${styled('yellow', 'Skipped')} ${path}: ${reason}.`),
      ...warnings.map((warning) => `${styled('yellow', 'Note')} ${warning}`),
      `${count(documents.length, 'document')} indexed, ${skipped.length} skipped.`,
    ].join('\n');
  });
}
