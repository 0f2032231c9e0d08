import type { Family } from '../kind-rules.js';
import { ENDPOINT_SLICE, ENDPOINTS } from './endpoints.js';
import { INGRESS, INGRESS_CLASS } from './ingress.js';
import { NETWORK_POLICY } from './network-policy.js';
import { SERVICE } from './service.js';

export const NETWORK: Family = {
  Service: SERVICE,
  Endpoints: ENDPOINTS,
  'EndpointSlice.discovery.k8s.io': ENDPOINT_SLICE,
  'Ingress.networking.k8s.io': INGRESS,
  'IngressClass.networking.k8s.io': INGRESS_CLASS,
  'NetworkPolicy.networking.k8s.io': NETWORK_POLICY,
};
