package main

import (
	"context"

	"github.com/spf13/cobra"

	"github.com/taint-exporter/taint-exporter/internal/source/live"
)

// clusterFlags say which live cluster a command reads, and as whom.
type clusterFlags struct {
	kubeconfig, context string
	as                  string
	asGroups            []string
}

func addClusterFlags(cmd *cobra.Command) *clusterFlags {
	f := &clusterFlags{}
	flags := cmd.Flags()
	flags.StringVar(&f.kubeconfig, "kubeconfig", "", "The kubeconfig `FILE`. By default kubectl's, and else the pod's service account.")
	flags.StringVar(&f.context, "context", "", "The `NAME` of the kubeconfig's context to use.")
	flags.StringVar(&f.as, "as", "", "Read the cluster as this `USER` or service account.")
	flags.StringArrayVar(&f.asGroups, "as-group", nil, "With --as, as a member of this `GROUP`. Repeatable.")
	completeFlag(cmd, "kubeconfig", fileNames)
	completeFlag(cmd, "context", offer(func(context.Context, string) []string {
		names, _ := live.Contexts(f.kubeconfig)
		return names
	}))
	return f
}

func (f *clusterFlags) namesCluster() bool {
	return f.kubeconfig != "" || f.context != "" || f.as != "" || len(f.asGroups) > 0
}

func (f *clusterFlags) connect() (*live.Client, error) {
	if len(f.asGroups) > 0 && f.as == "" {
		return nil, usagef("--as-group needs --as")
	}
	client, err := live.Connect(f.kubeconfig, f.context)
	if err != nil {
		return nil, err
	}
	if f.as != "" {
		client.Impersonate(f.as, f.asGroups)
	}
	return client, nil
}
