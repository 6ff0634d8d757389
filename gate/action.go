package gate

// Action is what an agent is about to do.
type Action struct {
	Kind    string   `json:"kind,omitzero"`
	Payload Bytes    `json:"payload,omitzero"`
	Also    []Step   `json:"also,omitzero"`    // what else the same call does, such as a patch's other files
	Command []string `json:"command,omitzero"` // what gate run will start
	Domain  string   `json:"domain,omitzero"`
	Agent   string   `json:"agent,omitzero"`
	Session string   `json:"session,omitzero"`
	Dir     string   `json:"dir,omitzero"` // where it runs
}

// Step is a further kind and payload that is judged with an action.
type Step struct {
	Kind    string `json:"kind"`
	Payload Bytes  `json:"payload,omitzero"`
}
