import * as z from 'zod';
import type { Scope } from '../policies/scope.ts';
import type { Rule } from '../policies/types.ts';
import { ANYONE, ruleSchema } from '../policies/types.ts';
import { profilesOfRuns, questionsOfRuns } from '../runs/queries.ts';
import type { FullRun } from '../runs/run.ts';
import { runsWithText } from '../runs/runs.ts';
import type { Database } from '../store/database.ts';
import { jsonOf } from '../support/json.ts';
import type { Profile } from '../understanding/reading.ts';
import { ruleId, rulesCitedBy } from './likeness.ts';

// Who was told which rule. Only `peopleTold` leads from here to a person, and nothing shows its result to anyone.

export interface CitedRule {
  id: number;
  rule: Rule;
  /** The text around it at the time. */
  passage: string;
}

const citedRule = z.object({ id: z.int(), rule: jsonOf(ruleSchema), passage: z.string() });

export const citedRuleId = (db: Database, key: string): number | undefined =>
  db.value('SELECT id FROM cited_rules WHERE key = ?', key);

export function noteRule(db: Database, rule: Rule, passage = rule.text): number {
  const key = ruleId(rule);
  const sql = 'INSERT INTO cited_rules (key, doc, rule, passage) VALUES (?, ?, ?, ?)';
  return citedRuleId(db, key) ?? Number(db.run(sql, key, rule.doc, JSON.stringify(rule), passage).lastInsertRowid);
}

function noteTold(db: Database, ruleId: number, runId: string, { country, workerType }: Profile): void {
  const sql = 'INSERT OR IGNORE INTO told (rule_id, run_id, country, worker_type) VALUES (?, ?, ?, ?)';
  db.run(sql, ruleId, runId, country ?? null, workerType ?? null);
}

/** One more rule for runs that are stored. */
export function noteToldAlso(db: Database, ruleId: number, runIds: string[]): void {
  for (const { id, country, workerType } of profilesOfRuns(db, runIds))
    noteTold(db, ruleId, id, { country: country ?? undefined, workerType: workerType ?? undefined });
}

/** Confidential help is left out: in a channel, a later message in its thread would give it away. */
export function recordTold(db: Database, { id, outcome, text }: FullRun): void {
  if (outcome === 'handed_over') return;
  for (const citation of text.answer.citations)
    for (const rule of rulesCitedBy(citation)) noteTold(db, noteRule(db, rule, citation.passage), id, text.profile);
}

export function forgetTold(db: Database, runId: string): void {
  db.run('DELETE FROM told WHERE run_id = ?', runId);
}

/** Enters the runs that an earlier release stored. */
export function* catchUpOnTold(db: Database): Generator<void> {
  const next = () => db.value<string>('DELETE FROM told_backlog RETURNING run_id LIMIT 1');
  for (let id = next(); id; id = next()) yield void runsWithText(db, [id]).map((run) => recordTold(db, run));
}

export const citedDocuments = (db: Database): string[] => db.column('SELECT DISTINCT doc FROM cited_rules');

/** Those that someone who can still be reached was told. */
export const rulesCitedFrom = (db: Database, doc: string): CitedRule[] =>
  db
    .all(
      'SELECT id, rule, passage FROM cited_rules WHERE doc = ? AND EXISTS (SELECT 1 FROM told WHERE rule_id = id)',
      doc,
    )
    .map((row) => citedRule.parse(row));

export function dropUntoldRules(db: Database, doc: string): void {
  db.run('DELETE FROM cited_rules WHERE doc = ? AND NOT EXISTS (SELECT 1 FROM told WHERE rule_id = id)', doc);
}

/** For a rule that was reworded or moved: who was told the old words now counts as told the new. */
export function renameRule(db: Database, id: number, rule: Rule, passage: string): void {
  const newId = noteRule(db, rule, passage);
  if (newId !== id) db.run('UPDATE OR REPLACE told SET rule_id = ? WHERE rule_id = ?', newId, id);
}

export function questionsThatCited(db: Database, ruleIds: number[]) {
  const sql = 'SELECT DISTINCT run_id FROM told WHERE rule_id IN (SELECT value FROM json_each(?))';
  return [...questionsOfRuns(db, db.column(sql, JSON.stringify(ruleIds))).values()];
}

/** Some rules, and the people for whom they no longer hold. */
export interface Outdated {
  ruleIds: number[];
  scope: Scope;
}

/** A channel's answer never went by its asker's profile, and so neither does what follows it there. */
const TOLD_AND_COVERED = `told CROSS JOIN turns USING (run_id) LEFT JOIN profiles ON person = asker AND channel LIKE 'D%'
  WHERE rule_id IN (SELECT value FROM json_each(@ruleIds))
  AND (@countries = '[]' OR coalesce(instr(@countries, '"' || coalesce(told.country, profiles.country) || '"'), 1))
  AND (@types = '[]' OR coalesce(instr(@types, '"' || coalesce(told.worker_type, profiles.worker_type) || '"'), 1))`;

const parametersOf = ({ ruleIds, scope }: Outdated) => ({
  ruleIds: JSON.stringify(ruleIds),
  countries: JSON.stringify(scope.countries),
  types: JSON.stringify(scope.workerTypes),
});

/** Each person once, with the latest run that told them. Those who have since been given the new rule are left out. */
export function peopleTold(db: Database, outdated: Outdated, newRule?: Rule): { asker: string; runId: string }[] {
  const latest = (rules: Outdated) =>
    db.all<{ asker: string; runId: string; at: number }>(
      `SELECT asker, run_id AS runId, max(at) AS at FROM ${TOLD_AND_COVERED} GROUP BY asker`,
      parametersOf(rules),
    );
  const newId = newRule && citedRuleId(db, ruleId(newRule));
  const informed = newId ? latest({ ruleIds: [newId], scope: ANYONE }) : [];
  const informedAt = new Map(informed.map(({ asker, at }) => [asker, at]));
  return latest(outdated).filter(({ asker, at }) => at > (informedAt.get(asker) ?? 0));
}

/** Which of these rules one run cited. */
export const rulesToldBy = (db: Database, runId: string, ruleIds: number[]): Rule[] =>
  db
    .all(
      'SELECT id, rule, passage FROM told CROSS JOIN cited_rules ON id = rule_id WHERE run_id = ? ORDER BY id',
      runId,
    )
    .map((row) => citedRule.parse(row))
    .flatMap(({ id, rule }) => (ruleIds.includes(id) ? [rule] : []));

/** They need not hear of these rules again: all who are covered, or these people. */
export function settleTold(db: Database, outdated: Outdated, askers?: string[]): void {
  const ofRules = 'DELETE FROM told WHERE rule_id IN (SELECT value FROM json_each(@ruleIds))';
  const among = askers ? 'AND asker IN (SELECT value FROM json_each(@askers))' : '';
  const runs = `SELECT run_id FROM ${TOLD_AND_COVERED} ${among}`;
  db.run(`${ofRules} AND run_id IN (${runs})`, { ...parametersOf(outdated), askers: JSON.stringify(askers) });
}
