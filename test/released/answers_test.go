package released

import (
	"reflect"

	"github.com/taint-exporter/taint-exporter/internal/words/api"
)

// answers lists the root type of each JSON answer, with a question about testdata/cluster.yaml that gets it.
var answers = []struct {
	name, route string
	root        reflect.Type
}{
	{"report", "/api/v1/report?limit=5", reflect.TypeFor[api.Summary]()},
	{"pod", "/api/v1/pods/shop/waiting?limit=5", reflect.TypeFor[api.PodExplanation]()},
	{"node", "/api/v1/nodes/worker?limit=5", reflect.TypeFor[api.NodeExplanation]()},
	{"nodes", "/api/v1/nodes?search=work&limit=5", reflect.TypeFor[api.NodeList]()},
	{"what-if", "/api/v1/what-if?node=worker&taint=repair:NoExecute&limit=5", reflect.TypeFor[api.WhatIf]()},
	{"taint", "/api/v1/taints?taint=team&limit=5", reflect.TypeFor[api.TaintExplanation]()},
	{"preflight", "/api/v1/preflight?selector=pool&force=true&limit=5", reflect.TypeFor[api.Preflight]()},
	{"changes", "/api/v1/changes?limit=5", reflect.TypeFor[api.Timeline]()},
}
