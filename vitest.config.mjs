import { defineConfig } from 'vitest/config';

const common = { globalSetup: 'test/support/global-setup.ts', testTimeout: 120_000, hookTimeout: 120_000 };

export default defineConfig({
  test: {
    projects: [
      { test: { ...common, name: 'own', include: ['{test,examples}/**/*.test.ts'], exclude: ['test/conformance/**'] } },
      { test: { ...common, name: 'conformance', include: ['test/conformance/**/*.test.ts'] } },
    ],
  },
});
