import { contains, parseCidr } from '../../../core/formats/ip.js';
import type { Field } from '../../field.js';
import { cidr, portNumber, portNumberOrName, protocol } from '../../rules/addresses.js';
import { atMostItems, each, fields, oneOf, required, type Rule } from '../../rules/combinators.js';
import { labelSelector } from '../../rules/metadata.js';
import type { KindRules } from '../kind-rules.js';

const ports: Rule = each({ protocol, port: portNumberOrName, endPort: portNumber }, (range) => {
  const [first, last] = [range.at('port'), range.at('endPort')];
  if (!last.isSet) return;
  if (typeof first.value !== 'number') last.given(first).refuse('may only be set when port is a number');
  else if (last.number < first.number) last.given(first).refuseValue(`is less than port, which is ${first.quoted}`);
});

const peers: Rule = each(
  {
    podSelector: labelSelector,
    namespaceSelector: labelSelector,
    ipBlock: fields({ cidr: required(cidr), except: each(cidr) }, checkExceptions),
  },
  (peer) => {
    const [block, hasSelector] = [
      peer.at('ipBlock'),
      peer.at('podSelector').isSet || peer.at('namespaceSelector').isSet,
    ];
    if (block.isSet && hasSelector)
      block
        .given(peer.at('podSelector'), peer.at('namespaceSelector'))
        .refuse('may not be set beside a selector; make it an item of its own');
    if (!block.isSet && !hasSelector) peer.refuse('needs a podSelector, a namespaceSelector or an ipBlock');
  },
);

export const NETWORK_POLICY: KindRules = {
  hasQualifiedFinalizers: true,
  validate: fields({
    spec: fields({
      podSelector: labelSelector,
      ingress: each({ ports, from: peers }),
      egress: each({ ports, to: peers }),
      policyTypes: [atMostItems(2), each(oneOf('Ingress', 'Egress'))],
    }),
  }),
};

function checkExceptions(block: Field): void {
  const whole = parseCidr(block.at('cidr').text);
  for (const exception of block.at('except').parts) {
    const part = parseCidr(exception.text);
    if (whole && part && !(contains(whole, part) && part.prefixLength > whole.prefixLength))
      exception.given(block.at('cidr')).refuseValue(`is not a smaller range within ${block.at('cidr').quoted}`);
  }
}
