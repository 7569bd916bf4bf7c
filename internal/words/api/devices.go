package api

// DeviceTaint is a taint on devices, across the cluster or on one node. Its age is that on the device that has had it longest.
type DeviceTaint struct {
	AgedTaint
	// Rule is the DeviceTaintRule that it comes from on that device, if any.
	Rule    string `json:"rule,omitempty"`
	Devices int    `json:"devices"`
	// ExampleDevices are written driver/pool/device.
	ExampleDevices []string `json:"exampleDevices"`
	Nodes          int      `json:"nodes"`
	ExampleNodes   []string `json:"exampleNodes"`
	// ToleratingClaims do so by its key, WildcardClaims only by an empty key. These and BlockedPods are always of the whole cluster.
	ToleratingClaims int `json:"toleratingClaims"`
	WildcardClaims   int `json:"wildcardClaims"`
	// ExampleClaim is one of the ToleratingClaims, as namespace/name.
	ExampleClaim string `json:"exampleClaim,omitempty"`
	BlockedPods  int    `json:"blockedPods"`
}

// DeviceTaintRule is a rule, and what it selects.
type DeviceTaintRule struct {
	Name  string    `json:"name"`
	Taint AgedTaint `json:"taint"`
	// Devices counts those that it selects. For UndeterminedDevices its selector could not be evaluated.
	Devices             int `json:"devices"`
	UndeterminedDevices int `json:"undeterminedDevices,omitempty"`
	// EveryDevice marks an empty selector, which selects every device of every driver.
	EveryDevice bool `json:"everyDevice"`
}

// RehearsedEviction is a pod that a rule with the effect None would evict with the effect NoExecute.
type RehearsedEviction struct {
	PodRef
	Node         string `json:"node"`
	Rule         string `json:"rule"`
	AfterSeconds int64  `json:"afterSeconds"`
}
