# A job selector on labels of the target that the findings' series have too.
prometheusRule:
  enabled: true
  jobSelector: job="taint-exporter", zone="eu-1a", pool="system", kind="exporter", team="platform"
config:
  labels:
    namespace: {team: [team]}
