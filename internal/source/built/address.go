package built

import "regexp"

// WithoutCredentials returns what can be shown of a remote reference. One that
// is not a plain address may be a patch or a value that has an address in it.
func WithoutCredentials(reference string) string {
	address := regexp.MustCompile(`^(?i)((?:git::)?(?:https?|ssh|git|file|oci)://|git@|github\.com[/:])(?:\S*@)?(\S*)$`)
	parts := address.FindStringSubmatch(reference)
	switch {
	case parts != nil:
		return parts[1] + parts[2]
	case regexp.MustCompile(`^[\w./-]*$`).MatchString(reference): // a registry, without a scheme
		return reference
	}
	return "a remote address"
}
