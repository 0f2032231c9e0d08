// kustomize's `NamespaceTransformer`.
import { errorAt, type MappingNode, type Place } from '../../yaml/nodes.js';
import type { Effects } from '../effects/effects.js';
import { type FieldSpec, type FieldVisitor, visitFields, visitPath } from '../resource/field-spec.js';
import { checkDistinct, type Transformer } from '../resource/resmap.js';
import type { Resource } from '../resource/resource.js';
import { child, describeType, plainNode, present, setString, textOf } from '../resource/tree.js';

export interface NamespaceSettings {
  namespace: string;
  place: Place;
  fieldSpecs: readonly FieldSpec[];
  /** Sets the namespace only where none is set yet. */
  unsetOnly?: boolean;
  /** Which subjects of a RoleBinding or a ClusterRoleBinding get the namespace. By default, those named `default`. */
  subjects?: 'defaultOnly' | 'allServiceAccounts' | 'none';
}

/**
 * Moves the resources into a namespace. A binding's subject that names a ServiceAccount of the build is updated later,
 * with the other name references.
 */
export function setNamespace(settings: NamespaceSettings, effects: Effects): Transformer {
  const { namespace, place, fieldSpecs, unsetOnly = false, subjects = 'defaultOnly' } = settings;
  const [subjectField, moving] = subjects === 'defaultOnly' ? ['name', 'default'] : ['kind', 'ServiceAccount'];
  let hasReached = false;
  const set: FieldVisitor = (field, parent, key) => {
    if (field.type !== 'scalar') throw errorAt(field, `${key} must be a string, not ${describeType(field)}`);
    hasReached = true;
    if (!unsetOnly || textOf(present(field)) === '') setString(parent, key, namespace, place);
  };
  return (resources) => {
    for (const resource of resources) {
      if (resource.release !== undefined) {
        resource.missedNamespace = { text: namespace, place, unsetOnly };
        hasReached = true;
        continue;
      }
      resource.storePreviousId();
      if (!resource.isClusterScoped) visitPath(resource, 'metadata/namespace', 'scalar', set);
      if (isBinding(resource) && subjects !== 'none') {
        for (const subject of subjectsOf(resource)) {
          if (textOf(child(subject, subjectField)) !== moving) continue;
          set(child(subject, 'namespace') ?? plainNode('', subject), subject, 'namespace');
        }
      }
      visitFields(
        resource,
        fieldSpecs.filter((spec) => isSetByFieldSpec(spec, resource)),
        'scalar',
        set,
      );
    }
    effects.note(place, hasReached, 'this is set nowhere, since no object here has a namespace');
    checkDistinct(resources, place);
  };
}

/** Leaves out the specs for fields that `setNamespace` has set itself. Only a core `Namespace` object is renamed. */
function isSetByFieldSpec(spec: FieldSpec, resource: Resource): boolean {
  if (spec.path === 'metadata/name') return resource.apiVersion === 'v1';
  return spec.path !== 'metadata/namespace' && !(isBinding(spec) && spec.path === 'subjects/namespace');
}

function isBinding({ kind }: { kind: string }): boolean {
  return kind === 'RoleBinding' || kind === 'ClusterRoleBinding';
}

function subjectsOf({ node }: Resource): MappingNode[] {
  const subjects = present(child(node, 'subjects'));
  if (subjects === undefined) return [];
  if (subjects.type !== 'sequence') throw errorAt(subjects, `subjects must be a list, not ${describeType(subjects)}`);
  return subjects.items.filter((subject) => subject.type === 'mapping');
}
