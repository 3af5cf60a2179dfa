// Command score measures chartfit's advice on days that it has not seen.
//
//	go run ./cmd/internal/score [-profile NAME] [-half 1|2] FOLDER
//
// Each subfolder of FOLDER is one source of traces: CSV files, which may be gzipped. A trace with the
// columns time,cpu_cores,memory_bytes scores sizing against the formulas of KRR and VPA. One with the
// columns time,load scores autoscaler tuning. Times are Unix seconds.
package main

import (
	"errors"
	"flag"
	"fmt"
	"io"
	"os"
	"path/filepath"

	"github.com/chartfit/chartfit/recommend"
)

func main() {
	profile := flag.String("profile", string(recommend.Balanced), "the profile to score: lean, balanced or safe")
	half := flag.Int("half", 0, "use only every second trace, from the first (1) or from the second (2)")
	flag.Parse()
	err := errors.New("usage: score [-profile NAME] [-half 1|2] FOLDER")
	if flag.NArg() == 1 && *half >= 0 && *half <= 2 {
		err = score(os.Stdout, flag.Arg(0), recommend.Policy{Profile: recommend.Profile(*profile)}, *half)
	}
	if err != nil {
		fmt.Fprintln(os.Stderr, "score:", err)
		os.Exit(2)
	}
}

func score(w io.Writer, folder string, policy recommend.Policy, half int) error {
	entries, err := os.ReadDir(folder)
	if err != nil {
		return err
	}
	scored := false
	for _, entry := range entries {
		usage, loads, err := readSource(filepath.Join(folder, entry.Name()), half)
		if err == nil && len(usage) > 0 {
			scored, err = true, scoreSizing(w, entry.Name(), usage, policy)
		}
		if err == nil && len(loads) > 0 {
			scored, err = true, scoreScaling(w, entry.Name(), loads, policy)
		}
		if err != nil {
			return err
		}
	}
	if !scored {
		return fmt.Errorf("no subfolder of %s holds .csv or .csv.gz traces", folder)
	}
	return nil
}
