import type { Bot } from '../conversations/bot.ts';
import { today } from '../conversations/bot.ts';
import { unique } from '../support/lists.ts';
import { caseHash } from './cases/schema.ts';
import { rememberedSources, rememberSources, sourceChecker } from './cases/stale.ts';
import type { SuiteCase } from './cases/suite.ts';
import { firstPassOf } from './references.ts';
import { alwaysFails, type CaseRun, type EvalRun } from './types.ts';

/** Where each case stands before it runs: counted, still new, or stale. */
export function planCases(bot: Bot, suite: SuiteCase[], baseline?: EvalRun): CaseRun[] {
  const checker = sourceChecker(bot.library, today(bot));
  const inBaseline = new Map(baseline?.cases.map((item) => [item.hash, item]));
  return suite.map(({ case: item, audiences, origin }): CaseRun => {
    const hash = caseHash(item);
    const known = inBaseline.get(hash);
    const { sources, stale, doubt, warning } = checker.check(item, rememberedSources(bot.db, item) ?? known?.sources);
    const isNew =
      item.promoted && known?.standing !== 'counted' && !firstPassOf(bot.db, bot.agent, { case: item, hash });
    const standing = stale ? 'stale' : isNew ? 'new' : 'counted';
    return {
      case: item,
      hash,
      standing,
      note: stale ?? doubt ?? warning,
      inDoubt: !!doubt,
      sources,
      audiences,
      privateWording: origin.privateWording,
      trials: [],
      rechecks: [],
    };
  });
}

/** Settles each case that was in doubt: stale if it always failed, and sound on today's sources if not. */
export function settleDoubts(bot: Bot, run: EvalRun): void {
  const checker = sourceChecker(bot.library, run.day);
  for (const item of run.cases.filter(({ inDoubt }) => inDoubt)) {
    if (alwaysFails(item.trials)) item.standing = 'stale';
    else
      Object.assign(item, {
        note: undefined,
        sources: item.sources.flatMap(({ doc }) => checker.record(item.case, doc) ?? []),
      });
  }
}

/** Notes what each case rests on today. One that names no source rests on what its passing answers cited. */
export function recordSources(bot: Bot, run: EvalRun): void {
  const checker = sourceChecker(bot.library, run.day);
  for (const item of run.cases) {
    if (!item.sources.length && item.case.must_contain.length) {
      const cited = unique(item.trials.flatMap(({ status, seen }) => (status === 'pass' && seen ? seen.cited : [])));
      item.sources = cited
        .flatMap((doc) => checker.record(item.case, doc) ?? [])
        .filter(({ facts }) => facts.some(Boolean));
    }
    rememberSources(bot.db, item.case, item.sources);
  }
}
