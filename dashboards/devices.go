package main

import "fmt"

func taintedDevices() list {
	return list{
		title: "Tainted devices",
		help: "Devices that carry each taint, from their ResourceSlice or a DeviceTaintRule. " +
			"The node is empty for devices that several share. The effect None keeps no pod away.",
		height: shortHeight,
		columns: []column{
			countColumn("Devices", dedup("node, driver, "+taintLabels, series("taint_devices", onNode))),
			nodeColumn, {title: "Driver", label: "driver", minWidth: 145}, keyColumn, valueColumn, strictEffectColumn,
		},
		sortBy: "Devices", descending: true,
	}
}

func toleratingClaims() list {
	claims := func(match string) string {
		return dedup(taintLabels, series("taint_tolerating_claims", withKey, fmt.Sprintf("match=%q", match)))
	}
	return list{
		title: "Tolerations by device taint",
		help: "ResourceClaims that tolerate each device taint: by its key, or only by a wildcard. " +
			"A pod's own tolerations do not count for devices.",
		height: shortHeight,
		columns: []column{
			countColumn("Claims, by key", claims("explicit")), countColumn("Claims, by wildcard", claims("wildcard")),
			keyColumn, valueColumn, effectColumn,
		},
		sortBy: "Key",
	}
}
