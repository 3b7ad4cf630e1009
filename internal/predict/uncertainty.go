package predict

import (
	"github.com/karmadapn/karmadapn/internal/common/resources"
	"github.com/karmadapn/karmadapn/internal/policy"
)

// UncertainUse returns how much more a cluster may hold in the other states that the prediction stands for.
func (p *Prediction) UncertainUse(cluster policy.ClusterID) resources.Vector {
	if u := p.table.Uncertainty(cluster); u != nil {
		return u.More
	}
	return p.Fleet.Space.Zero()
}
