package live

// kinds are all that is read. Each is described in a file of its own.
var kinds = []anyKind{
	nodes,
	pods,
	daemonSets,
	leases,
	namespaces,
	budgets,
	claims, volumes, storageClasses, csiNodes, csiDrivers, csiCapacities,
	resourceSlices, deviceTaintRules, deviceClasses, resourceClaims, resourceClaimTemplates,
	nodePools, machineDeployments, machineSets, machinePools, openShiftMachineSets,
}

// Resources lists what is read, and so the permissions that the exporter can use.
func Resources() []Resource {
	all := make([]Resource, len(kinds))
	for i, k := range kinds {
		all[i] = k.resource()
	}
	return all
}
