import * as z from 'zod';
import { linkSchema } from './readers/blocks.ts';

const names = z.array(z.string());

/** One sentence or table row of a document, as it stood when it was cited or picked. */
export const ruleSchema = z.object({
  doc: z.string(),
  title: z.string(),
  section: z.string(),
  text: z.string(),
  /** For a row: its table's header. */
  header: z.string().optional(),
  /** Its document has the same words in another section, perhaps as the rule for other people. */
  isRepeated: z.boolean().optional(),
});

export type Rule = z.output<typeof ruleSchema>;

/** An empty list means "no limit" for `workerTypes`, `countries` and `audience` alike. */
export const policyDocumentSchema = z.object({
  id: z.string(),
  path: z.string(),
  title: z.string(),
  url: z.string().optional(),
  owner: z.string().optional(),
  workerTypes: names,
  countries: names,
  /** A reader must be in one of these. */
  audience: names,
  effective: z.string().optional(),
  /** The last day on which the document is in force. */
  expires: z.string().optional(),
  supersedes: names,
  /** It says `audience: everyone`, which lifts a restriction that it once had. */
  isOpenOnPurpose: z.boolean().optional(),
  /** Only its folder says so. That opens what was restricted there, but not what arrives or is marked. */
  isInOpenFolder: z.boolean().optional(),
  /** Such as `draft: true`. With no audience, this withholds the document. */
  mark: z.object({ written: z.string(), isConfidential: z.boolean() }).optional(),
  /** It is no file, but an answer that the team approved on that day. */
  approved: z
    .object({ on: z.string(), wordings: names, replaces: z.array(ruleSchema), isContested: z.boolean().optional() })
    .optional(),
  /** Of the file and its metadata. */
  hash: z.string(),
  /** Of the file alone, which so is known again after a move. */
  content: z.string(),
});
export type PolicyDocument = z.output<typeof policyDocumentSchema>;

/** A stretch of one section, small enough to rank and to cite. */
export const passageTextSchema = z.object({
  /** The heading path, such as `§4 Carry-over › §4.1 Deadline`, then the page if the file has pages. */
  section: z.string(),
  anchor: z.string().optional(),
  page: z.number().optional(),
  text: z.string(),
  links: z.array(linkSchema),
});
export type PassageText = z.output<typeof passageTextSchema>;

export interface Passage extends PassageText {
  id: number;
  document: PolicyDocument;
}

export interface Hit extends Passage {
  score: number;
  /** For an approved answer: how closely the question matches it. */
  fit?: number;
  isSure?: boolean;
  /** It is the best for one part of a question that has several. */
  leadsPart?: boolean;
}

/** What a reader may see. */
export interface Access {
  audiences: string[];
  /** For guests: no documents but these. */
  onlyDocuments?: string[];
}

/** Whom a question is about. An empty list means that it is not known. */
export interface Subject {
  countries: string[];
  workerTypes: string[];
  /** Countries that the question names without being about their staff, as in "a trip to Paris". */
  destinations?: string[];
}

export const ANYONE: Subject = { countries: [], workerTypes: [] };

export const skippedFileSchema = z.object({ path: z.string(), reason: z.string() });
export type SkippedFile = z.output<typeof skippedFileSchema>;

/** Where a rule is today. */
export interface Whereabouts {
  /** The passages of its document, and of each version that follows it. Empty if the document has gone. */
  passages: Passage[];
  /** Those that still hold the very words. */
  holders: Passage[];
  /** Versions that are not served just now, so that nobody can tell what they say. */
  withheld: PolicyDocument[];
}

export interface IndexedDocument {
  document: PolicyDocument;
  firstPassage: number;
  passageCount: number;
}
