import { existsSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { type AgentName, usesModel } from '../agent/agents.ts';
import { dailyBudget } from '../claude/budget.ts';
import { connectToClaude } from '../claude/client.ts';
import { watchRefusals } from '../claude/refusals.ts';
import type { Bot } from '../conversations/bot.ts';
import { today } from '../conversations/bot.ts';
import { reviewerIn, type Viewer } from '../conversations/visibility.ts';
import type { EvalOptions } from '../evals/runner.ts';
import { refuseIfRescued } from '../jobs/health.ts';
import { knowledgeOf } from '../policies/approved/exported.ts';
import { type IndexLocation, openIndex } from '../policies/indexing/index-file.ts';
import { refreshLibrary } from '../policies/indexing/watch.ts';
import { Library } from '../policies/library.ts';
import { rememberRestrictions } from '../policies/restrictions.ts';
import type { Shelf } from '../policies/shelf.ts';
import { databasePath, openDatabase } from '../store/open.ts';
import { InputError } from '../support/errors.ts';
import type { ProxySettings } from '../support/network.ts';
import { count, didYouMean } from '../support/text.ts';
import { warn } from './output/terminal.ts';
import { type Environment, readEnvironment, readSettings, type Settings } from './settings.ts';
import { requireSqliteBinary } from './sqlite-binary.ts';

const SKIPPED_FILES_NAMED = 10;

/** The options that every command takes. */
export interface CommonOptions {
  policies?: string;
  evals?: string;
  data?: string;
  audience?: string[];
  json?: boolean;
  /** For commands that would only seem to succeed on a new, empty one. */
  needsDatabase?: boolean;
}

export interface Project extends IndexLocation {
  evalsDir: string;
  settings: Settings;
  environment: Environment;
  proxy: ProxySettings;
  bot: Bot;
  /** Whoever runs the command. They see restricted text only for the audiences that they name. */
  viewer: Viewer;
  evalOptions: EvalOptions;
  close(): Promise<void>;
}

export interface Surroundings {
  dir: string;
  variables: NodeJS.ProcessEnv;
  now(): number;
}

const THIS_PROCESS: Surroundings = { dir: '.', variables: process.env, now: Date.now };

/** Reads the settings and wires the parts together. The policies are as last indexed until `loadPolicies`. */
export async function openProject(options: CommonOptions, { dir, variables, now } = THIS_PROCESS): Promise<Project> {
  const settings = await readSettings(dir);
  const environment = readEnvironment(dir, variables);
  const audiences = Object.keys(settings.audiences);
  const viewer = reviewerIn((options.audience ?? []).map((name) => name.toLowerCase()));
  const unknown = viewer.audiences.find((name) => !audiences.includes(name));
  if (unknown)
    throw new InputError(`The audience "${unknown}" is not named in policybot.yml.${didYouMean(unknown, audiences)}`);

  const location = {
    policiesDir: options.policies ?? join(dir, 'policies'),
    dataDir: options.data ?? join(dir, 'data'),
  };
  refuseIfRescued(location.dataDir);
  if (options.needsDatabase && !existsSync(databasePath(location.dataDir))) {
    throw new InputError(
      `There is no database at ${databasePath(location.dataDir)}. Run this in policybot's folder, or name its data folder with --data.`,
    );
  }
  requireSqliteBinary();
  const db = openDatabase(location.dataDir);
  const index = openIndex(location);
  const evalsDir = options.evals ?? join(dir, 'evals');
  const knowledge = knowledgeOf(db, evalsDir);
  const library = new Library(index, {
    audiences,
    handbookUrl: settings.handbook_url,
    companyTerms: () => [...settings.glossary, ...knowledge.terms()],
    approvedAnswers: knowledge.answers,
    rememberRestrictions: (...found) => rememberRestrictions(db, resolve(location.policiesDir), ...found),
  });

  const { ANTHROPIC_API_KEY: apiKey, ANTHROPIC_WORKSPACE_ID: workspaceId, ANTHROPIC_BASE_URL: baseURL } = environment;
  const proxy = { https: environment.HTTPS_PROXY, http: environment.HTTP_PROXY, except: environment.NO_PROXY };
  const { steps, seconds, tokens, daily_usd } = settings.limits;
  const budget = dailyBudget(db, daily_usd, () => today(bot));
  const exportsSpans = environment.OTEL_EXPORTER_OTLP_ENDPOINT ?? environment.OTEL_EXPORTER_OTLP_TRACES_ENDPOINT;
  const exporter = exportsSpans ? (await import('../runs/otlp.ts')).startExporter() : undefined;
  const watched = apiKey
    ? watchRefusals(connectToClaude({ apiKey, workspaceId, baseURL, proxy, prices: settings.prices }, budget))
    : undefined;
  const bot: Bot = {
    db,
    library,
    now,
    agent: apiKey ? 'loop' : 'quote',
    timeZone: settings.time_zone,
    exportRun: exporter?.send,
    config: {
      claude: watched?.claude,
      claudeRefusal: watched?.refusal,
      model: settings.model,
      smallModel: settings.small_model,
      effort: settings.effort,
      limits: { steps, seconds, tokens },
      contact: settings.contact,
      confidentialRoute: settings.confidential_route,
      crisisRoute: settings.crisis_route,
      instructions: settings.instructions,
    },
  };

  const { trials, concurrency, max_usd: maxCost, timeout_minutes: timeoutMinutes } = settings.evals;
  return {
    ...location,
    evalsDir,
    settings,
    environment,
    proxy,
    bot,
    viewer,
    evalOptions: { trials, concurrency, maxCost, timeoutMinutes, judgeModel: settings.judge_model },
    async close() {
      await exporter?.flush().catch(() => warn('Spans could not be sent to the OpenTelemetry collector.'));
      library.index.close();
      db.close();
    },
  };
}

export function requirePolicies({ bot, policiesDir }: Project): void {
  if (bot.library.size + bot.library.skipped.length > 0) return;
  throw new InputError(
    `There are no policies in ${policiesDir}: the folder is empty. Add Markdown, text, HTML, Word or PDF files.`,
  );
}

export async function indexPolicies(project: Project): Promise<void> {
  await refreshLibrary(project.bot.library, project);
  requirePolicies(project);
}

/** For commands that show stored text: what has been restricted since is hidden, even if no bot is running to see it. */
export async function noteRestrictions({ bot, policiesDir, dataDir }: Project): Promise<void> {
  if (existsSync(policiesDir)) await refreshLibrary(bot.library, { policiesDir, dataDir });
}

/** Brings the index up to date, and warns of each file that is left out. */
export async function loadPolicies(project: Project): Promise<void> {
  await indexPolicies(project);
  const { skipped } = project.bot.library;
  for (const { path, reason } of skipped.slice(0, SKIPPED_FILES_NAMED)) warn(`Skipped ${path}: ${reason}.`);
  if (skipped.length > SKIPPED_FILES_NAMED)
    warn(`${count(skipped.length, 'file')} skipped in all: see "policybot policies".`);
}

/** `quote` never stands in for an agent that was asked for by name. */
export function botWith({ bot }: Project, agent: AgentName = bot.agent, model = bot.config.model): Bot {
  if (usesModel(agent) && !bot.config.claude)
    throw new InputError(`The ${agent} agent needs ANTHROPIC_API_KEY. Without a key there is only "quote".`);
  return { ...bot, agent, config: { ...bot.config, model } };
}

export function requireWorkerType({ workerTypes: known }: Shelf, type: string): void {
  if (!known.includes(type))
    throw new InputError(`No policy names the worker type "${type}".${didYouMean(type, known)}`);
}
