package chat

import "time"

// Hurry makes each second of a pause last this long.
func (d *Desk) Hurry(second time.Duration) { d.second = second }

var Edited = edited
