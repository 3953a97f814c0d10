package migrating_test

import (
	"context"
	"fmt"
	"log"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/starkgpu/starkgpu/buffer"
	"github.com/starkgpu/starkgpu/device"
	"github.com/starkgpu/starkgpu/field"
)

var ctx = context.Background()

func check(err error) {
	if err != nil {
		log.Fatal(err)
	}
}

func must[T any](value T, err error) T {
	check(err)
	return value
}

func elements(values ...int64) []field.Element {
	column := make([]field.Element, len(values))
	for i, v := range values {
		column[i].SetInt64(v)
	}
	return column
}

func upload(d *device.Device, values ...int64) *buffer.Buffer[field.Element] {
	return must(buffer.From(ctx, d, elements(values...)))
}

func zeros(d *device.Device, rows int) *buffer.Buffer[field.Element] {
	return must(buffer.New[field.Element](d, rows, 1))
}

// download returns the elements row after row.
func download[T any](b *buffer.Buffer[T]) []T {
	rows := make([]T, b.Rows()*b.Cols())
	check(b.ReadRows(ctx, rows))
	return rows
}

func show(b *buffer.Buffer[field.Element]) {
	var words []string
	for _, x := range download(b) {
		words = append(words, x.String())
	}
	fmt.Println(strings.Join(words, " "))
}

// TestGuide checks that each row of the guide names an Example, which makes the calls that the row shows.
func TestGuide(t *testing.T) {
	examples := map[string]string{}
	for _, file := range must(filepath.Glob("*_test.go")) {
		for _, match := range regexp.MustCompile(`(?ms)^func Example_(\w+)\(\) {$(.*?)^}`).FindAllStringSubmatch(string(must(os.ReadFile(file))), -1) {
			examples[match[1]] = match[2]
		}
	}
	guide := string(must(os.ReadFile("../../docs/migrating.md")))
	rows := regexp.MustCompile(`(?m)^\| .* \| (.*) \| (.*) \|$`).FindAllStringSubmatch(guide, -1)
	for _, row := range rows {
		ours, name := row[1], row[2]
		if name == "Example" { // a heading
			continue
		}
		source, ok := examples[name]
		if !ok {
			t.Errorf("there is no Example_%s, for the row %s", name, row[0])
		}
		for _, call := range regexp.MustCompile(`\.[A-Z]\w+`).FindAllString(ours, -1) {
			if !strings.Contains(source, call) {
				t.Errorf("Example_%s lacks the %s of the row %s", name, call, row[0])
			}
		}
	}
	if len(rows) < len(examples) {
		t.Errorf("the guide has %d rows, for %d Examples", len(rows), len(examples))
	}
}
