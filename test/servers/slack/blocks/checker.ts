import type { Json } from '../types.ts';

/** Collects problems, each with the path of the value at fault. */
export class Checker {
  readonly problems: string[];
  readonly #path: string;

  constructor(path = '', problems: string[] = []) {
    this.#path = path;
    this.problems = problems;
  }

  at(key: string | number): Checker {
    return new Checker(`${this.#path}/${key}`, this.problems);
  }

  must(holds: unknown, problem: string): void {
    if (!holds) this.problems.push(`${problem} [json-pointer:${this.#path}]`);
  }

  /** Here and below, a key ending in `?` may be absent. */
  string(owner: Json, key: string, max = Infinity): void {
    this.#field(owner, key, (value, check) => {
      if (typeof value !== 'string') return check.must(false, 'must be a string');
      check.must(value.length > 0, 'must not be empty');
      check.must(value.length <= max, `must be at most ${max} characters, not ${value.length}`);
    });
  }

  object(owner: Json, key: string, each: (value: Json, check: Checker) => void): void {
    this.#field(owner, key, (value, check) =>
      typeof value === 'object' && value !== null ? each(value, check) : check.must(false, 'must be an object'),
    );
  }

  plain(owner: Json, key: string, max: number): void {
    this.text(owner, key, max, ['plain_text']);
  }

  text(owner: Json, key: string, max: number, types = ['plain_text', 'mrkdwn']): void {
    this.object(owner, key, (text, check) => check.textObject(text, max, types));
  }

  textObject(text: Json, max: number, types = ['plain_text', 'mrkdwn']): void {
    this.must(types.includes(text.type), `type must be ${types.join(' or ')}`);
    this.must(!((text.type === 'mrkdwn' ? 'emoji' : 'verbatim') in text), 'invalid additional property');
    this.string(text, 'text', max);
  }

  list(owner: Json, key: string, max: number, each: (item: Json, check: Checker) => void): void {
    this.#field(owner, key, (items, check) => {
      if (!Array.isArray(items)) return check.must(false, 'must be an array');
      check.must(items.length > 0, 'must have at least 1 item');
      check.must(items.length <= max, `must have at most ${max} items, not ${items.length}`);
      for (const i of items.keys()) check.object(items, String(i), each);
    });
  }

  unique(values: unknown[], what: string): void {
    const given = values.filter((value) => value !== undefined);
    const twice = given.find((value, i) => given.indexOf(value) !== i);
    this.must(twice === undefined, `duplicate ${what} "${twice}"`);
  }

  #field(owner: Json, key: string, check: (value: any, check: Checker) => void): void {
    const name = key.replace('?', '');
    if (owner[name] !== undefined) check(owner[name], this.at(name));
    else this.must(name !== key, `missing required field: ${name}`);
  }
}
