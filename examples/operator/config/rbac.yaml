apiVersion: v1
kind: ServiceAccount
metadata:
  name: site-operator
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: site-operator
rules:
- apiGroups: [sites.example]
  resources: [sites]
  verbs: [list, watch]
- apiGroups: [sites.example]
  resources: [sites/status]
  verbs: [get, update]
# Some clusters ask for this before an owner reference may set blockOwnerDeletion.
- apiGroups: [sites.example]
  resources: [sites/finalizers]
  verbs: [update]
- apiGroups: [apps]
  resources: [deployments]
  verbs: [list, watch, create, patch]
- apiGroups: ['']
  resources: [configmaps, services]
  verbs: [list, watch, create, patch]
- apiGroups: ['']
  resources: [events]
  verbs: [get, create, update]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: site-operator
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: site-operator}
subjects:
- {kind: ServiceAccount, name: site-operator}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: leader-election
rules:
- apiGroups: [coordination.k8s.io]
  resources: [leases]
  verbs: [get, create, update]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  name: leader-election
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: Role, name: leader-election}
subjects:
- {kind: ServiceAccount, name: site-operator}
