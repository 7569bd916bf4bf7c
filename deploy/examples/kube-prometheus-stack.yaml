# Values for the kube-prometheus-stack chart, with which its Alertmanager delivers taint-exporter's alerts in time.
# The receivers send nothing until you add your own integrations to them.
#
# Helm replaces lists, so each list here starts with the stack's own entries. If your values
# have these lists already, copy the other entries into them, with the route before your own.
alertmanager:
  config:
    route:
      # The stack's defaults, for every other alert. They would hold a warning back for up to five minutes.
      receiver: "null"
      group_by: [namespace]
      group_wait: 30s
      group_interval: 5m
      repeat_interval: 12h
      routes:
        - matchers: ['alertname="Watchdog"']
          receiver: "null"
        - matchers: ['alertname=~"Taint.+"']
          # The route of alerts/alertmanager.example.yaml:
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

    inhibit_rules:
      - source_matchers: ['severity="critical"']
        target_matchers: ['severity=~"warning|info"']
        equal: [namespace, alertname]
      - source_matchers: ['severity="warning"']
        target_matchers: ['severity="info"']
        equal: [namespace, alertname]
      # The stack mutes every info alert. Here taint-exporter's are left out, so that they become tickets.
      - source_matchers: ['alertname="InfoInhibitor"']
        target_matchers: ['severity="info"', 'alertname!~"Taint.+"']
        equal: [namespace]
      - target_matchers: ['alertname="InfoInhibitor"']
      # The rules of alerts/alertmanager.example.yaml:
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
      - name: "null"
      - name: pager
      - name: chat
      - name: tickets
      - name: dead-mans-switch
