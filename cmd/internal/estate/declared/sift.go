package declared

import (
	"bytes"
	"io"
	"os"
	"runtime"
	"slices"
	"sync"
	"unicode/utf8"
)

// maxSifted is the size from which a file is left to the limits of Read.
const maxSifted = 4 << 20

var siftBuffers = sync.Pool{New: func() any { return new(bytes.Buffer) }}

// MayHold drops the files that surely hold none of the words. All other work waits for discovery,
// so this reads on every core.
func (r *Repository) MayHold(files []string, words ...string) (kept []string) {
	regular, lacks, cores := r.list().regular, make([]bool, len(files)), runtime.GOMAXPROCS(0)
	var readers sync.WaitGroup
	for first := range cores {
		readers.Go(func() {
			buffer := siftBuffers.Get().(*bytes.Buffer)
			defer siftBuffers.Put(buffer)
			for i := first; i < len(files); i += cores {
				_, isEdited := r.Contents[files[i]]
				lacks[i] = regular[files[i]] && !isEdited && surelyLacks(files[i], words, buffer)
			}
		})
	}
	readers.Wait()
	for i, name := range files {
		if !lacks[i] {
			kept = append(kept, name)
		}
	}
	return kept
}

// surelyLacks is false for a file that cannot be read, or that is not in UTF-8, such as an archive.
func surelyLacks(name string, words []string, buffer *bytes.Buffer) bool {
	file, err := os.Open(name)
	if err != nil {
		return false
	}
	defer file.Close()
	buffer.Reset()
	size, err := buffer.ReadFrom(io.LimitReader(file, maxSifted))
	return err == nil && size < maxSifted && utf8.Valid(buffer.Bytes()) &&
		!slices.ContainsFunc(words, func(word string) bool { return bytes.Contains(buffer.Bytes(), []byte(word)) })
}
