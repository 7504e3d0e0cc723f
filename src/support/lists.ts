export const unique = <T>(items: Iterable<T>): T[] => [...new Set(items)];

export const sum = (values: readonly number[]): number => values.reduce((total, value) => total + value, 0);

export const mean = (values: readonly number[]): number | null => (values.length ? sum(values) / values.length : null);

export const share = <T>(items: readonly T[], test: (item: T) => boolean): number | null =>
  mean(items.map((item) => Number(test(item))));

/** Interpolates between neighbours, so `quantile(values, 0.5)` is the usual median. */
export function quantile(values: readonly number[], q: number): number {
  const sorted = Float64Array.from(values).sort();
  const position = (sorted.length - 1) * q;
  const below = sorted[Math.floor(position)] ?? 0;
  return below + ((sorted[Math.ceil(position)] ?? 0) - below) * (position % 1);
}

export function groupBy<T, K>(items: Iterable<T>, keyOf: (item: T) => K): Map<K, T[]> {
  const groups = new Map<K, T[]>();
  for (const item of items) {
    const key = keyOf(item);
    const group = groups.get(key);
    if (group) group.push(item);
    else groups.set(key, [item]);
  }
  return groups;
}

export const uniqueBy = <T>(items: Iterable<T>, keyOf: (item: T) => unknown): T[] =>
  [...groupBy(items, keyOf).values()].flatMap((group) => group.slice(0, 1));

export function once<T>(make: () => T): () => T {
  let made: { value: T } | undefined;
  return () => {
    made ??= { value: make() };
    return made.value;
  };
}

/** Remembers results by their input, and starts afresh when it holds `most` of them. */
export function memoize<Result>(most: number, compute: (input: string) => Result): (input: string) => Result {
  const known = new Map<string, Result>();
  return (input) => {
    let result = known.get(input);
    if (result === undefined) {
      if (known.size >= most) known.clear();
      result = compute(input);
      known.set(input, result);
    }
    return result;
  };
}
