package main

import "github.com/spf13/cobra"

func dumpCommand(env *environment) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "dump",
		Short: "Print the cluster for --from-file: only the fields that are read, with the dates of its taints.",
		Args:  noArgs,
	}
	flags := addClusterFlags(cmd)
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		client, err := flags.connect()
		if err != nil {
			return err
		}
		return client.Dump(cmd.Context(), env.stdout, env.logger)
	}
	return cmd
}
