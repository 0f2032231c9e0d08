// The items that a strategic merge patch loses by their merge keys. The cases have the form that inputs.ts describes, and
// hold for a build with `bugCompatible`, since keelson otherwise corrects some of them.
import { at } from '../recorded/inputs.js';
import { inline, object, over, patched, pod } from './inputs.js';

const service = (...ports) => object('v1', 'Service', { spec: { ports } });
const app = (fields) => pod({ containers: [{ name: 'app', ...fields }] });
const [BARE, TCP, UDP] = [{ port: 53 }, { port: 53, protocol: 'TCP' }, { port: 53, protocol: 'UDP' }];
const WEB = { port: 80, protocol: 'TCP' };
const [A, B] = [
  { name: 'A', value: 'a' },
  { name: 'B', value: 'b' },
];
const [FIRST, SECOND] = [
  { name: 'a', mountPath: '/data' },
  { name: 'b', mountPath: '/data' },
];
const ports = at('spec.ports');
const container = at('spec.containers.0');

export const listItemLosses = [
  {
    title: 'a patch adds two ports of one number, one without a protocol',
    files: patched(service(WEB), service(BARE, UDP)),
    mends: [patched(service(WEB), service(TCP, UDP))],
    pick: ports,
    lost: [UDP, WEB],
    kept: [TCP, UDP, WEB],
    warning: /^kustomization\.yaml:\d+: the patch loses this item, .*give each one a "protocol"$/,
  },
  {
    title: 'a patch adds a whole list with such ports',
    files: patched(service(), service(UDP, BARE)),
    mends: [patched(service(), service(UDP, TCP))],
    pick: ports,
    lost: [UDP],
    kept: [UDP, TCP],
    warning: /^kustomization\.yaml:\d+: the patch loses this item, .*give each one a "protocol"$/,
  },
  {
    title: 'the object has such ports, and the patch names neither',
    files: patched(service(UDP, BARE), service(WEB)),
    mends: [patched(service(UDP, TCP), service(WEB))],
    pick: ports,
    lost: [WEB, BARE],
    kept: [WEB, UDP, TCP],
    warning: /^all\.yaml:\d+: the patch loses this item, .*give each one a "protocol"$/,
  },
  {
    title: "a patch's port has no protocol, and the object's has",
    files: patched(service(TCP), service({ ...BARE, name: 'dns' })),
    mends: [patched(service(TCP), service({ ...TCP, name: 'dns' }))],
    pick: ports,
    lost: [TCP],
    kept: [{ ...TCP, name: 'dns' }],
    warning: /give each one a protocol, in the object and in the patch$/,
  },
  {
    title: "a patch's port has a protocol, and the object's has none",
    files: patched(service(BARE), service(UDP)),
    mends: [patched(service(TCP), service(UDP))],
    pick: ports,
    lost: [BARE],
    kept: [UDP, TCP],
    warning: /give each one a protocol, in the object and in the patch$/,
  },
  {
    title: "a patch's item has no merge key",
    files: patched(app({ env: [A] }), app({ env: [{ value: 'b' }] })),
    mends: [patched(app({ env: [A] }), app({ env: [B] }))],
    pick: (objects) => container(objects).env,
    lost: [],
    kept: [B, A],
    warning: /^kustomization\.yaml:\d+: this item has no "name".*give it one$/,
  },
  {
    title: "the object's item has no merge key",
    files: patched(app({ env: [A, { value: 'b' }] }), app({ image: 'app:2' })),
    mends: [patched(app({ env: [A, B] }), app({ image: 'app:2' }))],
    pick: (objects) => container(objects).env,
    lost: [{ value: 'b' }],
    kept: [A, B],
    warning: /^all\.yaml:\d+: this item has no "name".*give it one$/,
  },
  {
    title: 'two items share a merge key, and one is not needed',
    files: patched(app({ volumeMounts: [FIRST, SECOND] }), app({ image: 'app:2' })),
    mends: [patched(app({ volumeMounts: [FIRST] }), app({ image: 'app:2' }))],
    pick: (objects) => container(objects).volumeMounts,
    lost: [SECOND],
    kept: [FIRST],
    warning: /share a "mountPath".*; remove one, or/,
  },
  {
    title: 'two items share a merge key, and both are needed',
    files: patched(app({ volumeMounts: [FIRST, SECOND] }), app({ image: 'app:2' })),
    mends: [
      over(app({ volumeMounts: [FIRST, SECOND] }), {
        patches: [inline([{ op: 'add', path: '/spec/containers/0/image', value: 'app:2' }])],
      }),
    ],
    pick: (objects) => container(objects).volumeMounts,
    lost: [SECOND],
    kept: [FIRST, SECOND],
    warning: /share a "mountPath".*use only JSON patches on this object$/,
  },
  {
    title: 'two ports share a number and a protocol, behind a third of that number',
    files: patched(service(UDP, { ...TCP, name: 'a' }, { ...TCP, name: 'b' }), service(WEB)),
    mends: [patched(service(UDP, { ...TCP, name: 'a' }), service(WEB))],
    pick: ports,
    lost: [WEB, UDP, { ...TCP, name: 'b' }],
    kept: [WEB, UDP, { ...TCP, name: 'a' }],
    warning: /share a "port".*; remove one, or/,
  },
].map((each) => [each.title, each]);

/** The object has both ports, in the order in which kustomize keeps them. */
export const harmlessPorts = patched(service(BARE, UDP), service(WEB, { ...UDP, name: 'dns' }));
