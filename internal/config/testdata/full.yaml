taints:
  - key: example.com/warming-up
    class: startup
    removed_by: the cache warmer
  - prefix: pool.example.com/
    class: dedicated
  - key: nvidia.com/gpu
    reserved_for: [ml, research]
  - suffix: /draining
    class: disruption
    value: unix_time

alerts:
  TaintStartupStuck:
    threshold: 20m
    severity: critical
    labels: {runbook_team: platform}
  TaintClusterMostlyClosed:
    threshold: 0.3
    for: 5m
  TaintNodeCordonedLong:
    enabled: false
  TaintExporterHeartbeat:
    enabled: true

labels:
  node:
    rack: [example.com/rack]
  namespace:
    team: [team, example.com/owner]
  workload:
    tier: [example.com/tier]

accept:
  - {kind: tolerates_all, namespace: kube-system, workload: cilium-operator}

runbook_base: https://wiki.example.com/runbooks/
kube_context: admin@{cluster}

alertmanager:
  labels:
    cluster: prod
  timeout: 5s
  resend_interval: 30s
  http_config:
    basic_auth:
      username: taint-exporter
      password_file: secrets/password
  targets:
    - url: http://alertmanager-0.alertmanager:9093
    - url: https://alerts.example.com/alertmanager
      http_config:
        tls_config:
          ca_file: /etc/ssl/example-ca.pem
        authorization:
          credentials_file: secrets/token
