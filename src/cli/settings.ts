import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { parseEnv } from 'node:util';
import * as z from 'zod';
import { PHRASES } from '../agent/languages/phrases.ts';
import { parseGlossaryLine } from '../policies/search/glossary.ts';
import { workerTypeSchema } from '../policies/worker-types.ts';
import { WEEKDAYS } from '../report/schedule.ts';
import { describeIssues, InputError } from '../support/errors.ts';
import { readTextFile } from '../support/text.ts';
import { readYamlFile } from '../support/yaml.ts';

const text = z.string().trim().min(1);
const lowerCase = text.toLowerCase();
const channel = text.regex(/^[CG][A-Z0-9_]+$/, "expected a channel's id, such as C0123ABCD, not its name");
const group = text.regex(/^[CGS][A-Z0-9_]+$/, 'expected the id of a channel (C…) or a user group (S…), not its name');
const groups = z.preprocess((value) => [value].flat(), z.array(group));
const section = <Shape extends z.ZodRawShape>(shape: Shape) =>
  z.preprocess((value) => value ?? {}, z.strictObject(shape));
const profileSource = section({ profile_field: text.optional(), groups: z.record(z.string(), groups).default({}) });

function isTimeZone(timeZone: string): boolean {
  try {
    return !!new Intl.DateTimeFormat('en', { timeZone });
  } catch {
    return false;
  }
}

export const settingsSchema = z.strictObject({
  contact: text.default(PHRASES.hrTeam),
  confidential_route: text.optional(),
  crisis_route: text.optional(),
  time_zone: text.refine(isTimeZone, 'expected a name such as Europe/London').optional(),
  handbook_url: z.url({ protocol: /^https?$/ }).optional(),
  glossary: z.array(text.refine(parseGlossaryLine, 'expected "a, b" or "a => b"')).default([]),

  model: text.default('claude-sonnet-5-6'),
  small_model: text.default('claude-haiku-5-5'),
  judge_model: text.default('claude-sonnet-5-6'),
  effort: z.enum(['low', 'medium', 'high', 'xhigh', 'max']).default('low'),
  instructions: text.optional(),
  prices: z
    .record(
      z.string(),
      z.strictObject({ input: z.number().min(0), output: z.number().min(0), cache_read: z.number().min(0).optional() }),
    )
    .default({}),
  limits: section({
    steps: z.int().min(2).max(50).default(8),
    seconds: z.number().positive().max(600).default(45),
    tokens: z.int().positive().default(120_000),
    questions_per_hour: z.int().positive().default(120),
    daily_usd: z.number().min(0).default(25),
  }),

  answer_in: z.preprocess((value) => [value ?? []].flat(), z.array(channel)),
  review: section({ channel: channel.optional(), reviewers: z.int().min(1).max(2).default(2) }),
  report: section({
    channel: channel.optional(),
    day: lowerCase.pipe(z.enum(WEEKDAYS)).default('monday'),
    time: z
      .string()
      .regex(/^([01]?\d|2[0-3]):[0-5]\d$/, 'expected a time such as 09:00')
      .transform((time) => time.padStart(5, '0'))
      .default('09:00'),
  }),
  evals: section({
    trials: z.int().min(1).max(100).default(3),
    concurrency: z.int().min(1).max(256).default(8),
    max_usd: z.number().positive().default(10),
    timeout_minutes: z.number().positive().default(60),
  }),

  audiences: z.record(lowerCase, groups).default({}),
  people: section({ country: profileSource, worker_type: profileSource }),
  guests: section({ documents: z.array(text).default([]), worker_type: workerTypeSchema.optional() }),
  owners: z
    .record(z.string(), text.regex(/^[CGUW][A-Z0-9_]+$/, 'expected the id of a channel (C…) or a person (U…)'))
    .default({}),
  retention_days: z.number().positive().default(90),
});

export type Settings = z.output<typeof settingsSchema>;

export async function readSettings(dir: string): Promise<Settings> {
  const path = ['policybot.yml', 'policybot.yaml'].map((name) => join(dir, name)).find(existsSync);
  return path ? readYamlFile(path, settingsSchema) : settingsSchema.parse({});
}

const url = z.url({ protocol: /^https?$/ });
const environmentSchema = z
  .object({
    ANTHROPIC_API_KEY: text,
    ANTHROPIC_WORKSPACE_ID: text.regex(/^[\w-]+$/, "expected a workspace's id, such as wrkspc_01AbCd, not its name"),
    ANTHROPIC_BASE_URL: url,
    SLACK_BOT_TOKEN: text,
    SLACK_APP_TOKEN: text,
    SLACK_SIGNING_SECRET: text,
    SLACK_API_URL: url,
    HTTPS_PROXY: text,
    HTTP_PROXY: text,
    NO_PROXY: text,
    PORT: z.coerce.number('expected a port number').int().min(0).max(65_535),
    LISTEN_HOST: text,
    OTEL_EXPORTER_OTLP_ENDPOINT: url,
    OTEL_EXPORTER_OTLP_TRACES_ENDPOINT: url,
  })
  .partial();

export type Environment = z.output<typeof environmentSchema>;

/** The proxy variables are written in either case. As in curl, the lower wins. */
const inEitherCase = (variables: NodeJS.ProcessEnv, name: string) =>
  variables[name.toLowerCase()] || (variables[name] ?? variables[name.toLowerCase()]);

/** Fills `variables` from `.env`, where libraries can see them too. One that is set already wins, and an empty one counts as unset. */
export function readEnvironment(dir: string, variables: NodeJS.ProcessEnv): Environment {
  const path = join(dir, '.env');
  const file: NodeJS.ProcessEnv = existsSync(path)
    ? parseEnv(readTextFile(path).replace(/\s+/g, (gap) => (/[\r\n]/.test(gap) ? '\n' : gap)))
    : {};
  const proxies = Object.fromEntries(
    ['HTTPS_PROXY', 'HTTP_PROXY', 'NO_PROXY'].map((name) => [
      name,
      inEitherCase(variables, name) ?? inEitherCase(file, name),
    ]),
  );
  for (const [name, value] of Object.entries(file)) variables[name] ??= value;
  const parsed = environmentSchema.safeParse(
    Object.fromEntries(Object.entries({ ...variables, ...proxies }).filter(([, value]) => value?.trim())),
  );
  if (!parsed.success) throw new InputError(`The environment has a wrong value. ${describeIssues(parsed.error)}`);
  return parsed.data;
}
