{{- define "taint-exporter.fullname" -}}
{{- $name := ternary .Release.Name (print .Release.Name "-taint-exporter") (contains "taint-exporter" .Release.Name) -}}
{{- .Values.fullnameOverride | default $name | trunc 63 | trimSuffix "-" -}}
{{- end -}}

{{- define "taint-exporter.namespace" -}}
{{- .Values.namespaceOverride | default .Release.Namespace -}}
{{- end -}}

{{- define "taint-exporter.serviceAccountName" -}}
{{- .Values.serviceAccount.name | default (include "taint-exporter.fullname" .) -}}
{{- end -}}

{{/* The name is fixed: it is the job label, and the alerts' descriptions find the pods by it. */}}
{{- define "taint-exporter.selectorLabels" -}}
app.kubernetes.io/name: taint-exporter
app.kubernetes.io/instance: {{ .Release.Name | quote }}
{{- end -}}

{{/* Takes a list: the root context, then any maps of further labels, the strongest first. */}}
{{- define "taint-exporter.labels" -}}
{{- $ := first . -}}
{{- $labels := include "taint-exporter.selectorLabels" $ | fromYaml -}}
{{- $standard := dict
      "app.kubernetes.io/version" $.Chart.AppVersion
      "app.kubernetes.io/managed-by" $.Release.Service
      "helm.sh/chart" (print "taint-exporter-" $.Chart.Version | replace "+" "_") -}}
{{- range concat (rest .) (list $.Values.customLabels $standard) -}}
  {{- $labels = merge $labels (. | default dict) -}}
{{- end -}}
{{- toYaml $labels -}}
{{- end -}}

{{/* The metadata of an object that needs nothing of its own. */}}
{{- define "taint-exporter.metadata" -}}
name: {{ include "taint-exporter.fullname" . | quote }}
namespace: {{ include "taint-exporter.namespace" . | quote }}
labels:
  {{- include "taint-exporter.labels" (list .) | nindent 2 }}
{{- end -}}

{{/* The same for an object that Prometheus selects. Takes the root context and the object's values. */}}
{{- define "taint-exporter.operatorMetadata" -}}
{{- $ := first . -}}
{{- $stack := dict -}}
{{- with $.Values.kubePrometheusStack.release }}{{ $stack = dict "release" . }}{{ end -}}
name: {{ include "taint-exporter.fullname" $ | quote }}
namespace: {{ include "taint-exporter.namespace" $ | quote }}
labels:
  {{- include "taint-exporter.labels" (list $ (last .).additionalLabels $stack) | nindent 2 }}
{{- end -}}

{{/* Not empty if a part that kubePrometheusStack.release turns on is on. Takes the root context and the part's values. */}}
{{- define "taint-exporter.enabled" -}}
{{- $enabled := (last .).enabled -}}
{{- if ternary $enabled (first .).Values.kubePrometheusStack.release (kindIs "bool" $enabled) }}true{{ end -}}
{{- end -}}

{{/* Not empty if the exporter sends its alerts itself. */}}
{{- define "taint-exporter.sendsAlerts" -}}
{{- if ((.Values.config).alertmanager).targets }}true{{ end -}}
{{- end -}}

{{/* The exporter toolkit's file, or nothing for plain HTTP. Its paths are relative to itself. */}}
{{- define "taint-exporter.webConfig" -}}
{{- if .Values.web.tls.secretName }}
tls_server_config:
  cert_file: tls.crt
  key_file: tls.key
{{- end }}
{{- with .Values.web.basicAuth.users }}
basic_auth_users:
  {{- toYaml . | nindent 2 }}
{{- end }}
{{- end -}}

{{/* Takes the root context and a path. Basic auth covers every path, and a password in a probe would be there for all to read. */}}
{{- define "taint-exporter.probe" -}}
{{- $web := (first .).Values.web -}}
{{- if $web.basicAuth.users -}}
tcpSocket:
  port: http
{{- else -}}
httpGet:
  path: {{ last . }}
  port: http
  scheme: {{ if $web.tls.secretName }}HTTPS{{ else }}HTTP{{ end }}
{{- end -}}
{{- end -}}
