import { writeFileSync } from 'node:fs';
import { join } from 'node:path';

import { apply } from '../../../src/apply/apply.js';
import { createClient } from '../../../src/client/create-client.js';
import { startControlPlane } from '../../../src/testing/control-plane.js';
import { selfSigned } from '../certificates.js';
import { definition } from '../objects.js';

/** Starts the control plane that test files share. It has a Widget CRD, and accepts `userCertificate` from a client. */
export async function startSharedServer(folder: string) {
  const userCertificate = await selfSigned('certified-user');
  writeFileSync(join(folder, 'client-ca.crt'), userCertificate.cert);
  const plane = await startControlPlane({ apiServerFlags: [`--client-ca-file=${join(folder, 'client-ca.crt')}`] });
  await apply(createClient({ kubeconfig: plane.kubeconfig }), [definition('Widget', 't.example')]);
  return { plane, userCertificate };
}
