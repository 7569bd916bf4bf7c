# Well-known taint keys. Any other key has the class "custom".
- {key: node.kubernetes.io/not-ready, class: condition, removed_by: the node lifecycle controller}
- {key: node.kubernetes.io/unreachable, class: condition, removed_by: the node lifecycle controller}
- {key: node.kubernetes.io/memory-pressure, class: condition, removed_by: the node lifecycle controller}
- {key: node.kubernetes.io/disk-pressure, class: condition, removed_by: the node lifecycle controller}
- {key: node.kubernetes.io/pid-pressure, class: condition, removed_by: the node lifecycle controller}
- {key: node.kubernetes.io/network-unavailable, class: condition, removed_by: the node lifecycle controller}
- {key: node.kubernetes.io/out-of-service, class: condition, removed_by: an administrator}
- {key: node.cloudprovider.kubernetes.io/shutdown, class: condition, removed_by: the cloud controller manager}

- {key: node.kubernetes.io/unschedulable, class: cordon, removed_by: kubectl uncordon}
- {prefix: status-taint.cluster-autoscaler.kubernetes.io/, class: cordon, removed_by: whoever set it}

- {key: node.cloudprovider.kubernetes.io/uninitialized, class: startup, removed_by: the cloud controller manager}
- {key: node.cilium.io/agent-not-ready, class: startup, removed_by: Cilium}
- {key: ebs.csi.aws.com/agent-not-ready, class: startup, removed_by: the EBS CSI driver's node pod}
- {key: efs.csi.aws.com/agent-not-ready, class: startup, removed_by: the EFS CSI driver's node pod}
- {key: s3.csi.aws.com/agent-not-ready, class: startup, removed_by: the S3 CSI driver's node pod}
- {key: disk.csi.azure.com/agent-not-ready, class: startup, removed_by: the Azure Disk CSI driver's node pod}
- {suffix: /agent-not-ready, class: startup, removed_by: that driver's node pod}
- {key: cni.istio.io/not-ready, class: startup, removed_by: istiod}
- {key: karpenter.sh/unregistered, class: startup, removed_by: Karpenter}
- {key: node.cluster.x-k8s.io/uninitialized, class: startup, removed_by: Cluster API}
- {key: node.gardener.cloud/critical-components-not-ready, class: startup, removed_by: Gardener}
- {prefix: readiness.k8s.io/, class: startup, removed_by: the Node Readiness Controller}
- {prefix: startup-taint.cluster-autoscaler.kubernetes.io/, class: startup, removed_by: your own startup agent}
- {prefix: ignore-taint.cluster-autoscaler.kubernetes.io/, class: startup, removed_by: your own startup agent}

- {key: ToBeDeletedByClusterAutoscaler, class: disruption, removed_by: cluster-autoscaler, value: unix_time}
- {key: DeletionCandidateOfClusterAutoscaler, class: disruption, removed_by: cluster-autoscaler, value: unix_time}
- {key: ignore-taint.cluster-autoscaler.kubernetes.io/oke-impending-node-termination, class: disruption, removed_by: the node's deletion}
- {key: karpenter.sh/disrupted, class: disruption, removed_by: Karpenter}
- {key: karpenter.sh/disruption, class: disruption, removed_by: Karpenter}
- {prefix: aws-node-termination-handler/, class: disruption, removed_by: the node's deletion, value: id}
- {key: cloud.google.com/impending-node-termination, class: disruption, removed_by: the node's deletion}
- {key: node.cluster.x-k8s.io/outdated-revision, class: disruption, removed_by: Cluster API}
- {key: deployment.machine.sapcloud.io/prefer-no-schedule, class: disruption, removed_by: Gardener}
- {key: weave.works/kured-node-reboot, class: disruption, removed_by: kured}

- {key: node-role.kubernetes.io/control-plane, class: dedicated}
- {key: node-role.kubernetes.io/master, class: dedicated}
- {key: CriticalAddonsOnly, class: dedicated}
- {key: nvidia.com/gpu, class: dedicated}
- {key: kubernetes.io/arch, class: dedicated}
- {key: kubernetes.azure.com/scalesetpriority, class: dedicated}
- {key: virtual-kubelet.io/provider, class: dedicated}
