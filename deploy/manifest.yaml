# Generated from the chart's default values by make generate.
# No image is published: put your own in place of the one below. See docs/install.md.
apiVersion: v1
kind: Namespace
metadata:
  name: taint-exporter
  labels:
    pod-security.kubernetes.io/enforce: restricted
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: "taint-exporter"
  namespace: "taint-exporter"
  labels:
    app.kubernetes.io/instance: taint-exporter
    app.kubernetes.io/name: taint-exporter
    app.kubernetes.io/version: 0.1.0
spec:
  maxUnavailable: 1
  # An exporter that is not ready must never hold up a drain.
  unhealthyPodEvictionPolicy: AlwaysAllow
  selector:
    matchLabels:
      app.kubernetes.io/name: taint-exporter
      app.kubernetes.io/instance: "taint-exporter"
---
apiVersion: v1
kind: ServiceAccount
metadata:
  name: "taint-exporter"
  namespace: "taint-exporter"
  labels:
    app.kubernetes.io/instance: taint-exporter
    app.kubernetes.io/name: taint-exporter
    app.kubernetes.io/version: 0.1.0
automountServiceAccountToken: false
---
apiVersion: v1
kind: ConfigMap
metadata:
  name: "taint-exporter"
  namespace: "taint-exporter"
  labels:
    app.kubernetes.io/instance: taint-exporter
    app.kubernetes.io/name: taint-exporter
    app.kubernetes.io/version: 0.1.0
data:
  config.yaml: |
    {}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: "taint-exporter"
  labels:
    app.kubernetes.io/instance: taint-exporter
    app.kubernetes.io/name: taint-exporter
    app.kubernetes.io/version: 0.1.0
rules:
  - apiGroups: [""]
    resources: [nodes, pods]
    verbs: [list, watch]
  - apiGroups: [apps]
    resources: [daemonsets]
    verbs: [list, watch]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: "taint-exporter"
  labels:
    app.kubernetes.io/instance: taint-exporter
    app.kubernetes.io/name: taint-exporter
    app.kubernetes.io/version: 0.1.0
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: ClusterRole
  name: "taint-exporter"
subjects:
  - kind: ServiceAccount
    name: taint-exporter
    namespace: taint-exporter
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: "taint-exporter"
  namespace: kube-system
  labels:
    app.kubernetes.io/instance: taint-exporter
    app.kubernetes.io/name: taint-exporter
    app.kubernetes.io/version: 0.1.0
rules:
  - apiGroups: [coordination.k8s.io]
    resources: [leases]
    resourceNames: [kube-controller-manager]
    verbs: [list, watch]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  name: "taint-exporter"
  namespace: kube-system
  labels:
    app.kubernetes.io/instance: taint-exporter
    app.kubernetes.io/name: taint-exporter
    app.kubernetes.io/version: 0.1.0
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: Role
  name: "taint-exporter"
subjects:
  - kind: ServiceAccount
    name: taint-exporter
    namespace: taint-exporter
---
apiVersion: v1
kind: Service
metadata:
  name: "taint-exporter"
  namespace: "taint-exporter"
  labels:
    app.kubernetes.io/instance: taint-exporter
    app.kubernetes.io/name: taint-exporter
    app.kubernetes.io/version: 0.1.0
spec:
  # Headless, so that DNS lists each replica. Scraped through one address, their counters would alternate.
  clusterIP: None
  # An exporter that has lost the API server is not ready, and must still be scraped to say so.
  publishNotReadyAddresses: true
  selector:
    app.kubernetes.io/name: taint-exporter
    app.kubernetes.io/instance: "taint-exporter"
  ports:
    - name: http
      port: 10466
      targetPort: http
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: "taint-exporter"
  namespace: "taint-exporter"
  labels:
    app.kubernetes.io/instance: taint-exporter
    app.kubernetes.io/name: taint-exporter
    app.kubernetes.io/version: 0.1.0
spec:
  replicas: 2
  selector:
    matchLabels:
      app.kubernetes.io/instance: taint-exporter
      app.kubernetes.io/name: taint-exporter
  template:
    metadata:
      labels:
        app.kubernetes.io/instance: taint-exporter
        app.kubernetes.io/name: taint-exporter
        app.kubernetes.io/version: 0.1.0
    spec:
      serviceAccountName: "taint-exporter"
      automountServiceAccountToken: true
      securityContext:
        runAsNonRoot: true
        seccompProfile:
          type: RuntimeDefault
      nodeSelector:
        kubernetes.io/os: linux
      topologySpreadConstraints:
        - labelSelector:
            matchLabels:
              app.kubernetes.io/instance: taint-exporter
              app.kubernetes.io/name: taint-exporter
          maxSkew: 1
          topologyKey: kubernetes.io/hostname
          whenUnsatisfiable: ScheduleAnyway
        - labelSelector:
            matchLabels:
              app.kubernetes.io/instance: taint-exporter
              app.kubernetes.io/name: taint-exporter
          maxSkew: 1
          topologyKey: topology.kubernetes.io/zone
          whenUnsatisfiable: ScheduleAnyway
      containers:
        - name: taint-exporter
          image: "taint-exporter:0.1.0"
          imagePullPolicy: IfNotPresent
          args:
            - --web.listen-address=:10466
            - --config.file=/etc/taint-exporter/config.yaml
          ports:
            - name: http
              containerPort: 10466
          livenessProbe:
            httpGet:
              path: /healthz
              port: http
              scheme: HTTP
            failureThreshold: 3
            periodSeconds: 20
            timeoutSeconds: 10
          readinessProbe:
            httpGet:
              path: /readyz
              port: http
              scheme: HTTP
            failureThreshold: 3
            periodSeconds: 10
            timeoutSeconds: 5
          resources:
            limits:
              memory: 384Mi
            requests:
              cpu: 50m
              memory: 160Mi
          securityContext:
            allowPrivilegeEscalation: false
            capabilities:
              drop:
              - ALL
            readOnlyRootFilesystem: true
          terminationMessagePolicy: FallbackToLogsOnError
          volumeMounts:
            - name: config
              mountPath: /etc/taint-exporter
              readOnly: true
      volumes:
        - name: config
          projected:
            sources:
              - configMap:
                  name: "taint-exporter"
