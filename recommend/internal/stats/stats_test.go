package stats

import (
	"fmt"
	"testing"
)

func TestGapsAreLeftOut(t *testing.T) {
	series := []float32{4, Missing, 1, 3, Missing, 2}
	got := fmt.Sprint(Count(series), Sum(series), Mean(series), Max(series), Median(series), Sorted(series).Quantile(0.75), ShareAbove(series, 3))
	if want := "4 10 2.5 4 2 3 0.25"; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}

func TestAnEmptySeriesIsZero(t *testing.T) {
	if got := Mean(nil) + Max(nil) + Median(nil) + ShareAbove(nil, 0); got != 0 {
		t.Errorf("got %v", got)
	}
}

func TestAddKeepsOnlyCommonGaps(t *testing.T) {
	if got, want := fmt.Sprint(Add([]float32{1, Missing, Missing}, nil, []float32{2, 5, Missing, 7})), "[3 5 NaN 7]"; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}

func TestBlocksEndWithTheSeries(t *testing.T) {
	if got, want := fmt.Sprint(Blocks([]float32{9, Missing, Missing, 1, 2}, 2, Max)), "[9 NaN 2]"; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}
