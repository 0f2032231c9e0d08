import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';

import type { TestProject } from 'vitest/node';

import { buildIfStale } from '../../../scripts/fresh-dist.mjs';
import type { ControlPlane } from '../../../src/testing/control-plane.js';
import { needsOf } from './needs.js';

/**
 * Prepares what the files of this run need, and no more: a fresh dist/, and one control plane for all of them, in which
 * each test works in a namespace of its own.
 */
export default async function setUp(project: TestProject) {
  const folder = mkdtempSync(join(tmpdir(), 'keelson-tests-'));
  // Without a server, a child process gets an empty kubeconfig, so that it cannot fall back on the developer's own.
  writeFileSync(join(folder, 'empty-kubeconfig'), '');
  project.provide('childKubeconfig', join(folder, 'empty-kubeconfig'));
  let plane: ControlPlane | undefined;

  async function prepare(files: string[]): Promise<void> {
    // A file that cannot be bundled cannot run either, and Vitest says why.
    const needs = await Promise.all(files.map((file) => needsOf(file).catch(() => undefined)));
    if (needs.some((each) => each?.dist)) buildIfStale();
    if (plane !== undefined || !needs.some((each) => each?.sharedServer)) return;
    const { startSharedServer } = await import('./shared-server.js');
    const shared = await startSharedServer(folder);
    plane = shared.plane;
    project.provide('kubeconfig', plane.kubeconfig);
    project.provide('childKubeconfig', plane.kubeconfig);
    project.provide('userCertificate', shared.userCertificate);
  }

  await prepare(project.vitest.state.getPaths());
  project.onTestsRerun((specifications) => prepare(specifications.map(({ moduleId }) => moduleId)));
  return async () => {
    await plane?.stop();
    rmSync(folder, { recursive: true });
  };
}
