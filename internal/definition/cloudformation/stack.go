package cloudformation

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"tarn/internal/awsconfig"
	"tarn/internal/diag"
	"tarn/internal/task/aws/unresolved"
	"tarn/internal/workflow/tree"
)

// stack is a template with a name and values for its parameters.
type stack struct {
	template
	project *project
	name    string
	known   map[string]any // what has been worked out, or is being
}

type (
	pending struct{}
	noValue struct{} // AWS::NoValue, which removes the member or item that has it
)

func (s *stack) problem(at tree.Position, format string, args ...any) *diag.Error {
	return diag.Usage(format, args...).At(at.In(s.path))
}

// remember works a value out once, and refuses one that depends on itself.
func (s *stack) remember(what string, at tree.Position, work func() (any, error)) (any, error) {
	if value, ok := s.known[what]; ok {
		if _, circular := value.(pending); circular {
			return nil, s.problem(at, "%s depends on itself", what)
		}
		return value, nil
	}
	s.known[what] = pending{}
	value, err := work()
	if s.known[what] = value; err != nil {
		delete(s.known, what)
	}
	return value, err
}

func pseudoParameters() []string {
	return []string{"AWS::AccountId", "AWS::Region", "AWS::Partition", "AWS::URLSuffix", "AWS::StackName", "AWS::StackId", "AWS::NotificationARNs"}
}

func (s *stack) pseudo(name string) string {
	if given, ok := s.project.options.Params[name]; ok && name != "AWS::StackName" {
		return given
	}
	switch name {
	case "AWS::StackName":
		return s.name
	case "AWS::AccountId":
		return unresolved.Account
	case "AWS::Region":
		return cmp.Or(s.project.options.Region, unresolved.Region)
	case "AWS::Partition":
		return awsconfig.Partition(s.pseudo("AWS::Region"))
	case "AWS::URLSuffix":
		return awsconfig.Domain(s.pseudo("AWS::Region"))
	}
	return unresolved.Parameter(name)
}

func (s *stack) ref(name string, at tree.Position) (any, error) {
	switch {
	case name == "AWS::NoValue":
		return noValue{}, nil
	case slices.Contains(pseudoParameters(), name):
		return s.pseudo(name), nil
	case s.section("Parameters").Find(name) != nil:
		return s.remember("the parameter "+name, at, func() (any, error) { return s.parameter(*s.section("Parameters").Find(name)) })
	}
	return s.attribute(name, "", at)
}

func isSecret(parameter *tree.Object) bool {
	return strings.EqualFold(textAt(parameter, "NoEcho"), "true")
}

func (s *stack) parameter(m tree.Member) (any, error) {
	declaration, kind, mark := objectAt(m.Value), textAt(m.Value, "Type"), unresolved.Parameter(m.Key)
	text, given := s.project.options.Params[m.Key]
	// The default of an SSM parameter is only its key, and a resumed run has forgotten whether a secret was given.
	forgotten := s.project.options.Resumed && isSecret(declaration)
	if !given && !strings.HasPrefix(kind, "AWS::SSM::Parameter::Value") && !forgotten {
		text, given = scalar(valueAt(declaration, "Default"))
	}
	if !given {
		if s == s.project.main {
			s.project.notes = append(s.project.notes, "the parameter "+m.Key+" has no value, so a task that needs it will fail; give --param "+m.Key+"=VALUE")
		}
		return mark, nil
	}
	texts, isList := []string{text}, strings.Contains(kind, "List")
	if isList {
		texts = strings.Split(text, ",")
	}
	items := make([]any, len(texts))
	for i, item := range texts {
		if isList {
			item = strings.TrimSpace(item)
		}
		if rule := brokenRule(declaration, item); rule != "" {
			return nil, s.problem(m.At, "the parameter %s must %s", m.Key, rule).Try("%s", textAt(declaration, "ConstraintDescription"))
		}
		items[i] = item
	}
	switch {
	case isList:
		return items, nil
	case isSecret(declaration):
		s.project.secrets[mark] = text
		return mark, nil
	}
	return text, nil
}

// brokenRule returns what a parameter's value must be, if it is not. The value itself may be a secret.
func brokenRule(declaration *tree.Object, text string) string {
	var allowed []string
	for _, value := range tree.Children(valueAt(declaration, "AllowedValues")) {
		allowed = append(allowed, textAt(value))
	}
	if allowed != nil && !slices.Contains(allowed, text) {
		return "be one of " + diag.List(allowed)
	}
	if pattern := textAt(declaration, "AllowedPattern"); pattern != "" {
		// A pattern that only Java can read is left to the deployment.
		if matches, err := regexp.MatchString("^(?:"+pattern+")$", text); err == nil && !matches {
			return "match " + pattern
		}
	}
	size, unit, rules := tree.Int(len([]rune(text))), " characters long", "Length"
	if strings.Contains(textAt(declaration, "Type"), "Number") {
		size, unit, rules = tree.Number(text), "", "Value"
		if _, ok := size.Rat(); !ok {
			return "be a number"
		}
	}
	if least := textAt(declaration, "Min"+rules); least != "" && size.Compare(tree.Number(least)) < 0 {
		return "be at least " + least + unit
	}
	if most := textAt(declaration, "Max"+rules); most != "" && size.Compare(tree.Number(most)) > 0 {
		return "be at most " + most + unit
	}
	return ""
}
