{{- $name := include "taint-exporter.fullname" . -}}
{{- $selector := dict "matchLabels" (include "taint-exporter.selectorLabels" . | fromYaml) -}}
{{- $webConfig := include "taint-exporter.webConfig" . -}}
{{- $image := .Values.image -}}
apiVersion: apps/v1
kind: Deployment
metadata:
  {{- include "taint-exporter.metadata" . | nindent 2 }}
spec:
  replicas: {{ .Values.replicas }}
  selector:
    {{- toYaml $selector | nindent 4 }}
  template:
    metadata:
      labels:
        {{- include "taint-exporter.labels" (list . .Values.podLabels) | nindent 8 }}
      {{- with .Values.podAnnotations }}
      annotations:
        {{- toYaml . | nindent 8 }}
      {{- end }}
    spec:
      serviceAccountName: {{ include "taint-exporter.serviceAccountName" . | quote }}
      automountServiceAccountToken: true
      {{- range $key := list "imagePullSecrets" "securityContext" "priorityClassName" "nodeSelector" "tolerations" "affinity" }}
      {{- with get $.Values $key }}
      {{- dict $key . | toYaml | nindent 6 }}
      {{- end }}
      {{- end }}
      {{- with .Values.topologySpreadConstraints }}
      topologySpreadConstraints:
        {{- range . }}
        {{- set (deepCopy .) "labelSelector" (.labelSelector | default $selector) | list | toYaml | nindent 8 }}
        {{- end }}
      {{- end }}
      containers:
        - name: taint-exporter
          {{- if $image.digest }}
          image: {{ print $image.repository "@" $image.digest | quote }}
          {{- else }}
          image: {{ print $image.repository ":" ($image.tag | default .Chart.AppVersion) | quote }}
          {{- end }}
          imagePullPolicy: {{ $image.pullPolicy }}
          args:
            - --web.listen-address=:10466
            - --config.file=/etc/taint-exporter/config.yaml
            {{- if $webConfig }}
            - --web.config.file=/etc/taint-exporter/web.yaml
            {{- end }}
            {{- if ternary .Values.web.exposeStatus .Values.web.basicAuth.users (kindIs "bool" .Values.web.exposeStatus) }}
            - --web.expose-status
            {{- end }}
            {{- if (.Values.events).enabled }}
            - --events
            {{- end }}
            {{- range .Values.namespaces }}
            - --namespace={{ . }}
            {{- end }}
            {{- range .Values.namespacesDenylist }}
            - --exclude-namespace={{ . }}
            {{- end }}
            {{- range .Values.extraArgs }}
            - {{ quote . }}
            {{- end }}
          {{- with .Values.env }}
          env:
            {{- toYaml . | nindent 12 }}
          {{- end }}
          ports:
            - name: http
              containerPort: 10466
          {{- /* /healthz does not depend on the API server: a restart would not bring it back. */}}
          livenessProbe:
            {{- include "taint-exporter.probe" (list . "/healthz") | nindent 12 }}
            {{- with .Values.livenessProbe }}{{ toYaml . | nindent 12 }}{{ end }}
          readinessProbe:
            {{- include "taint-exporter.probe" (list . "/readyz") | nindent 12 }}
            {{- with .Values.readinessProbe }}{{ toYaml . | nindent 12 }}{{ end }}
          resources:
            {{- toYaml .Values.resources | nindent 12 }}
          securityContext:
            {{- toYaml .Values.containerSecurityContext | nindent 12 }}
          terminationMessagePolicy: FallbackToLogsOnError
          {{- /* No subPath: the kubelet would not update the file, which the exporter reloads. */}}
          volumeMounts:
            - name: config
              mountPath: /etc/taint-exporter
              readOnly: true
            {{- with .Values.extraVolumeMounts }}{{ toYaml . | nindent 12 }}{{ end }}
      volumes:
        - name: config
          projected:
            sources:
              - configMap:
                  name: {{ quote $name }}
              {{- if $webConfig }}
              - secret:
                  name: {{ $name }}-web-config
              {{- end }}
              {{- with .Values.web.tls.secretName }}
              - secret:
                  name: {{ quote . }}
                  items:
                    - {key: tls.crt, path: tls.crt}
                    - {key: tls.key, path: tls.key}
              {{- end }}
        {{- with .Values.extraVolumes }}{{ toYaml . | nindent 8 }}{{ end }}
