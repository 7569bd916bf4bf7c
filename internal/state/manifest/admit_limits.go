package manifest

import (
	"maps"
	"slices"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	resourcehelper "k8s.io/component-helpers/resource"
)

// limitRangeItem is one entry of a LimitRange.
type limitRangeItem struct {
	corev1.LimitRangeItem
	limitRange string
}

// limitsOf returns the entries that apply to the pod's containers, or to the pod as a whole.
func (ad *admission) limitsOf(scope corev1.LimitType) (items []limitRangeItem) {
	if !ad.isOn(LimitRanger) {
		return nil
	}
	for i := range ad.LimitRanges.Items {
		limitRange := &ad.LimitRanges.Items[i]
		for _, item := range limitRange.Spec.Limits {
			if limitRange.Namespace == ad.pod.Namespace && item.Type == scope {
				items = append(items, limitRangeItem{item, limitRange.Name})
			}
		}
	}
	return items
}

// setDefaultResources mirrors the Admit of LimitRanger.
func (ad *admission) setDefaultResources() {
	for _, item := range ad.limitsOf(corev1.LimitTypeContainer) {
		for _, c := range containers(&ad.pod.Spec) {
			// In the order of SetDefaults_LimitRangeItem, which a LimitRange in a file has not been through.
			fillIn(&c.Resources.Limits, item.Default, item.Max)
			fillIn(&c.Resources.Requests, item.DefaultRequest, item.Default, item.Max, item.Min)
			if name, found := requestAboveLimit(c); found {
				ad.refuse(Refusal{
					Reason:    AboveDefaultLimit,
					Object:    item.limitRange,
					Key:       string(name),
					Container: c.Name,
					Bound:     c.Resources.Limits[name],
				})
			}
		}
	}
}

// checkLimitRanges mirrors PodValidateLimitFunc.
func (ad *admission) checkLimitRanges() {
	for _, item := range ad.limitsOf(corev1.LimitTypeContainer) {
		for _, c := range containers(&ad.pod.Spec) {
			ad.checkBounds(item, c.Name, c.Resources)
		}
	}
	for _, item := range ad.limitsOf(corev1.LimitTypePod) {
		options := resourcehelper.PodResourcesOptions{ExcludeOverhead: true}
		ad.checkBounds(item, "", corev1.ResourceRequirements{
			Requests: resourcehelper.PodRequests(ad.pod, options),
			Limits:   resourcehelper.PodLimits(ad.pod, options),
		})
	}
}

func (ad *admission) checkBounds(item limitRangeItem, container string, asked corev1.ResourceRequirements) {
	check := func(reason RefusalReason, bounds corev1.ResourceList, isBroken func(amounts, resource.Quantity) bool) {
		for _, name := range slices.Sorted(maps.Keys(bounds)) {
			if isBroken(amountsOf(asked, name), bounds[name]) {
				ad.refuse(Refusal{Reason: reason, Object: item.limitRange, Key: string(name), Container: container, Bound: bounds[name]})
			}
		}
	}
	check(BelowMin, item.Min, amounts.areBelow)
	check(AboveMax, item.Max, amounts.areAbove)
	check(AboveRatio, item.MaxLimitRequestRatio, amounts.areFurtherApartThan)
}

// amounts are a request and a limit of one resource.
type amounts struct {
	request, limit       resource.Quantity
	hasRequest, hasLimit bool
}

func amountsOf(asked corev1.ResourceRequirements, name corev1.ResourceName) (a amounts) {
	a.request, a.hasRequest = asked.Requests[name]
	a.limit, a.hasLimit = asked.Limits[name]
	return a
}

func (a amounts) areBelow(least resource.Quantity) bool {
	return !a.hasRequest || a.request.Cmp(least) < 0 || a.hasLimit && a.limit.Cmp(least) < 0
}

func (a amounts) areAbove(most resource.Quantity) bool {
	return !a.hasLimit || a.limit.Cmp(most) > 0 || a.request.Cmp(most) > 0
}

func (a amounts) areFurtherApartThan(ratio resource.Quantity) bool {
	if a.request.IsZero() || a.limit.IsZero() {
		return true
	}
	return float64(a.limit.MilliValue())/float64(a.request.MilliValue())*1000 > float64(ratio.MilliValue())
}
