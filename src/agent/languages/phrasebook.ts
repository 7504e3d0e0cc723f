import { existsSync } from 'node:fs';
import * as z from 'zod';
import { countryName } from '../../policies/places.ts';
import type { Subject } from '../../policies/types.ts';
import { spellDay } from '../../support/dates.ts';
import { jsonOf } from '../../support/json.ts';
import { memoize } from '../../support/lists.ts';
import { packagePath, readPackageFile } from '../../support/package.ts';
import type { Profile } from '../../understanding/reading.ts';
import { PHRASE_NAMES, PHRASES, type PhraseName, type Phrases } from './phrases.ts';

export const PLACEHOLDER = /\{(\w+)\}/g;

const isPhraseName = (name: string): name is PhraseName => Object.hasOwn(PHRASES, name);

/** The bot's own words in one language. A phrase that has no translation is said in English. */
export class Phrasebook {
  readonly language: string;
  readonly #phrases: Partial<Phrases>;

  constructor(language: string, phrases: Partial<Phrases>) {
    this.language = language;
    this.#phrases = { ...phrases };
  }

  lacks(name: PhraseName): boolean {
    return !this.#phrases[name];
  }

  learn(name: PhraseName, translation: string): void {
    this.#phrases[name] = translation;
  }

  say(name: PhraseName, values: Record<string, string> = {}): string {
    const fill = (placeholder: string, key: string, at: number, phrase: string) => {
      const value = values[key] ?? '';
      // The default contact is our own wording too.
      if (value === PHRASES.hrTeam) return this.say('hrTeam');
      return phrase[at + placeholder.length] === '.' ? value.replace(/\.$/, '') : value;
    };
    return (this.#phrases[name] ?? PHRASES[name]).replace(PLACEHOLDER, fill);
  }

  /** Loading `Intl` would cost each command in English some 15 ms. */
  get #isEnglish(): boolean {
    return this.language === 'en' || this.lacks('whoWhere');
  }

  #country(code: string): string {
    if (this.#isEnglish) return countryName(code);
    return new Intl.DisplayNames(this.language, { type: 'region' }).of(code) ?? code;
  }

  /** A company's own worker types stay as it writes them. */
  #workerType(name: string): string {
    return /^(employee|contractor|intern)s?$/.test(name) && isPhraseName(name) ? this.say(name) : name;
  }

  day(day: string): string {
    if (this.#isEnglish) return spellDay(day);
    return new Intl.DateTimeFormat(this.language, { dateStyle: 'long', timeZone: 'UTC' }).format(new Date(day));
  }

  /** "employee, Germany". */
  profile({ workerType, country }: Profile): string {
    return [workerType && this.#workerType(workerType), country && this.#country(country)].filter(Boolean).join(', ');
  }

  /** "employees in Germany", or an empty string for a rule that is everyone's. */
  scope({ workerTypes, countries }: Subject): string {
    const who = workerTypes.map((type) => this.#workerType(`${type}s`)).join(this.#isEnglish ? ' and ' : ', ');
    const article = (name: string) => (this.#isEnglish && /^(United|Netherlands|Philippines)/.test(name) ? 'the ' : '');
    const where = countries.map((code) => this.#country(code)).map((name) => article(name) + name);
    return where.length ? this.say('whoWhere', { who: who || this.say('people'), where: where.join(', ') }) : who;
  }
}

const phrasesFile = jsonOf(z.partialRecord(z.enum(PHRASE_NAMES), z.string()));

/** One for each ISO 639 code. It starts with the translations that ship, if any. */
export const phrasebookFor = memoize(500, (language) => {
  if (language === 'en') return new Phrasebook(language, PHRASES);
  const path = `assets/phrases/${language}.json`;
  return new Phrasebook(language, existsSync(packagePath(path)) ? phrasesFile.parse(readPackageFile(path)) : {});
});

export const ENGLISH = phrasebookFor('en');

/** For reviewers, the operator and the model, who are addressed in English. */
export const describeScope = (scope: Subject): string => ENGLISH.scope(scope);
