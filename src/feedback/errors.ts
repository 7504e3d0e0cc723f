/** An action that cannot be done as things now stand. The message is for the reviewer. */
export class Refusal extends Error {}

/** What a reviewer must mend in a form, by field. */
export class FormErrors extends Error {
  readonly errors: Record<string, string>;

  constructor(errors: Record<string, string>) {
    super(Object.values(errors).join(' '));
    this.errors = errors;
  }
}
