import { objectsIn } from './blocks/walk.ts';
import type { Json } from './types.ts';

export interface Ping {
  /** A user or group id, or a bare name such as `here`, `channel` or `everyone`. */
  who: string;
  channel: string;
  ts: string;
}

const EXPLICIT = /<(?:@|!subteam\^|!(?=here|channel|everyone|group))(\w+)(?:\|[^>]*)?>/g;
const BARE = /(?<![\p{L}\p{N}</])@([a-z0-9]+)/giu;

/** Whether Slack decodes Markdown's entities and escapes before it looks for mentions is unknown, so assume it does. */
function decode(markdown: string): string {
  return markdown
    .replace(/&#(x[\da-f]{1,4}|\d{1,5});/gi, (_, code) => String.fromCodePoint(Number(`0${code}`)))
    .replace(/&(lt|gt|commat|excl);/g, (_, name: 'lt') => ({ lt: '<', gt: '>', commat: '@', excl: '!' })[name])
    .replace(/\\([<>@!])/g, '$1');
}

/** Who a message with these arguments could notify. `isName` says whether a bare `@name` is someone's. */
export function pinged(args: Json, isName: (name: string) => boolean): string[] {
  const found = new Set<string>();
  const scan = (text: string, bare: boolean) => {
    for (const [, who] of text.matchAll(EXPLICIT)) found.add(who!);
    if (!bare) return;
    for (const [, name] of text.toLowerCase().matchAll(BARE))
      if (['here', 'channel', 'everyone'].includes(name!) || isName(name!)) found.add(name!);
  };
  scan(args.text ?? '', Boolean(args.link_names) || args.parse === 'full');
  scan(decode(args.markdown_text ?? ''), true);
  for (const part of objectsIn([args.blocks, args.attachments])) {
    if (part.type === 'mrkdwn') scan(part.text, !part.verbatim);
    if (part.type === 'markdown') scan(decode(part.text), true);
    if (['broadcast', 'user', 'usergroup'].includes(part.type))
      found.add(part.range ?? part.user_id ?? part.usergroup_id);
  }
  return [...found];
}
