/* The tables of floating-point operations that the NaN watch follows. Those that can only pass a NaN on, such
 * as negation, min and floor, are left out. */
#include "gpu/spirv/values/float_operations.h"

#include "gpu/spirv/core/recent.h"

#include <spirv/unified1/GLSL.std.450.h>

struct operation_row {
    uint32_t code;
    struct float_operation operation;
};

/* By opcode. */
static const struct operation_row core_rows[] = {
    {SpvOpFAdd, {"add", "%s + %s", BY_COMPONENT}},
    {SpvOpFSub, {"sub", "%s - %s", BY_COMPONENT}},
    {SpvOpFMul, {"mul", "%s * %s", BY_COMPONENT}},
    {SpvOpVectorTimesScalar, {"mul", "%s * %s", BY_COMPONENT}},
    {SpvOpMatrixTimesScalar, {"mul", "%s * %s", BY_COMPONENT}},
    {SpvOpFDiv, {"div", "%s / %s", BY_COMPONENT}},
    {SpvOpFRem, {"rem", "rem(%s, %s)", BY_COMPONENT}},
    {SpvOpFMod, {"mod", "mod(%s, %s)", BY_COMPONENT}},
    {SpvOpFConvert, {"convert", "%s to a narrower type", BY_COMPONENT}},
    {SpvOpQuantizeToF16, {"convert", "%s to a narrower type", BY_COMPONENT}},
    {SpvOpConvertSToF, {"convert", "an integer to a narrow float", BY_COMPONENT}},
    {SpvOpConvertUToF, {"convert", "an integer to a narrow float", BY_COMPONENT}},
    {SpvOpDot, {"dot", "dot of vectors that reach %s and %s", ACROSS_COMPONENTS}},
    {SpvOpVectorTimesMatrix, {"matmul", "product of operands that reach %s and %s", ACROSS_COMPONENTS}},
    {SpvOpMatrixTimesVector, {"matmul", "product of operands that reach %s and %s", ACROSS_COMPONENTS}},
    {SpvOpMatrixTimesMatrix, {"matmul", "product of operands that reach %s and %s", ACROSS_COMPONENTS}},
    {SpvOpOuterProduct, {"matmul", "product of operands that reach %s and %s", ACROSS_COMPONENTS}},
    {OP_FMA, {"fma", "fma(%s, %s, %s)", BY_COMPONENT}},
    {OP_COOPERATIVE_MATRIX_MUL_ADD,
     {"matmul", "multiply-add of matrices whose magnitudes reach %s, %s and %s", ACROSS_COMPONENTS}},
    {SpvOpCooperativeMatrixMulAddNV,
     {"matmul", "multiply-add of matrices whose magnitudes reach %s, %s and %s", ACROSS_COMPONENTS}},
    {SpvOpGroupNonUniformFAdd, {"subgroupAdd", "sum over lanes whose magnitudes reach %s", BY_COMPONENT}},
    {SpvOpGroupNonUniformFMul, {"subgroupMul", "product over lanes whose magnitudes reach %s", BY_COMPONENT}},
};

