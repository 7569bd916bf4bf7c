{{- $dashboards := .Values.dashboards -}}
{{- if include "taint-exporter.enabled" (list . $dashboards) -}}
{{- range $path, $_ := .Files.Glob "files/dashboards/*.json" }}
---
apiVersion: v1
kind: ConfigMap
metadata:
  name: {{ include "taint-exporter.fullname" $ }}-dashboard-{{ base $path | trimSuffix ".json" }}
  namespace: {{ $dashboards.namespace | default (include "taint-exporter.namespace" $) | quote }}
  labels:
    {{- include "taint-exporter.labels" (list $ $dashboards.labels) | nindent 4 }}
  {{- with $dashboards.annotations }}
  annotations:
    {{- toYaml . | nindent 4 }}
  {{- end }}
data:
  {{- /* Grafana's loader puts the keys of all ConfigMaps in one folder, where overview.json would clash. */}}
  taint-exporter-{{ base $path }}: |
    {{- $.Files.Get $path | trim | nindent 4 }}
{{- end }}
{{- end }}
