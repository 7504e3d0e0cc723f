import { setImmediate } from 'node:timers/promises';
import type { Bot } from '../../conversations/bot.ts';
import { today } from '../../conversations/bot.ts';
import { ruleId } from '../../conversations/likeness.ts';
import type { CitedRule } from '../../conversations/told.ts';
import { citedDocuments, dropUntoldRules, renameRule, rulesCitedFrom } from '../../conversations/told.ts';
import type { ApprovedAnswer } from '../../policies/approved/answers.ts';
import { approvedAnswer, isApprovedId } from '../../policies/approved/answers.ts';
import type { RuleToday } from '../../policies/library.ts';
import { partsIn, ruleKey, rulesIn, sectionKey, spellRule } from '../../policies/rules.ts';
import { excerptsOf } from '../../policies/sentences.ts';
import type { Passage, Rule } from '../../policies/types.ts';
import { ANYONE } from '../../policies/types.ts';
import { fingerprint } from '../../support/ids.ts';
import { groupBy, unique } from '../../support/lists.ts';
import { passageSaying, statusOf } from '../approved/status.ts';
import type { ReviewContext } from '../types.ts';
import { differsInMeaning } from './meaning.ts';
import type { RecallTerms } from './recalls.ts';
import { afterOf, offerRecall, openRecall, openRecallKeys, withdrawRecall } from './recalls.ts';
import type { Successor } from './successor.ts';
import { successorOf } from './successor.ts';

type Tracker = (rule: Rule) => RuleToday;

/** What has become of a rule that someone was told. */
type Fate = { is: 'standing'; now?: Successor } | { is: 'rewritten'; now: Successor } | { is: 'dropped' | 'withdrawn' };

const isChangeKey = (key: string) => /^(rule|section|document) /.test(key);

function fateInDocument(track: Tracker, { rule, passage: around }: Pick<CitedRule, 'rule' | 'passage'>): Fate {
  const { passages, holders, withheld, hasEnded } = track(rule);
  const isOwnSection = ({ section }: Passage) => sectionKey(section) === sectionKey(rule.section);
  const standing = (passage: Passage): Fate => ({
    is: 'standing',
    now: { passage, rule: partsIn(passage).find((found) => ruleKey(found) === ruleKey(rule)) ?? rule },
  });
  const inPlace = holders.find(isOwnSection);
  if (inPlace) return standing(inPlace);
  // A file that cannot be read may well say the same, and an answer gave the day on which its document would end.
  if (withheld.length || hasEnded) return { is: 'standing' };
  if (!passages.length) return { is: 'withdrawn' };
  // The same words in another section may be the rule for other people.
  const now = successorOf(rule, around, holders.length ? passages.filter(isOwnSection) : passages);
  if (now) return { is: 'rewritten', now };
  return holders[0] ? standing(holders[0]) : { is: 'dropped' };
}

/** Once an approved answer is no longer given, what follows it is whatever the documents say in its place. */
function fateOfAnswer(context: ReviewContext, track: Tracker, cited: CitedRule): Fate {
  const answer = approvedAnswer(context.db, cited.rule.doc);
  const status = answer && statusOf(context, answer);
  if (!answer || status === 'expired') return { is: 'standing' };
  const [live] = track(cited.rule).passages;
  if (live)
    return live.text === cited.rule.text
      ? { is: 'standing' }
      : { is: 'rewritten', now: { passage: live, rule: rulesIn(live)[0] ?? cited.rule } };
  const inDocuments = passageSaying(context, answer);
  if (inDocuments && cited.rule.text === answer.answer)
    return { is: 'standing', now: successorOf({ ...cited.rule, section: inDocuments.section }, '', [inDocuments]) };
  const fates = answer.replaces.map((rule) => fateInDocument(track, { rule, passage: rule.text }));
  const now = [...fates.filter(({ is }) => is === 'rewritten'), ...fates].flatMap(
    (fate) => ('now' in fate && fate.now) || [],
  )[0];
  return now ? { is: 'rewritten', now } : { is: 'dropped' };
}

function termsFor(cited: CitedRule[], now?: Successor): RecallTerms {
  return {
    cause: 'changed',
    ruleIds: cited.map(({ id }) => id),
    scope: now?.passage.document ?? ANYONE,
    before: cited.map(({ rule }) => spellRule(rule)),
    after: now && afterOf(now.passage, now.rule),
    documents: unique([...cited.map(({ rule }) => rule.doc), ...(now ? [now.rule.doc] : [])]),
  };
}

