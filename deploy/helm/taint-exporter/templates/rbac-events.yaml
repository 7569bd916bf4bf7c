{{- if and .Values.rbac.create (.Values.events).enabled -}}
{{- $name := print (include "taint-exporter.fullname" .) "-events" | quote -}}
{{- $labels := include "taint-exporter.labels" (list .) -}}
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: {{ $name }}
  labels:
    {{- $labels | nindent 4 }}
rules:
  - apiGroups: [""]
    resources: [events]
    verbs: [create, patch]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: {{ $name }}
  labels:
    {{- $labels | nindent 4 }}
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: ClusterRole
  name: {{ $name }}
subjects:
  - kind: ServiceAccount
    name: {{ include "taint-exporter.serviceAccountName" . | quote }}
    namespace: {{ include "taint-exporter.namespace" . | quote }}
{{- end }}
