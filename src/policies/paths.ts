export const withoutExtension = (path: string): string => path.replace(/\.(md|markdown|mdx|txt|html?|docx|pdf)$/i, '');
