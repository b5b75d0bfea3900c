package record

// Balance is how a job's pairs were shared among its ranks as it ran.
type Balance struct {
	Schedule string `json:"schedule,omitempty"` // "steal", or empty for the static plan
}
