package model

import (
	"context"
	"slices"

	"github.com/karmadapn/karmadapn/internal/manifest"
	"github.com/karmadapn/karmadapn/internal/member"
	"github.com/karmadapn/karmadapn/internal/parallel"
	"github.com/karmadapn/karmadapn/internal/policy"
	"github.com/karmadapn/karmadapn/internal/resources"
)

// populateSites puts the pods that exist at the start onto their nodes.
func (m *Model) populateSites(ctx context.Context) {
	owners := m.newOwners()
	own := make([]map[*Workload][]*manifest.Pod, len(m.Sites))
	parallel.Each(ctx, len(m.Sites), func(i int) {
		if s := m.Sites[i]; !s.Member.Pool {
			own[i] = m.seatPods(s, owners)
		}
	})
	holders := make([][]*Workload, len(m.Sites))
	for i, s := range m.Sites {
		m.queueStrangers(s, own[i][nil])
		for w, pods := range own[i] {
			if w != nil && w.holdings[s.Index] == nil {
				w.adopt(s, len(pods))
			}
		}
	}
	for _, w := range m.Workloads {
		for cluster := range w.holdings {
			holders[cluster] = append(holders[cluster], w)
		}
	}
	for i, s := range m.Sites {
		for _, w := range holders[i] {
			switch h := w.holdings[s.Index]; {
			case s.Member.Pool:
				s.host(0, oldPod(w), h.pods)
			case len(s.Pods) == 0:
				s.imagine(oldPod(w), h)
			default:
				m.match(s, w, own[i][w])
			}
		}
		if !s.Member.Pool && len(s.Pods) == 0 {
			s.spreadUse(m.Fleet.Space)
		}
		s.start = load{pending: sum(s.start.pending), leaving: sum(s.start.leaving)}
		m.forgetStayers(s, holders[i])
	}
}

// seatPods takes each bound pod's request off its node. It returns the pods by
// workload, and under nil the waiting ones that belong to none.
func (m *Model) seatPods(s *Site, owners *owners) map[*Workload][]*manifest.Pod {
	own := map[*Workload][]*manifest.Pod{}
	for _, pod := range s.Pods {
		node, seated := s.Member.Find(pod.Spec.NodeName)
		if pod.Deleting || !seated && pod.Spec.NodeName != "" {
			continue
		}
		if w := owners.find(pod); w != nil || !seated {
			own[w] = append(own[w], pod)
		}
		if seated {
			s.rooms[node].Free.Add(member.Request(m.Fleet.Space, &pod.Spec), -1)
			if s.Graded() {
				s.rooms[node].Uncounted.Add(policy.Counted(m.Fleet.Space, &pod.Spec), -1)
			}
		}
	}
	return own
}

func (m *Model) queueStrangers(s *Site, pods []*manifest.Pod) {
	for _, pod := range pods {
		shape := m.shapeOf(&pod.Spec)
		if !slices.Contains(s.strangers, shape) {
			s.strangers = append(s.strangers, shape)
		}
		s.start.pending = append(s.start.pending, podCount{stranger(slices.Index(s.strangers, shape)), 1})
	}
}

// adopt records pods that a cluster runs for w without being its target, so
// that they are not counted twice if it becomes one.
func (w *Workload) adopt(s *Site, pods int) {
	if w.holdings == nil {
		w.holdings = map[int32]*holding{}
	}
	w.holdings[s.Index] = &holding{shape: w.Delivery(s.Index).Shape, replicas: int64(pods), pods: int64(pods)}
}

func (s *Site) host(node int, pod podColour, count int64) {
	if count > 0 {
		s.rooms[node].Guests = member.AppendGuest(s.rooms[node].Guests, int32(pod), count)
	}
}

// match squares a holding with the pods that are really there.
func (m *Model) match(s *Site, w *Workload, pods []*manifest.Pod) {
	h := w.holdings[s.Index]
	if len(pods) > 0 {
		// Admission may have added to the template's request. The smallest
		// pod is what removing any one of them is sure to free.
		smallest := slices.MinFunc(pods, func(a, b *manifest.Pod) int {
			return slices.Compare(member.Request(m.Fleet.Space, &a.Spec), member.Request(m.Fleet.Space, &b.Spec))
		})
		h.shape = m.shapes.Resized(h.shape, member.Request(m.Fleet.Space, &smallest.Spec), policy.Counted(m.Fleet.Space, &smallest.Spec))
	}
	for _, pod := range pods {
		if node, seated := s.Member.Find(pod.Spec.NodeName); seated {
			s.host(node, oldPod(w), 1)
		} else {
			s.start.pending = append(s.start.pending, podCount{oldPod(w), 1})
		}
	}
	switch missing := h.pods - int64(len(pods)); {
	case missing < 0:
		s.start.leaving = append(s.start.leaving, podCount{oldPod(w), -missing})
	case w.Kind == "Job": // some have finished
		h.pods = int64(len(pods))
	default:
		s.start.pending = append(s.start.pending, podCount{oldPod(w), missing})
	}
}

// imagine places a holding's pods where the scheduler would have, for a
// member whose Nodes are known and whose Pods are not.
func (s *Site) imagine(pod podColour, h *holding) {
	left := h.pods
	for node, count := range s.Member.Spread(h.shape, h.pods, s.rooms) {
		if count > 0 {
			s.rooms[node] = s.rooms[node].With(h.shape, count)
			s.host(node, pod, count)
			left -= count
		}
	}
	s.start.pending = append(s.start.pending, podCount{pod, left})
}

// spreadUse takes what the summary says is in use, beyond the imagined pods,
// off the nodes in proportion to their room.
func (s *Site) spreadUse(space *resources.Space) {
	if s.Status.ResourceSummary == nil {
		return
	}
	for r, unplaced := range space.Vector(s.Status.ResourceSummary.Allocated) {
		var free int64
		for i, room := range s.rooms {
			free = resources.Sum(free, room.Free[r])
			unplaced -= s.Member.Nodes[i].Allocatable[r] - room.Free[r]
		}
		for _, room := range s.rooms {
			if unplaced <= 0 || free <= 0 {
				break
			}
			taken := min(room.Free[r], int64(float64(unplaced)*float64(room.Free[r])/float64(free)+0.5))
			free, unplaced = free-room.Free[r], unplaced-taken
			if room.Free[r] -= taken; room.Uncounted != nil {
				room.Uncounted[r] -= taken
			}
		}
	}
}

// forgetStayers drops the record of where pods are that cannot leave. Nodes
// that differ only in those are then equal.
func (m *Model) forgetStayers(s *Site, holders []*Workload) {
	s.holders, s.mayLeave = holders, map[podColour]bool{}
	for _, w := range holders {
		leaves := w.Active() || countOf(s.start.leaving, oldPod(w)) > 0
		for _, o := range w.First {
			share, _ := o.Range(s.Index)
			_, isTarget := o.Share(s.Index)
			leaves = leaves || w.change(s.Index, share, isTarget && (share > 0 || o.Draw == nil)).remove > 0
		}
		s.mayLeave[oldPod(w)] = leaves
	}
	for i := range s.rooms {
		s.rooms[i].Guests = slices.DeleteFunc(s.rooms[i].Guests, func(g member.Guest) bool { return !s.mayLeave[podColour(g.Pod)] })
	}
}
