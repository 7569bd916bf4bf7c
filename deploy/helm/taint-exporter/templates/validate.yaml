{{/* Mistakes that values.schema.json cannot see, or cannot explain. This file renders nothing. */}}

{{- $owned := dict
      "--alertmanager.url" "config.alertmanager.targets, so that the rules do not notify a second time"
      "--config.file" "config, so that the rules follow it"
      "--events" "events.enabled, so that the role allows it"
      "--web.config.file" "web.tls and web.basicAuth, so that probes and scrapes follow them" -}}
{{- range .Values.extraArgs -}}
  {{- $flag := splitList "=" . | first -}}
  {{- with get $owned $flag }}{{ fail (printf "extraArgs: in place of %s, set %s" $flag .) }}{{ end -}}
{{- end -}}

{{- if not (or .Values.serviceAccount.create .Values.serviceAccount.name) -}}
  {{- fail "serviceAccount.name: name the account to use, since serviceAccount.create is false" -}}
{{- end -}}

{{- if and (include "taint-exporter.enabled" (list . .Values.prometheus.monitor)) .Values.web.basicAuth.users (not .Values.prometheus.monitor.basicAuthSecretName) -}}
  {{- fail "prometheus.monitor.basicAuthSecretName: with web.basicAuth, Prometheus needs a Secret with the keys username and password" -}}
{{- end -}}

{{- /* A pattern in the schema would print the value, which may be the password itself. */ -}}
{{- range $user, $hash := .Values.web.basicAuth.users -}}
  {{- if not (regexMatch `^\$2[aby]\$[0-9]{2}\$[./A-Za-z0-9]{53}$` $hash) -}}
    {{- fail (printf "web.basicAuth.users.%s: want a bcrypt hash, as from htpasswd -nBC 10" $user) -}}
  {{- end -}}
{{- end -}}

{{- $file := .Files.Get "files/rules.yaml" | fromYaml -}}
{{- /* One bad regular expression would have Prometheus drop every rule. */ -}}
{{- range regexFindAll `(=~|!~|!=|=)"([^"\\]|\\.)*"` .Values.prometheusRule.jobSelector -1 -}}
  {{- if regexMatch `^.~` . -}}
    {{- $pattern := printf "[%s]" (substr 2 -1 .) | fromJsonArray | first -}}
    {{- if not (regexMatch (print $pattern "|") "") }}{{ fail (printf "prometheusRule.jobSelector: %q is not a regular expression" $pattern) }}{{ end -}}
  {{- end -}}
{{- end -}}
{{- if has .Values.prometheusRule.clusterLabel (concat $file.takenLabels (list "alertname" "severity")) -}}
  {{- fail (printf "prometheusRule.clusterLabel: %q already has a meaning" .Values.prometheusRule.clusterLabel) -}}
{{- end -}}

{{- range $subject, $labels := (.Values.config).labels -}}
  {{- range $name, $_ := $labels -}}
    {{- if has $name $file.unroutableLabels -}}
      {{- fail (printf "config.labels.%s: %q already has a meaning on the alerts or their series" $subject $name) -}}
    {{- end -}}
  {{- end -}}
{{- end -}}
{{- range $alert := $file.alerts -}}
  {{- range $name, $_ := (get (($.Values.config).alerts | default dict) $alert.rule.alert | default dict).labels -}}
    {{- if has $name (concat $alert.onePer (list "cluster" $.Values.prometheusRule.clusterLabel)) -}}
      {{- fail (printf "config.alerts.%[1]s.labels: %[2]q tells one %[1]s from another" $alert.rule.alert $name) -}}
    {{- end -}}
  {{- end -}}
{{- end -}}

{{- if and (((.Values.config).alerts).TaintExporterHeartbeat).enabled (not (include "taint-exporter.sendsAlerts" .)) -}}
  {{- fail "config.alerts.TaintExporterHeartbeat: only the exporter itself sends this alert, so it needs config.alertmanager.targets" -}}
{{- end -}}

{{- with (.Values.config).alertmanager -}}
  {{- $clients := toJson (list .http_config .targets) -}}
  {{- with regexFind `"(password|credentials|bearer_token|client_secret|client_certificate_key|key|secrets)":|://[^/"]*:[^/"]*@` $clients -}}
    {{- fail "config.alertmanager: a credential here would be stored in a ConfigMap; mount it with extraVolumes and use the matching _file setting, such as password_file" -}}
  {{- end -}}
{{- end -}}
