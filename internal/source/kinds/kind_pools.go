package kinds

import "github.com/taint-exporter/taint-exporter/internal/model/record"

const clusterAPI = "cluster.x-k8s.io"

var (
	nodePools = kept(record.NodePools, poolResource("karpenter.sh", "NodePool"),
		schema[record.NodePool, *record.Pool]{versions: v1, trim: record.NewNodePool})

	machineDeployments   = machines(record.MachineDeployments, clusterAPI, "MachineDeployment", "v1beta2", "v1beta1")
	machineSets          = machines(record.MachineSets, clusterAPI, "MachineSet", "v1beta2", "v1beta1")
	machinePools         = machines(record.MachinePools, clusterAPI, "MachinePool", "v1beta2", "v1beta1")
	openShiftMachineSets = machines(record.OpenShiftMachineSets, "machine.openshift.io", "MachineSet", "v1beta1")
)

func poolResource(group, name string) Resource {
	return Resource{Group: group, Kind: name, Custom: true, Discovered: true, Without: "the taints of pools that have no node are not seen"}
}

func machines(name record.Kind[*record.Pool], group, kindName string, versions ...string) Kind {
	r := poolResource(group, kindName)
	r.Namespaced = true
	return kept(name, r, schema[record.Machines, *record.Pool]{
		versions: versions, trim: record.NewMachines(group, kindName), annotations: record.MachineAnnotations(group),
	})
}
