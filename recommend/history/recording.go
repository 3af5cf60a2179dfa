package history

import (
	"bufio"
	"bytes"
	"compress/gzip"
	"crypto/sha256"
	"encoding/base64"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"math"
	"strconv"
	"strings"
)

// A recording is a line of magic and version, then one gzip stream: a line of JSON, and the series that it names.
const (
	recordingMagic   = "chartfit history "
	recordingVersion = 1

	maxHeaderBytes = 8 << 20
	maxSeriesBytes = 1 << 30
)

// ErrNotRecording is Decode's error for a file of another kind.
var ErrNotRecording = errors.New("this is not a recording: make one with `chartfit record`")

var errOversized = fmt.Errorf("a recording holds at most %d MiB of series and %d MiB of names and events: record a shorter --window",
	maxSeriesBytes>>20, maxHeaderBytes>>20)

// Encode writes the history as a recording, which loses nothing and holds no address or credential.
func (h *History) Encode(w io.Writer) error {
	head, all := newHeader(h)
	text, err := json.Marshal(head)
	if err != nil {
		return err
	}
	if len(text) >= maxHeaderBytes || 4*int64(head.Slots)*int64(len(all)) > maxSeriesBytes {
		return errOversized
	}
	if _, err := fmt.Fprintf(w, "%s%d\n", recordingMagic, recordingVersion); err != nil {
		return err
	}
	packed, _ := gzip.NewWriterLevel(w, gzip.BestSpeed) // only the level can be wrong
	if _, err := packed.Write(append(text, '\n')); err != nil {
		return err
	}
	planes := make([]byte, 4*head.Slots)
	for _, series := range all {
		if len(series) != head.Slots {
			return fmt.Errorf("a series has %d values in a window of %d steps", len(series), head.Slots)
		}
		series.toPlanes(planes)
		if _, err := packed.Write(planes); err != nil {
			return err
		}
	}
	return packed.Close()
}

// Decode reads a recording.
func Decode(r io.Reader) (*History, error) {
	in := bufio.NewReader(r)
	if err := checkVersion(in); err != nil {
		return nil, err
	}
	history, err := decodeBody(in)
	switch {
	case errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF):
		return nil, errors.New("the recording is cut short: copy or record it again")
	case err != nil && !errors.Is(err, errOversized):
		return nil, fmt.Errorf("the recording is damaged (%w): copy or record it again", err)
	}
	return history, err
}

// MarshalText gives the recording in base64. So a *History can travel in JSON, which has no NaN.
func (h *History) MarshalText() ([]byte, error) {
	var recording bytes.Buffer
	err := h.Encode(&recording)
	return base64.StdEncoding.AppendEncode(nil, recording.Bytes()), err
}

// UnmarshalText undoes MarshalText.
func (h *History) UnmarshalText(text []byte) error {
	decoded, err := Decode(base64.NewDecoder(base64.StdEncoding, bytes.NewReader(text)))
	if err == nil {
		*h = *decoded
	}
	return err
}

func checkVersion(in *bufio.Reader) error {
	raw, err := in.ReadSlice('\n')
	if err != nil && !errors.Is(err, io.EOF) && !errors.Is(err, bufio.ErrBufferFull) {
		return err
	}
	line := string(raw)
	number, isRecording := strings.CutPrefix(line, recordingMagic)
	version, _ := strconv.Atoi(strings.TrimSpace(number))
	switch {
	case line == "":
		return errors.New("the file is empty, not a recording")
	case errors.Is(err, io.EOF) && (isRecording || strings.HasPrefix(recordingMagic, line)):
		return errors.New("the recording is cut short: copy or record it again")
	case strings.HasPrefix(line, "version https://git-lfs"):
		return errors.New("this is a Git LFS pointer, not the recording itself: run `git lfs pull`")
	case !isRecording || version < 1:
		return ErrNotRecording
	case version > recordingVersion:
		return fmt.Errorf("the recording has version %d, and this chartfit reads up to version %d: upgrade chartfit", version, recordingVersion)
	case strings.HasSuffix(line, "\r\n"):
		return errors.New("the recording's line ends were converted, which damages it: mark it as binary in .gitattributes")
	}
	return nil
}

func decodeBody(in io.Reader) (*History, error) {
	unpacked, err := gzip.NewReader(in)
	if err != nil {
		return nil, err
	}
	limited := &io.LimitedReader{R: unpacked, N: maxHeaderBytes}
	body := bufio.NewReader(limited)
	text, err := body.ReadBytes('\n')
	if err != nil && limited.N == 0 {
		return nil, errOversized
	} else if err != nil {
		return nil, err
	}
	limited.N = math.MaxInt64
	var head header
	if err := json.Unmarshal(text, &head); err != nil {
		return nil, errors.New("its header is not valid")
	}
	history, all, err := head.history()
	if err != nil {
		return nil, err
	}
	if 4*int64(head.Slots)*int64(len(all)) > maxSeriesBytes {
		return nil, errOversized
	}
	planes := make([]byte, 4*head.Slots)
	// Requests and limits are half of all series, and many of them are alike.
	decoded := map[[sha256.Size]byte]Series{}
	for _, series := range all {
		if _, err := io.ReadFull(body, planes); err != nil {
			return nil, err
		}
		sum := sha256.Sum256(planes)
		if decoded[sum] == nil {
			if decoded[sum], err = fromPlanes(planes); err != nil {
				return nil, err
			}
		}
		*series = decoded[sum]
	}
	// Reading to the end also checks the checksum.
	if _, err := body.ReadByte(); err == nil {
		return nil, errors.New("it has data after its last series")
	} else if !errors.Is(err, io.EOF) {
		return nil, err
	}
	return history, nil
}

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

// plausible holds for NaN too.
func plausible(amount float64) bool { return !(amount < 0 || amount > math.MaxInt64) }
