# Prometheus without the operator, running in the cluster.
global:
  scrape_interval: 30s
  evaluation_interval: 30s

rule_files:
  # Or the output of `taint-exporter rules --config.file FILE`.
  - ../../alerts/rules.yaml

alerting:
  alertmanagers:
    - static_configs:
        - targets: ["alertmanager:9093"]

scrape_configs:
  # The rules select this job name.
  - job_name: taint-exporter
    # Otherwise namespace and pod would name the exporter, not the pod in trouble.
    honor_labels: true
    # SERVICE.NAMESPACE lists every replica, ready or not: one that has lost the API server must be able to say so.
    dns_sd_configs:
      - names: [taint-exporter.taint-exporter.svc.cluster.local]
        type: A
        port: 10466
