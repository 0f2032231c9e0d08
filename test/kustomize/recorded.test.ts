import { describe, expect, test, vi } from 'vitest';

import { isManifestError } from '../../src/entry/index.js';
import { build, buildYaml } from '../../src/entry/kustomize.js';
import { stringifyAll } from '../../src/entry/yaml.js';
import { DIFFERENCES } from '../../src/kustomize/differences.js';
import { corrections, nearMisses } from './recorded/corrections.js';
import { differences } from './recorded/differences.js';
import { replacingIn } from './recorded/embedded.js';
import { at, FAILS, labelling, over, patched, pod, podWith } from './recorded/inputs.js';
import { losses } from './recorded/losses.js';
import { quirks } from './recorded/quirks.js';
import { sequences } from './recorded/sequences.js';

/** Builds a case, and gives the picked value and the warnings. `build` and `buildYaml` must agree on both. */
async function outcome({ files, pick }, bugCompatible) {
  const [built, printed] = await Promise.allSettled(
    [build, buildYaml].map((each) => each('.', { files, bugCompatible })),
  );
  expect(printed.status).toBe(built.status);
  if (built.status === 'rejected') {
    if (!isManifestError(built.reason)) throw built.reason;
    return { result: FAILS, warnings: [] };
  }
  const { objects, warnings } = built.value;
  expect(printed.value).toMatchObject({ text: stringifyAll(objects), warnings });
  return { result: pick(objects), warnings: warnings.map(({ message }) => message) };
}

const titled = (cases) => cases.map((each) => [each.title, each]);

describe.each(titled(differences))('%s', (_, each) => {
  test('is kept, with a warning', async () => {
    const [ours, theirs] = DIFFERENCES[each.difference];
    expect(await outcome(each, false)).toEqual({
      result: each.keelson,
      warnings: [`${each.place}: ${ours}; kustomize would ${theirs}`],
    });
  });

  test("gets kustomize's result with bugCompatible", async () => {
    const { result, warnings } = await outcome(each, true);
    expect(result).toEqual(each.kustomize);
    expect(warnings.join('\n')).not.toContain('kustomize would');
  });
});

describe.each(titled(corrections))('%s', (_, each) => {
  test('is corrected, with a warning that says how to mend it', async () => {
    const { result, warnings } = await outcome(each, false);
    expect({ result, warnings }).toEqual({ result: each.keelson, warnings: [expect.stringMatching(each.warning)] });
    expect(warnings[0]).toMatch(/; kustomize would .*; for the same result from both, /);
  });

  test("gets kustomize's result with bugCompatible", async () => {
    const { result, warnings } = await outcome(each, true);
    expect(result).toEqual(each.kustomize);
    expect(warnings.join('\n')).not.toContain('kustomize would');
  });

  test('is quiet once it is mended', async () => {
    expect(await outcome({ ...each, files: each.mended }, false)).toEqual({ result: each.keelson, warnings: [] });
  });
});

test.each(titled(differences.filter(({ difference }) => difference === 'portProtocol')))(
  'with bugCompatible, %s is not ignored in silence',
  async (_, each) => {
    expect((await outcome(each, true)).warnings).toEqual([
      expect.stringMatching(`^${each.place}: .*the patch is ignored.*as in kustomize`),
    ]);
  },
);

test('an env entry that is lost beside a chain that is spared gets its own warning', async () => {
  const entries = ['{name: A}', '{name: A, value: $(A)}', '{name: B, value: one}', '{name: B, value: two}'];
  const files = patched(podWith('env', ...entries), labelling(pod));
  expect(await outcome({ files, pick: at('spec.containers.0.env.length') }, false)).toEqual({
    result: 3,
    warnings: [expect.stringMatching(/^all\.yaml:11: .*as in kustomize/), expect.stringContaining('kustomize would')],
  });
});

test('a comment in an embedded text that kustomize may place otherwise is kept, with a warning', async () => {
  expect(await outcome(replacingIn('a: x\nb: [1, # one\n  2]'), false)).toEqual({
    result: 'a: new\nb: [1, 2] # one',
    warnings: [expect.stringContaining('kustomize would perhaps move or drop some')],
  });
});

test('a failure that follows from a correction names it, and another failure does not', async () => {
  const failing = (value) =>
    build('.', {
      files: over(pod('spec: {containers: [{name: c, image: "a:1"}]}'), {
        images: [{ name: 'a', tagSuffix: '-x' }],
        transformers: [
          JSON.stringify({
            apiVersion: 'builtin',
            kind: 'PatchTransformer',
            metadata: { name: 'p' },
            target: { kind: 'Pod' },
            patch: `- {op: test, path: /spec/containers/0/image, value: "${value}"}`,
          }),
        ],
      }),
    });
  await expect(failing('a:1-x-x')).rejects.toThrow(/another value; kustomize would not fail .*tagSuffix is added once/);
  await expect(failing('b')).rejects.toThrow(/another value$/);
});

test("a caller's function runs once, though the build has a correction", async () => {
  const counted = vi.fn();
  const { warnings } = await build(
    { resources: ['all.yaml'], images: [{ name: 'a', tagSuffix: '-x' }], transformers: [counted] },
    { files: { 'all.yaml': pod('spec: {containers: [{name: c, image: "a:1"}]}') } },
  );
  expect({ calls: counted.mock.calls.length, warnings: warnings.length }).toEqual({ calls: 1, warnings: 1 });
});

test('every deliberate difference has a case', () => {
  expect(new Set([...differences, ...corrections].map(({ difference }) => difference))).toEqual(
    new Set(Object.keys(DIFFERENCES)),
  );
});

describe.each([false, true])('with bugCompatible %s', (bugCompatible) => {
  test.each(titled(losses))('%s is lost, with a warning', async (_, each) => {
    expect(await outcome(each, bugCompatible)).toEqual({
      result: each.kustomize,
      warnings: [expect.stringMatching(each.warning)],
    });
  });

  test.each(titled([...quirks, ...sequences, ...nearMisses]))('%s', async (_, each) => {
    expect(await outcome(each, bugCompatible)).toEqual({ result: each.kustomize, warnings: [] });
  });
});
