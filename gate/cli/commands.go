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
		skillCommand(),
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

		installCommand(),
		doctorCommand(),
		hookCommand(),

		logCommand(),
		statsCommand(),
		diffCommand(),
		driftCommand(),

		completionCommand(),
	}
}
