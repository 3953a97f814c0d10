// Command xmrscan lists what Monero accounts have received, from their view keys and a node.
//
//	xmrscan -node URL -address ADDRESS -view-key-file FILE
//	xmrscan -node URL -accounts FILE
//
// Run it with -help for the other flags.
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"io"
	"os"
	"os/signal"
	"strconv"
	"strings"
	"syscall"
	"time"

	"github.com/starkgpu/starkgpu/scan"
	"github.com/starkgpu/starkgpu/scan/monerod"
)

const (
	viewKeyVariable = "XMRSCAN_VIEW_KEY"
	loginVariable   = "XMRSCAN_LOGIN"

	exitFailure     = 1
	exitUsage       = 2
	exitInterrupted = 130
)

const usage = `xmrscan lists what Monero accounts have received. A view key cannot see spends, so that is not a balance.

  xmrscan -node URL -address ADDRESS -view-key-file FILE
  xmrscan -node URL -accounts FILE

Secrets are never arguments. Without -view-key-file, the private view key is read from $` + viewKeyVariable + `.
A node's login is read from $` + loginVariable + `, as USER:PASSWORD.

`

type config struct {
	node, address, viewKeyFile, accountsFile, stateFile, device string

	from, end uint64 // end is one past the last height
	lookahead scan.Subaddress
	patience  time.Duration
	json      bool
}

func main() {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	context.AfterFunc(ctx, stop) // a second Ctrl-C ends the process
	os.Exit(run(ctx, os.Args[1:], os.Stdout, os.Stderr))
}

func run(ctx context.Context, args []string, stdout, stderr io.Writer) (exitCode int) {
	c, err := parseFlags(args, stdout)
	if errors.Is(err, flag.ErrHelp) {
		return 0
	} else if err != nil {
		fmt.Fprintf(stderr, "xmrscan: %s\nRun xmrscan -help for the flags.\n", hideKeys(err.Error()))
		return exitUsage
	}
	switch err := scanChain(ctx, c, stdout, stderr); {
	case err == nil:
		return 0
	case errors.Is(err, context.Canceled):
		fmt.Fprintf(stderr, "xmrscan: %s\n", strings.Replace(err.Error(), context.Canceled.Error(), "interrupted", 1))
		return exitInterrupted
	default:
		fmt.Fprintf(stderr, "xmrscan: %v\n", err)
		return exitFailure
	}
}

func parseFlags(args []string, help io.Writer) (*config, error) {
	c := &config{end: monerod.Tip, lookahead: scan.Subaddress{Major: 50, Minor: 200}}
	flags := flag.NewFlagSet("xmrscan", flag.ContinueOnError)
	flags.SetOutput(io.Discard)
	flags.StringVar(&c.node, "node", "", "`URL` of the node's RPC port, such as http://127.0.0.1:18081")
	flags.StringVar(&c.address, "address", "", "the wallet's primary `address`")
	flags.StringVar(&c.viewKeyFile, "view-key-file", "", "`file` that holds the private view key, in hexadecimal")
	flags.StringVar(&c.accountsFile, "accounts", "", "`file` with an address and its private view key on each line")
	flags.StringVar(&c.stateFile, "state", "", "`file` that records progress; if it exists, the scan goes on from it")
	flags.StringVar(&c.device, "device", "", "cuda, webgpu or cpu, with an optional :index (default: the best one present)")
	flags.BoolVar(&c.json, "json", false, "print a JSON object for each output, one to a line")
	flags.DurationVar(&c.patience, "patience", time.Minute, "how long to keep trying a node that fails")
	flags.Func("from", "first `height` to scan (default 0)", func(text string) (err error) {
		c.from, err = parseHeight(text)
		return err
	})
	flags.Func("to", "last `height` to scan (default: the node's last block)", func(text string) error {
		last, err := parseHeight(text)
		c.end = last + 1
		return err
	})
	flags.Func("lookahead", "subaddresses to watch past the highest used, as `major:minor` (default 50:200)", func(text string) (err error) {
		c.lookahead, err = parseLookahead(text)
		return err
	})
	err := flags.Parse(args)
	switch {
	case errors.Is(err, flag.ErrHelp):
		fmt.Fprint(help, usage)
		flags.SetOutput(help)
		flags.PrintDefaults()
	case err != nil:
	case flags.NArg() > 0:
		err = fmt.Errorf("only flags are taken; a view key goes in a file or in $%s", viewKeyVariable)
	case c.node == "":
		err = errors.New("-node is missing")
	case (c.address == "") == (c.accountsFile == ""):
		err = errors.New("give one of -address and -accounts")
	case c.accountsFile != "" && c.viewKeyFile != "":
		err = errors.New("-view-key-file goes with -address; the file of -accounts holds its own keys")
	case c.from >= c.end:
		err = fmt.Errorf("-from %d is past -to %d", c.from, c.end-1)
	}
	return c, err
}

// parseHeight is decimal, unlike package flag, which would read 0100 as 64.
func parseHeight(text string) (uint64, error) {
	height, err := strconv.ParseUint(text, 10, 63)
	if err != nil {
		return 0, errors.New("a height is a whole number in plain digits")
	}
	return height, nil
}

func parseLookahead(text string) (scan.Subaddress, error) {
	first, second, _ := strings.Cut(text, ":")
	major, majorErr := strconv.ParseUint(first, 10, 32)
	minor, minorErr := strconv.ParseUint(second, 10, 32)
	if majorErr != nil || minorErr != nil || major == 0 || minor == 0 {
		return scan.Subaddress{}, errors.New("give two numbers from 1 up, such as 50:200")
	}
	return scan.Subaddress{Major: uint32(major), Minor: uint32(minor)}, nil
}
