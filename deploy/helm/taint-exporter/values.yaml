image:
  # No image is published: build one, push it to your registry and name it here.
  repository: taint-exporter
  # Empty means the chart's appVersion.
  tag: ""
  # sha256:…; takes the place of the tag.
  digest: ""
  pullPolicy: IfNotPresent
imagePullSecrets: []

kubePrometheusStack:
  # The name of your kube-prometheus-stack release. Turns on the ServiceMonitor, the
  # PrometheusRule and the dashboards, and adds the `release` label that the stack selects by.
  release: ""

prometheus:
  monitor:
    # Create a ServiceMonitor. Unset follows kubePrometheusStack.release.
    enabled:
    additionalLabels: {}
    # Empty means Prometheus's own setting.
    interval: ""
    scrapeTimeout: ""
    relabelings: []
    metricRelabelings: []
    # With web.basicAuth: a Secret in the exporter's namespace with the keys username and password.
    basicAuthSecretName: ""
    # With web.tls: empty trusts ca.crt in that Secret and expects the name SERVICE.NAMESPACE.svc.
    tlsConfig: {}

prometheusRule:
  # Create a PrometheusRule, which follows `config`. Unset follows kubePrometheusStack.release.
  enabled:
  additionalLabels: {}
  # The matchers that choose the exporter's targets, separated by ", ".
  jobSelector: job="taint-exporter"
  # The label that tells clusters apart. Series need not have it.
  clusterLabel: cluster

dashboards:
  # Create a ConfigMap for each dashboard. Unset follows kubePrometheusStack.release.
  enabled:
  # Empty means the exporter's namespace.
  namespace: ""
  # What Grafana's dashboard loader selects by.
  labels:
    grafana_dashboard: "1"
  annotations: {}

# The exporter's configuration file. With alertmanager.targets the exporter sends its alerts
# itself, and the PrometheusRule keeps only those about its own failure, so that no other arrives twice.
config: {}
#  taints:
#    - {key: example.com/warming-up, class: startup, removed_by: the cache warmer}
#  alerts:
#    TaintStartupStuck: {threshold: 20m, severity: critical}
#    TaintNodeCordonedLong: {enabled: false}
#    TaintPodsBlocked: {labels: {runbook_team: platform}}
#  labels:
#    namespace: {team: [team]}
#    workload: {tier: [example.com/tier]}
#  kube_context: "{cluster}"
#  runbook_base: https://wiki.example.com/runbooks/
#  alertmanager:
#    targets:
#      - url: http://alertmanager-0.alertmanager.monitoring.svc:9093

# Report only on these namespaces, or on all but these.
namespaces: []
namespacesDenylist: []
events:
  # Put a Warning Event on pods that a taint blocks or is about to evict. It adds the role's only write verbs.
  enabled: false
# Further flags, such as --redact-values or --log.format=json.
extraArgs: []
env: []
extraVolumes: []
# Mount them outside /etc/taint-exporter, which is read-only.
extraVolumeMounts: []

web:
  # Serve the status page and the API to other pods, as for an Ingress. Otherwise they answer only
  # through kubectl port-forward. Unset follows basicAuth.users.
  exposeStatus:
  tls:
    # A Secret with tls.crt and tls.key. A renewed certificate needs no restart.
    secretName: ""
  basicAuth:
    # User names and their bcrypt hashes. The probes then only check that the port is open.
    users: {}

replicas: 2
podDisruptionBudget:
  enabled: true
  maxUnavailable: 1
resources:
  requests:
    cpu: 50m
    memory: 160Mi
  limits:
    memory: 384Mi

# A high priority keeps the exporter running through the incident that it reports.
priorityClassName: ""
nodeSelector:
  kubernetes.io/os: linux
# Do not tolerate everything: that would pin the exporter to a dead node.
tolerations: []
affinity: {}
# A constraint without a labelSelector gets the exporter's own.
topologySpreadConstraints:
  - {topologyKey: kubernetes.io/hostname, maxSkew: 1, whenUnsatisfiable: ScheduleAnyway}
  - {topologyKey: topology.kubernetes.io/zone, maxSkew: 1, whenUnsatisfiable: ScheduleAnyway}

# The image runs as user 65534. No runAsUser is set, so that a platform may assign its own.
securityContext:
  runAsNonRoot: true
  seccompProfile:
    type: RuntimeDefault
containerSecurityContext:
  allowPrivilegeEscalation: false
  readOnlyRootFilesystem: true
  capabilities:
    drop: [ALL]

# Timings only: the chart chooses how to probe.
livenessProbe:
  periodSeconds: 20
  timeoutSeconds: 10
  failureThreshold: 3
readinessProbe:
  periodSeconds: 10
  timeoutSeconds: 5
  failureThreshold: 3

service:
  annotations: {}

networkPolicy:
  enabled: false
  # Empty admits anyone, to the exporter's port alone.
  ingress: []
  # Empty leaves egress open. Rules must allow the API server, and DNS and Alertmanager where used.
  egress: []

rbac:
  create: true
  # A Role in kube-system for the one Lease that shows when eviction timers restart.
  # Turn it off where that namespace is closed to you.
  controllerManagerLease: true
serviceAccount:
  create: true
  # Empty means the name of the other objects.
  name: ""
  annotations: {}

fullnameOverride: ""
namespaceOverride: ""
# Added to every object.
customLabels: {}
podLabels: {}
podAnnotations: {}
