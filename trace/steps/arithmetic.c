/* The table of operations. Names and domains are those of SPIR-V and of GLSL.std.450. */
#include "trace/steps/arithmetic.h"

#include <math.h>

int64_t signed_bits(struct scalar integer)
{
    uint64_t sign = type_top_bit(integer.type);
    return (int64_t)((integer.bits ^ sign) - sign);
}

/* ---- Exact results ---- */

#define EXACT(name, expression)                                                                              \
    static double exact_##name(const double *x)                                                              \
    {                                                                                                        \
        return expression;                                                                                   \
    }

EXACT(sum, x[0] + x[1])
EXACT(difference, x[0] - x[1])
EXACT(product, x[0] * x[1])
EXACT(quotient, x[0] / x[1])
EXACT(negation, -x[0])
EXACT(copy, x[0])
EXACT(fma, fma(x[0], x[1], x[2]))
EXACT(abs, fabs(x[0]))
EXACT(floor, floor(x[0]))
EXACT(ceil, ceil(x[0]))
EXACT(trunc, trunc(x[0]))
EXACT(fract, x[0] - floor(x[0]))
EXACT(sin, sin(x[0]))
EXACT(cos, cos(x[0]))
EXACT(tan, tan(x[0]))
EXACT(asin, asin(x[0]))
EXACT(acos, acos(x[0]))
EXACT(atan, atan(x[0]))
EXACT(atan2, atan2(x[0], x[1]))
EXACT(sinh, sinh(x[0]))
EXACT(cosh, cosh(x[0]))
EXACT(tanh, tanh(x[0]))
EXACT(pow, pow(x[0], x[1]))
EXACT(exp, exp(x[0]))
EXACT(exp2, exp2(x[0]))
EXACT(log, log(x[0]))
EXACT(log2, log2(x[0]))
EXACT(sqrt, sqrt(x[0]))
EXACT(inversesqrt, 1 / sqrt(x[0]))
EXACT(min, fmin(x[0], x[1]))
EXACT(max, fmax(x[0], x[1]))
EXACT(mix, x[0] + (x[1] - x[0]) * x[2])

/* ---- Domains ---- */

#define DOMAIN(name, is_outside, why)                                                                        \
    static const char *outside_##name(const struct scalar *x, enum type result)                              \
    {                                                                                                        \
        (void)result;                                                                                        \
        return (is_outside) ? (why) : NULL;                                                                  \
    }

#define REAL(i) scalar_to_double(x[i])

DOMAIN(sqrt, REAL(0) < 0, "its operand is negative")
DOMAIN(log, REAL(0) <= 0, "its operand is not positive")
DOMAIN(asin, fabs(REAL(0)) > 1, "its operand lies outside -1 to 1")
DOMAIN(acosh, REAL(0) < 1, "its operand is below 1")
DOMAIN(atanh, fabs(REAL(0)) >= 1, "its operand does not lie between -1 and 1")
DOMAIN(atan2, REAL(0) == 0 && REAL(1) == 0, "both of its operands are 0")
DOMAIN(min, scalar_is_nan(x[0]) || scalar_is_nan(x[1]), "an operand is a NaN, so either may be chosen")
DOMAIN(clamp, scalar_compare(x[1], x[2]) == ORDER_GREATER, "its bounds are the wrong way round")
DOMAIN(smoothstep, REAL(0) >= REAL(1), "its first edge is not below its second")
DOMAIN(division, REAL(1) == 0, "it divides by 0")
DOMAIN(shift, x[1].bits >= type_infos[x[0].type].bits, "it shifts by the whole width or more")

static const char *outside_pow(const struct scalar *x, enum type result)
{
    (void)result;
    if (REAL(0) < 0)
        return "its base is negative";
    return REAL(0) == 0 && REAL(1) <= 0 ? "its base is 0, and its exponent is not positive" : NULL;
}

static const char *outside_signed_division(const struct scalar *x, enum type result)
{
    if (x[0].bits == type_top_bit(result) && signed_bits(x[1]) == -1)
        return "its quotient overflows";
    return outside_division(x, result);
}

static const char *outside_signed_remainder(const struct scalar *x, enum type result)
{
    if (signed_bits(x[0]) < 0 || signed_bits(x[1]) < 0)
        return "an operand is negative";
    return outside_division(x, result);
}

