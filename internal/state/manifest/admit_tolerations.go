package manifest

import (
	"encoding/json"
	"maps"
	"reflect"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	resourcehelper "k8s.io/component-helpers/resource"

	"github.com/taint-exporter/taint-exporter/internal/model/record"
)

// defaultTolerationPeriod is the API server's --default-unreachable-toleration-seconds, and its twin's.
const defaultTolerationPeriod = 300

// checkComparisons mirrors the validation of Gt and Lt, which are behind a feature gate.
func (ad *admission) checkComparisons() {
	for _, t := range ad.pod.Spec.Tolerations {
		if comparesNumbers(&t) && !ad.dependsOn(ComparisonOperators) {
			ad.refuse(Refusal{Reason: ComparisonsOff, Key: t.Key})
		}
	}
}

// defaultTolerationSeconds looks at key and effect alone, as the plugin does.
func (ad *admission) defaultTolerationSeconds() {
	if !ad.isOn(DefaultTolerationSeconds) {
		return
	}
	spec := &ad.pod.Spec
	for _, key := range []string{corev1.TaintNodeNotReady, corev1.TaintNodeUnreachable} {
		isAboutKey := func(t corev1.Toleration) bool {
			return (t.Key == key || t.Key == "") && (t.Effect == corev1.TaintEffectNoExecute || t.Effect == "")
		}
		if slices.ContainsFunc(spec.Tolerations, isAboutKey) {
			continue
		}
		spec.Tolerations = append(spec.Tolerations, corev1.Toleration{
			Key:               key,
			Operator:          corev1.TolerationOpExists,
			Effect:            corev1.TaintEffectNoExecute,
			TolerationSeconds: new(int64(defaultTolerationPeriod)),
		})
	}
}

// addNamespaceTolerations mirrors the Admit of PodTolerationRestriction.
func (ad *admission) addNamespaceTolerations() {
	added := ad.namespaceTolerations(record.DefaultTolerationsAnnotation)
	if !ad.isOn(PodTolerationRestriction) {
		return
	}
	if !isBestEffort(ad.pod) {
		added = append(added, noScheduleToleration(corev1.TaintNodeMemoryPressure))
	}
	if len(added) > 0 {
		ad.mergeTolerations(added)
	}
}

// checkAllowedTolerations mirrors the Validate of PodTolerationRestriction.
func (ad *admission) checkAllowedTolerations() {
	allowed := ad.namespaceTolerations(record.AllowedTolerationsAnnotation)
	if len(allowed) == 0 {
		return
	}
	for _, t := range ad.pod.Spec.Tolerations {
		if !anyCovers(allowed, t) {
			ad.refuse(Refusal{Reason: TolerationNotAllowed, Object: ad.pod.Namespace, Key: t.Key})
		}
	}
}

// namespaceTolerations returns those in an annotation of the pod's namespace, if the plugin that reads it is on.
func (ad *admission) namespaceTolerations(annotation string) (list []corev1.Toleration) {
	text := ad.annotations[ad.pod.Namespace][annotation]
	if text == "" || !ad.dependsOn(PodTolerationRestriction) {
		return nil
	}
	if json.Unmarshal([]byte(text), &list) != nil {
		ad.refuse(Refusal{Reason: BadAnnotation, Object: ad.pod.Namespace, Key: annotation})
		return nil
	}
	return list
}

func isBestEffort(pod *corev1.Pod) bool {
	options := resourcehelper.PodResourcesOptions{ExcludeOverhead: true}
	for _, list := range []corev1.ResourceList{resourcehelper.PodRequests(pod, options), resourcehelper.PodLimits(pod, options)} {
		if !list.Cpu().IsZero() || !list.Memory().IsZero() {
			return false
		}
	}
	return true
}

// extendedResourceToleration mirrors the plugin of that name.
func (ad *admission) extendedResourceToleration() {
	spec := &ad.pod.Spec
	requests := resourcehelper.AggregateContainerRequests(ad.pod, resourcehelper.PodResourcesOptions{})
	for _, name := range slices.Sorted(maps.Keys(requests)) {
		added := noScheduleToleration(string(name))
		// The plugin may add one that is covered already, which changes nothing.
		if !isExtendedResource(name) || anyCovers(spec.Tolerations, added) {
			continue
		}
		if ad.taintKeys[added.Key] {
			ad.dependsOn(ExtendedResourceToleration)
		}
		if ad.isOn(ExtendedResourceToleration) {
			spec.Tolerations = append(spec.Tolerations, added)
		}
	}
}

// isExtendedResource mirrors IsExtendedResourceName.
func isExtendedResource(name corev1.ResourceName) bool {
	return strings.Contains(string(name), "/") && !strings.Contains(string(name), corev1.ResourceDefaultNamespacePrefix)
}

func noScheduleToleration(key string) corev1.Toleration {
	return corev1.Toleration{Key: key, Operator: corev1.TolerationOpExists, Effect: corev1.TaintEffectNoSchedule}
}

// mergeTolerations mirrors MergeTolerations, which drops each that another covers.
func (ad *admission) mergeTolerations(added []corev1.Toleration) {
	all := slices.Concat(ad.pod.Spec.Tolerations, added)
	var merged []corev1.Toleration
	for i, t := range all {
		isWider := func(later corev1.Toleration) bool { return covers(later, t) && !reflect.DeepEqual(later, t) }
		if !anyCovers(merged, t) && !slices.ContainsFunc(all[i+1:], isWider) {
			merged = append(merged, t)
		}
	}
	ad.pod.Spec.Tolerations = merged
}

func anyCovers(list []corev1.Toleration, t corev1.Toleration) bool {
	return slices.ContainsFunc(list, func(wide corev1.Toleration) bool { return covers(wide, t) })
}

// covers mirrors isSuperset: wide tolerates all that t does, for at least as long.
func covers(wide, t corev1.Toleration) bool {
	takesAnyValue := wide.Operator == corev1.TolerationOpExists
	coversKey := wide.Key == t.Key || wide.Key == "" && takesAnyValue
	coversEffect := wide.Effect == t.Effect || wide.Effect == ""
	if !coversKey || !coversEffect || endsSooner(wide, t) {
		return false
	}
	takesOneValue := wide.Operator == corev1.TolerationOpEqual || wide.Operator == ""
	coversValue := takesOneValue && t.Operator == corev1.TolerationOpEqual && wide.Value == t.Value
	return takesAnyValue || coversValue || reflect.DeepEqual(wide, t)
}

func endsSooner(a, b corev1.Toleration) bool {
	if a.Effect != corev1.TaintEffectNoExecute || a.TolerationSeconds == nil {
		return false
	}
	return b.TolerationSeconds == nil || *b.TolerationSeconds > *a.TolerationSeconds
}
