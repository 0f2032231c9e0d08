// Tests often give a KubeConfig made-up certificates, since a mock answers and no connection is opened. keelson's own
// reader refuses those at once, so they are kept from it here, and it is the connection that fails.
import type { Credentials, CredentialSource } from '../../config/credentials/credentials.js';
import { isMatchingPair } from '../../config/credentials/stored-credentials.js';
import { endpointOf, isPem } from '../../config/endpoint.js';
import type { Entry } from '../../config/kubeconfig/entry.js';
import type { ClientCertificate, Endpoint } from '../../transport/contract.js';

const AUTHORITY = { 'certificate-authority': null, 'certificate-authority-data': null };
const PAIR = {
  'client-certificate': null,
  'client-certificate-data': null,
  'client-key': null,
  'client-key-data': null,
};

/** As `endpointOf`, but the certificate-authority need not be PEM. */
export function uncheckedEndpointOf(cluster: Entry, user: Entry): Endpoint {
  const ca = cluster.bytes('certificate-authority');
  return ca === undefined || isPem(ca)
    ? endpointOf(cluster, user)
    : { ...endpointOf(cluster.with(AUTHORITY), user), ca };
}

/** The credentials that `sourceOf` finds for a user, whose client certificate and key need not be a matching pair. */
export function uncheckedCredentialsOf(user: Entry, sourceOf: (user: Entry) => CredentialSource): CredentialSource {
  const pair = pairOf(user);
  if (pair === undefined || isUsable(pair)) return sourceOf(user);
  const source = sourceOf(user.with(PAIR));
  const originals = new WeakMap<Credentials, Credentials>();
  // The pair is read for each request, since its files may only have been in the middle of a rotation.
  const withPair = (original: Credentials): Credentials => {
    const credentials = { ...original, certificate: original.certificate ?? pairOf(user) };
    originals.set(credentials, original);
    return credentials;
  };
  return {
    current(signal) {
      const current = source.current(signal);
      return current instanceof Promise ? current.then(withPair) : withPair(current);
    },
    refused: (credentials) => source.refused(originals.get(credentials) ?? credentials),
  };
}

/** Node takes an empty certificate or key for one that is not given. */
export function isUsable(pair: ClientCertificate): boolean {
  return pair.cert.length > 0 && pair.key.length > 0 && isMatchingPair(pair);
}

function pairOf(user: Entry): ClientCertificate | undefined {
  const [cert, key] = [user.bytes('client-certificate'), user.bytes('client-key')];
  return (cert ?? key) && { cert: cert ?? Buffer.alloc(0), key: key ?? Buffer.alloc(0) };
}
