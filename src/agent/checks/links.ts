const TARGET = /\]\(\s*<?((?:[^\s()<>]|\([^\s()]*\))+)|^\s*\[[^\]\n]+\]:\s*(\S+)/gm;
// Slack turns bare addresses and domain names into links too.
const BARE =
  /\b[a-z][a-z+]{1,15}:\/\/[^\s<>|"]+|(?<![\w.+@-])(?:[\w.+-]{1,64}@)?(?:[\w-]{2,63}\.){1,8}[a-z]{2,24}\b(?:\/[^\s<>|"]*)?/g;

function trimmed(link: string): string {
  const bare = link.replace(/^mailto:/, '').replace(/[.,;:!?*_'’`\]/]+$/, '');
  const unclosed = bare.endsWith(')') && bare.split(')').length > bare.split('(').length;
  return unclosed ? trimmed(bare.slice(0, -1)) : bare.toLowerCase();
}

export function linksIn(text: string): string[] {
  const targets = [...text.matchAll(TARGET)].map(([, inline, reference]) => inline ?? reference ?? '');
  const rest = text.replace(TARGET, ' ').replace(/\b[A-Z][\w-]*\.[A-Z]{2,}\b|\bHTTPS?:/g, (loud) => loud.toLowerCase());
  return [...targets, ...(rest.match(BARE) ?? [])].map(trimmed);
}

/** Links in the text that the sources lack. A source's link may be given without its scheme, fragment or path. */
export function foreignLinks(text: string, sources: string[]): string[] {
  const plain = (link: string) => link.replace(/^https?:\/\/|#.*$/g, '').replace(/^www\.|\/$/g, '');
  const known = new Set(
    sources
      .flatMap(linksIn)
      .map(plain)
      .flatMap((link) => [link, link.split('/')[0]]),
  );
  return linksIn(text).filter((link) => !known.has(plain(link)));
}
