package graph

import (
	"slices"
	"strings"

	"tarn/internal/diag"
)

// Needs returns the steps that each step waits for.
func (g Graph) Needs() map[string][]string {
	needs := map[string][]string{}
	for _, step := range g.Steps {
		needs[step.Name] = step.Needs
	}
	return needs
}

func (s Step) needs(other Step) bool { return slices.Contains(s.Needs, other.Name) }

// check refuses steps that could not all start.
func (g Graph) check() error {
	var names []string
	for _, step := range g.Steps {
		if slices.Contains(names, step.Name) {
			return diag.Usage("two steps are named %s", diag.Quote(step.Name)).At(step.At)
		}
		names = append(names, step.Name)
	}
	for _, step := range g.Steps {
		if i := slices.IndexFunc(step.Needs, func(need string) bool { return !slices.Contains(names, need) }); i >= 0 {
			return diag.Usage("%s needs %s, which is no step", diag.Quote(step.Name), diag.Quote(step.Needs[i])).At(step.At).Suggest(step.Needs[i], names)
		}
	}
	placed := slices.Concat(inWaves(g.Steps)...)
	if len(placed) == len(g.Steps) {
		return nil
	}
	return circle(slices.DeleteFunc(slices.Clone(g.Steps), func(step Step) bool {
		return slices.ContainsFunc(placed, func(other Step) bool { return other.Name == step.Name })
	}))
}

// circle follows the needs of steps that can never start, until it comes round.
func circle(stuck []Step) error {
	var path []string
	for step := stuck[0]; ; step = stuck[slices.IndexFunc(stuck, step.needs)] {
		if i := slices.Index(path, step.Name); i >= 0 {
			return diag.Usage("steps wait for each other: %s", strings.Join(append(path[i:], step.Name), " needs ")).At(step.At)
		}
		path = append(path, step.Name)
	}
}

// inWaves puts each step in the first wave that follows all it needs among these. It leaves out those that a circle holds up.
func inWaves(steps []Step) (waves [][]Step) {
	waiting := map[string]bool{}
	for _, step := range steps {
		waiting[step.Name] = true
	}
	for {
		var wave []Step
		for _, step := range steps {
			if waiting[step.Name] && !slices.ContainsFunc(step.Needs, func(need string) bool { return waiting[need] }) {
				wave = append(wave, step)
			}
		}
		if wave == nil {
			return waves
		}
		for _, step := range wave {
			delete(waiting, step.Name)
		}
		waves = append(waves, wave)
	}
}

// deepest is how far groups lie within groups. There each wave is a stage, so that no machine outgrows its graph.
const deepest = 8

// stage is groups of steps, none of which needs a step of another.
type stage [][]Step

// inStages adds waves to a stage for as long as that leaves it several groups. So where needs only
// fork and join, no step waits for another that it does not need; where they cross, some do.
func inStages(steps []Step, depth int) (stages []stage) {
	for _, wave := range inWaves(steps) {
		if last := len(stages) - 1; last >= 0 && depth < deepest {
			if longer := stages[last].with(wave); len(longer) > 1 {
				stages[last] = longer
				continue
			}
		}
		stages = append(stages, stage{}.with(wave))
	}
	return stages
}

// with adds each step to the groups that it needs, which become one.
func (s stage) with(wave []Step) stage {
	for _, step := range wave {
		var others stage
		var own []Step
		for _, group := range s {
			if slices.ContainsFunc(group, step.needs) {
				own = append(own, group...)
			} else {
				others = append(others, group)
			}
		}
		s = slices.Concat(others, stage{append(own, step)})
	}
	return s
}
