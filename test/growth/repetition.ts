import { expect } from 'vitest';
import { seeded } from '../random.ts';

export const LONGEST_MESSAGE = 40_000;

const PARTS = 40;
/** Work that takes less is not worth comparing. */
const QUICK_MS = 200;
/** Linear work takes about as long whole as in parts. Quadratic work takes `PARTS` times as long. */
const MARGIN = 8;

/** Time on the processor, which other processes do not add to. */
async function cpuMs(work: () => unknown): Promise<number> {
  const before = process.cpuUsage();
  await work();
  return process.cpuUsage(before).user / 1000;
}

/** Fails if one input of that size costs far more than the same amount cut into small inputs. */
export async function expectLinear(work: (size: number) => unknown, size: number, label: string): Promise<void> {
  const whole = await cpuMs(() => work(size));
  if (whole < QUICK_MS) return;
  const inParts = await cpuMs(async () => {
    for (let part = 0; part < PARTS; part++) await work(size / PARTS);
  });
  expect.soft(whole, label).toBeLessThan(QUICK_MS + MARGIN * inParts);
}

/** The unit over and over, up to that length. A `№` in it counts up, to make every copy different. */
export function repeated(unit: string, length: number): string {
  let text = '';
  for (let copy = 0; text.length < length; copy++) text += unit.replaceAll('№', String(copy));
  return text;
}

/** Reads each piece of the alphabet repeated, then seeded mixtures of them, each between two other pieces. */
export async function expectLinearOn(
  alphabet: string[],
  read: (text: string) => unknown,
  { length = LONGEST_MESSAGE, mixtures = 40 } = {},
): Promise<void> {
  const random = seeded(Number(process.env.GROWTH_SEED ?? 1));
  const pick = () => alphabet[Math.floor(random() * alphabet.length)]!;
  const mixed = Array.from({ length: mixtures }, () => pick() + pick() + (random() < 0.5 ? pick() : ''));
  for (const unit of [...alphabet, ...mixed]) {
    const [before, after] = [random() < 0.5 ? pick() : 'a', pick()];
    const work = (size: number) => read(`${before}${repeated(unit, size)}${after}again`);
    await expectLinear(work, length, JSON.stringify({ before, unit, after }));
  }
}
