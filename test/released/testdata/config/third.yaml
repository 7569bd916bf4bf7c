taints:
  - {key: nvidia.com/gpu, reserved_for: [ml]}
labels:
  workload: {tier: [example.com/tier]}
kube_context: "{cluster}"
accept:
  - {kind: undetermined, namespace: shop}
  - {kind: zone_down}
  - {kind: quorum_lost}
  - {kind: drain_stuck}
  - {kind: blocks_drains}
  - {kind: unexpected_toleration}
