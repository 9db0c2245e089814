/* From the Khronos Group's grammar of SPIR-V 1.6 revision 1, with 703 instructions.
 * `make grammar` generates this file for grammar.c. Do not edit it. */

enum {
    IMAGE_OPERANDS = FIRST_ENUMERATION + 0,
    LOOP_CONTROL = FIRST_ENUMERATION + 1,
    MEMORY_ACCESS = FIRST_ENUMERATION + 2,
    EXECUTION_MODE = FIRST_ENUMERATION + 3,
    DECORATION = FIRST_ENUMERATION + 4,
};

static const struct opcode_row opcode_rows[] = {
    {0, CLASS_OTHER, {{END}, false}}, /* OpNop */
    {1, CLASS_OTHER, {{RESULT_TYPE, RESULT}, false}}, /* OpUndef */
    {2, CLASS_DEBUG, {{STRING}, false}}, /* OpSourceContinued */
    {3, CLASS_DEBUG, {{WORD, WORD, ID, STRING}, false}}, /* OpSource */
    {4, CLASS_DEBUG, {{STRING}, false}}, /* OpSourceExtension */
    {5, CLASS_DEBUG, {{ID, STRING}, false}}, /* OpName */
    {6, CLASS_DEBUG, {{ID, WORD, STRING}, false}}, /* OpMemberName */
    {7, CLASS_DEBUG, {{RESULT, STRING}, false}}, /* OpString */
    {8, CLASS_DEBUG, {{ID, WORD, WORD}, false}}, /* OpLine */
    {10, CLASS_OTHER, {{STRING}, false}}, /* OpExtension */
    {11, CLASS_OTHER, {{RESULT, STRING}, false}}, /* OpExtInstImport */
    {12, CLASS_OTHER, {{RESULT_TYPE, RESULT, ID, WORD, ID}, true}}, /* OpExtInst */
    {14, CLASS_OTHER, {{WORD, WORD}, false}}, /* OpMemoryModel */
    {15, CLASS_OTHER, {{WORD, ID, STRING, ID}, true}}, /* OpEntryPoint */
    {16, CLASS_OTHER, {{ID, EXECUTION_MODE}, false}}, /* OpExecutionMode */
    {17, CLASS_OTHER, {{WORD}, false}}, /* OpCapability */
    {19, CLASS_TYPE, {{RESULT}, false}}, /* OpTypeVoid */
    {20, CLASS_TYPE, {{RESULT}, false}}, /* OpTypeBool */
    {21, CLASS_TYPE, {{RESULT, WORD, WORD}, false}}, /* OpTypeInt */
    {22, CLASS_TYPE, {{RESULT, WORD}, false}}, /* OpTypeFloat */
    {23, CLASS_TYPE, {{RESULT, ID, WORD}, false}}, /* OpTypeVector */
    {24, CLASS_TYPE, {{RESULT, ID, WORD}, false}}, /* OpTypeMatrix */
    {25, CLASS_TYPE, {{RESULT, ID, WORD, WORD, WORD, WORD, WORD, WORD, WORD}, false}}, /* OpTypeImage */
    {26, CLASS_TYPE, {{RESULT}, false}}, /* OpTypeSampler */
    {27, CLASS_TYPE, {{RESULT, ID}, false}}, /* OpTypeSampledImage */
    {28, CLASS_TYPE, {{RESULT, ID, ID}, false}}, /* OpTypeArray */
    {29, CLASS_TYPE, {{RESULT, ID}, false}}, /* OpTypeRuntimeArray */
    {30, CLASS_TYPE, {{RESULT, ID}, true}}, /* OpTypeStruct */
    {31, CLASS_TYPE, {{RESULT, STRING}, false}}, /* OpTypeOpaque */
    {32, CLASS_TYPE, {{RESULT, WORD, ID}, false}}, /* OpTypePointer */
    {33, CLASS_TYPE, {{RESULT, ID, ID}, true}}, /* OpTypeFunction */
    {34, CLASS_TYPE, {{RESULT}, false}}, /* OpTypeEvent */
    {35, CLASS_TYPE, {{RESULT}, false}}, /* OpTypeDeviceEvent */
    {36, CLASS_TYPE, {{RESULT}, false}}, /* OpTypeReserveId */
    {37, CLASS_TYPE, {{RESULT}, false}}, /* OpTypeQueue */
    {38, CLASS_TYPE, {{RESULT, WORD}, false}}, /* OpTypePipe */
    {39, CLASS_TYPE, {{ID, WORD}, false}}, /* OpTypeForwardPointer */
    {41, CLASS_CONSTANT, {{RESULT_TYPE, RESULT}, false}}, /* OpConstantTrue */
    {42, CLASS_CONSTANT, {{RESULT_TYPE, RESULT}, false}}, /* OpConstantFalse */
    {43, CLASS_CONSTANT, {{RESULT_TYPE, RESULT, NUMBER}, false}}, /* OpConstant */
    {44, CLASS_CONSTANT, {{RESULT_TYPE, RESULT, ID}, true}}, /* OpConstantComposite */
    {45, CLASS_CONSTANT, {{RESULT_TYPE, RESULT, WORD, WORD, WORD}, false}}, /* OpConstantSampler */
    {46, CLASS_CONSTANT, {{RESULT_TYPE, RESULT}, false}}, /* OpConstantNull */
    {48, CLASS_CONSTANT, {{RESULT_TYPE, RESULT}, false}}, /* OpSpecConstantTrue */
    {49, CLASS_CONSTANT, {{RESULT_TYPE, RESULT}, false}}, /* OpSpecConstantFalse */
    {50, CLASS_CONSTANT, {{RESULT_TYPE, RESULT, NUMBER}, false}}, /* OpSpecConstant */
    {51, CLASS_CONSTANT, {{RESULT_TYPE, RESULT, ID}, true}}, /* OpSpecConstantComposite */
    {52, CLASS_CONSTANT, {{RESULT_TYPE, RESULT, OPCODE}, false}}, /* OpSpecConstantOp */
    {54, CLASS_OTHER, {{RESULT_TYPE, RESULT, WORD, ID}, false}}, /* OpFunction */
    {55, CLASS_OTHER, {{RESULT_TYPE, RESULT}, false}}, /* OpFunctionParameter */
    {56, CLASS_OTHER, {{END}, false}}, /* OpFunctionEnd */
    {57, CLASS_OTHER, {{RESULT_TYPE, RESULT, ID, ID}, true}}, /* OpFunctionCall */
    {59, CLASS_OTHER, {{RESULT_TYPE, RESULT, WORD, ID}, false}}, /* OpVariable */
    {60, CLASS_OTHER, {{RESULT_TYPE, RESULT, ID, ID, ID}, false}}, /* OpImageTexelPointer */
    {61, CLASS_OTHER, {{RESULT_TYPE, RESULT, ID, MEMORY_ACCESS}, false}}, /* OpLoad */
    {62, CLASS_OTHER, {{ID, ID, MEMORY_ACCESS}, false}}, /* OpStore */
    {63, CLASS_OTHER, {{ID, ID, MEMORY_ACCESS, MEMORY_ACCESS}, false}}, /* OpCopyMemory */
    {64, CLASS_OTHER, {{ID, ID, ID, MEMORY_ACCESS, MEMORY_ACCESS}, false}}, /* OpCopyMemorySized */
    {65, CLASS_OTHER, {{RESULT_TYPE, RESULT, ID, ID}, true}}, /* OpAccessChain */
    {66, CLASS_OTHER, {{RESULT_TYPE, RESULT, ID, ID}, true}}, /* OpInBoundsAccessChain */
    {67, CLASS_OTHER, {{RESULT_TYPE, RESULT, ID, ID, ID}, true}}, /* OpPtrAccessChain */
    {68, CLASS_OTHER, {{RESULT_TYPE, RESULT, ID, WORD}, false}}, /* OpArrayLength */
    {69, CLASS_OTHER, {{RESULT_TYPE, RESULT, ID}, false}}, /* OpGenericPtrMemSemantics */
    {70, CLASS_OTHER, {{RESULT_TYPE, RESULT, ID, ID, ID}, true}}, /* OpInBoundsPtrAccessChain */
    {71, CLASS_ANNOTATION, {{ID, DECORATION}, false}}, /* OpDecorate */
    {72, CLASS_ANNOTATION, {{ID, WORD, DECORATION}, false}}, /* OpMemberDecorate */
    {73, CLASS_ANNOTATION, {{RESULT}, false}}, /* OpDecorationGroup */
    {74, CLASS_ANNOTATION, {{ID, ID}, true}}, /* OpGroupDecorate */
    {75, CLASS_ANNOTATION, {{ID, ID_AND_WORD}, true}}, /* OpGroupMemberDecorate */
    {77, CLASS_OTHER, {{RESULT_TYPE, RESULT, ID, ID}, false}}, /* OpVectorExtractDynamic */
    {78, CLASS_OTHER, {{RESULT_TYPE, RESULT, ID, ID, ID}, false}}, /* OpVectorInsertDynamic */
    {79, CLASS_OTHER, {{RESULT_TYPE, RESULT, ID, ID, WORD}, true}}, /* OpVectorShuffle */
    {80, CLASS_OTHER, {{RESULT_TYPE, RESULT, ID}, true}}, /* OpCompositeConstruct */
    {81, CLASS_OTHER, {{RESULT_TYPE, RESULT, ID, WORD}, true}}, /* OpCompositeExtract */
    {82, CLASS_OTHER, {{RESULT_TYPE, RESULT, ID, ID, WORD}, true}}, /* OpCompositeInsert */
    {83, CLASS_OTHER, {{RESULT_TYPE, RESULT, ID}, false}}, /* OpCopyObject */
    {84, CLASS_OTHER, {{RESULT_TYPE, RESULT, ID}, false}}, /* OpTranspose */
    {86, CLASS_OTHER, {{RESULT_TYPE, RESULT, ID, ID}, false}}, /* OpSampledImage */
    {87, CLASS_OTHER, {{RESULT_TYPE, RESULT, ID, ID, IMAGE_OPERANDS}, false}}, /* OpImageSampleImplicitLod */
    {88, CLASS_OTHER, {{RESULT_TYPE, RESULT, ID, ID, IMAGE_OPERANDS}, false}}, /* OpImageSampleExplicitLod */
    {89, CLASS_OTHER, {{RESULT_TYPE, RESULT, ID, ID, ID, IMAGE_OPERANDS}, false}}, /* OpImageSampleDrefImplicitLod */
    {90, CLASS_OTHER, {{RESULT_TYPE, RESULT, ID, ID, ID, IMAGE_OPERANDS}, false}}, /* OpImageSampleDrefExplicitLod */
    {91, CLASS_OTHER, {{RESULT_TYPE, RESULT, ID, ID, IMAGE_OPERANDS}, false}}, /* OpImageSampleProjImplicitLod */
    {92, CLASS_OTHER, {{RESULT_TYPE, RESULT, ID, ID, IMAGE_OPERANDS}, false}}, /* OpImageSampleProjExplicitLod */
    {93, CLASS_OTHER, {{RESULT_TYPE, RESULT, ID, ID, ID, IMAGE_OPERANDS}, false}}, /* OpImageSampleProjDrefImplicitLod */
    {94, CLASS_OTHER, {{RESULT_TYPE, RESULT, ID, ID, ID, IMAGE_OPERANDS}, false}}, /* OpImageSampleProjDrefExplicitLod */
    {95, CLASS_OTHER, {{RESULT_TYPE, RESULT, ID, ID, IMAGE_OPERANDS}, false}}, /* OpImageFetch */
    {96, CLASS_OTHER, {{RESULT_TYPE, RESULT, ID, ID, ID, IMAGE_OPERANDS}, false}}, /* OpImageGather */
    {97, CLASS_OTHER, {{RESULT_TYPE, RESULT, ID, ID, ID, IMAGE_OPERANDS}, false}}, /* OpImageDrefGather */
    {98, CLASS_OTHER, {{RESULT_TYPE, RESULT, ID, ID, IMAGE_OPERANDS}, false}}, /* OpImageRead */
    {99, CLASS_OTHER, {{ID, ID, ID, IMAGE_OPERANDS}, false}}, /* OpImageWrite */
    {100, CLASS_OTHER, {{RESULT_TYPE, RESULT, ID}, false}}, /* OpImage */
    {101, CLASS_OTHER, {{RESULT_TYPE, RESULT, ID}, false}}, /* OpImageQueryFormat */
    {102, CLASS_OTHER, {{RESULT_TYPE, RESULT, ID}, false}}, /* OpImageQueryOrder */
    {103, CLASS_OTHER, {{RESULT_TYPE, RESULT, ID, ID}, false}}, /* OpImageQuerySizeLod */
    {104, CLASS_OTHER, {{RESULT_TYPE, RESULT, ID}, false}}, /* OpImageQuerySize */
    {105, CLASS_OTHER, {{RESULT_TYPE, RESULT, ID, ID}, false}}, /* OpImageQueryLod */
    {106, CLASS_OTHER, {{RESULT_TYPE, RESULT, ID}, false}}, /* OpImageQueryLevels */
    {107, CLASS_OTHER, {{RESULT_TYPE, RESULT, ID}, false}}, /* OpImageQuerySamples */
    {109, CLASS_OTHER, {{RESULT_TYPE, RESULT, ID}, false}}, /* OpConvertFToU */
    {110, CLASS_OTHER, {{RESULT_TYPE, RESULT, ID}, false}}, /* OpConvertFToS */
    {111, CLASS_OTHER, {{RESULT_TYPE, RESULT, ID}, false}}, /* OpConvertSToF */
    {112, CLASS_OTHER, {{RESULT_TYPE, RESULT, ID}, false}}, /* OpConvertUToF */
    {113, CLASS_OTHER, {{RESULT_TYPE, RESULT, ID}, false}}, /* OpUConvert */
    {114, CLASS_OTHER, {{RESULT_TYPE, RESULT, ID}, false}}, /* OpSConvert */
    {115, CLASS_OTHER, {{RESULT_TYPE, RESULT, ID}, false}}, /* OpFConvert */
    {116, CLASS_OTHER, {{RESULT_TYPE, RESULT, ID}, false}}, /* OpQuantizeToF16 */
    {117, CLASS_OTHER, {{RESULT_TYPE, RESULT, ID}, false}}, /* OpConvertPtrToU */
    {118, CLASS_OTHER, {{RESULT_TYPE, RESULT, ID}, false}}, /* OpSatConvertSToU */
    {119, CLASS_OTHER, {{RESULT_TYPE, RESULT, ID}, false}}, /* OpSatConvertUToS */
    {120, CLASS_OTHER, {{RESULT_TYPE, RESULT, ID}, false}}, /* OpConvertUToPtr */
    {121, CLASS_OTHER, {{RESULT_TYPE, RESULT, ID}, false}}, /* OpPtrCastToGeneric */
    {122, CLASS_OTHER, {{RESULT_TYPE, RESULT, ID}, false}}, /* OpGenericCastToPtr */
    {123, CLASS_OTHER, {{RESULT_TYPE, RESULT, ID, WORD}, false}}, /* OpGenericCastToPtrExplicit */
    {124, CLASS_OTHER, {{RESULT_TYPE, RESULT, ID}, false}}, /* OpBitcast */
    {126, CLASS_OTHER, {{RESULT_TYPE, RESULT, ID}, false}}, /* OpSNegate */
    {127, CLASS_OTHER, {{RESULT_TYPE, RESULT, ID}, false}}, /* OpFNegate */
    {128, CLASS_OTHER, {{RESULT_TYPE, RESULT, ID, ID}, false}}, /* OpIAdd */
    {129, CLASS_OTHER, {{RESULT_TYPE, RESULT, ID, ID}, false}}, /* OpFAdd */
    {130, CLASS_OTHER, {{RESULT_TYPE, RESULT, ID, ID}, false}}, /* OpISub */
    {131, CLASS_OTHER, {{RESULT_TYPE, RESULT, ID, ID}, false}}, /* OpFSub */
    {132, CLASS_OTHER, {{RESULT_TYPE, RESULT, ID, ID}, false}}, /* OpIMul */
    {133, CLASS_OTHER, {{RESULT_TYPE, RESULT, ID, ID}, false}}, /* OpFMul */
    {134, CLASS_OTHER, {{RESULT_TYPE, RESULT, ID, ID}, false}}, /* OpUDiv */
    {135, CLASS_OTHER, {{RESULT_TYPE, RESULT, ID, ID}, false}}, /* OpSDiv */
    {136, CLASS_OTHER, {{RESULT_TYPE, RESULT, ID, ID}, false}}, /* OpFDiv */
    {137, CLASS_OTHER, {{RESULT_TYPE, RESULT, ID, ID}, false}}, /* OpUMod */
    {138, CLASS_OTHER, {{RESULT_TYPE, RESULT, ID, ID}, false}}, /* OpSRem */
    {139, CLASS_OTHER, {{RESULT_TYPE, RESULT, ID, ID}, false}}, /* OpSMod */
    {140, CLASS_OTHER, {{RESULT_TYPE, RESULT, ID, ID}, false}}, /* OpFRem */
    {141, CLASS_OTHER, {{RESULT_TYPE, RESULT, ID, ID}, false}}, /* OpFMod */
    {142, CLASS_OTHER, {{RESULT_TYPE, RESULT, ID, ID}, false}}, /* OpVectorTimesScalar */
    {143, CLASS_OTHER, {{RESULT_TYPE, RESULT, ID, ID}, false}}, /* OpMatrixTimesScalar */
    {144, CLASS_OTHER, {{RESULT_TYPE, RESULT, ID, ID}, false}}, /* OpVectorTimesMatrix */
    {145, CLASS_OTHER, {{RESULT_TYPE, RESULT, ID, ID}, false}}, /* OpMatrixTimesVector */
    {146, CLASS_OTHER, {{RESULT_TYPE, RESULT, ID, ID}, false}}, /* OpMatrixTimesMatrix */
    {147, CLASS_OTHER, {{RESULT_TYPE, RESULT, ID, ID}, false}}, /* OpOuterProduct */
    {148, CLASS_OTHER, {{RESULT_TYPE, RESULT, ID, ID}, false}}, /* OpDot */
    {149, CLASS_OTHER, {{RESULT_TYPE, RESULT, ID, ID}, false}}, /* OpIAddCarry */
    {150, CLASS_OTHER, {{RESULT_TYPE, RESULT, ID, ID}, false}}, /* OpISubBorrow */
    {151, CLASS_OTHER, {{RESULT_TYPE, RESULT, ID, ID}, false}}, /* OpUMulExtended */
    {152, CLASS_OTHER, {{RESULT_TYPE, RESULT, ID, ID}, false}}, /* OpSMulExtended */
    {154, CLASS_OTHER, {{RESULT_TYPE, RESULT, ID}, false}}, /* OpAny */
    {155, CLASS_OTHER, {{RESULT_TYPE, RESULT, ID}, false}}, /* OpAll */
    {156, CLASS_OTHER, {{RESULT_TYPE, RESULT, ID}, false}}, /* OpIsNan */
    {157, CLASS_OTHER, {{RESULT_TYPE, RESULT, ID}, false}}, /* OpIsInf */
    {158, CLASS_OTHER, {{RESULT_TYPE, RESULT, ID}, false}}, /* OpIsFinite */
    {159, CLASS_OTHER, {{RESULT_TYPE, RESULT, ID}, false}}, /* OpIsNormal */
    {160, CLASS_OTHER, {{RESULT_TYPE, RESULT, ID}, false}}, /* OpSignBitSet */
    {161, CLASS_OTHER, {{RESULT_TYPE, RESULT, ID, ID}, false}}, /* OpLessOrGreater */
    {162, CLASS_OTHER, {{RESULT_TYPE, RESULT, ID, ID}, false}}, /* OpOrdered */
    {163, CLASS_OTHER, {{RESULT_TYPE, RESULT, ID, ID}, false}}, /* OpUnordered */
    {164, CLASS_OTHER, {{RESULT_TYPE, RESULT, ID, ID}, false}}, /* OpLogicalEqual */
    {165, CLASS_OTHER, {{RESULT_TYPE, RESULT, ID, ID}, false}}, /* OpLogicalNotEqual */
    {166, CLASS_OTHER, {{RESULT_TYPE, RESULT, ID, ID}, false}}, /* OpLogicalOr */
    {167, CLASS_OTHER, {{RESULT_TYPE, RESULT, ID, ID}, false}}, /* OpLogicalAnd */
    {168, CLASS_OTHER, {{RESULT_TYPE, RESULT, ID}, false}}, /* OpLogicalNot */
    {169, CLASS_OTHER, {{RESULT_TYPE, RESULT, ID, ID, ID}, false}}, /* OpSelect */
    {170, CLASS_OTHER, {{RESULT_TYPE, RESULT, ID, ID}, false}}, /* OpIEqual */
    {171, CLASS_OTHER, {{RESULT_TYPE, RESULT, ID, ID}, false}}, /* OpINotEqual */
    {172, CLASS_OTHER, {{RESULT_TYPE, RESULT, ID, ID}, false}}, /* OpUGreaterThan */
    {173, CLASS_OTHER, {{RESULT_TYPE, RESULT, ID, ID}, false}}, /* OpSGreaterThan */
    {174, CLASS_OTHER, {{RESULT_TYPE, RESULT, ID, ID}, false}}, /* OpUGreaterThanEqual */
    {175, CLASS_OTHER, {{RESULT_TYPE, RESULT, ID, ID}, false}}, /* OpSGreaterThanEqual */
    {176, CLASS_OTHER, {{RESULT_TYPE, RESULT, ID, ID}, false}}, /* OpULessThan */
    {177, CLASS_OTHER, {{RESULT_TYPE, RESULT, ID, ID}, false}}, /* OpSLessThan */
    {178, CLASS_OTHER, {{RESULT_TYPE, RESULT, ID, ID}, false}}, /* OpULessThanEqual */
    {179, CLASS_OTHER, {{RESULT_TYPE, RESULT, ID, ID}, false}}, /* OpSLessThanEqual */
    {180, CLASS_OTHER, {{RESULT_TYPE, RESULT, ID, ID}, false}}, /* OpFOrdEqual */
    {181, CLASS_OTHER, {{RESULT_TYPE, RESULT, ID, ID}, false}}, /* OpFUnordEqual */
    {182, CLASS_OTHER, {{RESULT_TYPE, RESULT, ID, ID}, false}}, /* OpFOrdNotEqual */
    {183, CLASS_OTHER, {{RESULT_TYPE, RESULT, ID, ID}, false}}, /* OpFUnordNotEqual */
    {184, CLASS_OTHER, {{RESULT_TYPE, RESULT, ID, ID}, false}}, /* OpFOrdLessThan */
    {185, CLASS_OTHER, {{RESULT_TYPE, RESULT, ID, ID}, false}}, /* OpFUnordLessThan */
    {186, CLASS_OTHER, {{RESULT_TYPE, RESULT, ID, ID}, false}}, /* OpFOrdGreaterThan */
    {187, CLASS_OTHER, {{RESULT_TYPE, RESULT, ID, ID}, false}}, /* OpFUnordGreaterThan */
    {188, CLASS_OTHER, {{RESULT_TYPE, RESULT, ID, ID}, false}}, /* OpFOrdLessThanEqual */
    {189, CLASS_OTHER, {{RESULT_TYPE, RESULT, ID, ID}, false}}, /* OpFUnordLessThanEqual */
    {190, CLASS_OTHER, {{RESULT_TYPE, RESULT, ID, ID}, false}}, /* OpFOrdGreaterThanEqual */
    {191, CLASS_OTHER, {{RESULT_TYPE, RESULT, ID, ID}, false}}, /* OpFUnordGreaterThanEqual */
    {194, CLASS_OTHER, {{RESULT_TYPE, RESULT, ID, ID}, false}}, /* OpShiftRightLogical */
    {195, CLASS_OTHER, {{RESULT_TYPE, RESULT, ID, ID}, false}}, /* OpShiftRightArithmetic */
    {196, CLASS_OTHER, {{RESULT_TYPE, RESULT, ID, ID}, false}}, /* OpShiftLeftLogical */
    {197, CLASS_OTHER, {{RESULT_TYPE, RESULT, ID, ID}, false}}, /* OpBitwiseOr */
    {198, CLASS_OTHER, {{RESULT_TYPE, RESULT, ID, ID}, false}}, /* OpBitwiseXor */
    {199, CLASS_OTHER, {{RESULT_TYPE, RESULT, ID, ID}, false}}, /* OpBitwiseAnd */
    {200, CLASS_OTHER, {{RESULT_TYPE, RESULT, ID}, false}}, /* OpNot */
    {201, CLASS_OTHER, {{RESULT_TYPE, RESULT, ID, ID, ID, ID}, false}}, /* OpBitFieldInsert */
    {202, CLASS_OTHER, {{RESULT_TYPE, RESULT, ID, ID, ID}, false}}, /* OpBitFieldSExtract */
    {203, CLASS_OTHER, {{RESULT_TYPE, RESULT, ID, ID, ID}, false}}, /* OpBitFieldUExtract */
    {204, CLASS_OTHER, {{RESULT_TYPE, RESULT, ID}, false}}, /* OpBitReverse */
    {205, CLASS_OTHER, {{RESULT_TYPE, RESULT, ID}, false}}, /* OpBitCount */
    {207, CLASS_OTHER, {{RESULT_TYPE, RESULT, ID}, false}}, /* OpDPdx */
    {208, CLASS_OTHER, {{RESULT_TYPE, RESULT, ID}, false}}, /* OpDPdy */
    {209, CLASS_OTHER, {{RESULT_TYPE, RESULT, ID}, false}}, /* OpFwidth */
    {210, CLASS_OTHER, {{RESULT_TYPE, RESULT, ID}, false}}, /* OpDPdxFine */
    {211, CLASS_OTHER, {{RESULT_TYPE, RESULT, ID}, false}}, /* OpDPdyFine */
    {212, CLASS_OTHER, {{RESULT_TYPE, RESULT, ID}, false}}, /* OpFwidthFine */
    {213, CLASS_OTHER, {{RESULT_TYPE, RESULT, ID}, false}}, /* OpDPdxCoarse */
    {214, CLASS_OTHER, {{RESULT_TYPE, RESULT, ID}, false}}, /* OpDPdyCoarse */
    {215, CLASS_OTHER, {{RESULT_TYPE, RESULT, ID}, false}}, /* OpFwidthCoarse */
    {218, CLASS_OTHER, {{END}, false}}, /* OpEmitVertex */
    {219, CLASS_OTHER, {{END}, false}}, /* OpEndPrimitive */
    {220, CLASS_OTHER, {{ID}, false}}, /* OpEmitStreamVertex */
    {221, CLASS_OTHER, {{ID}, false}}, /* OpEndStreamPrimitive */
    {224, CLASS_OTHER, {{ID, ID, ID}, false}}, /* OpControlBarrier */
    {225, CLASS_OTHER, {{ID, ID}, false}}, /* OpMemoryBarrier */
    {227, CLASS_ATOMIC, {{RESULT_TYPE, RESULT, ID, ID, ID}, false}}, /* OpAtomicLoad */
    {228, CLASS_ATOMIC, {{ID, ID, ID, ID}, false}}, /* OpAtomicStore */
    {229, CLASS_ATOMIC, {{RESULT_TYPE, RESULT, ID, ID, ID, ID}, false}}, /* OpAtomicExchange */
    {230, CLASS_ATOMIC, {{RESULT_TYPE, RESULT, ID, ID, ID, ID, ID, ID}, false}}, /* OpAtomicCompareExchange */
    {231, CLASS_ATOMIC, {{RESULT_TYPE, RESULT, ID, ID, ID, ID, ID, ID}, false}}, /* OpAtomicCompareExchangeWeak */
    {232, CLASS_ATOMIC, {{RESULT_TYPE, RESULT, ID, ID, ID}, false}}, /* OpAtomicIIncrement */
    {233, CLASS_ATOMIC, {{RESULT_TYPE, RESULT, ID, ID, ID}, false}}, /* OpAtomicIDecrement */
    {234, CLASS_ATOMIC, {{RESULT_TYPE, RESULT, ID, ID, ID, ID}, false}}, /* OpAtomicIAdd */
    {235, CLASS_ATOMIC, {{RESULT_TYPE, RESULT, ID, ID, ID, ID}, false}}, /* OpAtomicISub */
    {236, CLASS_ATOMIC, {{RESULT_TYPE, RESULT, ID, ID, ID, ID}, false}}, /* OpAtomicSMin */
    {237, CLASS_ATOMIC, {{RESULT_TYPE, RESULT, ID, ID, ID, ID}, false}}, /* OpAtomicUMin */
    {238, CLASS_ATOMIC, {{RESULT_TYPE, RESULT, ID, ID, ID, ID}, false}}, /* OpAtomicSMax */
    {239, CLASS_ATOMIC, {{RESULT_TYPE, RESULT, ID, ID, ID, ID}, false}}, /* OpAtomicUMax */
    {240, CLASS_ATOMIC, {{RESULT_TYPE, RESULT, ID, ID, ID, ID}, false}}, /* OpAtomicAnd */
    {241, CLASS_ATOMIC, {{RESULT_TYPE, RESULT, ID, ID, ID, ID}, false}}, /* OpAtomicOr */
    {242, CLASS_ATOMIC, {{RESULT_TYPE, RESULT, ID, ID, ID, ID}, false}}, /* OpAtomicXor */
    {245, CLASS_OTHER, {{RESULT_TYPE, RESULT, TWO_IDS}, true}}, /* OpPhi */
    {246, CLASS_OTHER, {{ID, ID, LOOP_CONTROL}, false}}, /* OpLoopMerge */
    {247, CLASS_OTHER, {{ID, WORD}, false}}, /* OpSelectionMerge */
    {248, CLASS_OTHER, {{RESULT}, false}}, /* OpLabel */
    {249, CLASS_OTHER, {{ID}, false}}, /* OpBranch */
    {250, CLASS_OTHER, {{ID, ID, ID, WORD}, true}}, /* OpBranchConditional */
    {251, CLASS_OTHER, {{ID, ID, SWITCH_CASE}, true}}, /* OpSwitch */
    {252, CLASS_OTHER, {{END}, false}}, /* OpKill */
    {253, CLASS_OTHER, {{END}, false}}, /* OpReturn */
    {254, CLASS_OTHER, {{ID}, false}}, /* OpReturnValue */
    {255, CLASS_OTHER, {{END}, false}}, /* OpUnreachable */
    {256, CLASS_OTHER, {{ID, WORD}, false}}, /* OpLifetimeStart */
    {257, CLASS_OTHER, {{ID, WORD}, false}}, /* OpLifetimeStop */
    {259, CLASS_OTHER, {{RESULT_TYPE, RESULT, ID, ID, ID, ID, ID, ID}, false}}, /* OpGroupAsyncCopy */
    {260, CLASS_OTHER, {{ID, ID, ID}, false}}, /* OpGroupWaitEvents */
    {261, CLASS_OTHER, {{RESULT_TYPE, RESULT, ID, ID}, false}}, /* OpGroupAll */
    {262, CLASS_OTHER, {{RESULT_TYPE, RESULT, ID, ID}, false}}, /* OpGroupAny */
    {263, CLASS_OTHER, {{RESULT_TYPE, RESULT, ID, ID, ID}, false}}, /* OpGroupBroadcast */
    {264, CLASS_OTHER, {{RESULT_TYPE, RESULT, ID, WORD, ID}, false}}, /* OpGroupIAdd */
    {265, CLASS_OTHER, {{RESULT_TYPE, RESULT, ID, WORD, ID}, false}}, /* OpGroupFAdd */
    {266, CLASS_OTHER, {{RESULT_TYPE, RESULT, ID, WORD, ID}, false}}, /* OpGroupFMin */
    {267, CLASS_OTHER, {{RESULT_TYPE, RESULT, ID, WORD, ID}, false}}, /* OpGroupUMin */
    {268, CLASS_OTHER, {{RESULT_TYPE, RESULT, ID, WORD, ID}, false}}, /* OpGroupSMin */
    {269, CLASS_OTHER, {{RESULT_TYPE, RESULT, ID, WORD, ID}, false}}, /* OpGroupFMax */
    {270, CLASS_OTHER, {{RESULT_TYPE, RESULT, ID, WORD, ID}, false}}, /* OpGroupUMax */
    {271, CLASS_OTHER, {{RESULT_TYPE, RESULT, ID, WORD, ID}, false}}, /* OpGroupSMax */
    {274, CLASS_OTHER, {{RESULT_TYPE, RESULT, ID, ID, ID, ID}, false}}, /* OpReadPipe */
    {275, CLASS_OTHER, {{RESULT_TYPE, RESULT, ID, ID, ID, ID}, false}}, /* OpWritePipe */
    {276, CLASS_OTHER, {{RESULT_TYPE, RESULT, ID, ID, ID, ID, ID, ID}, false}}, /* OpReservedReadPipe */
    {277, CLASS_OTHER, {{RESULT_TYPE, RESULT, ID, ID, ID, ID, ID, ID}, false}}, /* OpReservedWritePipe */
    {278, CLASS_OTHER, {{RESULT_TYPE, RESULT, ID, ID, ID, ID}, false}}, /* OpReserveReadPipePackets */
    {279, CLASS_OTHER, {{RESULT_TYPE, RESULT, ID, ID, ID, ID}, false}}, /* OpReserveWritePipePackets */
    {280, CLASS_OTHER, {{ID, ID, ID, ID}, false}}, /* OpCommitReadPipe */
    {281, CLASS_OTHER, {{ID, ID, ID, ID}, false}}, /* OpCommitWritePipe */
    {282, CLASS_OTHER, {{RESULT_TYPE, RESULT, ID}, false}}, /* OpIsValidReserveId */
    {283, CLASS_OTHER, {{RESULT_TYPE, RESULT, ID, ID, ID}, false}}, /* OpGetNumPipePackets */
    {284, CLASS_OTHER, {{RESULT_TYPE, RESULT, ID, ID, ID}, false}}, /* OpGetMaxPipePackets */
    {285, CLASS_OTHER, {{RESULT_TYPE, RESULT, ID, ID, ID, ID, ID}, false}}, /* OpGroupReserveReadPipePackets */
    {286, CLASS_OTHER, {{RESULT_TYPE, RESULT, ID, ID, ID, ID, ID}, false}}, /* OpGroupReserveWritePipePackets */
    {287, CLASS_OTHER, {{ID, ID, ID, ID, ID}, false}}, /* OpGroupCommitReadPipe */
    {288, CLASS_OTHER, {{ID, ID, ID, ID, ID}, false}}, /* OpGroupCommitWritePipe */
    {291, CLASS_OTHER, {{RESULT_TYPE, RESULT, ID, ID, ID, ID}, false}}, /* OpEnqueueMarker */
    {292, CLASS_OTHER, {{RESULT_TYPE, RESULT, ID, ID, ID, ID, ID, ID, ID, ID, ID, ID, ID}, true}}, /* OpEnqueueKernel */
    {293, CLASS_OTHER, {{RESULT_TYPE, RESULT, ID, ID, ID, ID, ID}, false}}, /* OpGetKernelNDrangeSubGroupCount */
    {294, CLASS_OTHER, {{RESULT_TYPE, RESULT, ID, ID, ID, ID, ID}, false}}, /* OpGetKernelNDrangeMaxSubGroupSize */
    {295, CLASS_OTHER, {{RESULT_TYPE, RESULT, ID, ID, ID, ID}, false}}, /* OpGetKernelWorkGroupSize */
    {296, CLASS_OTHER, {{RESULT_TYPE, RESULT, ID, ID, ID, ID}, false}}, /* OpGetKernelPreferredWorkGroupSizeMultiple */
    {297, CLASS_OTHER, {{ID}, false}}, /* OpRetainEvent */
    {298, CLASS_OTHER, {{ID}, false}}, /* OpReleaseEvent */
    {299, CLASS_OTHER, {{RESULT_TYPE, RESULT}, false}}, /* OpCreateUserEvent */
    {300, CLASS_OTHER, {{RESULT_TYPE, RESULT, ID}, false}}, /* OpIsValidEvent */
    {301, CLASS_OTHER, {{ID, ID}, false}}, /* OpSetUserEventStatus */
    {302, CLASS_OTHER, {{ID, ID, ID}, false}}, /* OpCaptureEventProfilingInfo */
    {303, CLASS_OTHER, {{RESULT_TYPE, RESULT}, false}}, /* OpGetDefaultQueue */
    {304, CLASS_OTHER, {{RESULT_TYPE, RESULT, ID, ID, ID}, false}}, /* OpBuildNDRange */
    {305, CLASS_OTHER, {{RESULT_TYPE, RESULT, ID, ID, IMAGE_OPERANDS}, false}}, /* OpImageSparseSampleImplicitLod */
    {306, CLASS_OTHER, {{RESULT_TYPE, RESULT, ID, ID, IMAGE_OPERANDS}, false}}, /* OpImageSparseSampleExplicitLod */
    {307, CLASS_OTHER, {{RESULT_TYPE, RESULT, ID, ID, ID, IMAGE_OPERANDS}, false}}, /* OpImageSparseSampleDrefImplicitLod */
    {308, CLASS_OTHER, {{RESULT_TYPE, RESULT, ID, ID, ID, IMAGE_OPERANDS}, false}}, /* OpImageSparseSampleDrefExplicitLod */
    {309, CLASS_OTHER, {{RESULT_TYPE, RESULT, ID, ID, IMAGE_OPERANDS}, false}}, /* OpImageSparseSampleProjImplicitLod */
    {310, CLASS_OTHER, {{RESULT_TYPE, RESULT, ID, ID, IMAGE_OPERANDS}, false}}, /* OpImageSparseSampleProjExplicitLod */
    {311, CLASS_OTHER, {{RESULT_TYPE, RESULT, ID, ID, ID, IMAGE_OPERANDS}, false}}, /* OpImageSparseSampleProjDrefImplicitLod */
    {312, CLASS_OTHER, {{RESULT_TYPE, RESULT, ID, ID, ID, IMAGE_OPERANDS}, false}}, /* OpImageSparseSampleProjDrefExplicitLod */
    {313, CLASS_OTHER, {{RESULT_TYPE, RESULT, ID, ID, IMAGE_OPERANDS}, false}}, /* OpImageSparseFetch */
    {314, CLASS_OTHER, {{RESULT_TYPE, RESULT, ID, ID, ID, IMAGE_OPERANDS}, false}}, /* OpImageSparseGather */
    {315, CLASS_OTHER, {{RESULT_TYPE, RESULT, ID, ID, ID, IMAGE_OPERANDS}, false}}, /* OpImageSparseDrefGather */
    {316, CLASS_OTHER, {{RESULT_TYPE, RESULT, ID}, false}}, /* OpImageSparseTexelsResident */
    {317, CLASS_DEBUG, {{END}, false}}, /* OpNoLine */
    {318, CLASS_ATOMIC, {{RESULT_TYPE, RESULT, ID, ID, ID}, false}}, /* OpAtomicFlagTestAndSet */
    {319, CLASS_ATOMIC, {{ID, ID, ID}, false}}, /* OpAtomicFlagClear */
    {320, CLASS_OTHER, {{RESULT_TYPE, RESULT, ID, ID, IMAGE_OPERANDS}, false}}, /* OpImageSparseRead */
    {321, CLASS_OTHER, {{RESULT_TYPE, RESULT, ID}, false}}, /* OpSizeOf */
    {322, CLASS_TYPE, {{RESULT}, false}}, /* OpTypePipeStorage */
    {323, CLASS_OTHER, {{RESULT_TYPE, RESULT, WORD, WORD, WORD}, false}}, /* OpConstantPipeStorage */
    {324, CLASS_OTHER, {{RESULT_TYPE, RESULT, ID}, false}}, /* OpCreatePipeFromPipeStorage */
    {325, CLASS_OTHER, {{RESULT_TYPE, RESULT, ID, ID, ID, ID, ID}, false}}, /* OpGetKernelLocalSizeForSubgroupCount */
    {326, CLASS_OTHER, {{RESULT_TYPE, RESULT, ID, ID, ID, ID}, false}}, /* OpGetKernelMaxNumSubgroups */
    {327, CLASS_TYPE, {{RESULT}, false}}, /* OpTypeNamedBarrier */
    {328, CLASS_OTHER, {{RESULT_TYPE, RESULT, ID}, false}}, /* OpNamedBarrierInitialize */
    {329, CLASS_OTHER, {{ID, ID, ID}, false}}, /* OpMemoryNamedBarrier */
    {330, CLASS_DEBUG, {{STRING}, false}}, /* OpModuleProcessed */
    {331, CLASS_OTHER, {{ID, EXECUTION_MODE}, false}}, /* OpExecutionModeId */
    {332, CLASS_ANNOTATION, {{ID, DECORATION}, false}}, /* OpDecorateId */
    {333, CLASS_OTHER, {{RESULT_TYPE, RESULT, ID}, false}}, /* OpGroupNonUniformElect */
    {334, CLASS_OTHER, {{RESULT_TYPE, RESULT, ID, ID}, false}}, /* OpGroupNonUniformAll */
    {335, CLASS_OTHER, {{RESULT_TYPE, RESULT, ID, ID}, false}}, /* OpGroupNonUniformAny */
    {336, CLASS_OTHER, {{RESULT_TYPE, RESULT, ID, ID}, false}}, /* OpGroupNonUniformAllEqual */
    {337, CLASS_OTHER, {{RESULT_TYPE, RESULT, ID, ID, ID}, false}}, /* OpGroupNonUniformBroadcast */
    {338, CLASS_OTHER, {{RESULT_TYPE, RESULT, ID, ID}, false}}, /* OpGroupNonUniformBroadcastFirst */
    {339, CLASS_OTHER, {{RESULT_TYPE, RESULT, ID, ID}, false}}, /* OpGroupNonUniformBallot */
    {340, CLASS_OTHER, {{RESULT_TYPE, RESULT, ID, ID}, false}}, /* OpGroupNonUniformInverseBallot */
    {341, CLASS_OTHER, {{RESULT_TYPE, RESULT, ID, ID, ID}, false}}, /* OpGroupNonUniformBallotBitExtract */
    {342, CLASS_OTHER, {{RESULT_TYPE, RESULT, ID, WORD, ID}, false}}, /* OpGroupNonUniformBallotBitCount */
    {343, CLASS_OTHER, {{RESULT_TYPE, RESULT, ID, ID}, false}}, /* OpGroupNonUniformBallotFindLSB */
    {344, CLASS_OTHER, {{RESULT_TYPE, RESULT, ID, ID}, false}}, /* OpGroupNonUniformBallotFindMSB */
    {345, CLASS_OTHER, {{RESULT_TYPE, RESULT, ID, ID, ID}, false}}, /* OpGroupNonUniformShuffle */
    {346, CLASS_OTHER, {{RESULT_TYPE, RESULT, ID, ID, ID}, false}}, /* OpGroupNonUniformShuffleXor */
    {347, CLASS_OTHER, {{RESULT_TYPE, RESULT, ID, ID, ID}, false}}, /* OpGroupNonUniformShuffleUp */
    {348, CLASS_OTHER, {{RESULT_TYPE, RESULT, ID, ID, ID}, false}}, /* OpGroupNonUniformShuffleDown */
    {349, CLASS_OTHER, {{RESULT_TYPE, RESULT, ID, WORD, ID, ID}, false}}, /* OpGroupNonUniformIAdd */
    {350, CLASS_OTHER, {{RESULT_TYPE, RESULT, ID, WORD, ID, ID}, false}}, /* OpGroupNonUniformFAdd */
    {351, CLASS_OTHER, {{RESULT_TYPE, RESULT, ID, WORD, ID, ID}, false}}, /* OpGroupNonUniformIMul */
    {352, CLASS_OTHER, {{RESULT_TYPE, RESULT, ID, WORD, ID, ID}, false}}, /* OpGroupNonUniformFMul */
    {353, CLASS_OTHER, {{RESULT_TYPE, RESULT, ID, WORD, ID, ID}, false}}, /* OpGroupNonUniformSMin */
    {354, CLASS_OTHER, {{RESULT_TYPE, RESULT, ID, WORD, ID, ID}, false}}, /* OpGroupNonUniformUMin */
    {355, CLASS_OTHER, {{RESULT_TYPE, RESULT, ID, WORD, ID, ID}, false}}, /* OpGroupNonUniformFMin */
    {356, CLASS_OTHER, {{RESULT_TYPE, RESULT, ID, WORD, ID, ID}, false}}, /* OpGroupNonUniformSMax */
    {357, CLASS_OTHER, {{RESULT_TYPE, RESULT, ID, WORD, ID, ID}, false}}, /* OpGroupNonUniformUMax */
    {358, CLASS_OTHER, {{RESULT_TYPE, RESULT, ID, WORD, ID, ID}, false}}, /* OpGroupNonUniformFMax */
    {359, CLASS_OTHER, {{RESULT_TYPE, RESULT, ID, WORD, ID, ID}, false}}, /* OpGroupNonUniformBitwiseAnd */
    {360, CLASS_OTHER, {{RESULT_TYPE, RESULT, ID, WORD, ID, ID}, false}}, /* OpGroupNonUniformBitwiseOr */
    {361, CLASS_OTHER, {{RESULT_TYPE, RESULT, ID, WORD, ID, ID}, false}}, /* OpGroupNonUniformBitwiseXor */
    {362, CLASS_OTHER, {{RESULT_TYPE, RESULT, ID, WORD, ID, ID}, false}}, /* OpGroupNonUniformLogicalAnd */
    {363, CLASS_OTHER, {{RESULT_TYPE, RESULT, ID, WORD, ID, ID}, false}}, /* OpGroupNonUniformLogicalOr */
    {364, CLASS_OTHER, {{RESULT_TYPE, RESULT, ID, WORD, ID, ID}, false}}, /* OpGroupNonUniformLogicalXor */
    {365, CLASS_OTHER, {{RESULT_TYPE, RESULT, ID, ID, ID}, false}}, /* OpGroupNonUniformQuadBroadcast */
    {366, CLASS_OTHER, {{RESULT_TYPE, RESULT, ID, ID, ID}, false}}, /* OpGroupNonUniformQuadSwap */
    {400, CLASS_OTHER, {{RESULT_TYPE, RESULT, ID}, false}}, /* OpCopyLogical */
    {401, CLASS_OTHER, {{RESULT_TYPE, RESULT, ID, ID}, false}}, /* OpPtrEqual */
    {402, CLASS_OTHER, {{RESULT_TYPE, RESULT, ID, ID}, false}}, /* OpPtrNotEqual */
    {403, CLASS_OTHER, {{RESULT_TYPE, RESULT, ID, ID}, false}}, /* OpPtrDiff */
    {4416, CLASS_OTHER, {{END}, false}}, /* OpTerminateInvocation */
    {4421, CLASS_OTHER, {{RESULT_TYPE, RESULT, ID}, false}}, /* OpSubgroupBallotKHR */
    {4422, CLASS_OTHER, {{RESULT_TYPE, RESULT, ID}, false}}, /* OpSubgroupFirstInvocationKHR */
    {4428, CLASS_OTHER, {{RESULT_TYPE, RESULT, ID}, false}}, /* OpSubgroupAllKHR */
    {4429, CLASS_OTHER, {{RESULT_TYPE, RESULT, ID}, false}}, /* OpSubgroupAnyKHR */
    {4430, CLASS_OTHER, {{RESULT_TYPE, RESULT, ID}, false}}, /* OpSubgroupAllEqualKHR */
    {4431, CLASS_OTHER, {{RESULT_TYPE, RESULT, ID, ID, ID, ID}, false}}, /* OpGroupNonUniformRotateKHR */
    {4432, CLASS_OTHER, {{RESULT_TYPE, RESULT, ID, ID}, false}}, /* OpSubgroupReadInvocationKHR */
    {4445, CLASS_OTHER, {{ID, ID, ID, ID, ID, ID, ID, ID, ID, ID, ID}, false}}, /* OpTraceRayKHR */
    {4446, CLASS_OTHER, {{ID, ID}, false}}, /* OpExecuteCallableKHR */
    {4447, CLASS_OTHER, {{RESULT_TYPE, RESULT, ID}, false}}, /* OpConvertUToAccelerationStructureKHR */
    {4448, CLASS_OTHER, {{END}, false}}, /* OpIgnoreIntersectionKHR */
    {4449, CLASS_OTHER, {{END}, false}}, /* OpTerminateRayKHR */
    {4450, CLASS_OTHER, {{RESULT_TYPE, RESULT, ID, ID, WORD}, false}}, /* OpSDot */
    {4451, CLASS_OTHER, {{RESULT_TYPE, RESULT, ID, ID, WORD}, false}}, /* OpUDot */
    {4452, CLASS_OTHER, {{RESULT_TYPE, RESULT, ID, ID, WORD}, false}}, /* OpSUDot */
    {4453, CLASS_OTHER, {{RESULT_TYPE, RESULT, ID, ID, ID, WORD}, false}}, /* OpSDotAccSat */
    {4454, CLASS_OTHER, {{RESULT_TYPE, RESULT, ID, ID, ID, WORD}, false}}, /* OpUDotAccSat */
    {4455, CLASS_OTHER, {{RESULT_TYPE, RESULT, ID, ID, ID, WORD}, false}}, /* OpSUDotAccSat */
    {4472, CLASS_TYPE, {{RESULT}, false}}, /* OpTypeRayQueryKHR */
    {4473, CLASS_OTHER, {{ID, ID, ID, ID, ID, ID, ID, ID}, false}}, /* OpRayQueryInitializeKHR */
    {4474, CLASS_OTHER, {{ID}, false}}, /* OpRayQueryTerminateKHR */
    {4475, CLASS_OTHER, {{ID, ID}, false}}, /* OpRayQueryGenerateIntersectionKHR */
    {4476, CLASS_OTHER, {{ID}, false}}, /* OpRayQueryConfirmIntersectionKHR */
    {4477, CLASS_OTHER, {{RESULT_TYPE, RESULT, ID}, false}}, /* OpRayQueryProceedKHR */
    {4479, CLASS_OTHER, {{RESULT_TYPE, RESULT, ID, ID}, false}}, /* OpRayQueryGetIntersectionTypeKHR */
    {5000, CLASS_OTHER, {{RESULT_TYPE, RESULT, ID, WORD, ID}, false}}, /* OpGroupIAddNonUniformAMD */
    {5001, CLASS_OTHER, {{RESULT_TYPE, RESULT, ID, WORD, ID}, false}}, /* OpGroupFAddNonUniformAMD */
    {5002, CLASS_OTHER, {{RESULT_TYPE, RESULT, ID, WORD, ID}, false}}, /* OpGroupFMinNonUniformAMD */
    {5003, CLASS_OTHER, {{RESULT_TYPE, RESULT, ID, WORD, ID}, false}}, /* OpGroupUMinNonUniformAMD */
    {5004, CLASS_OTHER, {{RESULT_TYPE, RESULT, ID, WORD, ID}, false}}, /* OpGroupSMinNonUniformAMD */
    {5005, CLASS_OTHER, {{RESULT_TYPE, RESULT, ID, WORD, ID}, false}}, /* OpGroupFMaxNonUniformAMD */
    {5006, CLASS_OTHER, {{RESULT_TYPE, RESULT, ID, WORD, ID}, false}}, /* OpGroupUMaxNonUniformAMD */
    {5007, CLASS_OTHER, {{RESULT_TYPE, RESULT, ID, WORD, ID}, false}}, /* OpGroupSMaxNonUniformAMD */
    {5011, CLASS_OTHER, {{RESULT_TYPE, RESULT, ID, ID}, false}}, /* OpFragmentMaskFetchAMD */
    {5012, CLASS_OTHER, {{RESULT_TYPE, RESULT, ID, ID, ID}, false}}, /* OpFragmentFetchAMD */
    {5056, CLASS_OTHER, {{RESULT_TYPE, RESULT, ID}, false}}, /* OpReadClockKHR */
    {5249, CLASS_OTHER, {{ID, ID, ID, ID, ID, ID, ID, ID, ID, ID, ID, ID, ID, ID}, false}}, /* OpHitObjectRecordHitMotionNV */
    {5250, CLASS_OTHER, {{ID, ID, ID, ID, ID, ID, ID, ID, ID, ID, ID, ID, ID}, false}}, /* OpHitObjectRecordHitWithIndexMotionNV */
    {5251, CLASS_OTHER, {{ID, ID, ID, ID, ID, ID, ID}, false}}, /* OpHitObjectRecordMissMotionNV */
    {5252, CLASS_OTHER, {{RESULT_TYPE, RESULT, ID}, false}}, /* OpHitObjectGetWorldToObjectNV */
    {5253, CLASS_OTHER, {{RESULT_TYPE, RESULT, ID}, false}}, /* OpHitObjectGetObjectToWorldNV */
    {5254, CLASS_OTHER, {{RESULT_TYPE, RESULT, ID}, false}}, /* OpHitObjectGetObjectRayDirectionNV */
    {5255, CLASS_OTHER, {{RESULT_TYPE, RESULT, ID}, false}}, /* OpHitObjectGetObjectRayOriginNV */
    {5256, CLASS_OTHER, {{ID, ID, ID, ID, ID, ID, ID, ID, ID, ID, ID, ID, ID}, false}}, /* OpHitObjectTraceRayMotionNV */
    {5257, CLASS_OTHER, {{RESULT_TYPE, RESULT, ID}, false}}, /* OpHitObjectGetShaderRecordBufferHandleNV */
    {5258, CLASS_OTHER, {{RESULT_TYPE, RESULT, ID}, false}}, /* OpHitObjectGetShaderBindingTableRecordIndexNV */
    {5259, CLASS_OTHER, {{ID}, false}}, /* OpHitObjectRecordEmptyNV */
    {5260, CLASS_OTHER, {{ID, ID, ID, ID, ID, ID, ID, ID, ID, ID, ID, ID}, false}}, /* OpHitObjectTraceRayNV */
    {5261, CLASS_OTHER, {{ID, ID, ID, ID, ID, ID, ID, ID, ID, ID, ID, ID, ID}, false}}, /* OpHitObjectRecordHitNV */
    {5262, CLASS_OTHER, {{ID, ID, ID, ID, ID, ID, ID, ID, ID, ID, ID, ID}, false}}, /* OpHitObjectRecordHitWithIndexNV */
    {5263, CLASS_OTHER, {{ID, ID, ID, ID, ID, ID}, false}}, /* OpHitObjectRecordMissNV */
    {5264, CLASS_OTHER, {{ID, ID}, false}}, /* OpHitObjectExecuteShaderNV */
    {5265, CLASS_OTHER, {{RESULT_TYPE, RESULT, ID}, false}}, /* OpHitObjectGetCurrentTimeNV */
    {5266, CLASS_OTHER, {{ID, ID}, false}}, /* OpHitObjectGetAttributesNV */
    {5267, CLASS_OTHER, {{RESULT_TYPE, RESULT, ID}, false}}, /* OpHitObjectGetHitKindNV */
    {5268, CLASS_OTHER, {{RESULT_TYPE, RESULT, ID}, false}}, /* OpHitObjectGetPrimitiveIndexNV */
    {5269, CLASS_OTHER, {{RESULT_TYPE, RESULT, ID}, false}}, /* OpHitObjectGetGeometryIndexNV */
    {5270, CLASS_OTHER, {{RESULT_TYPE, RESULT, ID}, false}}, /* OpHitObjectGetInstanceIdNV */
    {5271, CLASS_OTHER, {{RESULT_TYPE, RESULT, ID}, false}}, /* OpHitObjectGetInstanceCustomIndexNV */
    {5272, CLASS_OTHER, {{RESULT_TYPE, RESULT, ID}, false}}, /* OpHitObjectGetWorldRayDirectionNV */
    {5273, CLASS_OTHER, {{RESULT_TYPE, RESULT, ID}, false}}, /* OpHitObjectGetWorldRayOriginNV */
    {5274, CLASS_OTHER, {{RESULT_TYPE, RESULT, ID}, false}}, /* OpHitObjectGetRayTMaxNV */
    {5275, CLASS_OTHER, {{RESULT_TYPE, RESULT, ID}, false}}, /* OpHitObjectGetRayTMinNV */
    {5276, CLASS_OTHER, {{RESULT_TYPE, RESULT, ID}, false}}, /* OpHitObjectIsEmptyNV */
    {5277, CLASS_OTHER, {{RESULT_TYPE, RESULT, ID}, false}}, /* OpHitObjectIsHitNV */
    {5278, CLASS_OTHER, {{RESULT_TYPE, RESULT, ID}, false}}, /* OpHitObjectIsMissNV */
    {5279, CLASS_OTHER, {{ID, ID, ID}, false}}, /* OpReorderThreadWithHitObjectNV */
    {5280, CLASS_OTHER, {{ID, ID}, false}}, /* OpReorderThreadWithHintNV */
    {5281, CLASS_TYPE, {{RESULT}, false}}, /* OpTypeHitObjectNV */
    {5283, CLASS_OTHER, {{RESULT_TYPE, RESULT, ID, ID, ID, ID, IMAGE_OPERANDS}, false}}, /* OpImageSampleFootprintNV */
    {5294, CLASS_OTHER, {{ID, ID, ID, ID}, false}}, /* OpEmitMeshTasksEXT */
    {5295, CLASS_OTHER, {{ID, ID}, false}}, /* OpSetMeshOutputsEXT */
    {5296, CLASS_OTHER, {{RESULT_TYPE, RESULT, ID}, false}}, /* OpGroupNonUniformPartitionNV */
    {5299, CLASS_OTHER, {{ID, ID}, false}}, /* OpWritePackedPrimitiveIndices4x8NV */
    {5334, CLASS_OTHER, {{RESULT_TYPE, RESULT, ID, ID}, false}}, /* OpReportIntersectionNV */
    {5335, CLASS_OTHER, {{END}, false}}, /* OpIgnoreIntersectionNV */
    {5336, CLASS_OTHER, {{END}, false}}, /* OpTerminateRayNV */
    {5337, CLASS_OTHER, {{ID, ID, ID, ID, ID, ID, ID, ID, ID, ID, ID}, false}}, /* OpTraceNV */
    {5338, CLASS_OTHER, {{ID, ID, ID, ID, ID, ID, ID, ID, ID, ID, ID, ID}, false}}, /* OpTraceMotionNV */
    {5339, CLASS_OTHER, {{ID, ID, ID, ID, ID, ID, ID, ID, ID, ID, ID, ID}, false}}, /* OpTraceRayMotionNV */
    {5341, CLASS_TYPE, {{RESULT}, false}}, /* OpTypeAccelerationStructureNV */
    {5344, CLASS_OTHER, {{ID, ID}, false}}, /* OpExecuteCallableNV */
    {5358, CLASS_TYPE, {{RESULT, ID, ID, ID, ID}, false}}, /* OpTypeCooperativeMatrixNV */
    {5359, CLASS_OTHER, {{RESULT_TYPE, RESULT, ID, ID, ID, MEMORY_ACCESS}, false}}, /* OpCooperativeMatrixLoadNV */
    {5360, CLASS_OTHER, {{ID, ID, ID, ID, MEMORY_ACCESS}, false}}, /* OpCooperativeMatrixStoreNV */
    {5361, CLASS_OTHER, {{RESULT_TYPE, RESULT, ID, ID, ID}, false}}, /* OpCooperativeMatrixMulAddNV */
    {5362, CLASS_OTHER, {{RESULT_TYPE, RESULT, ID}, false}}, /* OpCooperativeMatrixLengthNV */
    {5364, CLASS_OTHER, {{END}, false}}, /* OpBeginInvocationInterlockEXT */
    {5365, CLASS_OTHER, {{END}, false}}, /* OpEndInvocationInterlockEXT */
    {5380, CLASS_OTHER, {{END}, false}}, /* OpDemoteToHelperInvocation */
    {5381, CLASS_OTHER, {{RESULT_TYPE, RESULT}, false}}, /* OpIsHelperInvocationEXT */
    {5391, CLASS_OTHER, {{RESULT_TYPE, RESULT, ID}, false}}, /* OpConvertUToImageNV */
    {5392, CLASS_OTHER, {{RESULT_TYPE, RESULT, ID}, false}}, /* OpConvertUToSamplerNV */
    {5393, CLASS_OTHER, {{RESULT_TYPE, RESULT, ID}, false}}, /* OpConvertImageToUNV */
    {5394, CLASS_OTHER, {{RESULT_TYPE, RESULT, ID}, false}}, /* OpConvertSamplerToUNV */
    {5395, CLASS_OTHER, {{RESULT_TYPE, RESULT, ID}, false}}, /* OpConvertUToSampledImageNV */
    {5396, CLASS_OTHER, {{RESULT_TYPE, RESULT, ID}, false}}, /* OpConvertSampledImageToUNV */
    {5397, CLASS_OTHER, {{WORD}, false}}, /* OpSamplerImageAddressingModeNV */
    {5571, CLASS_OTHER, {{RESULT_TYPE, RESULT, ID, ID}, false}}, /* OpSubgroupShuffleINTEL */
    {5572, CLASS_OTHER, {{RESULT_TYPE, RESULT, ID, ID, ID}, false}}, /* OpSubgroupShuffleDownINTEL */
    {5573, CLASS_OTHER, {{RESULT_TYPE, RESULT, ID, ID, ID}, false}}, /* OpSubgroupShuffleUpINTEL */
    {5574, CLASS_OTHER, {{RESULT_TYPE, RESULT, ID, ID}, false}}, /* OpSubgroupShuffleXorINTEL */
    {5575, CLASS_OTHER, {{RESULT_TYPE, RESULT, ID}, false}}, /* OpSubgroupBlockReadINTEL */
    {5576, CLASS_OTHER, {{ID, ID}, false}}, /* OpSubgroupBlockWriteINTEL */
    {5577, CLASS_OTHER, {{RESULT_TYPE, RESULT, ID, ID}, false}}, /* OpSubgroupImageBlockReadINTEL */
    {5578, CLASS_OTHER, {{ID, ID, ID}, false}}, /* OpSubgroupImageBlockWriteINTEL */
    {5580, CLASS_OTHER, {{RESULT_TYPE, RESULT, ID, ID, ID, ID}, false}}, /* OpSubgroupImageMediaBlockReadINTEL */
    {5581, CLASS_OTHER, {{ID, ID, ID, ID, ID}, false}}, /* OpSubgroupImageMediaBlockWriteINTEL */
    {5585, CLASS_OTHER, {{RESULT_TYPE, RESULT, ID}, false}}, /* OpUCountLeadingZerosINTEL */
    {5586, CLASS_OTHER, {{RESULT_TYPE, RESULT, ID}, false}}, /* OpUCountTrailingZerosINTEL */
    {5587, CLASS_OTHER, {{RESULT_TYPE, RESULT, ID, ID}, false}}, /* OpAbsISubINTEL */
    {5588, CLASS_OTHER, {{RESULT_TYPE, RESULT, ID, ID}, false}}, /* OpAbsUSubINTEL */
    {5589, CLASS_OTHER, {{RESULT_TYPE, RESULT, ID, ID}, false}}, /* OpIAddSatINTEL */
    {5590, CLASS_OTHER, {{RESULT_TYPE, RESULT, ID, ID}, false}}, /* OpUAddSatINTEL */
    {5591, CLASS_OTHER, {{RESULT_TYPE, RESULT, ID, ID}, false}}, /* OpIAverageINTEL */
    {5592, CLASS_OTHER, {{RESULT_TYPE, RESULT, ID, ID}, false}}, /* OpUAverageINTEL */
    {5593, CLASS_OTHER, {{RESULT_TYPE, RESULT, ID, ID}, false}}, /* OpIAverageRoundedINTEL */
    {5594, CLASS_OTHER, {{RESULT_TYPE, RESULT, ID, ID}, false}}, /* OpUAverageRoundedINTEL */
    {5595, CLASS_OTHER, {{RESULT_TYPE, RESULT, ID, ID}, false}}, /* OpISubSatINTEL */
    {5596, CLASS_OTHER, {{RESULT_TYPE, RESULT, ID, ID}, false}}, /* OpUSubSatINTEL */
    {5597, CLASS_OTHER, {{RESULT_TYPE, RESULT, ID, ID}, false}}, /* OpIMul32x16INTEL */
    {5598, CLASS_OTHER, {{RESULT_TYPE, RESULT, ID, ID}, false}}, /* OpUMul32x16INTEL */
    {5600, CLASS_OTHER, {{RESULT_TYPE, RESULT, ID}, false}}, /* OpConstantFunctionPointerINTEL */
    {5601, CLASS_OTHER, {{RESULT_TYPE, RESULT, ID}, true}}, /* OpFunctionPointerCallINTEL */
    {5609, CLASS_OTHER, {{RESULT_TYPE, RESULT, STRING}, false}}, /* OpAsmTargetINTEL */
    {5610, CLASS_OTHER, {{RESULT_TYPE, RESULT, ID, ID, STRING, STRING}, false}}, /* OpAsmINTEL */
    {5611, CLASS_OTHER, {{RESULT_TYPE, RESULT, ID, ID}, true}}, /* OpAsmCallINTEL */
    {5614, CLASS_ATOMIC, {{RESULT_TYPE, RESULT, ID, ID, ID, ID}, false}}, /* OpAtomicFMinEXT */
    {5615, CLASS_ATOMIC, {{RESULT_TYPE, RESULT, ID, ID, ID, ID}, false}}, /* OpAtomicFMaxEXT */
    {5630, CLASS_OTHER, {{ID}, false}}, /* OpAssumeTrueKHR */
    {5631, CLASS_OTHER, {{RESULT_TYPE, RESULT, ID, ID}, false}}, /* OpExpectKHR */
    {5632, CLASS_ANNOTATION, {{ID, DECORATION}, false}}, /* OpDecorateString */
    {5633, CLASS_ANNOTATION, {{ID, WORD, DECORATION}, false}}, /* OpMemberDecorateString */
    {5699, CLASS_OTHER, {{RESULT_TYPE, RESULT, ID, ID}, false}}, /* OpVmeImageINTEL */
    {5700, CLASS_TYPE, {{RESULT, ID}, false}}, /* OpTypeVmeImageINTEL */
    {5701, CLASS_TYPE, {{RESULT}, false}}, /* OpTypeAvcImePayloadINTEL */
    {5702, CLASS_TYPE, {{RESULT}, false}}, /* OpTypeAvcRefPayloadINTEL */
    {5703, CLASS_TYPE, {{RESULT}, false}}, /* OpTypeAvcSicPayloadINTEL */
    {5704, CLASS_TYPE, {{RESULT}, false}}, /* OpTypeAvcMcePayloadINTEL */
    {5705, CLASS_TYPE, {{RESULT}, false}}, /* OpTypeAvcMceResultINTEL */
    {5706, CLASS_TYPE, {{RESULT}, false}}, /* OpTypeAvcImeResultINTEL */
    {5707, CLASS_TYPE, {{RESULT}, false}}, /* OpTypeAvcImeResultSingleReferenceStreamoutINTEL */
    {5708, CLASS_TYPE, {{RESULT}, false}}, /* OpTypeAvcImeResultDualReferenceStreamoutINTEL */
    {5709, CLASS_TYPE, {{RESULT}, false}}, /* OpTypeAvcImeSingleReferenceStreaminINTEL */
    {5710, CLASS_TYPE, {{RESULT}, false}}, /* OpTypeAvcImeDualReferenceStreaminINTEL */
    {5711, CLASS_TYPE, {{RESULT}, false}}, /* OpTypeAvcRefResultINTEL */
    {5712, CLASS_TYPE, {{RESULT}, false}}, /* OpTypeAvcSicResultINTEL */
    {5713, CLASS_OTHER, {{RESULT_TYPE, RESULT, ID, ID}, false}}, /* OpSubgroupAvcMceGetDefaultInterBaseMultiReferencePenaltyINTEL */
    {5714, CLASS_OTHER, {{RESULT_TYPE, RESULT, ID, ID}, false}}, /* OpSubgroupAvcMceSetInterBaseMultiReferencePenaltyINTEL */
    {5715, CLASS_OTHER, {{RESULT_TYPE, RESULT, ID, ID}, false}}, /* OpSubgroupAvcMceGetDefaultInterShapePenaltyINTEL */
    {5716, CLASS_OTHER, {{RESULT_TYPE, RESULT, ID, ID}, false}}, /* OpSubgroupAvcMceSetInterShapePenaltyINTEL */
    {5717, CLASS_OTHER, {{RESULT_TYPE, RESULT, ID, ID}, false}}, /* OpSubgroupAvcMceGetDefaultInterDirectionPenaltyINTEL */
    {5718, CLASS_OTHER, {{RESULT_TYPE, RESULT, ID, ID}, false}}, /* OpSubgroupAvcMceSetInterDirectionPenaltyINTEL */
    {5719, CLASS_OTHER, {{RESULT_TYPE, RESULT, ID, ID}, false}}, /* OpSubgroupAvcMceGetDefaultIntraLumaShapePenaltyINTEL */
    {5720, CLASS_OTHER, {{RESULT_TYPE, RESULT, ID, ID}, false}}, /* OpSubgroupAvcMceGetDefaultInterMotionVectorCostTableINTEL */
    {5721, CLASS_OTHER, {{RESULT_TYPE, RESULT}, false}}, /* OpSubgroupAvcMceGetDefaultHighPenaltyCostTableINTEL */
    {5722, CLASS_OTHER, {{RESULT_TYPE, RESULT}, false}}, /* OpSubgroupAvcMceGetDefaultMediumPenaltyCostTableINTEL */
    {5723, CLASS_OTHER, {{RESULT_TYPE, RESULT}, false}}, /* OpSubgroupAvcMceGetDefaultLowPenaltyCostTableINTEL */
    {5724, CLASS_OTHER, {{RESULT_TYPE, RESULT, ID, ID, ID, ID}, false}}, /* OpSubgroupAvcMceSetMotionVectorCostFunctionINTEL */
    {5725, CLASS_OTHER, {{RESULT_TYPE, RESULT, ID, ID}, false}}, /* OpSubgroupAvcMceGetDefaultIntraLumaModePenaltyINTEL */
    {5726, CLASS_OTHER, {{RESULT_TYPE, RESULT}, false}}, /* OpSubgroupAvcMceGetDefaultNonDcLumaIntraPenaltyINTEL */
    {5727, CLASS_OTHER, {{RESULT_TYPE, RESULT}, false}}, /* OpSubgroupAvcMceGetDefaultIntraChromaModeBasePenaltyINTEL */
    {5728, CLASS_OTHER, {{RESULT_TYPE, RESULT, ID}, false}}, /* OpSubgroupAvcMceSetAcOnlyHaarINTEL */
    {5729, CLASS_OTHER, {{RESULT_TYPE, RESULT, ID, ID}, false}}, /* OpSubgroupAvcMceSetSourceInterlacedFieldPolarityINTEL */
    {5730, CLASS_OTHER, {{RESULT_TYPE, RESULT, ID, ID}, false}}, /* OpSubgroupAvcMceSetSingleReferenceInterlacedFieldPolarityINTEL */
    {5731, CLASS_OTHER, {{RESULT_TYPE, RESULT, ID, ID, ID}, false}}, /* OpSubgroupAvcMceSetDualReferenceInterlacedFieldPolaritiesINTEL */
    {5732, CLASS_OTHER, {{RESULT_TYPE, RESULT, ID}, false}}, /* OpSubgroupAvcMceConvertToImePayloadINTEL */
    {5733, CLASS_OTHER, {{RESULT_TYPE, RESULT, ID}, false}}, /* OpSubgroupAvcMceConvertToImeResultINTEL */
    {5734, CLASS_OTHER, {{RESULT_TYPE, RESULT, ID}, false}}, /* OpSubgroupAvcMceConvertToRefPayloadINTEL */
    {5735, CLASS_OTHER, {{RESULT_TYPE, RESULT, ID}, false}}, /* OpSubgroupAvcMceConvertToRefResultINTEL */
    {5736, CLASS_OTHER, {{RESULT_TYPE, RESULT, ID}, false}}, /* OpSubgroupAvcMceConvertToSicPayloadINTEL */
    {5737, CLASS_OTHER, {{RESULT_TYPE, RESULT, ID}, false}}, /* OpSubgroupAvcMceConvertToSicResultINTEL */
    {5738, CLASS_OTHER, {{RESULT_TYPE, RESULT, ID}, false}}, /* OpSubgroupAvcMceGetMotionVectorsINTEL */
    {5739, CLASS_OTHER, {{RESULT_TYPE, RESULT, ID}, false}}, /* OpSubgroupAvcMceGetInterDistortionsINTEL */
    {5740, CLASS_OTHER, {{RESULT_TYPE, RESULT, ID}, false}}, /* OpSubgroupAvcMceGetBestInterDistortionsINTEL */
    {5741, CLASS_OTHER, {{RESULT_TYPE, RESULT, ID}, false}}, /* OpSubgroupAvcMceGetInterMajorShapeINTEL */
    {5742, CLASS_OTHER, {{RESULT_TYPE, RESULT, ID}, false}}, /* OpSubgroupAvcMceGetInterMinorShapeINTEL */
    {5743, CLASS_OTHER, {{RESULT_TYPE, RESULT, ID}, false}}, /* OpSubgroupAvcMceGetInterDirectionsINTEL */
    {5744, CLASS_OTHER, {{RESULT_TYPE, RESULT, ID}, false}}, /* OpSubgroupAvcMceGetInterMotionVectorCountINTEL */
    {5745, CLASS_OTHER, {{RESULT_TYPE, RESULT, ID}, false}}, /* OpSubgroupAvcMceGetInterReferenceIdsINTEL */
    {5746, CLASS_OTHER, {{RESULT_TYPE, RESULT, ID, ID, ID}, false}}, /* OpSubgroupAvcMceGetInterReferenceInterlacedFieldPolaritiesINTEL */
    {5747, CLASS_OTHER, {{RESULT_TYPE, RESULT, ID, ID, ID}, false}}, /* OpSubgroupAvcImeInitializeINTEL */
    {5748, CLASS_OTHER, {{RESULT_TYPE, RESULT, ID, ID, ID}, false}}, /* OpSubgroupAvcImeSetSingleReferenceINTEL */
    {5749, CLASS_OTHER, {{RESULT_TYPE, RESULT, ID, ID, ID, ID}, false}}, /* OpSubgroupAvcImeSetDualReferenceINTEL */
    {5750, CLASS_OTHER, {{RESULT_TYPE, RESULT, ID, ID}, false}}, /* OpSubgroupAvcImeRefWindowSizeINTEL */
    {5751, CLASS_OTHER, {{RESULT_TYPE, RESULT, ID, ID, ID, ID}, false}}, /* OpSubgroupAvcImeAdjustRefOffsetINTEL */
    {5752, CLASS_OTHER, {{RESULT_TYPE, RESULT, ID}, false}}, /* OpSubgroupAvcImeConvertToMcePayloadINTEL */
    {5753, CLASS_OTHER, {{RESULT_TYPE, RESULT, ID, ID}, false}}, /* OpSubgroupAvcImeSetMaxMotionVectorCountINTEL */
    {5754, CLASS_OTHER, {{RESULT_TYPE, RESULT, ID}, false}}, /* OpSubgroupAvcImeSetUnidirectionalMixDisableINTEL */
    {5755, CLASS_OTHER, {{RESULT_TYPE, RESULT, ID, ID}, false}}, /* OpSubgroupAvcImeSetEarlySearchTerminationThresholdINTEL */
    {5756, CLASS_OTHER, {{RESULT_TYPE, RESULT, ID, ID}, false}}, /* OpSubgroupAvcImeSetWeightedSadINTEL */
    {5757, CLASS_OTHER, {{RESULT_TYPE, RESULT, ID, ID, ID}, false}}, /* OpSubgroupAvcImeEvaluateWithSingleReferenceINTEL */
    {5758, CLASS_OTHER, {{RESULT_TYPE, RESULT, ID, ID, ID, ID}, false}}, /* OpSubgroupAvcImeEvaluateWithDualReferenceINTEL */
    {5759, CLASS_OTHER, {{RESULT_TYPE, RESULT, ID, ID, ID, ID}, false}}, /* OpSubgroupAvcImeEvaluateWithSingleReferenceStreaminINTEL */
    {5760, CLASS_OTHER, {{RESULT_TYPE, RESULT, ID, ID, ID, ID, ID}, false}}, /* OpSubgroupAvcImeEvaluateWithDualReferenceStreaminINTEL */
    {5761, CLASS_OTHER, {{RESULT_TYPE, RESULT, ID, ID, ID}, false}}, /* OpSubgroupAvcImeEvaluateWithSingleReferenceStreamoutINTEL */
    {5762, CLASS_OTHER, {{RESULT_TYPE, RESULT, ID, ID, ID, ID}, false}}, /* OpSubgroupAvcImeEvaluateWithDualReferenceStreamoutINTEL */
    {5763, CLASS_OTHER, {{RESULT_TYPE, RESULT, ID, ID, ID, ID}, false}}, /* OpSubgroupAvcImeEvaluateWithSingleReferenceStreaminoutINTEL */
    {5764, CLASS_OTHER, {{RESULT_TYPE, RESULT, ID, ID, ID, ID, ID}, false}}, /* OpSubgroupAvcImeEvaluateWithDualReferenceStreaminoutINTEL */
    {5765, CLASS_OTHER, {{RESULT_TYPE, RESULT, ID}, false}}, /* OpSubgroupAvcImeConvertToMceResultINTEL */
    {5766, CLASS_OTHER, {{RESULT_TYPE, RESULT, ID}, false}}, /* OpSubgroupAvcImeGetSingleReferenceStreaminINTEL */
    {5767, CLASS_OTHER, {{RESULT_TYPE, RESULT, ID}, false}}, /* OpSubgroupAvcImeGetDualReferenceStreaminINTEL */
    {5768, CLASS_OTHER, {{RESULT_TYPE, RESULT, ID}, false}}, /* OpSubgroupAvcImeStripSingleReferenceStreamoutINTEL */
    {5769, CLASS_OTHER, {{RESULT_TYPE, RESULT, ID}, false}}, /* OpSubgroupAvcImeStripDualReferenceStreamoutINTEL */
    {5770, CLASS_OTHER, {{RESULT_TYPE, RESULT, ID, ID}, false}}, /* OpSubgroupAvcImeGetStreamoutSingleReferenceMajorShapeMotionVectorsINTEL */
    {5771, CLASS_OTHER, {{RESULT_TYPE, RESULT, ID, ID}, false}}, /* OpSubgroupAvcImeGetStreamoutSingleReferenceMajorShapeDistortionsINTEL */
    {5772, CLASS_OTHER, {{RESULT_TYPE, RESULT, ID, ID}, false}}, /* OpSubgroupAvcImeGetStreamoutSingleReferenceMajorShapeReferenceIdsINTEL */
    {5773, CLASS_OTHER, {{RESULT_TYPE, RESULT, ID, ID, ID}, false}}, /* OpSubgroupAvcImeGetStreamoutDualReferenceMajorShapeMotionVectorsINTEL */
    {5774, CLASS_OTHER, {{RESULT_TYPE, RESULT, ID, ID, ID}, false}}, /* OpSubgroupAvcImeGetStreamoutDualReferenceMajorShapeDistortionsINTEL */
    {5775, CLASS_OTHER, {{RESULT_TYPE, RESULT, ID, ID, ID}, false}}, /* OpSubgroupAvcImeGetStreamoutDualReferenceMajorShapeReferenceIdsINTEL */
    {5776, CLASS_OTHER, {{RESULT_TYPE, RESULT, ID, ID}, false}}, /* OpSubgroupAvcImeGetBorderReachedINTEL */
    {5777, CLASS_OTHER, {{RESULT_TYPE, RESULT, ID}, false}}, /* OpSubgroupAvcImeGetTruncatedSearchIndicationINTEL */
    {5778, CLASS_OTHER, {{RESULT_TYPE, RESULT, ID}, false}}, /* OpSubgroupAvcImeGetUnidirectionalEarlySearchTerminationINTEL */
    {5779, CLASS_OTHER, {{RESULT_TYPE, RESULT, ID}, false}}, /* OpSubgroupAvcImeGetWeightingPatternMinimumMotionVectorINTEL */
    {5780, CLASS_OTHER, {{RESULT_TYPE, RESULT, ID}, false}}, /* OpSubgroupAvcImeGetWeightingPatternMinimumDistortionINTEL */
    {5781, CLASS_OTHER, {{RESULT_TYPE, RESULT, ID, ID, ID, ID, ID, ID, ID}, false}}, /* OpSubgroupAvcFmeInitializeINTEL */
    {5782, CLASS_OTHER, {{RESULT_TYPE, RESULT, ID, ID, ID, ID, ID, ID, ID, ID}, false}}, /* OpSubgroupAvcBmeInitializeINTEL */
    {5783, CLASS_OTHER, {{RESULT_TYPE, RESULT, ID}, false}}, /* OpSubgroupAvcRefConvertToMcePayloadINTEL */
    {5784, CLASS_OTHER, {{RESULT_TYPE, RESULT, ID}, false}}, /* OpSubgroupAvcRefSetBidirectionalMixDisableINTEL */
    {5785, CLASS_OTHER, {{RESULT_TYPE, RESULT, ID}, false}}, /* OpSubgroupAvcRefSetBilinearFilterEnableINTEL */
    {5786, CLASS_OTHER, {{RESULT_TYPE, RESULT, ID, ID, ID}, false}}, /* OpSubgroupAvcRefEvaluateWithSingleReferenceINTEL */
    {5787, CLASS_OTHER, {{RESULT_TYPE, RESULT, ID, ID, ID, ID}, false}}, /* OpSubgroupAvcRefEvaluateWithDualReferenceINTEL */
    {5788, CLASS_OTHER, {{RESULT_TYPE, RESULT, ID, ID, ID}, false}}, /* OpSubgroupAvcRefEvaluateWithMultiReferenceINTEL */
    {5789, CLASS_OTHER, {{RESULT_TYPE, RESULT, ID, ID, ID, ID}, false}}, /* OpSubgroupAvcRefEvaluateWithMultiReferenceInterlacedINTEL */
    {5790, CLASS_OTHER, {{RESULT_TYPE, RESULT, ID}, false}}, /* OpSubgroupAvcRefConvertToMceResultINTEL */
    {5791, CLASS_OTHER, {{RESULT_TYPE, RESULT, ID}, false}}, /* OpSubgroupAvcSicInitializeINTEL */
    {5792, CLASS_OTHER, {{RESULT_TYPE, RESULT, ID, ID, ID, ID, ID, ID}, false}}, /* OpSubgroupAvcSicConfigureSkcINTEL */
    {5793, CLASS_OTHER, {{RESULT_TYPE, RESULT, ID, ID, ID, ID, ID, ID, ID, ID}, false}}, /* OpSubgroupAvcSicConfigureIpeLumaINTEL */
    {5794, CLASS_OTHER, {{RESULT_TYPE, RESULT, ID, ID, ID, ID, ID, ID, ID, ID, ID, ID, ID}, false}}, /* OpSubgroupAvcSicConfigureIpeLumaChromaINTEL */
    {5795, CLASS_OTHER, {{RESULT_TYPE, RESULT, ID, ID}, false}}, /* OpSubgroupAvcSicGetMotionVectorMaskINTEL */
    {5796, CLASS_OTHER, {{RESULT_TYPE, RESULT, ID}, false}}, /* OpSubgroupAvcSicConvertToMcePayloadINTEL */
    {5797, CLASS_OTHER, {{RESULT_TYPE, RESULT, ID, ID}, false}}, /* OpSubgroupAvcSicSetIntraLumaShapePenaltyINTEL */
    {5798, CLASS_OTHER, {{RESULT_TYPE, RESULT, ID, ID, ID, ID}, false}}, /* OpSubgroupAvcSicSetIntraLumaModeCostFunctionINTEL */
    {5799, CLASS_OTHER, {{RESULT_TYPE, RESULT, ID, ID}, false}}, /* OpSubgroupAvcSicSetIntraChromaModeCostFunctionINTEL */
    {5800, CLASS_OTHER, {{RESULT_TYPE, RESULT, ID}, false}}, /* OpSubgroupAvcSicSetBilinearFilterEnableINTEL */
    {5801, CLASS_OTHER, {{RESULT_TYPE, RESULT, ID, ID}, false}}, /* OpSubgroupAvcSicSetSkcForwardTransformEnableINTEL */
    {5802, CLASS_OTHER, {{RESULT_TYPE, RESULT, ID, ID}, false}}, /* OpSubgroupAvcSicSetBlockBasedRawSkipSadINTEL */
    {5803, CLASS_OTHER, {{RESULT_TYPE, RESULT, ID, ID}, false}}, /* OpSubgroupAvcSicEvaluateIpeINTEL */
    {5804, CLASS_OTHER, {{RESULT_TYPE, RESULT, ID, ID, ID}, false}}, /* OpSubgroupAvcSicEvaluateWithSingleReferenceINTEL */
    {5805, CLASS_OTHER, {{RESULT_TYPE, RESULT, ID, ID, ID, ID}, false}}, /* OpSubgroupAvcSicEvaluateWithDualReferenceINTEL */
    {5806, CLASS_OTHER, {{RESULT_TYPE, RESULT, ID, ID, ID}, false}}, /* OpSubgroupAvcSicEvaluateWithMultiReferenceINTEL */
    {5807, CLASS_OTHER, {{RESULT_TYPE, RESULT, ID, ID, ID, ID}, false}}, /* OpSubgroupAvcSicEvaluateWithMultiReferenceInterlacedINTEL */
    {5808, CLASS_OTHER, {{RESULT_TYPE, RESULT, ID}, false}}, /* OpSubgroupAvcSicConvertToMceResultINTEL */
    {5809, CLASS_OTHER, {{RESULT_TYPE, RESULT, ID}, false}}, /* OpSubgroupAvcSicGetIpeLumaShapeINTEL */
    {5810, CLASS_OTHER, {{RESULT_TYPE, RESULT, ID}, false}}, /* OpSubgroupAvcSicGetBestIpeLumaDistortionINTEL */
    {5811, CLASS_OTHER, {{RESULT_TYPE, RESULT, ID}, false}}, /* OpSubgroupAvcSicGetBestIpeChromaDistortionINTEL */
    {5812, CLASS_OTHER, {{RESULT_TYPE, RESULT, ID}, false}}, /* OpSubgroupAvcSicGetPackedIpeLumaModesINTEL */
    {5813, CLASS_OTHER, {{RESULT_TYPE, RESULT, ID}, false}}, /* OpSubgroupAvcSicGetIpeChromaModeINTEL */
    {5814, CLASS_OTHER, {{RESULT_TYPE, RESULT, ID}, false}}, /* OpSubgroupAvcSicGetPackedSkcLumaCountThresholdINTEL */
    {5815, CLASS_OTHER, {{RESULT_TYPE, RESULT, ID}, false}}, /* OpSubgroupAvcSicGetPackedSkcLumaSumThresholdINTEL */
    {5816, CLASS_OTHER, {{RESULT_TYPE, RESULT, ID}, false}}, /* OpSubgroupAvcSicGetInterRawSadsINTEL */
    {5818, CLASS_OTHER, {{RESULT_TYPE, RESULT, ID}, false}}, /* OpVariableLengthArrayINTEL */
    {5819, CLASS_OTHER, {{RESULT_TYPE, RESULT}, false}}, /* OpSaveMemoryINTEL */
    {5820, CLASS_OTHER, {{ID}, false}}, /* OpRestoreMemoryINTEL */
    {5840, CLASS_OTHER, {{RESULT_TYPE, RESULT, ID, WORD, WORD, WORD, WORD, WORD, WORD}, false}}, /* OpArbitraryFloatSinCosPiINTEL */
    {5841, CLASS_OTHER, {{RESULT_TYPE, RESULT, ID, WORD, WORD, WORD, WORD, WORD}, false}}, /* OpArbitraryFloatCastINTEL */
    {5842, CLASS_OTHER, {{RESULT_TYPE, RESULT, ID, WORD, WORD, WORD, WORD, WORD}, false}}, /* OpArbitraryFloatCastFromIntINTEL */
    {5843, CLASS_OTHER, {{RESULT_TYPE, RESULT, ID, WORD, WORD, WORD, WORD}, false}}, /* OpArbitraryFloatCastToIntINTEL */
    {5846, CLASS_OTHER, {{RESULT_TYPE, RESULT, ID, WORD, ID, WORD, WORD, WORD, WORD, WORD}, false}}, /* OpArbitraryFloatAddINTEL */
    {5847, CLASS_OTHER, {{RESULT_TYPE, RESULT, ID, WORD, ID, WORD, WORD, WORD, WORD, WORD}, false}}, /* OpArbitraryFloatSubINTEL */
    {5848, CLASS_OTHER, {{RESULT_TYPE, RESULT, ID, WORD, ID, WORD, WORD, WORD, WORD, WORD}, false}}, /* OpArbitraryFloatMulINTEL */
    {5849, CLASS_OTHER, {{RESULT_TYPE, RESULT, ID, WORD, ID, WORD, WORD, WORD, WORD, WORD}, false}}, /* OpArbitraryFloatDivINTEL */
    {5850, CLASS_OTHER, {{RESULT_TYPE, RESULT, ID, WORD, ID, WORD}, false}}, /* OpArbitraryFloatGTINTEL */
    {5851, CLASS_OTHER, {{RESULT_TYPE, RESULT, ID, WORD, ID, WORD}, false}}, /* OpArbitraryFloatGEINTEL */
    {5852, CLASS_OTHER, {{RESULT_TYPE, RESULT, ID, WORD, ID, WORD}, false}}, /* OpArbitraryFloatLTINTEL */
    {5853, CLASS_OTHER, {{RESULT_TYPE, RESULT, ID, WORD, ID, WORD}, false}}, /* OpArbitraryFloatLEINTEL */
    {5854, CLASS_OTHER, {{RESULT_TYPE, RESULT, ID, WORD, ID, WORD}, false}}, /* OpArbitraryFloatEQINTEL */
    {5855, CLASS_OTHER, {{RESULT_TYPE, RESULT, ID, WORD, WORD, WORD, WORD, WORD}, false}}, /* OpArbitraryFloatRecipINTEL */
    {5856, CLASS_OTHER, {{RESULT_TYPE, RESULT, ID, WORD, WORD, WORD, WORD, WORD}, false}}, /* OpArbitraryFloatRSqrtINTEL */
    {5857, CLASS_OTHER, {{RESULT_TYPE, RESULT, ID, WORD, WORD, WORD, WORD, WORD}, false}}, /* OpArbitraryFloatCbrtINTEL */
    {5858, CLASS_OTHER, {{RESULT_TYPE, RESULT, ID, WORD, ID, WORD, WORD, WORD, WORD, WORD}, false}}, /* OpArbitraryFloatHypotINTEL */
    {5859, CLASS_OTHER, {{RESULT_TYPE, RESULT, ID, WORD, WORD, WORD, WORD, WORD}, false}}, /* OpArbitraryFloatSqrtINTEL */
    {5860, CLASS_OTHER, {{RESULT_TYPE, RESULT, ID, WORD, WORD, WORD, WORD, WORD}, false}}, /* OpArbitraryFloatLogINTEL */
    {5861, CLASS_OTHER, {{RESULT_TYPE, RESULT, ID, WORD, WORD, WORD, WORD, WORD}, false}}, /* OpArbitraryFloatLog2INTEL */
    {5862, CLASS_OTHER, {{RESULT_TYPE, RESULT, ID, WORD, WORD, WORD, WORD, WORD}, false}}, /* OpArbitraryFloatLog10INTEL */
    {5863, CLASS_OTHER, {{RESULT_TYPE, RESULT, ID, WORD, WORD, WORD, WORD, WORD}, false}}, /* OpArbitraryFloatLog1pINTEL */
    {5864, CLASS_OTHER, {{RESULT_TYPE, RESULT, ID, WORD, WORD, WORD, WORD, WORD}, false}}, /* OpArbitraryFloatExpINTEL */
    {5865, CLASS_OTHER, {{RESULT_TYPE, RESULT, ID, WORD, WORD, WORD, WORD, WORD}, false}}, /* OpArbitraryFloatExp2INTEL */
    {5866, CLASS_OTHER, {{RESULT_TYPE, RESULT, ID, WORD, WORD, WORD, WORD, WORD}, false}}, /* OpArbitraryFloatExp10INTEL */
    {5867, CLASS_OTHER, {{RESULT_TYPE, RESULT, ID, WORD, WORD, WORD, WORD, WORD}, false}}, /* OpArbitraryFloatExpm1INTEL */
    {5868, CLASS_OTHER, {{RESULT_TYPE, RESULT, ID, WORD, WORD, WORD, WORD, WORD}, false}}, /* OpArbitraryFloatSinINTEL */
    {5869, CLASS_OTHER, {{RESULT_TYPE, RESULT, ID, WORD, WORD, WORD, WORD, WORD}, false}}, /* OpArbitraryFloatCosINTEL */
    {5870, CLASS_OTHER, {{RESULT_TYPE, RESULT, ID, WORD, WORD, WORD, WORD, WORD}, false}}, /* OpArbitraryFloatSinCosINTEL */
    {5871, CLASS_OTHER, {{RESULT_TYPE, RESULT, ID, WORD, WORD, WORD, WORD, WORD}, false}}, /* OpArbitraryFloatSinPiINTEL */
    {5872, CLASS_OTHER, {{RESULT_TYPE, RESULT, ID, WORD, WORD, WORD, WORD, WORD}, false}}, /* OpArbitraryFloatCosPiINTEL */
    {5873, CLASS_OTHER, {{RESULT_TYPE, RESULT, ID, WORD, WORD, WORD, WORD, WORD}, false}}, /* OpArbitraryFloatASinINTEL */
    {5874, CLASS_OTHER, {{RESULT_TYPE, RESULT, ID, WORD, WORD, WORD, WORD, WORD}, false}}, /* OpArbitraryFloatASinPiINTEL */
    {5875, CLASS_OTHER, {{RESULT_TYPE, RESULT, ID, WORD, WORD, WORD, WORD, WORD}, false}}, /* OpArbitraryFloatACosINTEL */
    {5876, CLASS_OTHER, {{RESULT_TYPE, RESULT, ID, WORD, WORD, WORD, WORD, WORD}, false}}, /* OpArbitraryFloatACosPiINTEL */
    {5877, CLASS_OTHER, {{RESULT_TYPE, RESULT, ID, WORD, WORD, WORD, WORD, WORD}, false}}, /* OpArbitraryFloatATanINTEL */
    {5878, CLASS_OTHER, {{RESULT_TYPE, RESULT, ID, WORD, WORD, WORD, WORD, WORD}, false}}, /* OpArbitraryFloatATanPiINTEL */
    {5879, CLASS_OTHER, {{RESULT_TYPE, RESULT, ID, WORD, ID, WORD, WORD, WORD, WORD, WORD}, false}}, /* OpArbitraryFloatATan2INTEL */
    {5880, CLASS_OTHER, {{RESULT_TYPE, RESULT, ID, WORD, ID, WORD, WORD, WORD, WORD, WORD}, false}}, /* OpArbitraryFloatPowINTEL */
    {5881, CLASS_OTHER, {{RESULT_TYPE, RESULT, ID, WORD, ID, WORD, WORD, WORD, WORD, WORD}, false}}, /* OpArbitraryFloatPowRINTEL */
    {5882, CLASS_OTHER, {{RESULT_TYPE, RESULT, ID, WORD, ID, WORD, WORD, WORD, WORD}, false}}, /* OpArbitraryFloatPowNINTEL */
    {5887, CLASS_OTHER, {{WORD}, true}}, /* OpLoopControlINTEL */
    {5911, CLASS_OTHER, {{RESULT, ID}, false}}, /* OpAliasDomainDeclINTEL */
    {5912, CLASS_OTHER, {{RESULT, ID, ID}, false}}, /* OpAliasScopeDeclINTEL */
    {5913, CLASS_OTHER, {{RESULT, ID}, true}}, /* OpAliasScopeListDeclINTEL */
    {5923, CLASS_OTHER, {{RESULT_TYPE, RESULT, ID, ID, WORD, WORD, WORD, WORD, WORD}, false}}, /* OpFixedSqrtINTEL */
    {5924, CLASS_OTHER, {{RESULT_TYPE, RESULT, ID, ID, WORD, WORD, WORD, WORD, WORD}, false}}, /* OpFixedRecipINTEL */
    {5925, CLASS_OTHER, {{RESULT_TYPE, RESULT, ID, ID, WORD, WORD, WORD, WORD, WORD}, false}}, /* OpFixedRsqrtINTEL */
    {5926, CLASS_OTHER, {{RESULT_TYPE, RESULT, ID, ID, WORD, WORD, WORD, WORD, WORD}, false}}, /* OpFixedSinINTEL */
    {5927, CLASS_OTHER, {{RESULT_TYPE, RESULT, ID, ID, WORD, WORD, WORD, WORD, WORD}, false}}, /* OpFixedCosINTEL */
    {5928, CLASS_OTHER, {{RESULT_TYPE, RESULT, ID, ID, WORD, WORD, WORD, WORD, WORD}, false}}, /* OpFixedSinCosINTEL */
    {5929, CLASS_OTHER, {{RESULT_TYPE, RESULT, ID, ID, WORD, WORD, WORD, WORD, WORD}, false}}, /* OpFixedSinPiINTEL */
    {5930, CLASS_OTHER, {{RESULT_TYPE, RESULT, ID, ID, WORD, WORD, WORD, WORD, WORD}, false}}, /* OpFixedCosPiINTEL */
    {5931, CLASS_OTHER, {{RESULT_TYPE, RESULT, ID, ID, WORD, WORD, WORD, WORD, WORD}, false}}, /* OpFixedSinCosPiINTEL */
    {5932, CLASS_OTHER, {{RESULT_TYPE, RESULT, ID, ID, WORD, WORD, WORD, WORD, WORD}, false}}, /* OpFixedLogINTEL */
    {5933, CLASS_OTHER, {{RESULT_TYPE, RESULT, ID, ID, WORD, WORD, WORD, WORD, WORD}, false}}, /* OpFixedExpINTEL */
    {5934, CLASS_OTHER, {{RESULT_TYPE, RESULT, ID}, false}}, /* OpPtrCastToCrossWorkgroupINTEL */
    {5938, CLASS_OTHER, {{RESULT_TYPE, RESULT, ID}, false}}, /* OpCrossWorkgroupCastToPtrINTEL */
    {5946, CLASS_OTHER, {{RESULT_TYPE, RESULT, ID, ID}, false}}, /* OpReadPipeBlockingINTEL */
    {5947, CLASS_OTHER, {{RESULT_TYPE, RESULT, ID, ID}, false}}, /* OpWritePipeBlockingINTEL */
    {5949, CLASS_OTHER, {{RESULT_TYPE, RESULT, ID, ID}, false}}, /* OpFPGARegINTEL */
    {6016, CLASS_OTHER, {{RESULT_TYPE, RESULT, ID}, false}}, /* OpRayQueryGetRayTMinKHR */
    {6017, CLASS_OTHER, {{RESULT_TYPE, RESULT, ID}, false}}, /* OpRayQueryGetRayFlagsKHR */
    {6018, CLASS_OTHER, {{RESULT_TYPE, RESULT, ID, ID}, false}}, /* OpRayQueryGetIntersectionTKHR */
    {6019, CLASS_OTHER, {{RESULT_TYPE, RESULT, ID, ID}, false}}, /* OpRayQueryGetIntersectionInstanceCustomIndexKHR */
    {6020, CLASS_OTHER, {{RESULT_TYPE, RESULT, ID, ID}, false}}, /* OpRayQueryGetIntersectionInstanceIdKHR */
    {6021, CLASS_OTHER, {{RESULT_TYPE, RESULT, ID, ID}, false}}, /* OpRayQueryGetIntersectionInstanceShaderBindingTableRecordOffsetKHR */
    {6022, CLASS_OTHER, {{RESULT_TYPE, RESULT, ID, ID}, false}}, /* OpRayQueryGetIntersectionGeometryIndexKHR */
    {6023, CLASS_OTHER, {{RESULT_TYPE, RESULT, ID, ID}, false}}, /* OpRayQueryGetIntersectionPrimitiveIndexKHR */
    {6024, CLASS_OTHER, {{RESULT_TYPE, RESULT, ID, ID}, false}}, /* OpRayQueryGetIntersectionBarycentricsKHR */
    {6025, CLASS_OTHER, {{RESULT_TYPE, RESULT, ID, ID}, false}}, /* OpRayQueryGetIntersectionFrontFaceKHR */
    {6026, CLASS_OTHER, {{RESULT_TYPE, RESULT, ID}, false}}, /* OpRayQueryGetIntersectionCandidateAABBOpaqueKHR */
    {6027, CLASS_OTHER, {{RESULT_TYPE, RESULT, ID, ID}, false}}, /* OpRayQueryGetIntersectionObjectRayDirectionKHR */
    {6028, CLASS_OTHER, {{RESULT_TYPE, RESULT, ID, ID}, false}}, /* OpRayQueryGetIntersectionObjectRayOriginKHR */
    {6029, CLASS_OTHER, {{RESULT_TYPE, RESULT, ID}, false}}, /* OpRayQueryGetWorldRayDirectionKHR */
    {6030, CLASS_OTHER, {{RESULT_TYPE, RESULT, ID}, false}}, /* OpRayQueryGetWorldRayOriginKHR */
    {6031, CLASS_OTHER, {{RESULT_TYPE, RESULT, ID, ID}, false}}, /* OpRayQueryGetIntersectionObjectToWorldKHR */
    {6032, CLASS_OTHER, {{RESULT_TYPE, RESULT, ID, ID}, false}}, /* OpRayQueryGetIntersectionWorldToObjectKHR */
    {6035, CLASS_ATOMIC, {{RESULT_TYPE, RESULT, ID, ID, ID, ID}, false}}, /* OpAtomicFAddEXT */
    {6086, CLASS_TYPE, {{RESULT, WORD}, false}}, /* OpTypeBufferSurfaceINTEL */
    {6090, CLASS_TYPE, {{ID}, true}}, /* OpTypeStructContinuedINTEL */
    {6091, CLASS_CONSTANT, {{ID}, true}}, /* OpConstantCompositeContinuedINTEL */
    {6092, CLASS_CONSTANT, {{ID}, true}}, /* OpSpecConstantCompositeContinuedINTEL */
    {6142, CLASS_OTHER, {{ID, ID, ID}, false}}, /* OpControlBarrierArriveINTEL */
    {6143, CLASS_OTHER, {{ID, ID, ID}, false}}, /* OpControlBarrierWaitINTEL */
    {6401, CLASS_OTHER, {{RESULT_TYPE, RESULT, ID, WORD, ID}, false}}, /* OpGroupIMulKHR */
    {6402, CLASS_OTHER, {{RESULT_TYPE, RESULT, ID, WORD, ID}, false}}, /* OpGroupFMulKHR */
    {6403, CLASS_OTHER, {{RESULT_TYPE, RESULT, ID, WORD, ID}, false}}, /* OpGroupBitwiseAndKHR */
    {6404, CLASS_OTHER, {{RESULT_TYPE, RESULT, ID, WORD, ID}, false}}, /* OpGroupBitwiseOrKHR */
    {6405, CLASS_OTHER, {{RESULT_TYPE, RESULT, ID, WORD, ID}, false}}, /* OpGroupBitwiseXorKHR */
    {6406, CLASS_OTHER, {{RESULT_TYPE, RESULT, ID, WORD, ID}, false}}, /* OpGroupLogicalAndKHR */
    {6407, CLASS_OTHER, {{RESULT_TYPE, RESULT, ID, WORD, ID}, false}}, /* OpGroupLogicalOrKHR */
    {6408, CLASS_OTHER, {{RESULT_TYPE, RESULT, ID, WORD, ID}, false}}, /* OpGroupLogicalXorKHR */
};