/* By the number of an instruction of GLSL.std.450. */
static const struct operation_row glsl_rows[] = {
    {GLSLstd450Fract, {"fract", "fract(%s)", BY_COMPONENT}},
    {GLSLstd450Degrees, {"degrees", "degrees(%s)", BY_COMPONENT}},
    {GLSLstd450Sin, {"sin", "sin(%s)", BY_COMPONENT}},
    {GLSLstd450Cos, {"cos", "cos(%s)", BY_COMPONENT}},
    {GLSLstd450Tan, {"tan", "tan(%s)", BY_COMPONENT}},
    {GLSLstd450Asin, {"asin", "asin(%s)", BY_COMPONENT}},
    {GLSLstd450Acos, {"acos", "acos(%s)", BY_COMPONENT}},
    {GLSLstd450Atan2, {"atan", "atan(%s, %s)", BY_COMPONENT}},
    {GLSLstd450Sinh, {"sinh", "sinh(%s)", BY_COMPONENT}},
    {GLSLstd450Cosh, {"cosh", "cosh(%s)", BY_COMPONENT}},
    {GLSLstd450Tanh, {"tanh", "tanh(%s)", BY_COMPONENT}},
    {GLSLstd450Asinh, {"asinh", "asinh(%s)", BY_COMPONENT}},
    {GLSLstd450Acosh, {"acosh", "acosh(%s)", BY_COMPONENT}},
    {GLSLstd450Atanh, {"atanh", "atanh(%s)", BY_COMPONENT}},
    {GLSLstd450Pow, {"pow", "pow(%s, %s)", BY_COMPONENT}},
    {GLSLstd450Exp, {"exp", "exp(%s)", BY_COMPONENT}},
    {GLSLstd450Exp2, {"exp2", "exp2(%s)", BY_COMPONENT}},
    {GLSLstd450Log, {"log", "log(%s)", BY_COMPONENT}},
    {GLSLstd450Log2, {"log2", "log2(%s)", BY_COMPONENT}},
    {GLSLstd450Sqrt, {"sqrt", "sqrt(%s)", BY_COMPONENT}},
    {GLSLstd450InverseSqrt, {"inversesqrt", "inversesqrt(%s)", BY_COMPONENT}},
    {GLSLstd450Ldexp, {"ldexp", "ldexp(%s, ...)", BY_COMPONENT}},
    {GLSLstd450Fma, {"fma", "fma(%s, %s, %s)", BY_COMPONENT}},
    {GLSLstd450FMix, {"mix", "mix(%s, %s, %s)", BY_COMPONENT}},
    {GLSLstd450SmoothStep, {"smoothstep", "smoothstep(%s, %s, %s)", BY_COMPONENT}},
    {GLSLstd450Length, {"length", "length of a vector that reaches %s", ACROSS_COMPONENTS}},
    {GLSLstd450Distance, {"distance", "distance of points that reach %s and %s", ACROSS_COMPONENTS}},
    {GLSLstd450Normalize, {"normalize", "normalize of a vector that reaches %s", ACROSS_COMPONENTS}},
    {GLSLstd450Cross, {"cross", "cross of vectors that reach %s and %s", ACROSS_COMPONENTS}},
    {GLSLstd450Reflect, {"reflect", "reflect of vectors that reach %s and %s", ACROSS_COMPONENTS}},
    {GLSLstd450Refract, {"refract", "refract of operands that reach %s, %s and %s", ACROSS_COMPONENTS}},
    {GLSLstd450Determinant, {"determinant", "determinant of a matrix that reaches %s", ACROSS_COMPONENTS}},
    {GLSLstd450MatrixInverse, {"inverse", "inverse of a matrix that reaches %s", ACROSS_COMPONENTS}},
};

static const struct float_operation *find_in(const struct operation_row *rows, size_t count, uint32_t code)
{
    for (size_t i = 0; i < count; i++)
        if (rows[i].code == code)
            return &rows[i].operation;
    return NULL;
}

const struct float_operation *find_core_operation(SpvOp op)
{
    return find_in(core_rows, COUNT_OF(core_rows), op);
}

const struct float_operation *operation_of(const struct rewriter *rewriter, const uint32_t *instruction)
{
    uint32_t extended = glsl_instruction(rewriter, instruction);
    return extended ? find_in(glsl_rows, COUNT_OF(glsl_rows), extended)
                    : find_core_operation(opcode(instruction));
}

const char *cooperative_format(const struct float_operation *operation)
{
    if (count_conversions(operation->format) == 2)
        return "the operation on matrices whose magnitudes reach %s and %s";
    return count_conversions(operation->format) ? "conversion of a matrix whose magnitudes reach %s"
                                                : operation->format;
}
