package history

import (
	"errors"
	"math"
)

// toPlanes writes each value's XOR with the one before: all top bytes first, then all second bytes
// and so on. Neighbours share their top bits, so that packs well.
func (s Series) toPlanes(planes []byte) {
	var previous uint32
	for i, value := range s {
		bits := math.Float32bits(value)
		change := bits ^ previous
		planes[i], planes[len(s)+i], planes[2*len(s)+i], planes[3*len(s)+i] = byte(change>>24), byte(change>>16), byte(change>>8), byte(change)
		previous = bits
	}
}

func fromPlanes(planes []byte) (Series, error) {
	s := make(Series, len(planes)/4)
	var bits uint32
	for i := range s {
		bits ^= uint32(planes[i])<<24 | uint32(planes[len(s)+i])<<16 | uint32(planes[2*len(s)+i])<<8 | uint32(planes[3*len(s)+i])
		if s[i] = math.Float32frombits(bits); !plausible(float64(s[i])) {
			return nil, errors.New("a series has a negative or endless value")
		}
	}
	return s, nil
}

// plausible refuses what is negative or endless, but not NaN, which marks a gap.
func plausible(amount float64) bool { return !(amount < 0 || amount > math.MaxInt64) }
