package synth

import "strings"

// A subject keeps apart the random numbers of different things with one number.
type subject uint64

const (
	ofForum subject = iota + 1
	ofBoard
	ofThread
	ofTitle
	ofPost
	ofText
	ofUser
	ofArticle
	ofShop
	ofClass
	ofSession
	ofCorpus
	ofWord
	ofToken
	ofSignature
)

// random is SplitMix64. Unlike math/rand it costs nothing to seed, which is
// done for every post, and its numbers cannot change with the Go release.
type random uint64

func newRandom(seed uint64, about subject, number int) random {
	r := random(seed)
	r = random(r.next() + uint64(about))
	r = random(r.next() + uint64(number))
	return random(r.next())
}

func (r *random) next() uint64 {
	*r += 0x9e3779b97f4a7c15
	x := uint64(*r)
	x = (x ^ x>>30) * 0xbf58476d1ce4e5b9
	x = (x ^ x>>27) * 0x94d049bb133111eb
	return x ^ x>>31
}

func (r *random) below(n int) int { return int(r.next() % uint64(n)) }

// skewed is like below, but favours small numbers, as activity on forums does.
func (r *random) skewed(n int) int { return r.below(1 + r.below(n)) }

func (r *random) oneIn(n int) bool { return r.below(n) == 0 }

func pick[T any](r *random, among []T) T { return among[r.below(len(among))] }

var (
	brandStarts  = strings.Fields("Al Bel Cor Dan El Fen Gal Hal Is Lor Mar Nor Or Pel Ros Sel Tor Ul Ver Wil")
	brandMiddles = strings.Fields("a e i o u ami ena ido ola ure ati eso ini oba umi ade eli ica ono usa")
	brandEnds    = strings.Fields("n ra lis to mar nta dor ssa lt ver na ric st lo nde gon ria m tec via")
)

// brand invents a product name. There are 8,000, so that posts have rare words
// to search for.
func brand(r *random) string {
	return pick(r, brandStarts) + pick(r, brandMiddles) + pick(r, brandEnds)
}
