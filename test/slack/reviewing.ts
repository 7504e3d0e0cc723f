// What reviewers do, click by click.

import { expect } from 'vitest';
import type { Entry } from '../servers/slack/forms.ts';
import type { Person } from '../servers/slack/index.ts';
import type { Workspace } from './workspace.ts';

export const ALONE = { review: { channel: 'CREVIEW', reviewers: 1 } };

/** Closes whatever is open, and clicks a button in one of Home's lists. */
export async function fromHome(w: Workspace, reviewer: Person, label: string, tab = 'todo') {
  while (reviewer.modal) await reviewer.closeModal();
  await w.home(reviewer);
  await w.tab(reviewer, tab);
  return w.opens(reviewer, reviewer.home, label);
}

export const card = (w: Workspace, reviewer: Person, tab?: string) => fromHome(w, reviewer, 'Review', tab);

/** From a card to the form for a test case. */
export async function wrongAsCase(w: Workspace, reviewer: Person) {
  await reviewer.submit({ verdict: 'wrong' });
  return w.opens(reviewer, reviewer.modal, 'Write only a test case');
}

/** Gives a verdict on the first item. If it calls for a fix, that is the one written already, or else a test case. */
export async function judge(w: Workspace, reviewer: Person, verdict: string, tab?: string) {
  await card(w, reviewer, tab);
  await reviewer.submit({ verdict });
  if (reviewer.modal?.callback_id === 'answer') await w.opens(reviewer, reviewer.modal, 'Write only a test case');
  if (['case', 'approve_fix'].includes(reviewer.modal?.callback_id ?? ''))
    expect((await reviewer.submit()).errors).toBeUndefined();
  await w.idle();
  return w.text(reviewer.modal);
}

/** The value of the checkbox whose sentence has these words. */
export function sentence({ modal }: Person, words: string): string {
  const { options } = modal!.blocks.find(({ block_id }) => block_id === 'replaces')!.element;
  return options.find(({ text }: { text: { text: string } }) => text.text.includes(words)).value;
}

export interface Written extends Record<string, Entry | undefined> {
  /** Words of the sentence to tick. */
  replacing?: string;
}

/** Fills in the open form for an approved answer, and returns its preview. */
export async function preview(w: Workspace, author: Person, { replacing, ...entries }: Written) {
  const submit = async (more: object) => {
    expect((await author.submit({ ...more })).errors).toBeUndefined();
    await w.slack.until(() => !w.text(author.modal).includes('Asking the bot'));
  };
  await submit({ ...entries, ...(replacing && { find: replacing }) });
  if (replacing && !w.text(author.modal).match(new RegExp(`\\[x\\].*${replacing}`)))
    await submit({ replaces: [sentence(author, replacing)] });
  return w.text(author.modal);
}

/** Previews and saves. Returns what its author then sees. */
export async function save(w: Workspace, author: Person, written: Written) {
  await preview(w, author, written);
  expect((await author.submit()).errors).toBeUndefined();
  await w.chores();
  return w.text(author.modal);
}

/** An approved answer from nothing. */
export async function writeAnswer(w: Workspace, written: Written, author = w.rita) {
  await fromHome(w, author, 'Write an answer');
  return save(w, author, written);
}
