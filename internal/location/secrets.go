package location

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/url"
	"regexp"
	"slices"
	"strings"

	"tarn/internal/awsapi"
	"tarn/internal/diag"
)

const hidden = "***"

// placeholder matches ${VARIABLE}, ${secret:ID} and ${secret:ID#key}.
var placeholder = regexp.MustCompile(`\$\{([^}]*)\}`)

// fill replaces a definition's placeholders. A value is escaped unless it begins the URL, so it may hold anything.
func (c *Connections) fill(ctx context.Context, definition Definition) (string, error) {
	template, fetched := strings.TrimSpace(definition.URL), map[string]string{}
	var text strings.Builder
	done := 0
	for _, mark := range placeholder.FindAllStringSubmatchIndex(template, -1) {
		value, err := c.lookUp(ctx, template[mark[2]:mark[3]], fetched)
		if err != nil {
			return "", fmt.Errorf("%s: %w", definition.From, err)
		}
		switch {
		case mark[0] == 0:
		case strings.HasPrefix(template, "duckdb:"):
			value = (&url.URL{Path: value}).EscapedPath()
		case strings.Contains(template[mark[1]:], "@"):
			value = strings.ReplaceAll(url.QueryEscape(value), "+", "%20")
		default: // past the password, where it may be a host with its port
			value = strings.NewReplacer("+", "%20", "%3A", ":", "%5B", "[", "%5D", "]").Replace(url.QueryEscape(value))
		}
		text.WriteString(template[done:mark[0]] + value)
		done = mark[1]
	}
	return text.String() + template[done:], nil
}

func (c *Connections) lookUp(ctx context.Context, name string, fetched map[string]string) (_ string, err error) {
	reference, isSecret := strings.CutPrefix(name, "secret:")
	if !isSecret {
		value, ok := c.Variables[name]
		if !ok {
			return "", diag.Usage("the variable %s is not set", diag.Quote(name))
		}
		return value, nil
	}
	id, key, hasKey := strings.Cut(reference, "#")
	if fetched[id] == "" {
		if fetched[id], err = c.fetchSecret(ctx, id, ""); err != nil {
			return "", err
		}
	}
	if !hasKey {
		return fetched[id], nil
	}
	var members map[string]any
	decoder := json.NewDecoder(strings.NewReader(fetched[id]))
	if decoder.UseNumber(); decoder.Decode(&members) != nil || members[key] == nil {
		return "", diag.New("the secret %s is not a JSON object with the key %s", diag.Quote(id), diag.Quote(key))
	}
	return fmt.Sprint(members[key]), nil
}

// Secret reads one from Secrets Manager, in a region if one is given. Redact hides it from then on.
func (c *Connections) Secret(ctx context.Context, id, region string) (string, error) {
	secret, err := c.fetchSecret(ctx, id, region)
	if refusal, ok := errors.AsType[*awsapi.Error](err); ok {
		return "", refusal
	} else if err != nil {
		return "", err
	}
	secrets := []string{secret}
	var members map[string]any
	_ = json.Unmarshal([]byte(secret), &members) // one that is no object has none
	for name, value := range members {
		if secretParameter.MatchString(name) || strings.HasSuffix(strings.ToLower(name), "key") {
			secrets = append(secrets, fmt.Sprint(value))
		}
	}
	c.Hide("secret:"+region+":"+id, secrets)
	return secret, nil
}

// fetchSecret asks each time, so that a process that runs for long follows a rotation.
func (c *Connections) fetchSecret(ctx context.Context, id, region string) (string, error) {
	var secret struct {
		SecretString string
		SecretBinary []byte
	}
	service := awsapi.SecretsManager()
	service.Region = region
	err := awsapi.New(c.Variables, c.MayReach).CallInto(ctx, service.Of(id), "GetSecretValue", awsapi.Object{"SecretId": id}, &secret)
	if _, explained := errors.AsType[*diag.Error](err); err != nil && !explained {
		err = diag.New("cannot read the secret %s: %w", diag.Quote(id), err).Try("check its name, AWS_REGION and the permission secretsmanager:GetSecretValue")
	}
	return secret.SecretString + string(secret.SecretBinary), err
}

var secretParameter = regexp.MustCompile(`(?i)pass|pwd|secret|token|^private_?key$`)

