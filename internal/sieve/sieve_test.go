package sieve

import (
	"math/rand/v2"
	"regexp"
	"slices"
	"strings"
	"testing"
)

func randomText(rng *rand.Rand, alphabet string, n int) string {
	text := make([]byte, n)
	for i := range text {
		text[i] = alphabet[rng.IntN(len(alphabet))]
	}
	return string(text)
}

const alphabet = "abcABCxyz019_- \n\"\x00\xff"

// sample returns words, and a text of them, other bytes and runs. Its length is often near that of a block or a batch.
func sample(rng *rand.Rand) (words []string, text string) {
	for range 1 + rng.IntN(400) {
		words = append(words, randomText(rng, alphabet, 3+rng.IntN(9)))
	}
	length := []int{0, blockSize, 2 * blockSize, batchSize, 3 * batchSize}[rng.IntN(5)] + rng.IntN(20) - 10
	for len(text) < length {
		text += []string{randomText(rng, alphabet, rng.IntN(9)), words[rng.IntN(len(words))], randomText(rng, "aZ9+/_-", 30+rng.IntN(15))}[rng.IntN(3)]
	}
	return words, text[len(text)-max(0, length):]
}

func TestSearchMissesNothing(t *testing.T) {
	rng, run := rand.New(rand.NewPCG(1, 1)), regexp.MustCompile(`[\w+/-]{40,}`)
	for range 150 {
		words, text := sample(rng)
		var got, want [][2]int
		runs := New(words).Search([]byte(text), func(word, at int) {
			if strings.HasPrefix(text[min(at, len(text)):], words[word]) {
				got = append(got, [2]int{at, word})
			}
		}, nil)
		for at := range len(text) {
			for word := range words {
				if strings.HasPrefix(text[at:], words[word]) {
					want = append(want, [2]int{at, word})
				}
			}
		}
		if !slices.Equal(got, want) {
			t.Fatalf("%q in %q: got %v, want %v", words, text, got, want)
		}
		for _, r := range run.FindAllStringIndex(text, -1) {
			if !slices.ContainsFunc(runs, func(r2 Run) bool { return r2.From <= r[0]+1 && r[1]-1 <= r2.To }) {
				t.Fatalf("%q: %v is not among %v", text, r, runs)
			}
		}
	}
}

func TestThisProcessorMarksAsAnyOther(t *testing.T) {
	rng := rand.New(rand.NewPCG(2, 2))
	for range 300 {
		words, text := sample(rng)
		s, carry := New(words), rng.Uint64N(1<<24)
		batch := []byte(text + randomText(rng, alphabet, batchSize))[:blockSize*(1+rng.IntN(batchSize/blockSize))]
		var got, want [batchSize / blockSize]marks
		if mark(&s.table, batch, &got, carry) != markPortably(&s.table, batch, &want, carry) || got != want {
			t.Fatalf("%q in %q: got %x, want %x", words, batch, got, want)
		}
	}
}
