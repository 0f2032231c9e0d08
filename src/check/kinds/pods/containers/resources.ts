// Requests, limits and claims, of a container or of a whole Pod.
import type { Field } from '../../../field.js';
import { all, each, fields, required, type Rule, unlessEmpty, when } from '../../../rules/combinators.js';
import { dnsLabel } from '../../../rules/formats.js';
import { checkHugePagesAreNotAlone, isExtended, isHugePages, validAmount } from '../../../rules/resource-lists.js';
import { namesOf, namesOneOf } from '../references.js';

/** A request that a default has copied from the limit is the same `Quantity`, whose faults are reported at the limit. */
const ownRequests = each(
  when(({ parent, key, value }) => parent?.parent?.at('limits', key).value !== value, validAmount),
);

function checkRequestsFitLimits(resources: Field): void {
  for (const request of resources.at('requests').parts) {
    const limit = resources.at('limits', request.key);
    const excess = limit.quantity && request.quantity?.compare(limit.quantity);
    if (!isHugePages(request.key) && !isExtended(String(request.key))) {
      if (excess === 1) request.given(limit).refuseValue(`is more than the limit, ${limit.quoted}`);
    } else if (!limit.isSet)
      request.given(limit).refuse('needs a limit of the same amount: this resource cannot be overcommitted');
    else if (excess !== 0)
      request.given(limit).refuseValue(`must equal the limit, ${limit.quoted}: this resource cannot be overcommitted`);
  }
}

export const requestsAndLimits: Rule = fields(
  { limits: each(validAmount), requests: ownRequests },
  checkRequestsFitLimits,
  (field) => checkHugePagesAreNotAlone([...field.at('limits').parts, ...field.at('requests').parts]),
);

/** The rules of a container's `resources.claims`, in a Pod with these `resourceClaims`. */
export function claimsAmong(list: Field): Rule {
  const claim = {
    name: required(namesOneOf('resourceClaims', namesOf(list.parts), list)),
    request: unlessEmpty(dnsLabel),
  };
  return all(each(claim), (claims) => {
    // An entry with no request stands for all of the claim's requests.
    const requestsByClaim = new Map<string, Set<string>>();
    for (const entry of claims.parts) {
      const [name, request] = [entry.at('name'), entry.at('request').text];
      const earlier = requestsByClaim.get(name.text) ?? new Set();
      if (earlier.has('') || earlier.has(request) || (request === '' && earlier.size > 0))
        name.refuseValue('is in the list twice');
      requestsByClaim.set(name.text, earlier.add(request));
    }
  });
}
