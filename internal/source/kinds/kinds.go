// Package kinds is the table of what is read from a cluster: for each kind its resource, the fields that matter,
// and how its objects become records in the state. Every source reads by it, so that all of them read alike.
package kinds

import "github.com/taint-exporter/taint-exporter/internal/base/slice"

// All are the kinds that the state holds. Each is described in a file of its own.
var All = []Kind{
	nodes,
	pods,
	daemonSets,
	deployments, statefulSets, jobs,
	leases,
	namespaces,
	budgets,
	podGroups,
	claims, volumes, storageClasses, csiNodes, csiDrivers, csiCapacities,
	resourceSlices, deviceTaintRules, deviceClasses, resourceClaims, resourceClaimTemplates,
	nodePools, machineDeployments, machineSets, machinePools, openShiftMachineSets,
}

// Resources lists what is read, and so the permissions that the exporter can use.
func Resources() []Resource {
	return slice.Map(All, func(k Kind) Resource { return k.Resource })
}
