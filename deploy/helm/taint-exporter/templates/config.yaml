apiVersion: v1
kind: ConfigMap
metadata:
  {{- include "taint-exporter.metadata" . | nindent 2 }}
data:
  config.yaml: |
    {{- include "taint-exporter.config" . | nindent 4 }}
{{- with include "taint-exporter.webConfig" . }}
---
apiVersion: v1
kind: Secret
metadata:
  name: {{ include "taint-exporter.fullname" $ }}-web-config
  namespace: {{ include "taint-exporter.namespace" $ | quote }}
  labels:
    {{- include "taint-exporter.labels" (list $) | nindent 4 }}
data:
  web.yaml: {{ b64enc . }}
{{- end }}
