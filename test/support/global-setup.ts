import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';

import { apply } from '../../src/apply/apply.js';
import { createClient } from '../../src/client/create-client.js';
import { startControlPlane } from '../../src/testing/control-plane.js';
import { selfSigned } from './certificates.js';
import { definition } from './objects.js';

/** One control plane serves all test files; each test works in a namespace of its own. */
export default async function setUp({ provide }) {
  const folder = mkdtempSync(join(tmpdir(), 'keelson-tests-'));
  const userCertificate = await selfSigned('certified-user');
  writeFileSync(join(folder, 'client-ca.crt'), userCertificate.cert);

  const plane = await startControlPlane({ apiServerFlags: [`--client-ca-file=${join(folder, 'client-ca.crt')}`] });
  await apply(createClient({ kubeconfig: plane.kubeconfig }), [definition('Widget', 't.example')]);
  provide('kubeconfig', plane.kubeconfig);
  provide('userCertificate', userCertificate);
  return async () => {
    await plane.stop();
    rmSync(folder, { recursive: true });
  };
}
