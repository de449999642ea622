package hive

import (
	"slices"
	"sync"

	"tarn/internal/sql/expr"
	"tarn/internal/sql/shared"
)

var functions = sync.OnceValue(func() *expr.Table {
	return expr.NewTable([]expr.Group{
		{Topic: "Operators", Funcs: slices.Concat(shared.Logic(), comparisonFuncs(), arithmeticFuncs())},
		{Topic: "Conditions and conversions", Funcs: slices.Concat(conditionalFuncs(), conversionFuncs())},
		{Topic: "Mathematics", Funcs: slices.Concat(shared.Math(), mathFuncs(), roundingFuncs(), randomFuncs())},
		{Topic: "Bits", Funcs: bitFuncs()},
		{Topic: "Strings", Funcs: slices.Concat(stringFuncs(), substringFuncs(), searchFuncs(), wordFuncs())},
		{Topic: "Regular expressions", Funcs: regexFuncs()},
		{Topic: "Formatting", Funcs: formatFuncs()},
		{Topic: "JSON", Funcs: jsonFuncs()},
		{Topic: "URLs", Funcs: urlFuncs()},
		{Topic: "Hashes and encodings", Funcs: slices.Concat(hashFuncs(), encodingFuncs(), cipherFuncs())},
		{Topic: "Dates and times", Funcs: slices.Concat(
			currentTimeFuncs(), timeFieldFuncs(), calendarFuncs(), epochFuncs(), timeMakingFuncs(), timeTextFuncs(), zoneFuncs(),
			withoutCoercion(timeSequenceFuncs()))},
		{Topic: "Intervals", Funcs: slices.Concat(withoutCoercion(tryingOperators(slices.Concat(timeOperators(), intervalOperators()))), intervalMakingFuncs())},
		{Topic: "Arrays, maps and structs", Funcs: slices.Concat(constructorFuncs(), arrayFuncs(), mapFuncs())},
		{Topic: "Higher-order functions", Funcs: lambdaFuncs()},
		{Topic: "Generators", Funcs: generatorFuncs()},
		{Topic: "Aggregates", Funcs: withBoundedMoments(slices.Concat(aggregateFuncs(), statisticFuncs()))},
		{Topic: "Window functions", Funcs: windowFuncs()},
	}...)
})
