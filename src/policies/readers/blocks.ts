import * as z from 'zod';

export const linkSchema = z.object({ text: z.string(), url: z.string() });
export type Link = z.output<typeof linkSchema>;

/** What every reader turns a file into. All text is plain: no markup, no entities, nothing hidden. */
export type Block = (
  | { kind: 'heading'; level: number; text: string }
  | { kind: 'paragraph'; text: string }
  | { kind: 'item'; marker: string; depth: number; text: string }
  | {
      kind: 'table';
      header: string[];
      rows: string[][];
      /** The header's links, then each row's. */
      rowLinks?: Link[][];
    }
) & { links?: Link[]; page?: number };

export interface Content {
  /** The title that the file itself declares, such as HTML's `<title>`. */
  title?: string;
  /** Unparsed YAML from the top of the file. */
  frontMatter?: string;
  blocks: Block[];
}

/** The message completes "This file was skipped because…" for someone in HR. */
export class UnreadableFile extends Error {}
