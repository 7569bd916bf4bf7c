{{/*
The rule groups that `taint-exporter rules` prints for the same settings. Helm cannot run the
binary, so this edits files/rules.yaml, which is generated from the same definitions. The file is
loaded as data, because alert templates use Helm's braces.
*/}}
{{- define "taint-exporter.ruleGroups" -}}
{{- $file := .Files.Get "files/rules.yaml" | fromYaml -}}
{{- $config := .Values.config | default dict -}}
{{- $options := .Values.prometheusRule -}}
{{- $group := first $file.groups -}}
{{- $rules := list -}}
{{- range $rule := $group.rules -}}
  {{- $override := get ($config.alerts | default dict) $rule.alert | default dict -}}
  {{- $on := ternary $override.enabled (not (has $rule.alert $file.offByDefault)) (hasKey $override "enabled") -}}
  {{- if and $on (or (not (include "taint-exporter.sendsAlerts" $)) (has $rule.alert $file.keptWithSidecar)) -}}
    {{- $expr := $rule.expr
          | replace "by (cluster" (print "by (" $options.clusterLabel)
          | replace "on (cluster" (print "on (" $options.clusterLabel)
          | replace `job="taint-exporter"` $options.jobSelector -}}
    {{- if hasKey $override "threshold" -}}
      {{- $expr = regexReplaceAllLiteral `[0-9.]+$` $expr (include "taint-exporter.threshold" $override.threshold) -}}
    {{- end -}}
    {{- $_ := set $rule "expr" $expr -}}
    {{- with $override.for }}{{ $_ = set $rule "for" . }}{{ end -}}
    {{- with $override.severity }}{{ $_ = set $rule.labels "severity" . }}{{ end -}}
    {{- with $config.runbook_base -}}
      {{- $_ = set $rule.annotations "runbook_url" (print . (ternary "" "/" (regexMatch `[/#=]$` .)) $rule.alert) -}}
    {{- end -}}
    {{- $_ = set $rule.annotations "description" (include "taint-exporter.description" (list $rule.annotations.description $config.taints)) -}}
    {{- $rules = append $rules $rule -}}
  {{- end -}}
{{- end -}}
{{- set $group "rules" $rules | list | toYaml -}}
{{- end -}}

{{/* A threshold as PromQL: a number as it is, a duration such as 1h30m in seconds. */}}
{{- define "taint-exporter.threshold" -}}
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

{{/*
Takes a description and config.taints. Where a description says who should remove a taint, the
generated file has two branches for "configured-<class>": one where the user's exact keys are
tried, one where their patterns are. The user's branches go in before them, and then they are removed.
*/}}
{{- define "taint-exporter.description" -}}
{{- $text := first . | replace `{{ if eq $labels.key "configured-` `<first>{{ else if eq $labels.key "configured-` -}}
{{- range last . -}}
  {{- $branch := `{{ else if match %q $labels.key }}` -}}
  {{- $slot := print "^configured-" .class -}}
  {{- $test := "" -}}
  {{- with .prefix }}{{ $test = print "^" (regexQuoteMeta .) }}{{ end -}}
  {{- with .suffix }}{{ $test = print (regexQuoteMeta .) "$" }}{{ end -}}
  {{- with .key }}{{ $test = . }}{{ $slot = trimPrefix "^" $slot }}{{ $branch = `{{ else if eq $labels.key %q }}` }}{{ end -}}
  {{- $name := .removed_by | default "whoever set it" -}}
  {{- if regexMatch `[{}]` $name }}{{ $name = printf "{{ %q }}" $name }}{{ end -}}
  {{- $text = replace (printf $branch $slot) (print (printf $branch $test) $name (printf $branch $slot)) $text -}}
{{- end -}}
{{- regexReplaceAll `{{ else if [^{}]*"\^?configured-[a-z]+"[^{}]*}}[^{]*` $text "" | replace "<first>{{ else if " "{{ if " -}}
{{- end -}}
