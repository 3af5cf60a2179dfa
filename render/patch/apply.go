package patch

import (
	"bytes"
	"errors"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/unicode"

	"github.com/chartfit/chartfit/render"
	"github.com/chartfit/chartfit/render/patch/internal/yamledit"
)

// Merge returns a values file's bytes with the overlay merged in, changing only what it must.
// Comments, order, quotes, indentation, flow style, line ends and the encoding stay. Where a changed
// value has an anchor, the aliases that should not follow it get the old value written out.
func Merge(file []byte, overlay map[string]any) ([]byte, error) {
	if len(overlay) == 0 {
		return file, nil
	}
	return rewrite(file, func(text string) (string, error) { return yamledit.MergeText(text, overlay) })
}

// MergeInto is Merge for the layer of values that lies in the file. The overlay starts at the top
// of the values, also where the layer has a Key. The layer's path is created if it is absent.
// It refuses a layer that is read-only, and a change that would lose a template expression or a ${VARIABLE}.
func MergeInto(file []byte, layer render.ValuesLayer, overlay map[string]any) ([]byte, error) {
	if len(overlay) == 0 {
		return file, nil
	}
	if layer.ReadOnly {
		return nil, errors.New("these values are encrypted, generated or a template, and are not edited")
	}
	target := yamledit.Layer{
		Document: layer.Document, At: layer.At, InString: layer.InString, Inside: layer.Inside,
		Key: layer.Key, Expanded: layer.Values, Aliased: layer.Aliased,
	}
	return rewrite(file, func(text string) (string, error) { return yamledit.MergeInto(text, target, overlay) })
}

// Edit replaces the bytes [Start, End) of a render.Source's Text.
type Edit struct {
	File       string
	Start, End int
	Text       string
}

// Apply returns a file's bytes with the edits made, in the file's own encoding and with its BOM.
// An edit that is given twice is made once. Edits that overlap are an error.
func Apply(file []byte, edits []Edit) ([]byte, error) {
	splices := make([]yamledit.Splice, len(edits))
	for i, edit := range edits {
		splices[i] = yamledit.Splice{Start: edit.Start, End: edit.End, Text: edit.Text}
	}
	return rewrite(file, func(text string) (string, error) { return yamledit.Apply(text, splices) })
}

// rewrite changes a file's text, and keeps its encoding.
func rewrite(file []byte, change func(text string) (string, error)) ([]byte, error) {
	codec := encodingOf(file)
	text, err := codec.NewDecoder().Bytes(file)
	if err != nil {
		return nil, err
	}
	if same, err := codec.NewEncoder().Bytes(text); err != nil || !bytes.Equal(same, file) {
		return nil, errors.New("the file is damaged: it is not in the encoding that its byte order mark names")
	}
	changed, err := change(string(text))
	if err != nil {
		return nil, err
	}
	return codec.NewEncoder().Bytes([]byte(changed))
}

// encodingOf reads the byte order mark, as Helm does.
func encodingOf(file []byte) encoding.Encoding {
	switch {
	case bytes.HasPrefix(file, []byte{0xEF, 0xBB, 0xBF}):
		return unicode.UTF8BOM
	case bytes.HasPrefix(file, []byte{0xFF, 0xFE}):
		return unicode.UTF16(unicode.LittleEndian, unicode.UseBOM)
	case bytes.HasPrefix(file, []byte{0xFE, 0xFF}):
		return unicode.UTF16(unicode.BigEndian, unicode.UseBOM)
	}
	return encoding.Nop
}
