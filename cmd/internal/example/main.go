// Example writes the synthetic recording of charts-testdata/shop:
//
//	go generate ./cmd/internal/example
package main

import (
	"bytes"
	"log"
	"os"
)

//go:generate go run . ../../../charts-testdata/shop.history

func main() {
	if len(os.Args) != 2 {
		log.Fatal("usage: example FILE")
	}
	var recording bytes.Buffer
	if err := shopHistory().Encode(&recording); err != nil {
		log.Fatal(err)
	}
	if err := os.WriteFile(os.Args[1], recording.Bytes(), 0o644); err != nil {
		log.Fatal(err)
	}
}
