// Package pseudonym takes user names, and what else points to a user, out of
// the rows of the tables. It leaves what people wrote, names in it included.
//
// A name becomes a keyed hash of the site and the name, so that one user's
// posts stay together while nobody without the key can test a guess. Ids are
// keyed too, since some are hashed from a name. Where a value cannot be shown
// to be free of names, as with the links on a page, it is dropped.
package pseudonym

import (
	"bytes"
	"crypto/hmac"
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"io"
	"os"
	"strings"

	"golang.org/x/text/unicode/norm"
)

const (
	// minKeyBytes keeps out words, which could be guessed from one known post.
	minKeyBytes = 16
	// maxKeyBytes catches a wrong file, or a device that never ends.
	maxKeyBytes = 64 << 10
	// nameBytes makes it unlikely that two users of even the largest site collide.
	nameBytes = 8
	idBytes   = 12

	howToMakeAKey = "make one with: openssl rand -hex 32 > KEYFILE"
)

// A Key makes pseudonyms. It is safe for concurrent use.
type Key struct{ secret []byte }

// ReadKey reads a key file. A byte order mark and white space around the key
// do not count, so that saving the file in another editor changes no pseudonym.
func ReadKey(path string) (*Key, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, fmt.Errorf("%w; %s", err, howToMakeAKey)
	}
	defer file.Close()
	secret, err := io.ReadAll(io.LimitReader(file, maxKeyBytes+1))
	if err != nil {
		return nil, err
	}
	if len(secret) > maxKeyBytes {
		return nil, fmt.Errorf("%s is too large to be a key; %s", path, howToMakeAKey)
	}
	// A key may be any bytes, so it is never decoded: that would change its pseudonyms.
	secret = bytes.Trim(bytes.TrimPrefix(secret, []byte("\ufeff")), " \t\r\n")
	if len(secret) < minKeyBytes {
		return nil, fmt.Errorf("%s: a key needs at least %d bytes, and this has %d; %s", path, minKeyBytes, len(secret), howToMakeAKey)
	}
	return &Key{secret}, nil
}

// Fingerprint tells keys apart, and reveals nothing of them.
func (k *Key) Fingerprint() string { return k.hash(nameBytes, "fingerprint") }

// Name returns the pseudonym of a user of a site, or "" for no name. Names
// that differ only in case, spacing or Unicode form are one user, as in forums.
//
// Pseudonyms are a promise to users: nothing that goes into them may change.
func (k *Key) Name(site, name string) string {
	name = strings.Join(strings.Fields(strings.ToLower(norm.NFC.String(name))), " ")
	if name == "" {
		return ""
	}
	return "u" + k.hash(nameBytes, "name", site, name)
}

func (k *Key) id(id string) string {
	if id == "" {
		return ""
	}
	return k.hash(idBytes, "id", id)
}

func (k *Key) hash(size int, parts ...string) string {
	mac := hmac.New(sha256.New, k.secret)
	mac.Write([]byte(strings.Join(parts, "\x00")))
	return hex.EncodeToString(mac.Sum(nil)[:size])
}