// SecretsOf returns the passwords, keys and tokens in a connection's URL.
func SecretsOf(address *url.URL) (secrets []string) {
	if password, ok := address.User.Password(); ok {
		secrets = append(secrets, password)
	}
	for name, values := range address.Query() {
		if secretParameter.MatchString(name) {
			secrets = append(secrets, values...)
		}
	}
	return secrets
}

// known is the secrets of a connection, or of an entry of Secrets Manager. Those before the last change are kept for the runs that are still using them.
type known struct{ current, previous []string }

// Hide has Redact look for the secrets that a name has now.
func (c *Connections) Hide(name string, secrets []string) {
	slices.Sort(secrets)
	c.mu.Lock()
	defer c.mu.Unlock()
	old := c.known[name]
	if slices.Equal(secrets, old.current) {
		return
	}
	if c.known == nil {
		c.known = map[string]known{}
	}
	c.known[name], c.secrets = known{secrets, old.current}, nil
	for _, k := range c.known {
		for _, secret := range slices.Concat(k.current, k.previous) {
			const shortest = 4 // a shorter one is part of any text, and hiding it there would give it away
			if len(secret) >= shortest {
				c.secrets = append(c.secrets, secret, url.QueryEscape(secret), url.UserPassword("", secret).String()[1:])
			}
		}
	}
	slices.SortFunc(c.secrets, func(a, b string) int { return len(b) - len(a) })
}

// Redact takes the secrets of the opened connections out of a message, should a driver or server have put one there.
func (c *Connections) Redact(text string) string {
	c.mu.Lock()
	defer c.mu.Unlock()
	for _, secret := range c.secrets {
		text = strings.ReplaceAll(text, secret, hidden)
	}
	return text
}

// Unfilled is a definition that is read with its placeholders left as they are.
type Unfilled struct {
	Names []string // of the placeholders, such as PGPASSWORD or secret:ID#key
	Leads bool     // one of them begins the URL, and may be all of it

	address *url.URL // with a number for each; nil if it is no URL
	marks   []string // each number, and its placeholder
}

// Unfilled looks nothing up.
func (d Definition) Unfilled() (u Unfilled) {
	const stand = "7357801234" // reads as a host, a port or any other part
	text := placeholder.ReplaceAllStringFunc(strings.TrimSpace(d.URL), func(mark string) string {
		u.Names, u.marks = append(u.Names, mark[2:len(mark)-1]), append(u.marks, fmt.Sprintf("%s%03d", stand, len(u.marks)), mark)
		return u.marks[len(u.marks)-2]
	})
	var rest string
	if rest, u.Leads = strings.CutPrefix(text, stand+"000"); u.Leads {
		if u.marks[0] = "s" + u.marks[0]; !strings.HasPrefix(rest, "://") {
			u.marks[0] += "://host"
		}
		text = u.marks[0] + rest
	}
	if address, ok := parseURL(text); ok {
		u.address = address
	}
	return u
}

// Address returns nil for what is no URL. Its password, path and options have the placeholders.
func (u Unfilled) Address() *url.URL {
	if u.address == nil {
		return nil
	}
	address, options, restore := *u.address, u.address.Query(), strings.NewReplacer(u.marks...).Replace
	if password, ok := address.User.Password(); ok {
		address.User = url.UserPassword(address.User.Username(), restore(password))
	}
	for _, values := range options {
		for i := range values {
			values[i] = restore(values[i])
		}
	}
	address.Path, address.RawQuery = restore(address.Path), options.Encode()
	return &address
}

// HoldsSecret reports whether the URL spells one out, and not just a placeholder or an ARN for it.
func (u Unfilled) HoldsSecret() bool {
	return slices.ContainsFunc(SecretsOf(u.Address()), func(secret string) bool {
		return secret != placeholder.FindString(secret) && !strings.HasPrefix(secret, "arn:")
	})
}

// Shown spells the definition without its secrets. It fills in no placeholder.
func (d Definition) Shown() string {
	u := d.Unfilled()
	address := u.address
	if address == nil {
		return "(not a URL)"
	}
	if _, ok := address.User.Password(); ok {
		address.User = url.UserPassword(address.User.Username(), hidden)
	}
	parameters := address.Query()
	for name := range parameters {
		if secretParameter.MatchString(name) {
			parameters.Set(name, hidden)
		}
	}
	address.RawQuery, address.Fragment = parameters.Encode(), "" // a stray # would put parameters there
	return strings.NewReplacer(append(u.marks, "%2A", "*", "%2F", "/")...).Replace(address.String())
}
