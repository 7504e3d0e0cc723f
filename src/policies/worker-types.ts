import * as z from 'zod';

const OTHER_NAMES: Record<string, string[]> = {
  employee: ['staff', 'staff member', 'permanent employee', 'fte', 'perm'],
  contractor: ['freelancer', 'freelance', 'independent contractor', 'self employed'],
  intern: ['internship'],
};

/** One spelling for each type: `Contractors`, `freelancer` and `contractor` are the same. */
export function workerType(name: string): string {
  const singular = name
    .trim()
    .toLowerCase()
    .replace(/[\s_-]+/g, ' ')
    .replace(/(?<=[^s])s$/, '');
  return Object.keys(OTHER_NAMES).find((type) => OTHER_NAMES[type]?.includes(singular)) ?? singular;
}

export const workerTypeSchema = z.string().trim().min(1).transform(workerType);

export const COMMON_WORKER_TYPES = Object.keys(OTHER_NAMES);

export const namesOfWorkerType = (type: string): string[] => [type, ...(OTHER_NAMES[type] ?? [])];
