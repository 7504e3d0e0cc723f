import type { Message, MessageCreateParamsNonStreaming as Request } from '@anthropic-ai/sdk/resources/messages';
import { isAboutEffort } from './failures.ts';

/** Highest first. Last of all, none is named and the model uses its own. */
const LEVELS = ['max', 'xhigh', 'high', 'medium', 'low', undefined] as const;
type Level = (typeof LEVELS)[number];

/** Knowing these saves each command a refused request. Any others are learnt from the API's refusal. */
function isKnownToLack(model: string, level: Level): boolean {
  if (model.startsWith('claude-haiku-4-5')) return level !== undefined;
  return level === 'xhigh' && /^claude-[a-z]+-4-6/.test(model);
}

function withEffort({ output_config, ...request }: Request, effort: Level): Request {
  const config = { ...output_config, effort };
  return effort || config.format ? { ...request, output_config: config } : request;
}

/** Gives each model the highest level of effort that it takes, up to the one asked for. */
export class EffortLevels {
  readonly #taken = new Map<string, Level>();

  async send(request: Request, create: (request: Request) => Promise<Message>): Promise<Message> {
    const { model, output_config } = request;
    if (!output_config?.effort) return create(request);
    const key = `${model} ${output_config.effort}`;
    const highest = this.#taken.has(key) ? this.#taken.get(key) : output_config.effort;
    const levels = LEVELS.slice(LEVELS.indexOf(highest)).filter((level) => !isKnownToLack(model, level));

    for (let tried = 0; ; tried++) {
      const level = levels[tried];
      try {
        const message = await create(withEffort(request, level));
        // Only a success shows that the level was the fault: a refusal may just have quoted the word.
        this.#taken.set(key, level);
        return message;
      } catch (error) {
        if (!level || !isAboutEffort(error)) throw error;
      }
    }
  }
}
