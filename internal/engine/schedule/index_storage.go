package schedule

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/taint-exporter/taint-exporter/internal/base/intern"
	"github.com/taint-exporter/taint-exporter/internal/base/slice"
	"github.com/taint-exporter/taint-exporter/internal/model/record"
)

// storageIndex is what is known of the volumes that no claim is bound to, and of the room for new ones.
type storageIndex struct {
	// byClass and reserved have the smallest volume first. They are nil until a claim needs them.
	byClass  map[string][]*freeVolume
	reserved map[record.Key][]*freeVolume
	// matching has the volumes for the latest requests, since many claims are alike.
	matching   map[requestKey][]*freeVolume
	capacities map[string]*column

	// assumed has the volumes that claims were given here, and ephemeral those that go with their pod.
	assumed   map[*record.Claim]*freeVolume
	ephemeral map[*record.Pod][]*freeVolume
}

func newStorageIndex() storageIndex {
	return storageIndex{
		matching:   map[requestKey][]*freeVolume{},
		capacities: map[string]*column{},
		assumed:    map[*record.Claim]*freeVolume{},
		ephemeral:  map[*record.Pod][]*freeVolume{},
	}
}

// freeVolume is an available volume, and the nodes that can mount it.
type freeVolume struct {
	*record.Volume
	nodes *nodeList
	// taken is true once a claim has been given it here.
	taken bool
}

// requestKey is all that the match of a claim to unreserved volumes depends on.
type requestKey struct {
	class, attributesClass string
	accessModes, selector  string
	bytes                  int64
	block                  bool
}

func keyOf(r *record.Request) requestKey {
	key := requestKey{class: r.Class, attributesClass: r.AttributesClass, bytes: r.Bytes, block: r.Block}
	for _, mode := range r.AccessModes {
		key.accessModes += string(mode) + ","
	}
	if r.Selector != nil {
		// Both an empty selector and an invalid one are written as "".
		key.selector = fmt.Sprint(r.Selector.Empty(), r.Selector)
	}
	return key
}

// maxRequestKeys bounds the memory of the matches, each of which may list every volume.
const maxRequestKeys = 16

// matchingVolumes mirrors FindMatchingVolume, whose package would bring every API group into the build.
// The list is shared, and includes the volumes that are taken.
func (q *query) matchingVolumes(o *outcome, claim *record.Claim) []*freeVolume {
	x := &q.storage
	volumes, _ := storageKind(q.Scheduler, o, record.Volumes)
	if x.byClass == nil {
		q.indexVolumes(volumes)
	}
	want := claim.Unbound
	for _, v := range x.reserved[claim.Key] {
		sameClaim := v.Offer.ReservedUID == "" || v.Offer.ReservedUID == want.UID
		if sameClaim && !v.taken && canHold(v.Offer, want) {
			return []*freeVolume{v}
		}
	}

	key := keyOf(want)
	matching, known := x.matching[key]
	if !known {
		matching = slice.Filter(x.byClass[want.Class], func(v *freeVolume) bool { return satisfies(v.Offer, want) })
		if len(x.matching) == maxRequestKeys {
			clear(x.matching)
		}
		x.matching[key] = matching
	}
	return matching
}

// canHold is what even a volume that is reserved for the claim must pass.
func canHold(has *record.Offer, want *record.Request) bool {
	return has.Class == want.Class && has.Bytes >= want.Bytes && has.Block == want.Block && has.AttributesClass == want.AttributesClass
}

func satisfies(has *record.Offer, want *record.Request) bool {
	for _, mode := range want.AccessModes {
		if !slices.Contains(has.AccessModes, mode) {
			return false
		}
	}
	selected := want.Selector == nil || want.Selector.Matches(has.Labels)
	return selected && canHold(has, want)
}

func (s *Scheduler) indexVolumes(volumes record.Table[*record.Volume]) {
	var available []*record.Volume
	for _, v := range volumes {
		if v.Offer != nil {
			available = append(available, v)
		}
	}
	slices.SortFunc(available, func(a, b *record.Volume) int {
		return cmp.Or(cmp.Compare(a.Offer.Bytes, b.Offer.Bytes), cmp.Compare(a.Name, b.Name))
	})

	x := &s.storage
	x.byClass = map[string][]*freeVolume{}
	x.reserved = map[record.Key][]*freeVolume{}
	byTopology := map[intern.Digest]*nodeList{}
	for _, v := range available {
		topology := PlacementsDigest(v.Topology)
		if byTopology[topology] == nil {
			mark := s.Sets.Mark()
			byTopology[topology] = new(s.newNodeList(slices.Collect(s.reach(v).All())))
			s.Sets.Release(mark)
		}
		free := &freeVolume{Volume: v, nodes: byTopology[topology]}
		if claim := v.Offer.ReservedFor; claim.Name != "" {
			x.reserved[claim] = append(x.reserved[claim], free)
		} else {
			x.byClass[v.Offer.Class] = append(x.byClass[v.Offer.Class], free)
		}
	}
}

// PlacementsDigest stands for a list of placements, for as long as they are in use.
func PlacementsDigest(placements []*record.Placement) (sum intern.Digest) {
	for _, p := range placements {
		sum = intern.Chain(sum, p)
	}
	return sum
}

// capacityOf returns the largest volume that a class can make for each node, or -1 where it can make none.
func (s *Scheduler) capacityOf(class string) *column {
	if c := s.storage.capacities[class]; c != nil {
		return c
	}
	largest := slices.Repeat([]int64{-1}, len(s.Nodes))
	capacities, _ := record.CSICapacities.In(s.Objects)
	for _, capacity := range capacities {
		if capacity.Class != class {
			continue
		}
		mark := s.Sets.Mark()
		for node := range s.selects(capacity.Nodes).All() {
			largest[node] = max(largest[node], capacity.Bytes)
		}
		s.Sets.Release(mark)
	}
	c := s.newColumn()
	c.refresh(func(node int) int64 { return largest[node] })
	s.storage.capacities[class] = c
	return c
}
