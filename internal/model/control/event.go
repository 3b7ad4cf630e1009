package control

import (
	"fmt"
	"slices"
	"time"

	"github.com/karmadapn/karmadapn/internal/manifest"
)

// Event is something that happened on the way to a marking. Branches share the events before they part.
type Event struct {
	Before *Event
	At     time.Time
	// About is the workload that it concerns, or the zero key.
	About manifest.Key
	Text  string
	// UnhealthyIn is the cluster from which application failover evicts the workload, if that is what happened.
	UnhealthyIn string
}

// record adds events to the history, at the present time.
func (p *Page) record(events []Event) {
	for _, event := range events {
		event.Before = p.History
		event.At = p.Now()
		p.History = &event
	}
}

// Since lists the events after an earlier one, which may be nil, oldest first.
func (e *Event) Since(earlier *Event) []*Event {
	var events []*Event
	for ; e != nil && e != earlier; e = e.Before {
		events = append(events, e)
	}
	slices.Reverse(events)
	return events
}

// Describe puts an event into words, with how long after start it came.
func (e *Event) Describe(start time.Time) string {
	if e.At.Equal(start) {
		return e.Text
	}
	return fmt.Sprintf("at %s, %s", e.At.Sub(start), e.Text)
}
