import type { Context } from 'hono';
import type { html } from 'hono/html';
import type { Bot } from '../conversations/bot.ts';
import type { Viewer } from '../conversations/visibility.ts';

export interface Site {
  bot: Bot;
  viewer: Viewer;
  evalsDir: string;
  policiesDir: string;
  dataDir: string;
}

/** Made by the `html` template, which escapes every value that is not itself such a piece. */
export type Html = ReturnType<typeof html>;

export interface Page {
  title: string;
  body: Html;
}

/** Undefined for a page that does not exist. */
export type PageMaker = (site: Site, request: Context['req']) => Page | undefined | Promise<Page | undefined>;
