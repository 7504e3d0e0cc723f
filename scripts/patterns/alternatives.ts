/** The parts of a pattern between its outermost bars. One that refers back to a group cannot be taken apart. */
export function alternativesOf(source: string): string[] {
  if (/\\[1-9k]/.test(source)) return [source];
  const parts = [''];
  let depth = 0;
  for (const [token] of source.matchAll(/\\.|\[(?:\\.|[^\]\\])*\]|./gs)) {
    if (token === '(') depth++;
    if (token === ')') depth--;
    parts.push(token === '|' && depth === 0 ? '' : parts.pop() + token);
  }
  return parts;
}
