#version 450
/* Logs the host's samples of some types, alone and in vectors. Which types depends on the GPUTRACE_ macro that it is
 * compiled with. Thread t logs samples t and on, under the tag 8 * type + components. */
#include "gputrace.glsl"

layout(local_size_x = 4) in;
layout(binding = 0) readonly buffer Samples { uvec2 samples[][8]; }; /* by type: each one's low and high word */

#define SAMPLE(type, i) samples[type][(gl_GlobalInvocationID.x + i) % 8u]
#define LOG_TYPE(type, from_bits, T2, T3, T4)                                                              \
    dbg(8u * type + 1u, from_bits(SAMPLE(type, 0u)));                                                      \
    dbg(8u * type + 2u, T2(from_bits(SAMPLE(type, 0u)), from_bits(SAMPLE(type, 1u))));                     \
    dbg(8u * type + 3u, T3(from_bits(SAMPLE(type, 0u)), from_bits(SAMPLE(type, 1u)),                       \
                           from_bits(SAMPLE(type, 2u))));                                                  \
    dbg(8u * type + 4u, T4(from_bits(SAMPLE(type, 0u)), from_bits(SAMPLE(type, 1u)),                       \
                           from_bits(SAMPLE(type, 2u)), from_bits(SAMPLE(type, 3u))))

#define AS_BOOL(bits) (bits.x != 0u)
#define AS_I32(bits)  int(bits.x)
#define AS_U32(bits)  bits.x
#define AS_F32(bits)  uintBitsToFloat(bits.x)
#define AS_F16(bits)  unpackFloat2x16(bits.x).x
#define AS_I64(bits)  int64_t(packUint2x32(bits))

void main()
{
#if defined(GPUTRACE_FLOAT16)
    LOG_TYPE(GPUTRACE_TYPE_F16, AS_F16, f16vec2, f16vec3, f16vec4);
#elif defined(GPUTRACE_INT64)
    LOG_TYPE(GPUTRACE_TYPE_I64, AS_I64, i64vec2, i64vec3, i64vec4);
    LOG_TYPE(GPUTRACE_TYPE_U64, packUint2x32, u64vec2, u64vec3, u64vec4);
#elif defined(GPUTRACE_FLOAT64)
    LOG_TYPE(GPUTRACE_TYPE_F64, packDouble2x32, dvec2, dvec3, dvec4);
#else
    LOG_TYPE(GPUTRACE_TYPE_BOOL, AS_BOOL, bvec2, bvec3, bvec4);
    LOG_TYPE(GPUTRACE_TYPE_I32, AS_I32, ivec2, ivec3, ivec4);
    LOG_TYPE(GPUTRACE_TYPE_U32, AS_U32, uvec2, uvec3, uvec4);
    LOG_TYPE(GPUTRACE_TYPE_F32, AS_F32, vec2, vec3, vec4);
#endif
}
