// Command viewer measures dossier serve on loopback and prints a Markdown table. It needs wrk and Linux.
//
//	go run ./internal/bench/viewer
package main

import (
	"context"
	"flag"
	"fmt"
	"log"
	"net"
	"net/http"
	"os"
	"os/exec"
	"os/signal"
	"path/filepath"
	"runtime"
	"slices"
	"syscall"
	"time"
)

var (
	binary    = flag.String("bin", "", "the dossier to measure; built from ./cmd/dossier by default")
	round     = flag.Duration("round", 5*time.Second, "the length of each of three rounds of wrk, for each server")
	soak      = flag.Duration("soak", time.Minute, "how long 200 connections are held")
	records   = flag.Int("records", 10_000, "how many records the large folder has")
	plainRoot = flag.String("file-server", "", "be the peer: serve this folder with http.FileServer")
)

const connections = 200

func main() {
	log.SetFlags(0)
	flag.Parse()
	run := measure
	if *plainRoot != "" {
		run = servePlain
	}
	if err := run(); err != nil {
		log.Fatal(err)
	}
}

func servePlain() error {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return err
	}
	fmt.Printf("Serving at http://%s/\n", listener.Addr())
	return http.Serve(listener, http.FileServer(http.Dir(*plainRoot)))
}

type bench struct {
	ctx  context.Context
	dir  string
	rows []string
}

func (b *bench) path(parts ...string) string { return filepath.Join(b.dir, filepath.Join(parts...)) }

func (b *bench) row(what, goal string, met bool, format string, args ...any) {
	if goal != "" && met {
		goal += ": met"
	} else if goal != "" {
		goal += ": **missed**"
	}
	b.rows = append(b.rows, fmt.Sprintf("| %s | %s | %s |", what, fmt.Sprintf(format, args...), goal))
}

func measure() error {
	if _, err := exec.LookPath("wrk"); err != nil {
		return fmt.Errorf("install wrk: %w", err)
	}
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	ctx, cancel := context.WithTimeout(ctx, 20*time.Minute+*soak+6**round)
	defer cancel()
	dir, err := os.MkdirTemp("", "dossier-bench-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(dir) //nolint:errcheck // only scratch files
	b := &bench{ctx: ctx, dir: dir}
	for _, step := range []func() error{b.prepare, b.requestRate, b.manyConnections, b.manyRecords} {
		if err := step(); err != nil {
			return err
		}
	}
	fmt.Printf("%s/%s, %d cores shared with wrk, %s\n\n| Workload | Measured | Goal |\n|---|---|---|\n", runtime.GOOS, runtime.GOARCH, runtime.NumCPU(), runtime.Version())
	for _, row := range b.rows {
		fmt.Println(row)
	}
	return nil
}

// requestRate takes turns between the two servers, so that a slow spell of the machine falls on both.
func (b *bench) requestRate() error {
	log.Print("request rate")
	viewer, err := b.startViewer("one")
	if err != nil {
		return err
	}
	defer viewer.stop()
	self, err := os.Executable()
	if err != nil {
		return err
	}
	plain, err := b.start(self, "-file-server", b.path("one"))
	if err != nil {
		return err
	}
	defer plain.stop()
	urls := [2]string{viewer.url + "r/widget/", plain.url + "widget/"}
	page, _, err := b.get(urls[0])
	if same, _, plainErr := b.get(urls[1]); err != nil || plainErr != nil || !slices.Equal(page, same) {
		return fmt.Errorf("the two servers do not give the same page: %w, %w", err, plainErr)
	}
	var rates [2][]float64
	faults := 0
	for turn := range 6 {
		load, err := b.wrk(urls[turn%2], 32, *round)
		if err != nil {
			return err
		}
		rates[turn%2], faults = append(rates[turn%2], load.rate), faults+load.faults
	}
	ours, theirs := median(rates[0]), median(rates[1])
	b.row(fmt.Sprintf("A record's first page (%d kB), 32 connections", len(page)/1000), "at least 0.5×", ours >= theirs/2 && faults == 0,
		"%.0f requests/s, %.2f× `http.FileServer` (%.0f); %d errors", ours, ours/theirs, theirs, faults)
	return nil
}

func (b *bench) manyConnections() error {
	log.Print("many connections")
	viewer, err := b.startViewer("one")
	if err != nil {
		return err
	}
	defer viewer.stop()
	samples := viewer.sampleMemory(*soak / 60)
	load, err := b.wrk(viewer.url+"r/widget/", connections, *soak)
	memory := samples()
	if err != nil {
		return err
	}
	if len(memory) < 8 {
		return fmt.Errorf("only %d samples of memory were taken", len(memory))
	}
	early, late := median(memory[len(memory)/4:len(memory)/2]), median(memory[len(memory)*3/4:])
	b.row(fmt.Sprintf("%d connections for %.0f s", connections, soak.Seconds()), "no error, memory within 10%", load.faults == 0 && late <= 1.1*early,
		"%.0f requests/s, %d errors; %.0f MB in the second quarter, %.0f MB in the last", load.rate, load.faults, early, late)
	return nil
}

func (b *bench) manyRecords() error {
	log.Print("many records")
	if err := b.fillFolder(); err != nil {
		return err
	}
	started := time.Now()
	viewer, err := b.startViewer("many")
	if err != nil {
		return err
	}
	defer viewer.stop()
	if _, _, err := b.get(viewer.url + "healthz"); err != nil {
		return err
	}
	name, up := fmt.Sprintf("%d records", *records), time.Since(started)
	b.row(name+": first answer", "within 1 s", up < time.Second, "%d ms", up.Milliseconds())

	var during []float64
	for complete := false; !complete; time.Sleep(250 * time.Millisecond) {
		_, took, err := b.get(viewer.url)
		if err == nil {
			complete, err = b.allPublished(viewer.url)
		}
		if err != nil {
			return err
		}
		during = append(during, took)
	}
	b.row(name+": all verified", "", true, "%.1f s, %.0f MB", time.Since(started).Seconds(), viewer.memory())
	b.row(name+": index page meanwhile", "under 50 ms", median(during) < 50, "median %.1f ms, worst %.1f ms", median(during), slices.Max(during))
	for _, page := range [][2]string{{"index page", ""}, {"one product's page", "?product=product-1&page=2"}, {"search by commit", "?q=" + commit[:12]}} {
		var times []float64
		for range 100 {
			_, took, err := b.get(viewer.url + page[1])
			if err != nil {
				return err
			}
			times = append(times, took)
		}
		b.row(name+": "+page[0], "under 50 ms", slices.Max(times) < 50, "median %.1f ms, worst of 100 %.1f ms", median(times), slices.Max(times))
	}
	return nil
}

func median(values []float64) float64 { return slices.Sorted(slices.Values(values))[len(values)/2] }
