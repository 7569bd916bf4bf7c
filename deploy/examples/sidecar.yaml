# taint-exporter as a second container in an Alertmanager pod, sending its alerts over loopback.
# To add it to a pod of your own, take the container, the roles and their bindings.
apiVersion: apps/v1
kind: StatefulSet
metadata:
  name: alertmanager
  namespace: monitoring
spec:
  serviceName: alertmanager
  selector:
    matchLabels:
      app.kubernetes.io/name: alertmanager
  template:
    metadata:
      labels:
        app.kubernetes.io/name: alertmanager
    spec:
      serviceAccountName: alertmanager
      securityContext:
        runAsNonRoot: true
        runAsUser: 65534
        fsGroup: 65534
        seccompProfile: {type: RuntimeDefault}
      containers:
        - name: alertmanager
          image: prom/alertmanager:v0.25.0
          args:
            - --config.file=/etc/alertmanager/alertmanager.yml
            - --storage.path=/alertmanager
            - --web.listen-address=:9093
            - --cluster.listen-address=
          ports:
            - {name: web, containerPort: 9093}
          readinessProbe:
            httpGet: {path: /-/ready, port: web}
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: {drop: [ALL]}
          volumeMounts:
            - {name: config, mountPath: /etc/alertmanager}
            - {name: data, mountPath: /alertmanager}

        # No probes: a pod is ready only while every container is, so a failed probe here would take
        # Alertmanager out of service just when the API server is in trouble.
        - name: taint-exporter
          image: taint-exporter:0.1.0
          args:
            - --web.listen-address=:10466
            # With several Alertmanager replicas, repeat this flag for each of them.
            - --alertmanager.url=http://127.0.0.1:9093
          ports:
            - {name: taint-exporter, containerPort: 10466}
          resources:
            requests: {cpu: 50m, memory: 160Mi}
            limits: {memory: 384Mi}
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: {drop: [ALL]}
      volumes:
        - name: config
          configMap: {name: alertmanager}
        - name: data
          emptyDir: {}
---
apiVersion: v1
kind: Service
metadata:
  name: alertmanager
  namespace: monitoring
spec:
  clusterIP: None
  # Even a crashed container then leaves the other one reachable.
  publishNotReadyAddresses: true
  selector:
    app.kubernetes.io/name: alertmanager
  ports:
    - {name: web, port: 9093, targetPort: web}
    - {name: taint-exporter, port: 10466, targetPort: taint-exporter}
---
apiVersion: v1
kind: ConfigMap
metadata:
  name: alertmanager
  namespace: monitoring
data:
  # Give the receiver somewhere to send to.
  alertmanager.yml: |
    route:
      receiver: default
    receivers:
      - name: default
---
apiVersion: v1
kind: ServiceAccount
metadata:
  name: alertmanager
  namespace: monitoring
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: taint-exporter-sidecar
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
  name: taint-exporter-sidecar
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: taint-exporter-sidecar}
subjects:
  - {kind: ServiceAccount, name: alertmanager, namespace: monitoring}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: taint-exporter-sidecar
  namespace: kube-system
rules:
  - apiGroups: [coordination.k8s.io]
    resources: [leases]
    resourceNames: [kube-controller-manager]
    verbs: [list, watch]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  name: taint-exporter-sidecar
  namespace: kube-system
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: Role, name: taint-exporter-sidecar}
subjects:
  - {kind: ServiceAccount, name: alertmanager, namespace: monitoring}
