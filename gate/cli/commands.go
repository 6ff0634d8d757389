package cli

// commands lists them all, in the order that help shows.
func commands() []command {
	return []command{
		checkCommand(),
		takeCommand(),
		runCommand(),
		proposeCommand(),
		explainCommand(),
		lintCommand(),
		mcpCommand(),

		helpCommand(),

		initCommand(),
		pendingCommand(),
		approveCommand(),
		rejectCommand(),
		editCommand(),
		grantCommand(),
		revokeCommand(),
		serveCommand(),
		pairCommand(),

		hookCommand(),

		logCommand(),
		statsCommand(),
		diffCommand(),
		driftCommand(),

		completionCommand(),
	}
}