static const struct enumerant_row enumerant_rows[] = {
    {1, IMAGE_OPERANDS, true, {{ID}, false}}, /* Bias */
    {2, IMAGE_OPERANDS, true, {{ID}, false}}, /* Lod */
    {4, IMAGE_OPERANDS, true, {{ID, ID}, false}}, /* Grad */
    {8, IMAGE_OPERANDS, true, {{ID}, false}}, /* ConstOffset */
    {16, IMAGE_OPERANDS, true, {{ID}, false}}, /* Offset */
    {32, IMAGE_OPERANDS, true, {{ID}, false}}, /* ConstOffsets */
    {64, IMAGE_OPERANDS, true, {{ID}, false}}, /* Sample */
    {128, IMAGE_OPERANDS, true, {{ID}, false}}, /* MinLod */
    {256, IMAGE_OPERANDS, true, {{ID}, false}}, /* MakeTexelAvailable */
    {512, IMAGE_OPERANDS, true, {{ID}, false}}, /* MakeTexelVisible */
    {65536, IMAGE_OPERANDS, true, {{ID}, false}}, /* Offsets */
    {8, LOOP_CONTROL, true, {{WORD}, false}}, /* DependencyLength */
    {16, LOOP_CONTROL, true, {{WORD}, false}}, /* MinIterations */
    {32, LOOP_CONTROL, true, {{WORD}, false}}, /* MaxIterations */
    {64, LOOP_CONTROL, true, {{WORD}, false}}, /* IterationMultiple */
    {128, LOOP_CONTROL, true, {{WORD}, false}}, /* PeelCount */
    {256, LOOP_CONTROL, true, {{WORD}, false}}, /* PartialCount */
    {65536, LOOP_CONTROL, true, {{WORD}, false}}, /* InitiationIntervalINTEL */
    {131072, LOOP_CONTROL, true, {{WORD}, false}}, /* MaxConcurrencyINTEL */
    {262144, LOOP_CONTROL, true, {{WORD}, false}}, /* DependencyArrayINTEL */
    {524288, LOOP_CONTROL, true, {{WORD}, false}}, /* PipelineEnableINTEL */
    {1048576, LOOP_CONTROL, true, {{WORD}, false}}, /* LoopCoalesceINTEL */
    {2097152, LOOP_CONTROL, true, {{WORD}, false}}, /* MaxInterleavingINTEL */
    {4194304, LOOP_CONTROL, true, {{WORD}, false}}, /* SpeculatedIterationsINTEL */
    {16777216, LOOP_CONTROL, true, {{WORD}, false}}, /* LoopCountINTEL */
    {33554432, LOOP_CONTROL, true, {{WORD}, false}}, /* MaxReinvocationDelayINTEL */
    {2, MEMORY_ACCESS, true, {{WORD}, false}}, /* Aligned */
    {8, MEMORY_ACCESS, true, {{ID}, false}}, /* MakePointerAvailable */
    {16, MEMORY_ACCESS, true, {{ID}, false}}, /* MakePointerVisible */
    {65536, MEMORY_ACCESS, true, {{ID}, false}}, /* AliasScopeINTELMask */
    {131072, MEMORY_ACCESS, true, {{ID}, false}}, /* NoAliasINTELMask */
    {0, EXECUTION_MODE, false, {{WORD}, false}}, /* Invocations */
    {17, EXECUTION_MODE, false, {{WORD, WORD, WORD}, false}}, /* LocalSize */
    {18, EXECUTION_MODE, false, {{WORD, WORD, WORD}, false}}, /* LocalSizeHint */
    {26, EXECUTION_MODE, false, {{WORD}, false}}, /* OutputVertices */
    {30, EXECUTION_MODE, false, {{WORD}, false}}, /* VecTypeHint */
    {35, EXECUTION_MODE, false, {{WORD}, false}}, /* SubgroupSize */
    {36, EXECUTION_MODE, false, {{WORD}, false}}, /* SubgroupsPerWorkgroup */
    {37, EXECUTION_MODE, false, {{ID}, false}}, /* SubgroupsPerWorkgroupId */
    {38, EXECUTION_MODE, false, {{ID, ID, ID}, false}}, /* LocalSizeId */
    {39, EXECUTION_MODE, false, {{ID, ID, ID}, false}}, /* LocalSizeHintId */
    {4459, EXECUTION_MODE, false, {{WORD}, false}}, /* DenormPreserve */
    {4460, EXECUTION_MODE, false, {{WORD}, false}}, /* DenormFlushToZero */
    {4461, EXECUTION_MODE, false, {{WORD}, false}}, /* SignedZeroInfNanPreserve */
    {4462, EXECUTION_MODE, false, {{WORD}, false}}, /* RoundingModeRTE */
    {4463, EXECUTION_MODE, false, {{WORD}, false}}, /* RoundingModeRTZ */
    {5270, EXECUTION_MODE, false, {{WORD}, false}}, /* OutputPrimitivesNV */
    {5618, EXECUTION_MODE, false, {{WORD}, false}}, /* SharedLocalMemorySizeINTEL */
    {5620, EXECUTION_MODE, false, {{WORD}, false}}, /* RoundingModeRTPINTEL */
    {5621, EXECUTION_MODE, false, {{WORD}, false}}, /* RoundingModeRTNINTEL */
    {5622, EXECUTION_MODE, false, {{WORD}, false}}, /* FloatingPointModeALTINTEL */
    {5623, EXECUTION_MODE, false, {{WORD}, false}}, /* FloatingPointModeIEEEINTEL */
    {5893, EXECUTION_MODE, false, {{WORD, WORD, WORD}, false}}, /* MaxWorkgroupSizeINTEL */
    {5894, EXECUTION_MODE, false, {{WORD}, false}}, /* MaxWorkDimINTEL */
    {5896, EXECUTION_MODE, false, {{WORD}, false}}, /* NumSIMDWorkitemsINTEL */
    {5903, EXECUTION_MODE, false, {{WORD}, false}}, /* SchedulerTargetFmaxMhzINTEL */
    {6154, EXECUTION_MODE, false, {{WORD}, false}}, /* StreamingInterfaceINTEL */
    {6417, EXECUTION_MODE, false, {{WORD}, false}}, /* NamedBarrierCountINTEL */
    {1, DECORATION, false, {{WORD}, false}}, /* SpecId */
    {6, DECORATION, false, {{WORD}, false}}, /* ArrayStride */
    {7, DECORATION, false, {{WORD}, false}}, /* MatrixStride */
    {11, DECORATION, false, {{WORD}, false}}, /* BuiltIn */
    {27, DECORATION, false, {{ID}, false}}, /* UniformId */
    {29, DECORATION, false, {{WORD}, false}}, /* Stream */
    {30, DECORATION, false, {{WORD}, false}}, /* Location */
    {31, DECORATION, false, {{WORD}, false}}, /* Component */
    {32, DECORATION, false, {{WORD}, false}}, /* Index */
    {33, DECORATION, false, {{WORD}, false}}, /* Binding */
    {34, DECORATION, false, {{WORD}, false}}, /* DescriptorSet */
    {35, DECORATION, false, {{WORD}, false}}, /* Offset */
    {36, DECORATION, false, {{WORD}, false}}, /* XfbBuffer */
    {37, DECORATION, false, {{WORD}, false}}, /* XfbStride */
    {38, DECORATION, false, {{WORD}, false}}, /* FuncParamAttr */
    {39, DECORATION, false, {{WORD}, false}}, /* FPRoundingMode */
    {40, DECORATION, false, {{WORD}, false}}, /* FPFastMathMode */
    {41, DECORATION, false, {{STRING, WORD}, false}}, /* LinkageAttributes */
    {43, DECORATION, false, {{WORD}, false}}, /* InputAttachmentIndex */
    {44, DECORATION, false, {{WORD}, false}}, /* Alignment */
    {45, DECORATION, false, {{WORD}, false}}, /* MaxByteOffset */
    {46, DECORATION, false, {{ID}, false}}, /* AlignmentId */
    {47, DECORATION, false, {{ID}, false}}, /* MaxByteOffsetId */
    {5256, DECORATION, false, {{WORD}, false}}, /* SecondaryViewportRelativeNV */
    {5599, DECORATION, false, {{WORD}, false}}, /* SIMTCallINTEL */
    {5607, DECORATION, false, {{STRING}, false}}, /* ClobberINTEL */
    {5625, DECORATION, false, {{WORD}, false}}, /* FuncParamIOKindINTEL */
    {5628, DECORATION, false, {{WORD}, false}}, /* GlobalVariableOffsetINTEL */
    {5634, DECORATION, false, {{ID}, false}}, /* CounterBuffer */
    {5635, DECORATION, false, {{STRING}, false}}, /* UserSemantic */
    {5636, DECORATION, false, {{STRING}, false}}, /* UserTypeGOOGLE */
    {5822, DECORATION, false, {{WORD, WORD}, false}}, /* FunctionRoundingModeINTEL */
    {5823, DECORATION, false, {{WORD, WORD}, false}}, /* FunctionDenormModeINTEL */
    {5826, DECORATION, false, {{STRING}, false}}, /* MemoryINTEL */
    {5827, DECORATION, false, {{WORD}, false}}, /* NumbanksINTEL */
    {5828, DECORATION, false, {{WORD}, false}}, /* BankwidthINTEL */
    {5829, DECORATION, false, {{WORD}, false}}, /* MaxPrivateCopiesINTEL */
    {5832, DECORATION, false, {{WORD}, false}}, /* MaxReplicatesINTEL */
    {5834, DECORATION, false, {{STRING, STRING}, false}}, /* MergeINTEL */
    {5835, DECORATION, false, {{WORD}, true}}, /* BankBitsINTEL */
    {5836, DECORATION, false, {{WORD}, false}}, /* ForcePow2DepthINTEL */
    {5900, DECORATION, false, {{WORD}, false}}, /* CacheSizeINTEL */
    {5902, DECORATION, false, {{WORD}, false}}, /* PrefetchINTEL */
    {5909, DECORATION, false, {{WORD, WORD}, false}}, /* MathOpDSPModeINTEL */
    {5914, DECORATION, false, {{ID}, false}}, /* AliasScopeINTEL */
    {5915, DECORATION, false, {{ID}, false}}, /* NoAliasINTEL */
    {5917, DECORATION, false, {{WORD}, false}}, /* InitiationIntervalINTEL */
    {5918, DECORATION, false, {{WORD}, false}}, /* MaxConcurrencyINTEL */
    {5919, DECORATION, false, {{WORD}, false}}, /* PipelineEnableINTEL */
    {5921, DECORATION, false, {{WORD}, false}}, /* BufferLocationINTEL */
    {5944, DECORATION, false, {{WORD}, false}}, /* IOPipeStorageINTEL */
    {6080, DECORATION, false, {{WORD, WORD}, false}}, /* FunctionFloatingPointModeINTEL */
};
