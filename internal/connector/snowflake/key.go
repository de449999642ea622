package snowflake

import (
	"crypto/rsa"
	"crypto/x509"
	"encoding/base64"
	"errors"
	"io/fs"
	"os"
	"regexp"
	"strings"

	"github.com/youmark/pkcs8"

	"tarn/internal/diag"
	"tarn/internal/store/local"
)

// keyReader gets a private key from a parameter's value. Its errors show nothing of the key.
type keyReader func(value, passphrase string) (*rsa.PrivateKey, error)

func readKey(path, passphrase string) (*rsa.PrivateKey, error) {
	path = local.ExpandHome(path)
	content, err := os.ReadFile(path)
	if failure, ok := errors.AsType[*fs.PathError](err); ok {
		const longerThanAPath = 512
		if len(path) > longerThanAPath {
			return nil, diag.Usage("private_key_file is not the name of a file").Try("give the key itself as private_key")
		}
		return nil, diag.New("cannot read the private key: %w", failure.Err).In(path).Try("correct private_key_file")
	}
	return parseKey(string(content), passphrase)
}

// parseKey takes PEM, or its base64 alone. Variables and secrets often hold it with its line ends escaped or gone.
func parseKey(text, passphrase string) (*rsa.PrivateKey, error) {
	body := regexp.MustCompile(`-----[A-Z ]+-----|\\[nr]|[\s\x{feff}]`).ReplaceAllString(text, "")
	der, err := base64.StdEncoding.DecodeString(body)
	if err == nil {
		if key, err := x509.ParsePKCS1PrivateKey(der); err == nil {
			return key, nil
		}
		if key, err := pkcs8.ParsePKCS8PrivateKeyRSA(der); err == nil {
			return key, nil
		}
		if passphrase != "" {
			if key, err := pkcs8.ParsePKCS8PrivateKeyRSA(der, []byte(passphrase)); err == nil {
				return key, nil
			}
			return nil, diag.New("the passphrase does not open the private key").
				Try("correct private_key_passphrase; the key must be RSA, encrypted as by openssl pkcs8 -topk8 -v2")
		}
	}
	if strings.Contains(text, "BEGIN ENCRYPTED") {
		return nil, diag.Usage("the private key is encrypted").Try("add private_key_passphrase=${VARIABLE} to the connection")
	}
	return nil, diag.Usage("the private key is not an RSA key in PEM form").Try("give the rsa_key.p8 whose public key the user has")
}
