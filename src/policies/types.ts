import type { Link } from './readers/blocks.ts';

/** An empty list means "no limit" for `workerTypes`, `countries` and `audience` alike. */
export interface PolicyDocument {
  id: string;
  path: string;
  title: string;
  url?: string;
  owner?: string;
  workerTypes: string[];
  countries: string[];
  /** A reader must be in one of these. */
  audience: string[];
  effective?: string;
  /** The last day on which the document is in force. */
  expires?: string;
  supersedes: string[];
  hash: string;
}

/** A stretch of one section, small enough to rank and to cite. */
export interface PassageText {
  /** The heading path, such as `§4 Carry-over › §4.1 Deadline`, then the page if the file has pages. */
  section: string;
  anchor?: string;
  page?: number;
  text: string;
  links: Link[];
}

export interface Passage extends PassageText {
  id: number;
  document: PolicyDocument;
}

export interface Hit extends Passage {
  score: number;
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

export interface SkippedFile {
  path: string;
  reason: string;
}
