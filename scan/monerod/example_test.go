package monerod_test

import (
	"context"
	"errors"
	"fmt"
	"log"
	"net/http/httptest"

	"github.com/starkgpu/starkgpu/scan/monerod"
)

func ExampleClient_Blocks() {
	node := httptest.NewServer(chainOf(6)) // stands in for http://127.0.0.1:18081
	defer node.Close()

	client, err := monerod.New(node.URL)
	if err != nil {
		log.Fatal(err)
	}
	cursor := monerod.Cursor{Height: 1}
	for page, err := range client.Blocks(context.Background(), cursor, monerod.Tip) {
		if reorg := new(monerod.ReorgError); errors.As(err, &reorg) {
			cursor = cursor.Rewind(reorg.Height) // and forget the outputs found from there on
			break
		} else if err != nil {
			log.Fatal(err)
		}
		fmt.Println("scan", len(page), "from height", page[0].Height)
		cursor = cursor.After(page)
	}
	fmt.Println("resume at", cursor.Height)
	// Output:
	// scan 4 from height 1
	// scan 1 from height 5
	// resume at 6
}
