package athena

import (
	"slices"
	"sync"

	"tarn/internal/sql/expr"
	"tarn/internal/sql/shared"
)

var functions = sync.OnceValue(func() *expr.Table {
	return expr.NewTable([]expr.Group{
		{Topic: "Operators", Funcs: slices.Concat(shared.Logic(), comparisonFuncs(), arithmeticFuncs())},
		{Topic: "Conditions", Funcs: conditionalFuncs()},
		{Topic: "Mathematics", Funcs: slices.Concat(shared.Math(), mathFuncs(), roundingFuncs(), statisticsFuncs())},
		{Topic: "Bits", Funcs: bitFuncs()},
		{Topic: "Strings", Funcs: slices.Concat(stringFuncs(), substringFuncs(), searchFuncs(), splitFuncs())},
		{Topic: "Regular expressions", Funcs: regexFuncs()},
		{Topic: "Formatting", Funcs: formatFuncs()},
		{Topic: "JSON", Funcs: jsonFuncs()},
		{Topic: "URLs", Funcs: urlFuncs()},
		{Topic: "Hashes and encodings", Funcs: slices.Concat(hashFuncs(), encodingFuncs())},
		{Topic: "Dates and times", Funcs: slices.Concat(
			currentTimeFuncs(), timeFieldFuncs(), calendarFuncs(), epochFuncs(), timeTextFuncs(), zoneFuncs(), timeSequenceFuncs())},
		{Topic: "Intervals", Funcs: slices.Concat(timeOperators(), intervalFuncs())},
		{Topic: "Arrays, maps and rows", Funcs: slices.Concat(constructorFuncs(), arrayFuncs(), mapFuncs())},
		{Topic: "Higher-order functions", Funcs: lambdaFuncs()},
		{Topic: "Aggregates", Funcs: slices.Concat(aggregateFuncs(), statisticFuncs())},
		{Topic: "Window functions", Funcs: windowFuncs()},
	}...)
})
