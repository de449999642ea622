// Package unresolved marks the values of a template that only a deployed stack would know.
//
// A mark is plain text. It is joined, formatted and passed from state to state like the value
// that it stands for, so a machine runs until a call needs that value.
package unresolved

import (
	"regexp"
	"strings"
	"sync"

	"tarn/internal/diag"
	"tarn/internal/workflow"
)

const opening = "((unresolved_"

// The marks that AWS itself can fill in. They have no colon, so an ARN keeps its parts.
const (
	Region  = opening + "region))"
	Account = opening + "account))"
)

// Parameter marks one that has no value.
func Parameter(name string) string { return mark("parameter", name) }

// Import marks an export of another stack.
func Import(name string) string { return mark("import", name) }

// Resource marks the name of a resource, given as its logical ID, or an attribute, given as ID.Attribute.
func Resource(name string) string { return mark("resource", name) }

// mark keeps the mark within a name, since that is what must be given first.
func mark(kind, name string) string {
	if In(name) {
		return From(name)
	}
	return opening + kind + "=" + name + "))"
}

// From marks a value that would follow from text with a mark. Unlike the region or the account itself, no call can fill it in.
func From(text string) string {
	return Opaque(strings.NewReplacer(Region, opening+"parameter=AWS::Region))", Account, opening+"parameter=AWS::AccountId))").Replace(text))
}

var pattern = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(regexp.QuoteMeta(opening) + `(\w+)(?:=(.*?))?\)\)`)
})

// In reports whether text has a mark.
func In(text string) bool { return strings.Contains(text, opening) }

// HasResource reports whether text has the mark of a resource.
func HasResource(text string) bool { return strings.Contains(text, opening+"resource=") }

// Fill puts values in place of the marks that they are for.
func Fill(text string, values map[string]string) string {
	if len(values) == 0 || !In(text) {
		return text
	}
	return pattern().ReplaceAllStringFunc(text, func(mark string) string {
		if value, ok := values[mark]; ok {
			return value
		}
		return mark
	})
}

// Opaque returns the first mark in text that is not for the region or the account, or "".
func Opaque(text string) string {
	return pattern().FindString(strings.NewReplacer(Region, "", Account, "").Replace(text))
}

// Check returns nil if text has no mark, and otherwise says what to give for each.
func Check(text string) error {
	if !In(text) {
		return nil
	}
	var names, flags []string
	seen := map[string]bool{}
	for _, match := range pattern().FindAllStringSubmatch(text, -1) {
		kind, name, flag := match[1], match[2], "--import"
		switch match[0] {
		case Region:
			kind, name = "parameter", "AWS::Region"
		case Account:
			kind, name = "parameter", "AWS::AccountId"
		}
		if kind == "parameter" {
			flag = "--param"
		}
		if !seen[match[0]] {
			names, flags = append(names, "the "+kind+" "+name), append(flags, flag+" "+name+"=VALUE")
		}
		seen[match[0]] = true
	}
	if names == nil {
		return nil
	}
	missing := diag.Usage("the template has no value for %s", strings.Join(names, ", ")).Try("give %s", strings.Join(flags, " "))
	missing.Cause = workflow.ErrFinal
	return missing
}
