// The authorizer of admission policies and webhooks. Only a server can answer it, so its methods serve the type checker.
import { giveUp } from '../context.js';
import { declare, type Overload, since } from './overload.js';

const method = (signature: string): Overload => declare(signature, () => giveUp('it asks the authorizer'));

export const AUTHORIZER: Overload[] = [
  ...[
    '.serviceAccount(Authorizer, string, string): Authorizer',
    '.path(Authorizer, string): PathCheck',
    '.group(Authorizer, string): GroupCheck',
    '.resource(GroupCheck, string): ResourceCheck',
    ...['subresource', 'namespace', 'name'].map((name) => `.${name}(ResourceCheck, string): ResourceCheck`),
    ...['PathCheck', 'ResourceCheck'].map((type) => `.check(${type}, string): Decision`),
    ...['allowed', 'errored'].map((name) => `.${name}(Decision): bool`),
    ...['reason', 'error'].map((name) => `.${name}(Decision): string`),
  ].map(method),
  ...since(
    32,
    ['fieldSelector', 'labelSelector'].map((name) => method(`.${name}(ResourceCheck, string): ResourceCheck`)),
  ),
];