static const char *outside_integers(double x, double least, int bits)
{
    return trunc(x) >= least && trunc(x) < ldexp(1, bits) ? NULL : "its operand does not fit the integer";
}

static const char *outside_unsigned(const struct scalar *x, enum type result)
{
    return outside_integers(REAL(0), 0, type_infos[result].bits);
}

static const char *outside_signed(const struct scalar *x, enum type result)
{
    int bits = type_infos[result].bits - 1;
    return outside_integers(REAL(0), -ldexp(1, bits), bits);
}

/* ---- The table ---- */

#define APPROXIMATE(name) .exact = exact_##name, .is_approximate = true

static const struct arithmetic rows[] = {
    {"OpFAdd", "+", .family = FAMILY_SUM, .exact = exact_sum},
    {"OpIAdd", "+", .family = FAMILY_SUM},
    {"OpFSub", "-", .exact = exact_difference},
    {"OpISub", .symbol = "-"},
    {"OpFMul", "*", .family = FAMILY_PRODUCT, .is_product = true, .exact = exact_product},
    {"OpIMul", "*", .family = FAMILY_PRODUCT, .is_product = true},
    {"OpVectorTimesScalar", "*", .is_product = true, .exact = exact_product},
    {"OpMatrixTimesScalar", "*", .is_product = true, .exact = exact_product},
    {"OpFDiv", "/", .is_product = true, .exact = exact_quotient},
    {"OpUDiv", "/", .undefined = outside_division},
    {"OpSDiv", "/", .undefined = outside_signed_division},
    {"OpUMod", "%", .undefined = outside_division},
    {"OpSMod", "%", .undefined = outside_signed_remainder},
    {"OpSRem", "%", .undefined = outside_signed_remainder},
    {"OpFMod", "mod", .undefined = outside_division, .is_approximate = true},
    {"OpFRem", "%", .undefined = outside_division, .is_approximate = true},
    {"OpFNegate", "-", .exact = exact_negation},
    {"OpSNegate", .symbol = "-"},
    {"OpFmaKHR", "fma", .family = FAMILY_SUM, .exact = exact_fma},
    {"OpShiftLeftLogical", "<<", .undefined = outside_shift},
    {"OpShiftRightLogical", ">>", .undefined = outside_shift},
    {"OpShiftRightArithmetic", ">>", .undefined = outside_shift},
    {"OpBitwiseAnd", .symbol = "&"},
    {"OpBitwiseOr", .symbol = "|"},
    {"OpBitwiseXor", .symbol = "^"},
    {"OpNot", .symbol = "~"},
    {"OpBitCount", .symbol = "bitCount"},
    {"OpBitReverse", .symbol = "bitfieldReverse"},
    {"OpBitFieldInsert", .symbol = "bitfieldInsert"},
    {"OpBitFieldUExtract", .symbol = "bitfieldExtract"},
    {"OpBitFieldSExtract", .symbol = "bitfieldExtract"},
    {"OpLogicalAnd", "&&", .family = FAMILY_ALL},
    {"OpLogicalOr", "||", .family = FAMILY_ANY},
    {"OpLogicalNot", .symbol = "!"},
    {"OpAll", "all", ON_ALL, .family = FAMILY_ALL},
    {"OpAny", "any", ON_ALL, .family = FAMILY_ANY},
    {"OpIsNan", .symbol = "isnan"},
    {"OpIsInf", .symbol = "isinf"},
    {"OpFConvert", "convert", .exact = exact_copy},
    {"OpUConvert", .symbol = "convert"},
    {"OpSConvert", .symbol = "convert"},
    {"OpConvertUToF", .symbol = "convert"},
    {"OpConvertSToF", .symbol = "convert"},
    {"OpConvertFToU", "convert", .undefined = outside_unsigned},
    {"OpConvertFToS", "convert", .undefined = outside_signed},
    {"OpBitcast", .symbol = "bitcast"},
    {"OpDot", "dot", ON_ALL, .is_product = true, .is_approximate = true},
    {"OpMatrixTimesVector", "*", ON_MATRIX_PRODUCT, .is_approximate = true},
    {"OpVectorTimesMatrix", "*", ON_MATRIX_PRODUCT, .is_approximate = true},
    {"OpMatrixTimesMatrix", "*", ON_MATRIX_PRODUCT, .is_approximate = true},
    {"OpOuterProduct", "outerProduct", ON_OUTER_PRODUCT, .is_product = true},
    {"OpTranspose", "transpose", .dependence = ON_TRANSPOSE},
    {"OpVectorExtractDynamic", "extract", .dependence = ON_INDEXED},
    {"OpVectorInsertDynamic", "insert", .dependence = ON_INSERTED},
    {"OpCooperativeMatrixMulAddKHR", "coopMatMulAdd", .family = FAMILY_SUM, .is_approximate = true},
    {"OpCooperativeMatrixMulAddNV", "coopMatMulAdd", .family = FAMILY_SUM, .is_approximate = true},

    {"fma", "fma", .family = FAMILY_SUM, .exact = exact_fma},
    {"fabs", "abs", .exact = exact_abs},
    {"sabs", .symbol = "abs"},
    {"fsign", .symbol = "sign"},
    {"ssign", .symbol = "sign"},
    {"floor", .exact = exact_floor},
    {"ceil", .exact = exact_ceil},
    {"trunc", .exact = exact_trunc},
    {"fract", .exact = exact_fract},
    {"round", .is_approximate = true},
    {"roundeven", .symbol = "roundEven"},
    {"step", .symbol = "step"},
    {"ldexp", .symbol = "ldexp"},
    {"radians", .is_approximate = true},
    {"degrees", .is_approximate = true},
    {"sin", APPROXIMATE(sin)},
    {"cos", APPROXIMATE(cos)},
    {"tan", APPROXIMATE(tan)},
    {"asin", APPROXIMATE(asin), .undefined = outside_asin},
    {"acos", APPROXIMATE(acos), .undefined = outside_asin},
    {"atan", APPROXIMATE(atan)},
    {"atan2", "atan", APPROXIMATE(atan2), .undefined = outside_atan2},
    {"sinh", APPROXIMATE(sinh)},
    {"cosh", APPROXIMATE(cosh)},
    {"tanh", APPROXIMATE(tanh)},
    {"asinh", .is_approximate = true},
    {"acosh", .is_approximate = true, .undefined = outside_acosh},
    {"atanh", .is_approximate = true, .undefined = outside_atanh},
    {"pow", APPROXIMATE(pow), .undefined = outside_pow},
    {"exp", APPROXIMATE(exp)},
    {"exp2", APPROXIMATE(exp2)},
    {"log", APPROXIMATE(log), .undefined = outside_log},
    {"log2", APPROXIMATE(log2), .undefined = outside_log},
    {"sqrt", .exact = exact_sqrt, .undefined = outside_sqrt},
    {"inversesqrt", .exact = exact_inversesqrt, .undefined = outside_log},
    {"fmin", "min", .family = FAMILY_MINIMUM, .exact = exact_min, .undefined = outside_min},
    {"nmin", "min", .family = FAMILY_MINIMUM, .exact = exact_min},
    {"umin", "min", .family = FAMILY_MINIMUM},
    {"smin", "min", .family = FAMILY_MINIMUM},
    {"fmax", "max", .family = FAMILY_MAXIMUM, .exact = exact_max, .undefined = outside_min},
    {"nmax", "max", .family = FAMILY_MAXIMUM, .exact = exact_max},
    {"umax", "max", .family = FAMILY_MAXIMUM},
    {"smax", "max", .family = FAMILY_MAXIMUM},
    {"fclamp", "clamp", .undefined = outside_clamp},
    {"nclamp", "clamp", .undefined = outside_clamp},
    {"uclamp", "clamp", .undefined = outside_clamp},
    {"sclamp", "clamp", .undefined = outside_clamp},
    {"fmix", "mix", APPROXIMATE(mix)},
    {"smoothstep", .is_approximate = true, .undefined = outside_smoothstep},
    {"length", .dependence = ON_ALL, .is_approximate = true},
    {"distance", .dependence = ON_ALL, .is_approximate = true},
    {"normalize", .dependence = ON_ALL, .is_approximate = true},
    {"cross", .dependence = ON_ALL, .is_approximate = true},
    {"reflect", .dependence = ON_ALL, .is_approximate = true},
    {"refract", .dependence = ON_ALL, .is_approximate = true},
    {"determinant", .dependence = ON_ALL, .is_approximate = true},
    {"matrixinverse", "inverse", ON_ALL, .is_approximate = true},

    {"OpAtomicIAdd", .family = FAMILY_SUM},
    {"OpAtomicFAddEXT", .family = FAMILY_SUM},
    {"OpAtomicUMax", .family = FAMILY_MAXIMUM},
    {"OpAtomicSMax", .family = FAMILY_MAXIMUM},
    {"OpAtomicUMin", .family = FAMILY_MINIMUM},
    {"OpAtomicSMin", .family = FAMILY_MINIMUM},
    {"OpGroupNonUniformFAdd", "subgroupAdd", .family = FAMILY_SUM, .is_approximate = true},
    {"OpGroupNonUniformIAdd", "subgroupAdd", .family = FAMILY_SUM},
    {"OpGroupNonUniformFMul", "subgroupMul", .family = FAMILY_PRODUCT, .is_approximate = true},
    {"OpGroupNonUniformIMul", "subgroupMul", .family = FAMILY_PRODUCT},
    {"OpGroupNonUniformFMax", "subgroupMax", .family = FAMILY_MAXIMUM},
    {"OpGroupNonUniformUMax", "subgroupMax", .family = FAMILY_MAXIMUM},
    {"OpGroupNonUniformSMax", "subgroupMax", .family = FAMILY_MAXIMUM},
    {"OpGroupNonUniformFMin", "subgroupMin", .family = FAMILY_MINIMUM},
    {"OpGroupNonUniformUMin", "subgroupMin", .family = FAMILY_MINIMUM},
    {"OpGroupNonUniformSMin", "subgroupMin", .family = FAMILY_MINIMUM},
    {"OpGroupNonUniformAll", "subgroupAll", .family = FAMILY_ALL},
    {"OpGroupNonUniformAny", "subgroupAny", .family = FAMILY_ANY},
};

