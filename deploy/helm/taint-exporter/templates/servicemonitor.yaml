{{- $monitor := .Values.prometheus.monitor -}}
{{- if include "taint-exporter.enabled" (list . $monitor) -}}
apiVersion: monitoring.coreos.com/v1
kind: ServiceMonitor
metadata:
  {{- include "taint-exporter.operatorMetadata" (list . $monitor) | nindent 2 }}
spec:
  jobLabel: app.kubernetes.io/name
  selector:
    matchLabels:
      {{- include "taint-exporter.selectorLabels" . | nindent 6 }}
  endpoints:
    - port: http
      # Otherwise namespace and pod would name the exporter, not the pod in trouble.
      honorLabels: true
      {{- range $key := list "interval" "scrapeTimeout" "relabelings" "metricRelabelings" }}
      {{- with get $monitor $key }}
      {{- dict $key . | toYaml | nindent 6 }}
      {{- end }}
      {{- end }}
      {{- with .Values.web.tls.secretName }}
      scheme: https
      tlsConfig:
        {{- with $monitor.tlsConfig }}
        {{- toYaml . | nindent 8 }}
        {{- else }}
        serverName: {{ include "taint-exporter.fullname" $ }}.{{ include "taint-exporter.namespace" $ }}.svc
        ca:
          secret: {name: {{ quote . }}, key: ca.crt}
        {{- end }}
      {{- end }}
      {{- with $monitor.basicAuthSecretName }}
      basicAuth:
        username: {name: {{ quote . }}, key: username}
        password: {name: {{ quote . }}, key: password}
      {{- end }}
{{- end }}
