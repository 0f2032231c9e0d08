// The defaults of a Pod's spec, as far as a rule or the comparison with an older object depends on them.
import type { Field } from '../../field.js';
import { keepsStoredDefault } from '../../rules/changes.js';
import { all, defaultsTo, each, fields, pointerDefaultsTo, type Rule } from '../../rules/combinators.js';
import { roundedAmounts } from '../../rules/resource-lists.js';
import { claimSpecDefaults } from '../storage/claim-spec.js';
import { dropGatedFields } from './feature-gates.js';

/** For a number that is no pointer in Go. */
function zeroDefaultsTo(value: number): Rule {
  return (field) => {
    if (field.isEmpty) field.set(value);
  };
}

export const resourcesDefaults: Rule = fields({ limits: roundedAmounts, requests: roundedAmounts });

const fieldRef = fields({ apiVersion: defaultsTo('v1') });
const httpGet = fields({ path: defaultsTo('/'), scheme: defaultsTo('HTTP') });

const probe = fields({
  httpGet,
  timeoutSeconds: zeroDefaultsTo(1),
  periodSeconds: zeroDefaultsTo(10),
  successThreshold: zeroDefaultsTo(1),
  failureThreshold: zeroDefaultsTo(3),
});

function defaultPullPolicy(container: Field): void {
  const [name = '', digest] = container.at('image').text.split('@');
  const tag = name.split('/').at(-1)!.split(':')[1] ?? (digest === undefined ? 'latest' : '');
  defaultsTo(tag === 'latest' ? 'Always' : 'IfNotPresent')(container.at('imagePullPolicy'));
}

const containers = each(
  {
    env: each({ valueFrom: fields({ fieldRef }) }),
    imagePullPolicy: keepsStoredDefault,
    lifecycle: fields({ postStart: fields({ httpGet }), preStop: fields({ httpGet }) }),
    livenessProbe: probe,
    readinessProbe: probe,
    startupProbe: probe,
    ports: each({ protocol: defaultsTo('TCP') }),
    resources: resourcesDefaults,
    terminationMessagePath: defaultsTo('/dev/termination-log'),
    terminationMessagePolicy: defaultsTo('File'),
  },
  defaultPullPolicy,
);

const files = fields({ defaultMode: defaultsTo(0o644) });
const downwardItems = fields({ items: each({ fieldRef }) });

/** A volume that names no source is an `emptyDir`. */
function defaultSource(volume: Field): void {
  if (volume.parts.every(({ key }) => key === 'name')) volume.at('emptyDir').set({});
}

const volumes = each(defaultSource, {
  configMap: files,
  downwardAPI: [files, downwardItems],
  ephemeral: fields({
    volumeClaimTemplate: fields({ spec: [claimSpecDefaults, fields({ resources: resourcesDefaults })] }),
  }),
  hostPath: fields({ type: pointerDefaultsTo('') }),
  projected: all(files, {
    sources: each({
      downwardAPI: downwardItems,
      serviceAccountToken: fields({ expirationSeconds: defaultsTo(3600) }),
    }),
  }),
  secret: files,
});

/** `serviceAccount` is an older name of `serviceAccountName`. The server stores both, and the newer one wins. */
function mergeServiceAccountNames(spec: Field): void {
  const names = [spec.at('serviceAccountName'), spec.at('serviceAccount')];
  const name = names.find(({ isEmpty }) => !isEmpty)?.text;
  for (const field of names) field.set(name);
}

/** The defaults that a Pod and a template share. */
export const podSpecDefaults: Rule = all(
  dropGatedFields,
  fields(
    {
      containers,
      initContainers: containers,
      dnsPolicy: defaultsTo('ClusterFirst'),
      overhead: roundedAmounts,
      resources: resourcesDefaults,
      restartPolicy: defaultsTo('Always'),
      schedulerName: defaultsTo('default-scheduler'),
      securityContext: (context) => context.set(context.value ?? {}),
      serviceAccount: keepsStoredDefault,
      serviceAccountName: keepsStoredDefault,
      terminationGracePeriodSeconds: defaultsTo(30),
      volumes,
    },
    mergeServiceAccountNames,
  ),
);

export const podTemplateDefaults: Rule = fields({ spec: podSpecDefaults });
