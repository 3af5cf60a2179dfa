package spelling

import "testing"

func TestSlipAndNear(t *testing.T) {
	for _, test := range []struct {
		name, candidate string
		slip, near      bool
	}{
		{"resouces", "resources", true, true},
		{"replica_count", "replicaCount", true, true},
		{"prot", "port", true, true},
		{"replicas", "replicaCount", false, true},
		{"hostname", "host", false, true},
		{"server1", "server2", false, true},
		{"tls", "ttl", false, false},
		{"labels", "annotations", false, false},
		{"same", "same", false, false},
	} {
		_, slip := Typo(test.name, []string{test.candidate})
		_, near := Near(test.name, []string{test.candidate})
		if slip != test.slip || near != test.near {
			t.Errorf("%s for %s: slip %t and near %t", test.name, test.candidate, slip, near)
		}
	}
}
