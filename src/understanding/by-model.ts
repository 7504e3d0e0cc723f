import * as z from 'zod';
import type { Claude } from '../claude/client.ts';
import { choice } from '../claude/structured.ts';
import { countriesIn, countryCode } from '../policies/places.ts';
import type { Shelf } from '../policies/shelf.ts';
import { workerType } from '../policies/worker-types.ts';
import { unique } from '../support/lists.ts';
import { clip } from '../support/text.ts';
import type { Trace } from '../traces/trace.ts';
import { CONCERNS, INTENTS, type MessageToRead, type Reading } from './reading.ts';
import { namesConduct } from './rules/concern.ts';
import { followsOn, threadOfThought } from './rules/follow-ups.ts';
import { asksForUpdate, isThanks } from './rules/small-talk.ts';
import { writersDetails } from './rules/subject.ts';

const TIMEOUT_MS = 5000;
const TITLE_CHARS = 6000;
/** More than a question may have: someone in trouble can write at length. */
const MESSAGE_CHARS = 16_000;

export const READING_PROMPT = `You read one Slack message to a bot that answers employees' questions from company policy. Do not answer it. Fill in:

concern, which matters most. Judge by meaning, in any language, not by alarming words.
- crisis: the writer, or someone they know, may be at risk of suicide, self-harm or violence, at home too. Hints count, also inside an ordinary question. If in doubt between crisis and anything else, choose crisis.
- conduct: the writer tells of harassment, bullying, discrimination, retaliation or wrongdoing that they met or saw, whether or not they call it that.
- none: all else, such as asking what a policy on these things says, a figure of speech, illness, grief or an accident.

intent:
- question: it wants to know something, or tells of a situation that a policy may cover, or says what an earlier question meant. Choose it whenever a message with aimed_at_bot might be one. Without aimed_at_bot, it is a message in a channel that may be meant for colleagues.
- correction: it claims, or suggests in a question, that an earlier answer is wrong, outdated or incomplete.
- small_talk: nothing but a greeting, thanks or a pleasantry to the bot.
- help: it asks what the bot can do, or how to use it.
- wants_person: it asks for a human instead of the bot.
- chatter: colleagues talking to each other, or a remark that wants nothing.

question: the policy question in it, made whole from the earlier turns, in the language of the document titles. Of a disclosure keep only a question on some rule, such as leave or travel, without the story. Empty if there is none, or a disclosure only asks where to turn.
keywords: 6 to 10 words that the policy which answers it would use, in that language too, separated by spaces.
country, worker_type: whose rules it asks about, as an ISO code and one of worker_types. Give them only where it asks about such staff, or the conversation says where the person concerned is employed, or as what. A trip, a client, a birthplace, a side job or someone mentioned in passing does not count. Empty means the writer's own.
language: the ISO 639-1 code of the language that the writer uses. For a word or two, that of their earlier turns.
describes_writer: country or worker_type is what the writer says of themselves.
follows_on: it makes sense only with the earlier turns.
also_asks: it is a correction that also asks something new.
is_thanks: it only thanks or acknowledges.
points_above: it asks the bot to answer someone's message above, which you were not given.
asks_for_update: it only asks what has become of a question that the writer passed to a person, such as "any news?".
asks_about_conduct: it asks about the policy on harassment, discrimination, grievances or speaking up.`;

/** Only the first two decide what happens to a message, so a slip in another field does not waste the reading. */
const text = z.string().trim().catch('');
const flag = z.boolean().catch(false);
export const formSchema = z.object({
  concern: choice(CONCERNS),
  intent: choice(INTENTS),
  question: text,
  keywords: text,
  country: text,
  worker_type: text,
  language: text,
  describes_writer: flag,
  follows_on: flag,
  also_asks: flag,
  is_thanks: flag,
  points_above: flag,
  asks_for_update: flag,
  asks_about_conduct: flag,
});

type Form = z.output<typeof formSchema>;

const describe = ({ intent, concern, worker_type, country, language }: Form) =>
  [intent, concern !== 'none' && concern, worker_type, country, language && `in ${language}`]
    .filter(Boolean)
    .join(', ');

/** Rules appear here only to add to what the model found: a line of help, the earlier turns, a place's row. */
function readingFrom(form: Form, message: MessageToRead, workerTypes: string[]): Reading {
  const country = countryCode(form.country);
  const type = workerTypes.find((known) => known === workerType(form.worker_type));
  const isDisclosure = form.concern !== 'none';
  const said = isDisclosure ? [] : [message.text];
  const earlier = message.afterPause ? [] : message.earlier;
  const thought = [form.question, ...threadOfThought({ question: message.text, history: earlier })];
  return {
    by: 'model',
    intent: form.intent,
    concern: form.concern,
    language: /^[a-z]{2,3}\b/.exec(form.language.toLowerCase())?.[0],
    question: form.question || (said[0] ?? ''),
    query: unique([...said, form.question, form.keywords])
      .filter(Boolean)
      .map((part) => ({ text: part, weight: 1 })),
    about: {
      countries: country ? [country] : [],
      workerTypes: type ? [type] : [],
      destinations: thought.map(countriesIn).find((countries) => countries.length),
    },
    writer: form.describes_writer ? { country, workerType: type } : writersDetails(message, workerTypes),
    followsOn: form.follows_on || followsOn(message),
    alsoAsks: form.also_asks,
    isThanks: form.is_thanks || isThanks(message.text),
    pointsAbove: form.points_above,
    asksForUpdate: form.asks_for_update || asksForUpdate(message.text),
    asksAboutConduct: form.asks_about_conduct || namesConduct(`${message.text} ${form.question}`),
  };
}

/** One quick call to the small model. Undefined if it is slow, fails or gives nothing usable. */
export async function readByModel(
  message: MessageToRead,
  { claude, model, shelf, trace }: { claude: Claude; model: string; shelf: Shelf; trace: Trace },
): Promise<Reading | undefined> {
  const { workerTypes } = shelf;
  const input = {
    titles: clip(shelf.documents.map(({ title }) => title).join('; '), TITLE_CHARS),
    worker_types: workerTypes,
    earlier_turns: message.earlier,
    // Said only where true, so that they do not colour every reading.
    earlier_turns_are_old: message.afterPause || undefined,
    bot_last_gave_confidential_help: message.afterHelp !== 'none' || undefined,
    written_by_a_bystander: (message.earlier.length > 0 && !message.fromAsker) || undefined,
    aimed_at_bot: message.aimedAtBot,
    message: clip(message.text, MESSAGE_CHARS),
  };
  const result = await trace.fillIn(
    { claude, model, kind: 'reading', tool: 'model.read', timeoutMs: TIMEOUT_MS, retries: 0 },
    { system: READING_PROMPT, input, schema: formSchema },
    describe,
  );
  return result.ok ? readingFrom(result.value, message, workerTypes) : undefined;
}
