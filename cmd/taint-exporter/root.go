package main

import (
	"strings"

	"github.com/spf13/cobra"
)

// rootCommand returns the whole tree of commands.
func rootCommand(env *environment) *cobra.Command {
	root := &cobra.Command{
		Use:         program,
		Annotations: map[string]string{cobra.CommandDisplayNameAnnotation: env.name()},
		Args:        noArgs,
		// With this, commands are still completed after a flag.
		TraverseChildren: true,
		SilenceErrors:    true,
		SilenceUsage:     true,
	}
	root.PersistentFlags().StringVar(&env.configFile, "config.file", "", "YAML `FILE` of taint classes, alert settings and Alertmanagers.")
	completeFlag(root, "config.file", fileNames)
	env.logFlags.addTo(root)
	root.PersistentFlags().BoolP("help", "h", false, "Show this help.")
	root.PersistentFlags().Bool("version", false, "Print the version.")

	serve := serveCommand(env)
	report := reportCommand(env)
	rules := rulesCommand(env)
	completion := completionCommand(env)
	cobra.EnableCommandSorting = false
	root.AddCommand(
		serve,
		report,
		explainCommand(env),
		whatIfCommand(env),
		preflightCommand(env),
		checkCommand(env),
		dumpCommand(env),
		rules,
		checkConfigCommand(env),
		completion,
		versionCommand(env),
	)

	byDefault := serve
	if env.isPlugin {
		// Nobody expects a kubectl command to start a server.
		byDefault = report
		serve.Hidden = true
		rules.Hidden = true
		completion.Hidden = true
	}
	root.PersistentPreRun = func(cmd *cobra.Command, _ []string) {
		if cmd == root {
			cmd = byDefault
		}
		env.logger = env.logFlags.newLogger(env.stderr, cmd == serve)
	}
	root.PreRunE = byDefault.PreRunE
	root.RunE = byDefault.RunE
	root.Flags().AddFlagSet(byDefault.Flags())
	root.Long = "Reports Kubernetes taints, the pods that they block, and the evictions that they will cause.\n" +
		"The default command is " + byDefault.Name() + "."

	root.InitDefaultHelpCmd()
	root.SetFlagErrorFunc(explainFlagError)
	root.SetUsageTemplate(strings.ReplaceAll(root.UsageTemplate(), ".FlagUsages ", ".FlagUsagesWrapped 110 "))
	root.SetVersionTemplate("{{.Version}}\n")
	root.CompletionOptions.SetDefaultShellCompDirective(cobra.ShellCompDirectiveNoFileComp)
	version := versionText()
	for _, cmd := range allCommands(root) {
		cmd.Version = version
		completeEnums(cmd)
	}
	return root
}

// allCommands returns a command and all those below it.
func allCommands(cmd *cobra.Command) []*cobra.Command {
	commands := []*cobra.Command{cmd}
	for _, child := range cmd.Commands() {
		commands = append(commands, allCommands(child)...)
	}
	return commands
}
