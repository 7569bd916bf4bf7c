# Generated from catalogue.go by `make generate`. For other settings, run `taint-exporter rules`.
groups:
  - name: taint-exporter
    rules:
      - record: taint:finding:merged
        expr: |-
          topk by (cluster, source, kind, namespace, workload, workload_type, daemonset, node, down_zone, key, value, effect, class) (1,
            max by (cluster, source, kind, namespace, workload, workload_type, daemonset, node, down_zone, key, value, effect, class, pool, zone) (
              # What the replicas report: seconds since a time or a deadline, or else a share or a count.
              time() - taint_finding_value{job="taint-exporter", kind!~"evicted|cluster_mostly_closed|daemonset_excluded"}
              or taint_finding_value{job="taint-exporter", kind="evicted"} - time()
              or taint_finding_value{job="taint-exporter", kind=~"cluster_mostly_closed|daemonset_excluded"}
              # What was last recorded, while no replica is in contact with the cluster or one says that it cannot know.
              or (
                taint:finding:merged{source=""} and on (cluster) (
                  max_over_time(taint_exporter_state{job="taint-exporter"}[1d]) unless on (cluster) taint_exporter_state{job="taint-exporter"} == 4
                )
                or taint:finding:merged and on (cluster, source, kind, namespace, workload, node) taint_finding_unknown{job="taint-exporter"}
                or taint:finding:merged and on (cluster, source, kind) taint_finding_unknown{job="taint-exporter", namespace="", node=""}
              )
            )
          )
      - record: taint:finding
        expr: |-
          taint:finding:merged + on (cluster, source, kind, namespace, workload, workload_type, daemonset, node, down_zone, key, value, effect, class) group_left (description) 0 * (
            topk by (cluster, source, kind, namespace, workload, workload_type, daemonset, node, down_zone, key, value, effect, class) (1, taint_finding_cause{job="taint-exporter"})
            or on (cluster, source, kind, namespace, workload, workload_type, daemonset, node, down_zone, key, value, effect, class) topk by (cluster, source, kind, namespace, workload, workload_type, daemonset, node, down_zone, key, value, effect, class) (1, taint:finding)
            or on (cluster, source, kind, namespace, workload, workload_type, daemonset, node, down_zone, key, value, effect, class) taint:finding:merged
          )
      - alert: TaintZoneDown
        expr: topk without (description) (1, taint:finding{kind="zone_down"}) >= 60
        labels:
          description: ""
          down_zone: ""
          kind: ""
          severity: critical
          zone: '{{ $labels.down_zone }}'
        annotations:
          description: '{{ if eq $labels.source "demo" }}[DEMO, not a real cluster] {{ else if eq $labels.source "file" }}[SAVED DUMP, not a live cluster] {{ end }}{{ $labels.description }}'
          runbook_url: http://localhost:10466/runbooks/TaintZoneDown
          summary: '{{ if eq $labels.source "demo" }}[DEMO, not a real cluster] {{ else if eq $labels.source "file" }}[SAVED DUMP, not a live cluster] {{ end }}Most nodes of a zone are unreachable or not ready.'
      - alert: TaintWorkloadDown
        expr: topk without (description) (1, taint:finding{kind="workload_down"}) >= 60
        labels:
          description: ""
          kind: ""
          severity: critical
        annotations:
          description: '{{ if eq $labels.source "demo" }}[DEMO, not a real cluster] {{ else if eq $labels.source "file" }}[SAVED DUMP, not a live cluster] {{ end }}{{ $labels.description }}'
          runbook_url: http://localhost:10466/runbooks/TaintWorkloadDown
          summary: '{{ if eq $labels.source "demo" }}[DEMO, not a real cluster] {{ else if eq $labels.source "file" }}[SAVED DUMP, not a live cluster] {{ end }}No pod of a workload serves, and it will not recover by itself.'
      - alert: TaintQuorumLost
        expr: topk without (description) (1, taint:finding{kind="quorum_lost"}) >= 60
        labels:
          description: ""
          kind: ""
          severity: critical
        annotations:
          description: '{{ if eq $labels.source "demo" }}[DEMO, not a real cluster] {{ else if eq $labels.source "file" }}[SAVED DUMP, not a live cluster] {{ end }}{{ $labels.description }}'
          runbook_url: http://localhost:10466/runbooks/TaintQuorumLost
          summary: '{{ if eq $labels.source "demo" }}[DEMO, not a real cluster] {{ else if eq $labels.source "file" }}[SAVED DUMP, not a live cluster] {{ end }}Dead nodes or taints have cost a set of pods its majority.'
      - alert: TaintWorkloadLosingAllReplicas
        expr: topk without (description) (1, taint:finding{kind="losing_all_replicas"}) >= -240
        labels:
          description: ""
          kind: ""
          severity: critical
        annotations:
          description: '{{ if eq $labels.source "demo" }}[DEMO, not a real cluster] {{ else if eq $labels.source "file" }}[SAVED DUMP, not a live cluster] {{ end }}{{ $labels.description }}'
          runbook_url: http://localhost:10466/runbooks/TaintWorkloadLosingAllReplicas
          summary: '{{ if eq $labels.source "demo" }}[DEMO, not a real cluster] {{ else if eq $labels.source "file" }}[SAVED DUMP, not a live cluster] {{ end }}NoExecute taints are about to evict every replica of a workload.'
      - alert: TaintClusterMostlyClosed
        expr: topk without (description) (1, taint:finding{kind="cluster_mostly_closed"}) > 0.5
        labels:
          description: ""
          kind: ""
          severity: critical
        annotations:
          description: '{{ if eq $labels.source "demo" }}[DEMO, not a real cluster] {{ else if eq $labels.source "file" }}[SAVED DUMP, not a live cluster] {{ end }}{{ $labels.description }}'
          runbook_url: http://localhost:10466/runbooks/TaintClusterMostlyClosed
          summary: '{{ if eq $labels.source "demo" }}[DEMO, not a real cluster] {{ else if eq $labels.source "file" }}[SAVED DUMP, not a live cluster] {{ end }}Taints have closed much of the cluster to new pods.'
      - alert: TaintPodsBlocked
        expr: topk without (description) (1, taint:finding{kind="blocked"}) >= 600
        labels:
          description: ""
          kind: ""
          severity: warning
        annotations:
          description: '{{ if eq $labels.source "demo" }}[DEMO, not a real cluster] {{ else if eq $labels.source "file" }}[SAVED DUMP, not a live cluster] {{ end }}{{ $labels.description }}'
          runbook_url: http://localhost:10466/runbooks/TaintPodsBlocked
          summary: '{{ if eq $labels.source "demo" }}[DEMO, not a real cluster] {{ else if eq $labels.source "file" }}[SAVED DUMP, not a live cluster] {{ end }}A taint is keeping pods Pending.'
      - alert: TaintEvictionImminent
        expr: topk without (description) (1, taint:finding{kind="counting_down"}) >= -240
        labels:
          description: ""
          kind: ""
          severity: warning
        annotations:
          description: '{{ if eq $labels.source "demo" }}[DEMO, not a real cluster] {{ else if eq $labels.source "file" }}[SAVED DUMP, not a live cluster] {{ end }}{{ $labels.description }}'
          runbook_url: http://localhost:10466/runbooks/TaintEvictionImminent
          summary: '{{ if eq $labels.source "demo" }}[DEMO, not a real cluster] {{ else if eq $labels.source "file" }}[SAVED DUMP, not a live cluster] {{ end }}A NoExecute taint is about to evict pods.'
      - alert: TaintEvictionOverdue
        expr: topk without (description) (1, taint:finding{kind="eviction_overdue"}) >= 120
        labels:
          description: ""
          kind: ""
          severity: warning
        annotations:
          description: '{{ if eq $labels.source "demo" }}[DEMO, not a real cluster] {{ else if eq $labels.source "file" }}[SAVED DUMP, not a live cluster] {{ end }}{{ $labels.description }}'
          runbook_url: http://localhost:10466/runbooks/TaintEvictionOverdue
          summary: '{{ if eq $labels.source "demo" }}[DEMO, not a real cluster] {{ else if eq $labels.source "file" }}[SAVED DUMP, not a live cluster] {{ end }}A pod is past its eviction deadline and has not been deleted.'
      - alert: TaintPodsEvicted
        expr: topk without (description) (1, taint:finding{kind="evicted"}) > -600
        labels:
          description: ""
          kind: ""
          severity: warning
        annotations:
          description: '{{ if eq $labels.source "demo" }}[DEMO, not a real cluster] {{ else if eq $labels.source "file" }}[SAVED DUMP, not a live cluster] {{ end }}{{ $labels.description }}'
          runbook_url: http://localhost:10466/runbooks/TaintPodsEvicted
          summary: '{{ if eq $labels.source "demo" }}[DEMO, not a real cluster] {{ else if eq $labels.source "file" }}[SAVED DUMP, not a live cluster] {{ end }}A NoExecute taint has evicted pods.'
      - alert: TaintPodsStranded
        expr: topk without (description) (1, taint:finding{kind="stranded"}) >= 600
        labels:
          description: ""
          kind: ""
          severity: warning
        annotations:
          description: '{{ if eq $labels.source "demo" }}[DEMO, not a real cluster] {{ else if eq $labels.source "file" }}[SAVED DUMP, not a live cluster] {{ end }}{{ $labels.description }}'
          runbook_url: http://localhost:10466/runbooks/TaintPodsStranded
          summary: '{{ if eq $labels.source "demo" }}[DEMO, not a real cluster] {{ else if eq $labels.source "file" }}[SAVED DUMP, not a live cluster] {{ end }}Pods are stranded on a node that is down.'
      - alert: TaintStartupStuck
        expr: topk without (description) (1, taint:finding{kind="startup_stuck"}) >= 600
        labels:
          description: ""
          kind: ""
          severity: warning
        annotations:
          description: '{{ if eq $labels.source "demo" }}[DEMO, not a real cluster] {{ else if eq $labels.source "file" }}[SAVED DUMP, not a live cluster] {{ end }}{{ $labels.description }}'
          runbook_url: http://localhost:10466/runbooks/TaintStartupStuck
          summary: '{{ if eq $labels.source "demo" }}[DEMO, not a real cluster] {{ else if eq $labels.source "file" }}[SAVED DUMP, not a live cluster] {{ end }}A startup taint has not been removed from a node.'
      - alert: TaintDisruptionStuck
        expr: topk without (description) (1, taint:finding{kind="disruption_stuck"}) >= 3600
        labels:
          description: ""
          kind: ""
          severity: warning
        annotations:
          description: '{{ if eq $labels.source "demo" }}[DEMO, not a real cluster] {{ else if eq $labels.source "file" }}[SAVED DUMP, not a live cluster] {{ end }}{{ $labels.description }}'
          runbook_url: http://localhost:10466/runbooks/TaintDisruptionStuck
          summary: '{{ if eq $labels.source "demo" }}[DEMO, not a real cluster] {{ else if eq $labels.source "file" }}[SAVED DUMP, not a live cluster] {{ end }}A node that was marked for removal is still there.'
      - alert: TaintDrainStuck
        expr: topk without (description) (1, taint:finding{kind="drain_stuck"}) >= 900
        labels:
          description: ""
          kind: ""
          severity: warning
        annotations:
          description: '{{ if eq $labels.source "demo" }}[DEMO, not a real cluster] {{ else if eq $labels.source "file" }}[SAVED DUMP, not a live cluster] {{ end }}{{ $labels.description }}'
          runbook_url: http://localhost:10466/runbooks/TaintDrainStuck
          summary: '{{ if eq $labels.source "demo" }}[DEMO, not a real cluster] {{ else if eq $labels.source "file" }}[SAVED DUMP, not a live cluster] {{ end }}A node is being drained, and only pods that cannot go are left.'
      - alert: TaintNodeCordonedLong
        expr: topk without (description) (1, taint:finding{kind="cordoned_long"}) >= 86400
        labels:
          description: ""
          kind: ""
          severity: info
        annotations:
          description: '{{ if eq $labels.source "demo" }}[DEMO, not a real cluster] {{ else if eq $labels.source "file" }}[SAVED DUMP, not a live cluster] {{ end }}{{ $labels.description }}'
          runbook_url: http://localhost:10466/runbooks/TaintNodeCordonedLong
          summary: '{{ if eq $labels.source "demo" }}[DEMO, not a real cluster] {{ else if eq $labels.source "file" }}[SAVED DUMP, not a live cluster] {{ end }}A node has been cordoned for a long time.'
  - name: taint-exporter-health
    rules:
      - record: taint:notifications_failed:increase5m
        expr: |-
          max by (cluster, source, alertmanager) (
            increase(taint_exporter_notifications_failed_total{job="taint-exporter"}[5m])
            * on (cluster, job, instance) group_left (source)
            label_replace(taint_exporter_source_info{job="taint-exporter"}, "source", "", "source", "cluster")
          )
      - alert: TaintExporterDown
        expr: |-
          group by (cluster) (max_over_time(up{job="taint-exporter"}[1d]) or absent_over_time(up{job="taint-exporter"}[1d]))
          unless on (cluster) (up{job="taint-exporter"} == 1)
        for: 5m
        labels:
          severity: warning
        annotations:
          description: 'Prometheus reaches no replica of taint-exporter, so taint problems may go unreported. Run: kubectl get pods --all-namespaces --selector app.kubernetes.io/name=taint-exporter'
          runbook_url: http://localhost:10466/runbooks/TaintExporterDown
          summary: No taint-exporter can be scraped.
      - alert: TaintExporterStale
        expr: max by (cluster) (taint_exporter_synced{job="taint-exporter"}) < 1
        for: 5m
        labels:
          severity: warning
        annotations:
          description: 'taint-exporter cannot list and watch nodes and pods, so new taint problems go unreported. Its log and /readyz say why. Run: kubectl get pods --all-namespaces --selector app.kubernetes.io/name=taint-exporter'
          runbook_url: http://localhost:10466/runbooks/TaintExporterStale
          summary: taint-exporter has no current view of the cluster.
      - alert: TaintExporterBlind
        expr: |-
          topk by (cluster) (1, max by (cluster, resource) (last_over_time(taint_exporter_resource_available{job="taint-exporter", resource!="leases"}[5m])) == 0)
          and on (cluster) max_over_time(taint_exporter_state{job="taint-exporter"}[5m]) == 4
        for: 15m
        labels:
          resource: ""
          severity: warning
        annotations:
          description: 'taint-exporter cannot read {{ $labels.resource }}, so alerts that depend on them are neither raised nor resolved. Its log names every such kind, and says why. Run: kubectl get pods --all-namespaces --selector app.kubernetes.io/name=taint-exporter'
          runbook_url: http://localhost:10466/runbooks/TaintExporterBlind
          summary: taint-exporter cannot read a kind of object that it needs.
      - alert: TaintExporterNotificationsFailing
        expr: taint:notifications_failed:increase5m > 0
        for: 15m
        labels:
          severity: warning
        annotations:
          description: '{{ if eq $labels.source "demo" }}[DEMO, not a real cluster] {{ else if eq $labels.source "file" }}[SAVED DUMP, not a live cluster] {{ end }}Posts from taint-exporter to the Alertmanager {{ $labels.alertmanager }} keep failing. Its log says why. Run: kubectl get pods --all-namespaces --selector app.kubernetes.io/name=taint-exporter'
          runbook_url: http://localhost:10466/runbooks/TaintExporterNotificationsFailing
          summary: '{{ if eq $labels.source "demo" }}[DEMO, not a real cluster] {{ else if eq $labels.source "file" }}[SAVED DUMP, not a live cluster] {{ end }}taint-exporter cannot deliver alerts to an Alertmanager.'
