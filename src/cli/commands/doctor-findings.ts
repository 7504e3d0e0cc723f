export interface Finding {
  level: 'ok' | 'warning' | 'problem';
  /** What was found and, unless all is well, how to mend it. */
  text: string;
}

export const ok = (text: string): Finding => ({ level: 'ok', text });
export const warning = (text: string): Finding => ({ level: 'warning', text });
export const problem = (text: string): Finding => ({ level: 'problem', text });
