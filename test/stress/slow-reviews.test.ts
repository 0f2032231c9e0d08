import { once } from 'node:events';
import { connect as connectPlainly } from 'node:net';
import { text } from 'node:stream/consumers';
import { connect } from 'node:tls';

import { expect, test } from 'vitest';

import { validating } from '../../src/entry/webhooks.js';
import { selfSignedCertificate } from '../../src/testing/webhooks/certificate.js';
import { folderWith } from '../support/files.js';
import { Pod } from '../support/objects.js';
import { serving } from '../support/webhooks.js';

test('the webhook server closes a connection whose handshake, headers or review never end', async () => {
  const { cert, key } = selfSignedCertificate('127.0.0.1');
  const hook = validating(Pod, () => {});
  const { port } = await serving({
    port: 0,
    certDir: folderWith({ 'tls.crt': cert, 'tls.key': key }),
    webhooks: [hook],
  });
  const answerTo = (start) => {
    const socket = connect({ host: '127.0.0.1', port, ca: cert });
    socket.write(start);
    return text(socket);
  };
  const head = `POST ${hook.path} HTTP/1.1\r\nhost: webhooks\r\n`;
  const [toHeaders, toBody] = await Promise.all([
    answerTo(head),
    answerTo(`${head}content-length: 100\r\n\r\n{`),
    once(connectPlainly(port, '127.0.0.1').resume(), 'close'),
  ]);
  expect(toHeaders).toContain('408 Request Timeout');
  expect(toBody).toContain('408 Request Timeout');
});
