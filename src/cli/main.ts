#!/usr/bin/env node
import { CommanderError } from 'commander';
import { InputError } from '../support/errors.ts';
import { EXIT, warn } from './output/terminal.ts';
import { createProgram } from './program.ts';

// A reader such as `head` may stop listening early.
process.stdout.on('error', () => process.exit());

try {
  await createProgram().parseAsync();
} catch (error) {
  // A file that cannot be opened is the user's to mend, like any other bad input.
  const isUsers = error instanceof InputError || (error instanceof Error && 'syscall' in error);
  if (error instanceof CommanderError) process.exitCode = error.exitCode && EXIT.badInput;
  else {
    warn(isUsers ? error.message : `policybot failed unexpectedly.\n${error instanceof Error ? error.stack : error}`);
    process.exitCode = isUsers ? EXIT.badInput : EXIT.incomplete;
  }
}

// Libraries can leave timers and sockets behind, so exit once the output has drained.
process.stderr.write('', () => process.stdout.write('', () => process.exit()));
