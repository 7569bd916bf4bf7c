{{- if .Values.serviceAccount.create -}}
apiVersion: v1
kind: ServiceAccount
metadata:
  name: {{ include "taint-exporter.serviceAccountName" . | quote }}
  namespace: {{ include "taint-exporter.namespace" . | quote }}
  labels:
    {{- include "taint-exporter.labels" (list .) | nindent 4 }}
  {{- with .Values.serviceAccount.annotations }}
  annotations:
    {{- toYaml . | nindent 4 }}
  {{- end }}
automountServiceAccountToken: false
{{- end }}
