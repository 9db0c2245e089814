/* The race watch on ways of reaching memory that GLSL does not have. Each kernel has 8 threads, and each
 * thread touches element `%index` of binding 0. */
#include "tests/support/kernel.h"

SUITE(pointer_races);

struct parts {
    const char *capabilities, *globals, *code, *functions;
};

static const char frame[] =
    "OpCapability Shader\n%s\nOpMemoryModel Logical GLSL450\n"
    "OpEntryPoint GLCompute %%main \"main\" %%buffer %%local\nOpExecutionMode %%main LocalSize 8 1 1\n"
    "OpDecorate %%array ArrayStride 4\nOpDecorate %%block Block\nOpMemberDecorate %%block 0 Offset 0\n"
    "OpDecorate %%buffer DescriptorSet 0\nOpDecorate %%buffer Binding 0\nOpDecorate %%local BuiltIn "
    "LocalInvocationIndex\n"
    "%%void = OpTypeVoid\n%%procedure = OpTypeFunction %%void\n%%uint = OpTypeInt 32 0\n"
    "%%zero = OpConstant %%uint 0\n%%fifteen = OpConstant %%uint 15\n%%operand = OpConstant %%uint %u\n"
    "%%input = OpTypePointer Input %%uint\n%%local = OpVariable %%input Input\n"
    "%%array = OpTypeRuntimeArray %%uint\n%%block = OpTypeStruct %%array\n%s\n"
    "%%main = OpFunction %%void None %%procedure\n%%start = OpLabel\n%%thread = OpLoad %%uint %%local\n"
    "%%index = %s %%uint %%thread %%operand\n%s\nOpReturn\nOpFunctionEnd\n%s";

#define TYPED_BUFFER                                                                                         \
    "%pointer = OpTypePointer StorageBuffer %uint\n%whole = OpTypePointer StorageBuffer %block\n"            \
    "%buffer = OpVariable %whole StorageBuffer\n"

/* The buffer has 16 elements. */
static cJSON *watch(int status, struct parts parts, const char *operation, unsigned operand)
{
    require_device();
    save_text("k.spvasm", format(frame, parts.capabilities, operand, parts.globals, operation, parts.code,
                                 parts.functions));
    struct result assembler = shell("spirv-as --target-env vulkan1.3 k.spvasm -o k.spv");
    if (strstr(assembler.err, "Invalid capability"))
        cr_skip_test("%s", assembler.err);
    cr_assert(assembler.status == 0, "%s", assembler.err);
    succeed("gputrace run k.spv --groups 1 --buffer 0=zeros:64 --watch-races -o t.bin");
    return report(status, "gputrace check t.bin --strict --json");
}

static void expect_races_and_bounds(struct parts parts)
{
    expect_members(watch(0, parts, "OpUDiv", 1), "findings=[]");
    expect_members(watch(1, parts, "OpUDiv", 2), "findings.0.kind=race; findings.0.count=4");
    expect_members(watch(1, parts, "OpIMul", 4), "findings.0.kind=bounds; findings.0.thread=4");
}

Test(pointer_races, through_a_pointer_parameter)
{
    expect_races_and_bounds((struct parts){
        "OpCapability VariablePointersStorageBuffer",
        TYPED_BUFFER "%takes = OpTypeFunction %void %pointer %uint",
        "%at = OpAccessChain %pointer %buffer %zero %index\n%call = OpFunctionCall %void %put %at %thread",
        "%put = OpFunction %void None %takes\n%to = OpFunctionParameter %pointer\n%value = "
        "OpFunctionParameter %uint\n"
        "%body = OpLabel\nOpStore %to %value\nOpReturn\nOpFunctionEnd\n"});
}

Test(pointer_races, through_a_copy)
{
    expect_races_and_bounds(
        (struct parts){"", TYPED_BUFFER,
                       "%to = OpAccessChain %pointer %buffer %zero %index\n"
                       "%from = OpAccessChain %pointer %buffer %zero %fifteen\nOpCopyMemory %to %from",
                       ""});
}

Test(pointer_races, through_an_untyped_pointer)
{
    expect_races_and_bounds((struct parts){
        "OpCapability UntypedPointersKHR\nOpExtension \"SPV_KHR_untyped_pointers\"",
        "%pointer = OpTypeUntypedPointerKHR StorageBuffer\n%buffer = OpUntypedVariableKHR %pointer "
        "StorageBuffer %block",
        "%at = OpUntypedAccessChainKHR %pointer %block %buffer %zero %index\nOpStore %at %thread", ""});
}
