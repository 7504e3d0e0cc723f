export const withoutExtension = (path: string): string => path.replace(/\.(md|markdown|mdx|txt|html?|docx|pdf)$/i, '');

export const nameKey = (name: string): string => withoutExtension(name).toLowerCase();

/** The names by which another document's `supersedes` can refer to this one. */
export const namesOf = ({ id, path }: { id: string; path: string }): string[] =>
  [id, path, path.slice(path.lastIndexOf('/') + 1)].map(nameKey);
