import { errorAt, type MappingNode, type Place } from '../../yaml/nodes.js';
import { type FieldSpec, type FieldVisitor, visitFields, visitPath } from '../field-spec.js';
import { checkDistinct, type Resource } from '../resource.js';
import { child, describeType, present, setString, textOf } from '../tree.js';
import type { Transform } from './transform.js';

export interface NamespaceSettings {
  namespace: string;
  place: Place;
  fieldSpecs: readonly FieldSpec[];
}

/** `namespace`. Subjects that name a ServiceAccount of the build follow it later, as name references. */
export function setNamespace({ namespace, place, fieldSpecs }: NamespaceSettings): Transform {
  const set: FieldVisitor = (field, parent, key) => {
    if (field.type !== 'scalar') throw errorAt(field, `${key} must be a string, not ${describeType(field)}`);
    setString(parent, key, namespace);
  };
  return (resources) => {
    for (const resource of resources) {
      resource.rememberId();
      if (!resource.isClusterScoped) visitPath(resource, 'metadata/namespace', 'scalar', set);
      if (isBinding(resource)) {
        for (const subject of subjectsOf(resource)) {
          if (textOf(child(subject, 'name')) === 'default') setString(subject, 'namespace', namespace);
        }
      }
      visitFields(
        resource,
        fieldSpecs.filter((spec) => isLeftToSpecs(spec, resource)),
        'scalar',
        set,
      );
    }
    checkDistinct(resources, place);
  };
}

function isLeftToSpecs(spec: FieldSpec, resource: Resource): boolean {
  if (spec.path === 'metadata/name') return resource.apiVersion === 'v1';
  return spec.path !== 'metadata/namespace' && !(isBinding(spec) && /^subjects(?:\/namespace)?$/.test(spec.path));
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
