# A small saved cluster for the manual's tasks: three nodes in two zones, two Deployments, and a budget that allows no eviction.
apiVersion: v1
kind: List
items:
- &node
  apiVersion: v1
  kind: Node
  metadata:
    name: web-1
    labels: {pool: web, topology.kubernetes.io/zone: a}
  status:
    allocatable: {cpu: "4", memory: 16Gi, pods: "110"}
    conditions: [{type: Ready, status: "True", lastTransitionTime: "2026-03-01T09:00:00Z"}]
- <<: *node
  metadata:
    name: web-2
    labels: {pool: web, topology.kubernetes.io/zone: a}
- <<: *node
  metadata:
    name: web-3
    labels: {pool: web, topology.kubernetes.io/zone: b}

- &pod
  apiVersion: v1
  kind: Pod
  metadata: &cart
    name: cart-5d8f7-a
    namespace: shop
    labels: {app: cart, pod-template-hash: 5d8f7}
    ownerReferences: [{apiVersion: apps/v1, kind: ReplicaSet, name: cart-5d8f7, controller: true}]
  spec: &spec
    nodeName: web-1
    containers: [{name: main, resources: {requests: {cpu: "1"}}}]
    tolerations:
    - {key: node.kubernetes.io/not-ready, operator: Exists, effect: NoExecute, tolerationSeconds: 300}
    - {key: node.kubernetes.io/unreachable, operator: Exists, effect: NoExecute, tolerationSeconds: 300}
  status:
    phase: Running
    conditions: [{type: Ready, status: "True", lastTransitionTime: "2026-03-02T14:00:00Z"}]
- <<: *pod
  metadata: {<<: *cart, name: cart-5d8f7-b}
  spec: {<<: *spec, nodeName: web-3}
- <<: *pod
  metadata: &payments
    name: payments-7c9b4-a
    namespace: shop
    labels: {app: payments, pod-template-hash: 7c9b4}
    ownerReferences: [{apiVersion: apps/v1, kind: ReplicaSet, name: payments-7c9b4, controller: true}]
  spec: {<<: *spec, nodeName: web-2}
- <<: *pod
  metadata: {<<: *payments, name: payments-7c9b4-b}
  spec: {<<: *spec, nodeName: web-3}

- apiVersion: policy/v1
  kind: PodDisruptionBudget
  metadata: {name: payments, namespace: shop}
  spec:
    minAvailable: 2
    selector: {matchLabels: {app: payments}}
  status: {expectedPods: 2, currentHealthy: 2, desiredHealthy: 2, disruptionsAllowed: 0}
