{{- if include "taint-exporter.enabled" (list . .Values.prometheusRule) -}}
apiVersion: monitoring.coreos.com/v1
kind: PrometheusRule
metadata:
  {{- include "taint-exporter.operatorMetadata" (list . .Values.prometheusRule) | nindent 2 }}
spec:
  groups:
    {{- include "taint-exporter.ruleGroups" . | nindent 4 }}
{{- end }}
