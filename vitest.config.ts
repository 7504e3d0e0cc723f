import { defineConfig } from 'vitest/config';

const project = (name: string, include: string[], exclude: string[] = []) => ({
  test: { name, include, exclude, testTimeout: 60_000, hookTimeout: 60_000 },
});

export default defineConfig({
  test: {
    // Tests spend most of their time waiting on sockets and child processes.
    maxWorkers: 2,
    projects: [
      project('product', ['test/**/*.test.ts'], ['test/browser/**', 'test/install/**']),
      project('browser', ['test/browser/*.test.ts']),
      project('install', ['test/install/*.test.ts']),
    ],
  },
});
