import { availableParallelism } from 'node:os';

import { defineConfig } from 'vitest/config';

const common = { globalSetup: 'test/support/global-setup.ts', testTimeout: 120_000, hookTimeout: 120_000 };

export default defineConfig({
  test: {
    // The tests mostly wait for a server or a timer, so two cores keep four workers busy.
    maxWorkers: Math.max(availableParallelism() - 1, 4),
    projects: [
      { test: { ...common, name: 'own', include: ['{test,examples}/**/*.test.ts'], exclude: ['test/conformance/**'] } },
      { test: { ...common, name: 'conformance', include: ['test/conformance/**/*.test.ts'] } },
    ],
  },
});