/* Each comparison has a form for every kind of operand. They go by how their names end, the longest first. */
static const struct arithmetic comparisons[] = {
    {"GreaterThanEqual", .symbol = ">="}, {"LessThanEqual", .symbol = "<="}, {"GreaterThan", .symbol = ">"},
    {"LessThan", .symbol = "<"},          {"NotEqual", .symbol = "!="},      {"Equal", .symbol = "=="},
};

const struct arithmetic *find_arithmetic(const char *op)
{
    static const struct arithmetic unknown = {"", .dependence = ON_ALL};
    for (size_t i = 0; i < COUNT_OF(rows); i++)
        if (strcmp(rows[i].op, op) == 0)
            return &rows[i];
    for (size_t i = 0; i < COUNT_OF(comparisons); i++)
        if (ends_with(op, comparisons[i].op) && !starts_with(op, "OpGroup"))
            return &comparisons[i];
    return &unknown;
}

/* ---- Atomics ---- */

static struct scalar extreme(const char *name, struct scalar a, struct scalar b)
{
    bool is_less = scalar_compare(a, b) == ORDER_LESS;
    if (*name == 'S')
        is_less = signed_bits(a) < signed_bits(b);
    else if (*name == 'U')
        is_less = a.bits < b.bits;
    return is_less == starts_with(name + 1, "Min") ? a : b;
}

