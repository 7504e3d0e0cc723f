import * as z from 'zod';
import { unique } from './lists.ts';

export const DAY_MS = 86_400_000;

export const MONTHS = [
  'January',
  'February',
  'March',
  'April',
  'May',
  'June',
  'July',
  'August',
  'September',
  'October',
  'November',
  'December',
];

/** 1 to 12 for a month's name or its abbreviation, else 0. */
export const monthNumber = (name: string): number =>
  name.length < 3 ? 0 : MONTHS.findIndex((month) => month.toLowerCase().startsWith(name.toLowerCase())) + 1;

function calendarDay(year: number, month: number, day: number): string | undefined {
  const date = new Date(Date.UTC(year, month - 1, day));
  return date.getUTCMonth() === month - 1 && date.getUTCDate() === day ? date.toISOString().slice(0, 10) : undefined;
}

/** Every day that the text could mean, as YYYY-MM-DD: none if it is no date, two for 01/02/2027. */
export function readingsOfDate(text: string): string[] {
  const parts = text
    .trim()
    .replace(/[T ]\d{1,2}:\d{2}.*/s, '')
    .replace(/^(mon|tue|wed|thu|fri|sat|sun)[a-z]*,? /i, '')
    .replace(/(\d)(st|nd|rd|th)\b/i, '$1')
    .replace(/^(\d{4})(\d{2})(\d{2})$/, '$1-$2-$3')
    .split(/[\s,./-]+(?:of )?/);
  const [a = '', b = '', c = ''] = parts;
  const month = (part: string) => monthNumber(part) || Number(part);
  const orders = /^\d{4}$/.test(a)
    ? [[a, b, c]]
    : /^\d{4}$/.test(c)
      ? [
          [c, b, a],
          [c, a, b],
        ]
      : [];
  if (parts.length !== 3) return [];
  const days = orders.flatMap(([y = '', m = '', d = '']) => calendarDay(Number(y), month(m), Number(d)) ?? []);
  return unique(days);
}

/** A date as people write it, given back as YYYY-MM-DD. */
export const daySchema = z.string().transform((text, context) => {
  const [day, other] = readingsOfDate(text);
  if (day && !other) return day;
  const problem = day ? `could be ${day} or ${other}` : 'is not a date';
  context.addIssue({ code: 'custom', message: `"${text}" ${problem}. Write it as YYYY-MM-DD.` });
  return z.NEVER;
});

export function spellDay(day: string): string {
  const [year, month = 1, date] = day.split('-').map(Number);
  return `${date} ${MONTHS[month - 1]} ${year}`;
}

const clockFormats = new Map<string, Intl.DateTimeFormat>();

/** What a wall clock in the zone shows, as `YYYY-MM-DD HH:MM`. Without a zone, the machine's clock. */
export function wallClock(at: number, timeZone?: string): string {
  if (!timeZone) {
    return new Date(at - new Date(at).getTimezoneOffset() * 60_000).toISOString().slice(0, 16).replace('T', ' ');
  }
  // Swedish writes dates and times in ISO order.
  const format =
    clockFormats.get(timeZone) ??
    new Intl.DateTimeFormat('sv-SE', { timeZone, dateStyle: 'short', timeStyle: 'short' });
  clockFormats.set(timeZone, format);
  return format.format(at);
}

export const dayOf = (at: number, timeZone?: string): string => wallClock(at, timeZone).slice(0, 10);

/** Whole days since then, without Saturdays and Sundays. It stops counting at `most`. */
export function workingDaysSince(at: number, now: number, most: number, timeZone?: string): number {
  let days = 0;
  for (let then = at + DAY_MS; then <= now && days < most; then += DAY_MS) if (isWorkingDay(then, timeZone)) days++;
  return days;
}

export const isWorkingDay = (at: number, timeZone?: string): boolean =>
  new Date(dayOf(at, timeZone)).getUTCDay() % 6 > 0;

export function ago(at: number, now: number): string {
  const days = Math.floor((now - at) / DAY_MS);
  return days < 1 ? 'today' : days === 1 ? 'yesterday' : `${days} days ago`;
}
