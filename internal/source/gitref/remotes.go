package gitref

import (
	"context"
	"strings"
)

// Remotes returns the addresses of the remotes of the repository whose top is given.
func Remotes(ctx context.Context, top string) (addresses []string) {
	listed := repository{top: top}.line(ctx, "config", "--get-regexp", `^remote\..*\.(push)?url$`)
	for line := range strings.Lines(listed) {
		_, address, _ := strings.Cut(strings.TrimSpace(line), " ")
		addresses = append(addresses, address)
	}
	return addresses
}
