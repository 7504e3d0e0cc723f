const TARGET = /\]\(\s{0,9}<?((?:[^\s()<>]|\([^\s()]{0,200}\))+)|^ {0,9}\[[^\]\n\r\u2028\u2029]{1,200}\]:\s*(\S+)/gm;
// Slack turns bare addresses and domain names into links too.
const BARE =
  /\b[a-z][a-z+]{1,15}:\/\/[^\s<>|"]+|(?<![\w.+@-])(?:[\w.+-]{1,64}@)?(?:[\w-]{1,63}\.){1,8}[a-z]{2,24}\b(?:\/[^\s<>|"]*)?/gi;

/** Without the sentence's punctuation, or the bracket that the link stands in. */
function trimmed(link: string): string {
  let unclosed = link.split(')').length - link.split('(').length;
  let end = link.length;
  while (/[.,;:!?*_'’`\]/]/.test(link[end - 1] ?? '') || (link[end - 1] === ')' && unclosed-- > 0)) end--;
  return link.slice(0, end).replace(/^mailto:/i, '');
}

export function linksIn(text: string): string[] {
  const targets = [...text.matchAll(TARGET)].map(([, inline, reference]) => inline ?? reference ?? '');
  return [...targets, ...(text.replace(TARGET, ' ').match(BARE) ?? [])].map(trimmed);
}

/** A host is the same in any case. A path is not. */
const comparable = (link: string) =>
  link
    .replace(/^https?:\/\/|#.*/gis, '')
    .replace(/^[^/]*/, (host) => host.toLowerCase())
    .replace(/^www\.|\/$/g, '');

/** Links in the text that the sources lack. A source's link may be given without its scheme, fragment or path. */
export function foreignLinks(text: string, sources: string[]): string[] {
  const known = new Set(
    sources
      .flatMap(linksIn)
      .map(comparable)
      .flatMap((link) => [link, link.split('/')[0]]),
  );
  return linksIn(text).filter((link) => !known.has(comparable(link)));
}
