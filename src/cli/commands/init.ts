import { cpSync, existsSync, mkdirSync, readdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { parse } from 'yaml';
import { InputError } from '../../support/errors.ts';
import { packagePath, readPackageFile } from '../../support/package.ts';
import { show, styled } from '../output/terminal.ts';
import type { CommonOptions } from '../project.ts';

const SECRETS = `# Keep this file out of git.
SLACK_BOT_TOKEN=
SLACK_APP_TOKEN=
# Without a key, the bot quotes the policies instead of writing answers.
ANTHROPIC_API_KEY=
# Only for a key that is not scoped to one workspace.
ANTHROPIC_WORKSPACE_ID=
`;

/** Never overwrites a file, so it is safe to run again. */
export function init(options: CommonOptions & { sample?: boolean }, dir = '.'): void {
  const { policies = join(dir, 'policies'), evals = join(dir, 'evals'), data = join(dir, 'data') } = options;
  const samples = readdirSync(packagePath('policies'));
  if (
    options.sample &&
    existsSync(policies) &&
    readdirSync(policies).some((name) => !name.startsWith('.') && !samples.includes(name))
  ) {
    throw new InputError(
      `${policies} holds your own files, and fictional policies must not be mixed in. Try --sample in an empty folder.`,
    );
  }
  for (const folder of [dir, policies, evals]) mkdirSync(folder, { recursive: true });
  mkdirSync(data, { recursive: true, mode: 0o700 });
  const files: [path: string, content: string, mode?: number][] = [
    [join(dir, 'policybot.yml'), readPackageFile('assets/policybot.yml')],
    [join(dir, '.env'), SECRETS, 0o600],
    [join(dir, '.gitignore'), '.env\ndata/\n*.db\nnode_modules/\n'],
    [join(evals, 'threshold.yml'), readPackageFile('evals/threshold.yml')],
  ];
  const created = files.filter(([path]) => !existsSync(path));
  for (const [path, content, mode] of created) writeFileSync(path, content, { mode });
  if (options.sample) {
    cpSync(packagePath('policies'), policies, { recursive: true, force: false });
    cpSync(packagePath('evals/cases.jsonl'), join(evals, 'cases.jsonl'), { force: false });
  }

  const link = `https://api.slack.com/apps?new_app=1&manifest_json=${encodeURIComponent(JSON.stringify(parse(readPackageFile('manifest.yml'))))}`;
  show(options, { created: created.map(([path]) => path), slack_app_link: link }, () =>
    [
      created.length ? `Created ${created.map(([path]) => path).join(', ')}.` : 'Everything is in place already.',
      '',
      options.sample
        ? `1. ${policies} holds a fictional company's policies. Try: policybot ask "Can I carry over leave?"`
        : `1. Put your policies in ${policies}, then try: policybot ask "your question"`,
      `2. Create the Slack app with this link, and install it:\n\n${styled('dim', link)}\n`,
      '3. Put its tokens in .env: the bot token from "OAuth & Permissions", and an app-level token',
      '   with the scope connections:write from "Basic Information".',
      '4. Under "Event Subscriptions", switch on Delayed Events. Without it, Slack drops what people',
      '   send once the bot has been down for five minutes.',
      '5. Make a private channel for reviewers and one for the report, invite the bot to both,',
      '   and put their ids in policybot.yml.',
      '6. In policybot.yml, say where someone in trouble is sent: confidential_route for harassment',
      '   or bullying, and crisis_route for a counsellor or helpline that answers at any hour.',
      '7. Run "policybot doctor", then "policybot serve".',
    ].join('\n'),
  );
}
