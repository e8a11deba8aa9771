package secrets

import (
	"bytes"
	"crypto/sha256"
	"encoding/hex"
	"regexp"
	"slices"

	"golang.org/x/crypto/cryptobyte"
	"golang.org/x/crypto/cryptobyte/asn1"
)

// Object identifiers as DER spells them.
const (
	pkcs          = "\x2a\x86\x48\x86\xf7\x0d\x01" // 1.2.840.113549.1
	passwordBased = pkcs + "\x05"                  // PKCS #5
	pkcs12Cipher  = pkcs + "\x0c\x01"
	keyBag        = pkcs + "\x0c\x0a\x01\x01"
	shroudedBag   = pkcs + "\x0c\x0a\x01\x02"
	javaKey       = "\x2b\x06\x01\x04\x01\x2a\x02" // 1.3.6.1.4.1.42.2, under which Java's key protectors are
)

// isBinaryKey reports whether a file is a private key in DER, encrypted or not, or a key store that
// holds one. A store of certificates alone is not.
func isBinaryKey(file []byte) bool {
	has := func(text string) bool { return bytes.Contains(file, []byte(text)) }
	switch {
	case hasAt(file, 0, "\xfe\xed\xfe\xed"), hasAt(file, 0, "\xce\xce\xce\xce"): // JKS, JCEKS
		return has(javaKey) || has("SealedObject")
	case hasAt(file, 0, "openssh-key-v1\x00"):
		return true
	case !hasAt(file, 0, "\x30"):
		return false
	case bytes.Contains(file[:min(len(file), 9)], []byte("\x02\x01\x03")): // PKCS #12, which may be BER
		return has(keyBag) || has(shroudedBag)
	}
	var key, part, algorithm cryptobyte.String
	var version int
	if input := cryptobyte.String(file); !input.ReadASN1(&key, asn1.SEQUENCE) {
		return false
	}
	if key.PeekASN1Tag(asn1.SEQUENCE) { // PKCS #8, encrypted
		return key.ReadASN1(&part, asn1.SEQUENCE) && part.ReadASN1(&algorithm, asn1.OBJECT_IDENTIFIER) &&
			(hasAt(algorithm, 0, passwordBased) || hasAt(algorithm, 0, pkcs12Cipher)) && key.PeekASN1Tag(asn1.OCTET_STRING)
	}
	switch {
	case !key.ReadASN1Integer(&version) || version != 0 && version != 1:
		return false
	case key.PeekASN1Tag(asn1.SEQUENCE): // PKCS #8
		return key.ReadASN1(&part, asn1.SEQUENCE) && part.PeekASN1Tag(asn1.OBJECT_IDENTIFIER) && key.PeekASN1Tag(asn1.OCTET_STRING)
	case key.PeekASN1Tag(asn1.OCTET_STRING): // SEC 1
		return version == 1 && key.ReadASN1(&part, asn1.OCTET_STRING) && len(part) >= 20 && len(part) <= 72
	}
	numbers := 0 // RSA has eight and DSA five
	for key.SkipASN1(asn1.INTEGER) {
		numbers++
	}
	return numbers >= 5 && len(file) > 128
}

// allowsKey lets a campaign name a test's key by its SHA-256, as it has no text for `allow` to match.
func (s *Scanner) allowsKey(file []byte) bool {
	sum := sha256.Sum256(file)
	digest := "sha256:" + hex.EncodeToString(sum[:])
	return slices.ContainsFunc(s.options.Allow, func(allow *regexp.Regexp) bool { return len(allow.FindString(digest)) >= 16 })
}
