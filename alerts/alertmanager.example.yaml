# An example Alertmanager configuration for taint-exporter's alerts, from the rules or from the sidecar.
# The receivers send nothing until you add your own integrations to them. Give a webhook max_alerts,
# since one notification may stand for every node of a zone.

route:
  receiver: chat
  # Not by node or namespace: one cause often raises the same alert on many of them.
  group_by: [cluster, alertname, source]
  group_wait: 30s
  group_interval: 5m
  repeat_interval: 12h
  routes:
    # Alerts from --demo and --from-file have this label. They must page nobody.
    - matchers: ['source=~"demo|file"']
      receiver: chat
    - matchers: ['alertname="TaintExporterHeartbeat"']
      receiver: dead-mans-switch
      group_wait: 0s
      group_interval: 1m
      repeat_interval: 1m
    # A lost zone, a countdown and the outages that follow are one incident, which resolves when all of it is over.
    - matchers: ['alertname=~"TaintZoneDown|TaintWorkloadDown|TaintQuorumLost|TaintWorkloadLosingAllReplicas"', 'severity="critical"']
      receiver: pager
      group_by: [cluster, source]
      # A countdown leaves 4 minutes at most, which the usual waits would use up.
      group_wait: 5s
      group_interval: 1m
    - matchers: ['severity="critical"']
      receiver: pager
    # Nodes that fail together are one notification for their zone. They are tainted one by one.
    - matchers: ['alertname=~"TaintEvictionImminent|TaintEvictionOverdue|TaintPodsStranded"']
      group_by: [cluster, zone, source]
      group_wait: 20s
      group_interval: 1m
    - matchers: ['severity="info"']
      receiver: tickets
      repeat_interval: 2d

# Each rule keeps the alert that says most about a cause, and mutes its echoes.
inhibit_rules:
  - source_matchers: ['alertname="TaintZoneDown"']
    target_matchers: ['alertname=~"TaintEvictionImminent|TaintEvictionOverdue|TaintPodsStranded"']
    equal: [cluster, source, zone]
  - source_matchers: ['alertname="TaintWorkloadDown"']
    target_matchers: ['alertname=~"TaintWorkloadLosingAllReplicas|TaintQuorumLost"']
    equal: [cluster, source, namespace, workload, workload_type]
  - source_matchers: ['alertname="TaintEvictionOverdue"']
    target_matchers: ['alertname="TaintEvictionImminent"']
    equal: [cluster, source, node]
  - source_matchers: ['alertname=~"TaintStartupStuck|TaintDisruptionStuck"']
    target_matchers: ['alertname="TaintPodsBlocked"']
    equal: [cluster, source, key]
  - source_matchers: ['alertname="TaintClusterMostlyClosed"']
    target_matchers: ['alertname="TaintPodsBlocked"', 'class=~"condition|startup"']
    equal: [cluster, source]
  - source_matchers: ['alertname=~"TaintDisruptionStuck|TaintDrainStuck|TaintPodsStranded"']
    target_matchers: ['alertname=~"TaintNodeCordonedLong|TaintStartupStuck"']
    equal: [cluster, source, node]

receivers:
  - name: pager
  - name: chat
  - name: tickets
  - name: dead-mans-switch