struct scalar atomic_outcome(const char *op, struct scalar old, struct scalar value, struct scalar compared)
{
    bool counts = ends_with(op, "crement");
    if (!starts_with(op, "OpAtomic") || old.type == TYPE_NONE || (value.type == TYPE_NONE && !counts))
        return (struct scalar){0};

    const char *name = op + strlen("OpAtomic");
    if (strstr(name, "Min") || strstr(name, "Max"))
        return extreme(name, old, value);
    if (starts_with(name, "FAdd") && type_is_float(old.type))
        return scalar_round(scalar_to_double(old) + scalar_to_double(value), old.type);

    const struct {
        const char *name;
        uint64_t bits;
    } outcomes[] = {
        {"Exchange", value.bits},
        {"CompareExchange", old.bits == compared.bits ? value.bits : old.bits},
        {"IIncrement", old.bits + 1},
        {"IDecrement", old.bits - 1},
        {"IAdd", old.bits + value.bits},
        {"ISub", old.bits - value.bits},
        {"And", old.bits & value.bits},
        {"Or", old.bits | value.bits},
        {"Xor", old.bits ^ value.bits},
    };
    for (size_t i = 0; i < COUNT_OF(outcomes); i++)
        if (starts_with(name, outcomes[i].name))
            return (struct scalar){outcomes[i].bits & type_mask(old.type), old.type};
    return (struct scalar){0};
}
