apiVersion: v2
name: taint-exporter
description: Prometheus exporter for Kubernetes taints, the pods they block and the evictions they schedule
type: application
version: 0.1.0
appVersion: 0.1.0
# The disruption budget's unhealthyPodEvictionPolicy needs 1.27.
kubeVersion: ">=1.27.0-0"
keywords: [prometheus, exporter, taints, tolerations]
