// The kernel of slang_program.py.
RWStructuredBuffer<float> data;

[shader("compute")]
[numthreads(64, 1, 1)]
void take_root(uint3 id: SV_DispatchThreadID)
{
    if (id.x < 128)
        data[id.x] = sqrt(data[id.x]);
}