/** For sentences that have gone from one section with none like them in their place: what is new there, if anything. */
function newTextAround(track: Tracker, gone: CitedRule[]): Successor | undefined {
  const [{ rule }] = gone as [CitedRule];
  const old = gone.flatMap(({ passage }) => excerptsOf(passage).map(ruleKey));
  const [passage, ...more] = track(rule).passages.filter(
    ({ section }) => sectionKey(section) === sectionKey(rule.section),
  );
  const added =
    passage && !more.length ? rulesIn(passage).filter((one) => !one.header && !old.includes(ruleKey(one))) : [];
  return passage && added[0] && { passage, rule: { ...added[0], text: added.map(({ text }) => text).join(' ') } };
}

/** A table that only gains a column still says all that its rows said. */
const keepsItsCells = (before: Rule, after: Rule) =>
  !!before.header &&
  spellRule(before)
    .split(' · ')
    .every((cell) => spellRule(after).split(' · ').includes(cell));

/** Returns the keys of the offers that this document's rules call for. */
async function followDocument(bot: Bot, context: ReviewContext, track: Tracker, doc: string): Promise<string[]> {
  const { db } = context;
  const offers = new Map<string, RecallTerms>();
  const withdrawn: CitedRule[] = [];
  const dropped: CitedRule[] = [];
  for (const cited of rulesCitedFrom(db, doc)) {
    const fate = isApprovedId(doc) ? fateOfAnswer(context, track, cited) : fateInDocument(track, cited);
    const now = 'now' in fate ? fate.now : undefined;
    const key = `rule ${cited.id} ${fingerprint(now?.rule.text ?? '')}`;
    const hasChanged =
      fate.is === 'rewritten' &&
      !keepsItsCells(cited.rule, fate.now.rule) &&
      (!!openRecall(db, key) || (await differsInMeaning(bot, spellRule(cited.rule), spellRule(fate.now.rule))));
    if (fate.is === 'withdrawn') withdrawn.push(cited);
    else if (fate.is === 'dropped') dropped.push(cited);
    else if (hasChanged) offers.set(key, termsFor([cited], now));
    else if (now && ruleId(now.rule) !== ruleId(cited.rule))
      db.write(() => renameRule(db, cited.id, now.rule, now.passage.text));
  }
  for (const [section, some] of groupBy(dropped, ({ rule }) => sectionKey(rule.section))) {
    const now = newTextAround(track, some);
    offers.set(`section ${doc} ${fingerprint(section + (now?.rule.text ?? ''))}`, termsFor(some, now));
  }
  if (withdrawn.length) offers.set(`document ${doc}`, termsFor(withdrawn));
  for (const [key, terms] of offers) {
    db.write(() => offerRecall(context, key, terms));
    await setImmediate();
  }
  return [...offers.keys()];
}

/** Compares every rule that someone was told with the policies as they now stand. An offer whose rule is back goes. */
export async function offerRecallsForChanges(bot: Bot, context: ReviewContext, signal: AbortSignal): Promise<void> {
  const { db, library } = context;
  const track = library.ruleTracker(today(context));
  const wanted = new Set<string>();
  for (const doc of citedDocuments(db).filter(Boolean)) {
    // An empty folder is a fault that health reports, and no change of policy.
    if (signal.aborted || !library.size) return;
    for (const key of await followDocument(bot, context, track, doc)) wanted.add(key);
    dropUntoldRules(db, doc);
    await setImmediate();
  }
  for (const key of openRecallKeys(db)) if (isChangeKey(key) && !wanted.has(key)) withdrawRecall(db, key);
}

/** For reviewers: what an answer replaces that has since changed, with what the document says in its place. */
export function changesUnder(context: ReviewContext, { id }: ApprovedAnswer): { rule: Rule; now?: Rule }[] {
  const track = context.library.ruleTracker(today(context));
  return context.library.changedUnder(id, today(context)).map((rule) => {
    const fate = fateInDocument(track, { rule, passage: rule.text });
    return { rule, now: fate.is === 'rewritten' ? fate.now.rule : undefined };
  });
}
