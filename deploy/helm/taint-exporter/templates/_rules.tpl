{{/*
The rules that `taint-exporter rules` prints for the same settings. files/rules.yaml has them as the
binary writes them, with a %%placeholder%% for each setting, and this only fills those in.
The file is loaded as data, because alert templates use Helm's braces.
*/}}
{{- define "taint-exporter.ruleGroups" -}}
{{- $file := .Files.Get "files/rules.yaml" | fromYaml -}}
{{- $config := .Values.config | default dict -}}
{{- $job := .Values.prometheusRule.jobSelector -}}
{{- $runbooks := $config.runbook_base | default $file.runbookBase -}}
{{- $values := dict
      "job" $job
      "cluster" .Values.prometheusRule.clusterLabel
      "suffix" (ternary "" (printf ":%.6s" (sha256sum $job)) (eq $job $file.jobSelector))
      "join" ""
      "routing" ""
      "runbooks" (print $runbooks (ternary "" "/" (regexMatch `[/#=]$` $runbooks)))
      "context" ""
      "pending" "" -}}
{{- $routing := include "taint-exporter.routingLabels" . | fromJsonArray -}}
{{- $ownLabels := $file.objectLabels -}}
{{- range $routing -}}
  {{- $onSeries := get $file.renamedLabels . | default . -}}
  {{- $ownLabels = append $ownLabels $onSeries -}}
  {{- $_ := set $values "routing" (print $values.routing ", " $onSeries) -}}
{{- end -}}
{{- /* A series' own label hides the target's, so a matcher on one is applied by a join. */ -}}
{{- $direct := list -}}
{{- range regexFindAll `\w+(=~|!~|!=|=)"([^"\\]|\\.)*"` $job -1 -}}
  {{- if has (regexFind `\w+` .) $ownLabels -}}
    {{- $_ := set $values "join" (include "taint-exporter.fill" (list $file.targetJoin $values)) -}}
  {{- else -}}
    {{- $direct = append $direct . -}}
  {{- end -}}
{{- end -}}
{{- $_ := set $values "direct" (join ", " $direct | default $file.anyJob) -}}
{{- with $config.kube_context -}}
  {{- $flag := print " --context " (replace "{cluster}" $file.clusterWord .) -}}
  {{- if contains "{cluster}" . }}{{ $flag = print (include "taint-exporter.fill" (list $file.withCluster $values)) $flag "{{ end }}" }}{{ end -}}
  {{- $_ := set $values "context" $flag -}}
{{- end -}}

{{- $rules := dict -}}
{{- range $alert := $file.alerts -}}
  {{- $rule := $alert.rule -}}
  {{- $own := get ($config.alerts | default dict) $rule.alert | default dict -}}
  {{- $enabled := ternary $own.enabled $alert.enabled (hasKey $own "enabled") -}}
  {{- if and $enabled (or $alert.keptWithSidecar (not (include "taint-exporter.sendsAlerts" $))) -}}
    {{- $_ := set $values "threshold" (include "taint-exporter.number" (ternary $own.threshold $alert.threshold (hasKey $own "threshold"))) -}}
    {{- with $own.for }}{{ $_ = set $rule "for" . }}{{ end -}}
    {{- with $own.severity }}{{ $_ = set $rule.labels "severity" . }}{{ end -}}
    {{- range $name, $onSeries := $file.renamedLabels -}}
      {{- if and (has $name $routing) (hasKey $rule.labels "description") -}}
        {{- $_ = set $rule.labels $name (printf "{{ $labels.%s }}" $onSeries) -}}
        {{- $_ = set $rule.labels $onSeries "" -}}
      {{- end -}}
    {{- end -}}
    {{- range $name, $value := $own.labels }}{{ $_ = set $rule.labels $name $value }}{{ end -}}
    {{- $_ = set $rule "expr" (include "taint-exporter.fill" (list $rule.expr $values)) -}}
    {{- range $name, $text := $rule.annotations }}{{ $_ = set $rule.annotations $name (include "taint-exporter.fill" (list $text $values)) }}{{ end -}}
    {{- if regexMatch `[1-9]` ($rule.for | default "") -}}
      {{- $_ = set $values "pending" (print $values.pending (include "taint-exporter.fill" (list $alert.pending $values))) -}}
    {{- end -}}
    {{- $_ = set $rules $alert.group (append (get $rules $alert.group | default list) $rule) -}}
  {{- end -}}
{{- end -}}

{{- $groups := list -}}
{{- range $name, $alerts := $rules -}}
  {{- $recording := get $file.recording $name -}}
  {{- range $rule := $recording -}}
    {{- range $field, $text := $rule }}{{ $_ := set $rule $field (include "taint-exporter.fill" (list $text $values)) }}{{ end -}}
  {{- end -}}
  {{- $groups = append $groups (dict "name" $name "rules" (concat $recording $alerts)) -}}
{{- end -}}
{{- toYaml $groups -}}
{{- end -}}

{{/* Takes a text and the values of its placeholders. It makes one pass, so a value is never read as a placeholder. */}}
{{- define "taint-exporter.fill" -}}
{{- $values := last . -}}
{{- range $i, $part := splitList "%%" (first .) -}}
  {{- if mod $i 2 }}{{ index $values $part | toString }}{{ else }}{{ $part }}{{ end -}}
{{- end -}}
{{- end -}}

{{/* A threshold as PromQL: a number as it is, a duration such as 1h30m in seconds. */}}
{{- define "taint-exporter.number" -}}
{{- $parts := regexFindAll `[0-9]+[ywdhms]` (toString .) -1 -}}
{{- if $parts -}}
  {{- $units := dict "y" 31536000 "w" 604800 "d" 86400 "h" 3600 "m" 60 "s" 1 -}}
  {{- $seconds := 0 -}}
  {{- range $parts -}}
    {{- $seconds = add $seconds (mul (regexFind `[0-9]+` . | atoi) (get $units (trunc -1 .))) -}}
  {{- end -}}
  {{- $seconds -}}
{{- else -}}
  {{- float64 . | toJson -}}
{{- end -}}
{{- end -}}

{{/* The configuration file. A routing label that is named as the cluster label would overwrite it, and is removed. */}}
{{- define "taint-exporter.config" -}}
{{- $config := deepCopy (.Values.config | default dict) -}}
{{- $cluster := .Values.prometheusRule.clusterLabel -}}
{{- range $config.labels }}{{ if . }}{{ $_ := unset . $cluster }}{{ end }}{{ end -}}
{{- if has $cluster (list "pool" "zone") -}}
  {{- $config = mergeOverwrite $config (dict "labels" (dict "node" (dict $cluster list))) -}}
{{- end -}}
{{- toYaml $config -}}
{{- end -}}

{{/* The names of the routing labels, as JSON. */}}
{{- define "taint-exporter.routingLabels" -}}
{{- $labels := (include "taint-exporter.config" . | fromYaml).labels | default dict -}}
{{- $names := list -}}
{{- range list "pool" "zone" -}}
  {{- if not (hasKey ($labels.node | default dict) .) }}{{ $names = append $names . }}{{ end -}}
{{- end -}}
{{- range $labels -}}
  {{- range $name, $keys := . }}{{ if $keys }}{{ $names = append $names $name }}{{ end }}{{ end -}}
{{- end -}}
{{- $names | uniq | sortAlpha | toJson -}}
{{- end -}}
