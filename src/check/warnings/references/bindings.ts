// The role and the ServiceAccounts of a RoleBinding or a ClusterRoleBinding.
import { type Reference, reportNamespace } from './by-name.js';
import { type InputObject, type Inventory, MAX_CANDIDATES } from './inventory.js';
import { reportDangling } from './report.js';

const GROUP = 'rbac.authorization.k8s.io';

export function* referencesOfBinding(binding: InputObject, inventory: Inventory): Iterable<Reference> {
  const kind = binding.root.at('roleRef', 'kind');
  yield {
    name: binding.root.at('roleRef', 'name'),
    groupKind: `${kind.text}.${GROUP}`,
    ifMissing(search): boolean {
      // Every cluster has these, so an input that has a Role of the same name proves nothing.
      const isBuiltIn =
        kind.text === 'ClusterRole' &&
        /^(?:admin|edit|view|cluster-admin|system:.*)$/.test(binding.root.at('roleRef', 'name').text);
      const other = search.namesake(`${kind.text === 'Role' ? 'ClusterRole' : 'Role'}.${GROUP}`);
      if (isBuiltIn || other === undefined || search.isUsed(other)) return false;
      reportDangling(
        kind,
        `the input has no ${kind.quoted} of this name, but has ${other.toString()}, which nothing binds`,
      );
      return true;
    },
  };

  const accounts = binding.root.at('subjects').parts.filter((subject) => subject.at('kind').text === 'ServiceAccount');
  const bound = new Set(
    accounts.map((each) => `${each.at('namespace').text || binding.namespace} ${each.at('name').text}`),
  );
  for (const account of accounts) {
    const [name, namespace] = [account.at('name'), account.at('namespace')];
    const reference: Reference = {
      name,
      namespace,
      groupKind: 'ServiceAccount',
      isOptional: name.text === 'default',
      // That a Pod uses the account where it is makes the mistake more likely, and not less.
      ifMissing(): boolean {
        const namesakes = inventory.namesakes('ServiceAccount', name.text).slice(0, MAX_CANDIDATES);
        if (namesakes.length > 0 && !namesakes.some((each) => bound.has(`${each.namespace} ${each.name}`)))
          reportNamespace(reference, namesakes[0]!, namespace.text || binding.namespace);
        return true;
      },
    };
    yield reference;
  }
}
