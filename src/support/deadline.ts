export const LATE = Symbol('late');

/** The work's result, or `LATE` if it takes longer. The work itself goes on. */
export function orLate<Result>(ms: number, work: Promise<Result>): Promise<Result | typeof LATE> {
  return new Promise((resolve, reject) => {
    const timer = setTimeout(resolve, ms, LATE);
    work.then(resolve, reject).finally(() => clearTimeout(timer));
  });
}
