export const withoutExtension = (path: string): string => path.replace(/\.(md|markdown|mdx|txt|html?|docx|pdf)$/i, '');

export const nameKey = (name: string): string => withoutExtension(name).toLowerCase();

/** The names by which another document's `supersedes` can refer to this one. */
export const namesOf = ({ id, path }: { id: string; path: string }): string[] =>
  [id, path, path.slice(path.lastIndexOf('/') + 1)].map(nameKey);

/** Each folder that holds a file, outermost first. */
export function foldersOf(path: string): string[] {
  const parts = path.split('/').slice(0, -1);
  return parts.map((_, depth) => parts.slice(0, depth + 1).join('/'));
}
