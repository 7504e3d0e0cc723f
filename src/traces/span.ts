import * as z from 'zod';

/** All of a span's text, kept apart so that it can be withheld or erased. */
export const spanDetailSchema = z.object({
  input: z.string().optional(),
  note: z.string().optional(),
  hits: z
    .array(
      z.object({ doc: z.string(), section: z.string(), score: z.number().optional(), text: z.string().optional() }),
    )
    .optional(),
});

export type SpanDetail = z.output<typeof spanDetailSchema>;

export type SpanKind =
  | 'reading' // working out what a message means
  | 'turn' // a call to the answering model
  | 'tool'
  | 'check'
  | 'task'; // other work for a model, such as judging or translating

export interface Span {
  step: number;
  kind: SpanKind;
  /** The step's name, such as `model`, `model.read`, `search_docs` or `check.answer`. */
  tool: string;
  /** The model that was called, if one was. */
  model: string | null;
  /** 1, or 2 for the retry of a step that failed. */
  attempt: number;
  outcome: 'ok' | 'empty' | 'repeated' | 'limit' | 'failed';
  tokens_in: number;
  tokens_out: number;
  cost: number;
  /** Since the run began. */
  started_ms: number;
  duration_ms: number;
  detail?: SpanDetail;
}

export const isModelCall = ({ model }: Span): boolean => model !== null;

export const turnsIn = (spans: readonly Span[]): Span[] => spans.filter(({ kind }) => kind === 'turn');

/** How often the work passed from one role to another. */
export const handoffsIn = (spans: readonly Span[]): number =>
  turnsIn(spans).filter(({ tool }, index, turns) => index > 0 && tool !== turns[index - 1]?.tool).length;
