import { availableParallelism } from 'node:os';

import { defineConfig } from 'vitest/config';

const common = { globalSetup: 'test/support/global-setup.ts', testTimeout: 120_000, hookTimeout: 120_000 };
// Node parses extra certificates at each start, which can take longer than the command that a test runs.
const onLoopback = { ...common, env: { NODE_EXTRA_CA_CERTS: '' } };

export default defineConfig({
  test: {
    // The tests mostly wait for a server or a timer, so two cores keep four workers busy.
    maxWorkers: Math.max(availableParallelism() - 1, 4),
    projects: [
      {
        test: {
          ...onLoopback,
          name: 'own',
          include: ['{test,examples}/**/*.test.ts'],
          exclude: ['test/{conformance,stress}/**'],
        },
      },
      { test: { ...onLoopback, name: 'stress', include: ['test/stress/**/*.test.ts'] } },
      { test: { ...common, name: 'conformance', include: ['test/conformance/**/*.test.ts'] } },
    ],
  },
});
