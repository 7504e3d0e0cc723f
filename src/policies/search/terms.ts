import { stemmer } from 'stemmer';
import { memoize } from '../../support/lists.ts';

/** Left out of the index and of phrases alike, so "take a break" matches "take your break". */
const DETERMINERS = new Set('a an the my our your his her their'.split(' '));

const STOP_WORDS = new Set(
  `about actually after again all also am and any anybody anyone anything anywhere are arent as at basically be because been
  before being both btw but by can cannot cant could couldnt did didnt do does doesnt doing dont each either else even ever
  every exactly for from get gets getting go goes going gonna got gotta guys had hadnt has have havent having he hello here hey
  hi him how hows i id if im in into is isnt it its ive just kind know let lets like lol may maybe me might mine more most much
  many must myself need needs no nor not now of oh on one only onto or other ours out over please pls quick question really
  same say says shall she should shouldnt so some somebody someone something somewhere sort still stuff such supposed sure than
  thank thanks that thats them then there theres these they theyre thing things think this those though thx to too u up ur us
  very vs wanna want wanted wants was wasnt way we well were weve what whats when whens where wheres whether which while who
  whom whos whose why will with wondering wont would wouldnt yes yet you youre yours`.split(/\s+/),
);

/** Everyday words that carry a story along. Formal documents rarely use them, which would make them look significant. */
const FILLERS = new Set(
  `able actual ago allowed almost along already always another anymore around ask asked asking away back bad best better big bit
  came come coming company couple currently day days did done else end enough everyone everything far feel few find fine first
  found friday gave give given good great guess happen happened happens hear heard help hmm hope idea instead keep keeps kinda
  last later least left less little long look looking looks lot lots made make makes making mean means monday month months
  morning new next nice night nothing ok okay old omg once ones own people possible pretty probably problem put quite random
  rather ready real recently right rule rules said saw saying see seem seems seen send set since soon sorry start started
  take takes taking tell thinking thought three through thursday til till time today told tomorrow tonight took totally tried
  try trying tuesday two ugh until use used using usually wednesday week weeks went whole without work working works wrong
  yeah year years yesterday policy policies`.split(/\s+/),
);

export const isFiller = (word: string): boolean => FILLERS.has(word);

/** Workplace words that the stemmer would run together with unrelated ones. */
const OWN_STEMS =
  /^(internal|internation|personal|personnel|expensive|universit|organic|probation|liabil|authorit|generous)/;

export const isStopWord = (word: string): boolean => STOP_WORDS.has(word);

/** A word that says what a text is about. */
export const isSubjectWord = (word: string): boolean => !isStopWord(word) && !isFiller(word);

/** Lower-case letters and digits only, which is why no question can break an FTS5 query. */
export function wordsOf(text: string): string[] {
  // Unicode classes are several times slower to match, and most text has no need of them.
  const isAscii = !/[^\s -~’]/.test(text);
  const plain = (isAscii ? text : text.normalize('NFKD').replace(/\p{M}/gu, ''))
    .toLowerCase()
    .replace(/['’]s\b(?<!\b(?:it|what|who|how|let|that|there|where|when).s)|['’]/g, '')
    .replace(/(\d) ?\(([a-z])\)/g, '$1$2')
    .replace(/&(?<=\b[a-z]&)(?=[a-z]\b)/g, 'n');
  return (plain.match(isAscii ? /[a-z\d]+/g : /[\p{L}\p{N}]+/gu) ?? []).filter((word) => !DETERMINERS.has(word));
}

export const termOf = memoize(50_000, (word) => {
  const american = word.replace(/(?<=\w{4})is(?=e[ds]?$|ing$|ations?$)/, 'iz').replace(/(?<=\w{3})our(?=s?$)/, 'or');
  return word.length > 40 ? word.slice(0, 40) : (OWN_STEMS.exec(word)?.[0] ?? stemmer(american));
});

export const termsOfWords = (words: string[]): string[] => words.map(termOf);

/** The form in which text is indexed and compared: its terms, separated by spaces. */
export const phraseOf = (text: string): string => termsOfWords(wordsOf(text)).join(' ');
