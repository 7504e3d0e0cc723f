import type { KnownBlock, ModalView } from '@slack/web-api';
import { phrasebookFor } from '../../agent/languages/phrasebook.ts';
import type { PersonRequest, RequestMessage } from '../../conversations/requests.ts';
import { questionOfRequest } from '../../conversations/requests.ts';
import type { Database } from '../../store/database.ts';
import { dayOf } from '../../support/dates.ts';
import { clip, oneLine } from '../../support/text.ts';
import type { Message } from './blocks.ts';
import { actions, button, field, modal, note, section, textBox, titled, verbatim } from './blocks.ts';
import { escapeText } from './text.ts';

const PERSON = '\uE000';

/** A phrase with a person's mention in it. The rest stays text. */
const withMention = (phrase: string, person: string) => escapeText(phrase).replace(PERSON, `<@${person}>`);

const replyButton = ({ id }: PersonRequest) => button('Reply', 'reply_to_request', String(id), { style: 'primary' });

/** What the owner gets. It is redrawn as the request moves on. */
export function requestCard(request: PersonRequest, question: string): Message {
  const { id, asker, status, claimed_by: claimer } = request;
  const states = {
    waiting: claimer ? `<@${claimer}> has claimed this.` : 'Nobody has claimed this yet.',
    answered: claimer ? `<@${claimer}> has replied.` : 'It has a reply.',
    closed: 'Closed.',
  };
  const buttons = [
    ...(status === 'waiting' ? [button(claimer ? 'Take over' : 'Claim', 'claim_request', String(id))] : []),
    replyButton(request),
    ...(status === 'closed' ? [] : [button('Close', 'close_request', String(id))]),
  ];
  return {
    text: 'Someone would like a person to answer a policy question.',
    blocks: [
      section(`<@${asker}> would like a person to answer this.`),
      ...verbatim(question),
      note(`${states[status]} Only what you send with Reply reaches them. Talk in this thread does not.`),
      actions(...buttons),
    ],
  };
}

/** For the owner: more from the asker, or a reminder. */
export function callToOwner(request: PersonRequest, what: string, words: string): Message {
  const text = `${request.claimed_by ? `<@${request.claimed_by}> ` : ''}<@${request.asker}> ${what}`;
  return { text, blocks: [section(text), ...verbatim(words), actions(replyButton(request))] };
}

export function replyReceipt(author: string, { id, text: words }: RequestMessage): Message {
  const text = `<@${author}> sent this reply.`;
  return {
    text,
    blocks: [
      section(text),
      ...verbatim(words),
      actions(button('Make it an approved answer', 'approve_reply', String(id))),
    ],
  };
}

export function replyToAsker(request: PersonRequest, question: string, author: string, words: string): Message {
  const phrases = phrasebookFor(request.language);
  const text = withMention(phrases.say('replyFrom', { person: PERSON }), author);
  const id = String(request.id);
  return {
    text,
    blocks: [
      note(escapeText(phrases.say('youAsked', { question: clip(question, 300) }))),
      section(text),
      ...verbatim(words),
      note(escapeText(phrases.say('replyHint'))),
      actions(
        button(phrases.say('answerBackButton'), 'answer_back', id),
        button(phrases.say('settledButton'), 'settle_request', id),
      ),
    ],
  };
}

export function passedOn({ id, owner, language }: PersonRequest): Message {
  const phrases = phrasebookFor(language);
  const text = escapeText(phrases.say('passedOn', { owner }));
  return { text, blocks: [section(text), actions(button(phrases.say('statusButton'), 'request_status', String(id)))] };
}

/** For the asker alone. */
export function requestStatus(db: Database, request: PersonRequest, timeZone?: string): Message {
  const { id, owner, status, claimed_by: claimer, changed_at } = request;
  const phrases = phrasebookFor(request.language);
  const names = {
    waiting: claimer ? 'requestClaimed' : 'requestWaiting',
    answered: 'requestAnswered',
    closed: 'requestClosed',
  } as const;
  const facts = { owner, person: PERSON, day: phrases.day(dayOf(changed_at, timeZone)) };
  const text = withMention(phrases.say(names[status], facts), claimer ?? '');
  const asked = phrases.say('youAsked', { question: clip(oneLine(questionOfRequest(db, request)), 200) });
  return {
    text,
    blocks: [
      section(text, button(phrases.say('answerBackButton'), 'answer_back', String(id))),
      note(escapeText(asked)),
    ],
  };
}

export function messageForm(request: PersonRequest, history: RequestMessage[], side: 'owner' | 'asker'): ModalView {
  const isOwner = side === 'owner';
  const earlier = history
    .slice(-6)
    .flatMap(({ from_asker, text }): KnownBlock[] =>
      titled(from_asker ? (isOwner ? 'They wrote' : 'You wrote') : 'The reply', clip(text, 1000)),
    );
  const hint = isOwner ? 'This goes to their DM, with your name.' : `This goes to ${request.owner}, with your name.`;
  return modal(isOwner ? 'Reply' : 'Answer back', [...earlier, field('message', 'Your message', textBox(), { hint })], {
    id: isOwner ? 'reply_to_request' : 'answer_back',
    submit: 'Send',
    about: request.id,
  });
}

/** For reviewers. It names neither the asker nor the question. */
export function unreachableOwner(id: string): string {
  const remedy = /^[UW]/.test(id)
    ? `Check that ${id}, under owners in policybot.yml or as a document's owner, is an active account.`
    : `Type /invite @policybot in <#${id}>, and check that it is neither archived nor shared with another organisation. Or name another channel in place of ${id}, under owners in policybot.yml.`;
  return `"Ask a person" could not deliver a question, and I have told the asker so. ${remedy}`;
}

export const askPersonForm = (runId: string, owner: string, question: string): ModalView =>
  modal(
    'Ask a person',
    [
      field('question', 'Your message', textBox(question), {
        hint: `This goes to ${owner}, with your name and nothing else.`,
      }),
    ],
    {
      id: 'ask_person',
      submit: 'Send',
      about: runId,
    },
  );
