/* The race watch on buffers, and on what the memory model says about barriers, atomics and hand-overs. */
#include "tests/support/twins.h"

SUITE(buffer_races);

#define SCOPES "KHR_memory_scope_semantics"

Test(buffer_races, an_update_in_place_reads_its_neighbour)
{
    TWINS(.body = "float next = v[(l + 1) % 64];\nBAD(, groupMemoryBarrier(); barrier());\nv[l] = next + l; "
                  "// here",
          .kind = "race", .message = "with no barrier between", .members = "findings.0.count=64");
}

Test(buffer_races, a_barrier_orders_only_the_memory_that_it_names)
{
    TWINS(.body = "u[l] = l + 1; BAD(, memoryBarrierBuffer()); barrier();\nv[l] = u[63 - l]; // here",
          .kind = "race", .message = "no barrier between orders that kind of memory");
    TWINS(.extensions = SCOPES, .declarations = "shared uint s[64];",
          .body = "s[l] = l; controlBarrier(gl_ScopeWorkgroup, gl_ScopeWorkgroup,\n"
                  "BAD(gl_StorageSemanticsBuffer, gl_StorageSemanticsShared), gl_SemanticsAcquireRelease);\n"
                  "u[l] = s[63 - l]; // here",
          .kind = "race", .message = "no barrier between orders that kind of memory");
}

Test(buffer_races, a_barrier_does_not_reach_another_group)
{
    TWINS(.groups = 3,
          .body = "u[t] = t + 1; memoryBarrier(); barrier();\nv[t] = u[BAD((t + 64) % 192, t ^ 1)]; // here",
          .kind = "race", .message = "in another group");
}

Test(buffer_races, a_histogram_needs_atomics)
{
    TWINS(.groups = 2, .body = "BAD(u[t % 8] += t, atomicAdd(u[t % 8], t)); // here", .kind = "race",
          .message = " u[");
}

Test(buffer_races, neighbouring_members_do_not_race_and_a_finding_names_one)
{
    TWINS(.declarations = "struct Pair { uint key, value; }; layout(binding = 0) buffer Q { Pair pairs[]; };",
          .body = "if (l % 2 == 0) pairs[l / 2].value = l;\nelse pairs[l / 2].BAD(value, key) = l; // here",
          .kind = "race", .message = "pairs[0].value");
}

/* The last group to finish sums what all have written. Nothing is declared coherent. */
Test(buffer_races, the_last_group_may_read_what_was_released_to_it)
{
    TWINS(.groups = 4, .declarations = "shared bool is_last;",
          .body =
              "if (l == 0) { u[1 + gl_WorkGroupID.x] = t + 1;\n"
              "  BAD(, memoryBarrierBuffer()); is_last = atomicAdd(u[0], 1) == 3; memoryBarrierBuffer(); }\n"
              "groupMemoryBarrier(); barrier();\n"
              "if (is_last && l < 4) v[l] = u[1 + l]; // here",
          .kind = "race", .message = "no release and acquire between");
}

/* Each group looks back once at the one before it, and does not wait, since groups may run in any order. */
Test(buffer_races, a_look_back_needs_release_and_acquire)
{
    TWINS(.groups = 4, .extensions = SCOPES, .declarations = "#pragma use_vulkan_memory_model",
          .body =
              "uint g = gl_WorkGroupID.x; if (l != 0) return;\nu[16 + g] = g + 1;\n"
              "atomicStore(u[g], 1u, gl_ScopeQueueFamily, gl_StorageSemanticsBuffer, gl_SemanticsRelease);\n"
              "for (uint other = 0; other < 4; other++)\n"
              "  if (atomicLoad(u[other], gl_ScopeQueueFamily, BAD(0, gl_StorageSemanticsBuffer),\n"
              "                 BAD(gl_SemanticsRelaxed, gl_SemanticsAcquire)) == 1)\n"
              "    if (u[16 + other] > 100) v[g] = 1; // here",
          .kind = "race", .message = "no release and acquire between");
}

Test(buffer_races, atomics_of_a_group_s_scope_race_with_another_group_s)
{
    TWINS(.groups = 2, .extensions = SCOPES,
          .body = "atomicAdd(u[0], 1, BAD(gl_ScopeWorkgroup, gl_ScopeDevice), 0, 0); // here", .kind = "race",
          .message = "the scope of the atomics");
}

Test(buffer_races, an_exchange_that_fails_is_a_read)
{
    TWINS(.body = "if (l == 9) atomicCompSwap(u[0], BAD(0, 7), 1); // here\nif (l == 50) v[0] = u[0] > 5 ? 1 "
                  ": 0;",
          .kind = "race", .message = "atomically updates u[0]");
}

Test(buffer_races, writes_of_one_value_are_a_note)
{
    cJSON *clean =
        TWINS(.body = "u[l / 8] = BAD(l, l / 8 + one); // here", .kind = "race", .message = "writes it");
    expect_in(member(clean, "notes"), "write the same value");
}

Test(buffer_races, equal_values_do_not_excuse_a_lost_update)
{
    require_device();
    save_text("k.comp", "#version 450\nlayout(local_size_x = 64) in;\n"
                        "layout(binding = 0) buffer Counts { uint count[]; };\n"
                        "void main() { count[gl_GlobalInvocationID.x % 4] += 1; }\n");
    succeed("gputrace run k.comp --groups 1 --buffer 0=zeros:16 --watch-races -o t.bin");
    expect_members(report(0, "gputrace summary t.bin --json"), "findings.0.kind=race; findings.0.line=4");
    expect_not_in(succeed("gputrace summary t.bin"), "it is no finding");
}

Test(buffer_races, equal_zeros_from_blank_inputs_excuse_nothing)
{
    TWINS(.body = "v[BAD(l / 2, l)] = u[l]; // here", .kind = "race", .message = "writes v[0]");
}

Test(buffer_races, an_unsigned_index_is_shown_as_unsigned)
{
    TWINS(.body = "v[l] = u[BAD(l, l + 1) - one]; // here", .kind = "bounds",
          .message = "index 4294967295 of u");
}

/* -7 / 2 is -3, so there are 61 elements. Taken as unsigned, the size would be nonsense. */
Test(buffer_races, a_size_from_signed_specialisation_constants)
{
    TWINS(.declarations = "layout(constant_id = 0) const int N = -7; shared uint s[64 + N / 2];",
          .body =
              "if (l == 0) s[0] = 0;\nif (l < BAD(62, 61)) s[l] = l; // here\nbarrier(); u[l] = s[l % 61];",
          .kind = "bounds", .message = "whose size is 61");
}

Test(buffer_races, an_unwritten_member_may_be_copied_but_not_used)
{
    TWINS(.declarations = "struct Item { uint key, spare; }; shared Item items[64];",
          .body = "items[l].key = l; barrier();\nItem item = items[63 - l]; // here\nu[l] = item.BAD(spare, "
                  "key);",
          .kind = "unwritten", .message = "items[63].spare");
}

Test(buffer_races, any_lane_may_store_an_element_of_a_cooperative_matrix)
{
    TWINS(.extensions = "KHR_cooperative_matrix " SCOPES " KHR_shader_subgroup_basic",
          .declarations = "#pragma use_vulkan_memory_model\nshared float tile[64];",
          .body = "if (l < gl_SubgroupSize) {\n"
                  "coopMatStore(coopmat<float, gl_ScopeSubgroup, 8, 8, gl_MatrixUseAccumulator>(3), tile, 0, "
                  "8, 0);\n"
                  "BAD(, subgroupBarrier());\nif (l == 0) v[0] = tile[0]; } // here",
          .kind = "race", .message = "tile[0]");
}

Test(buffer_races, logged_entries_take_no_room_from_the_access_log)
{
    require_device();
    save_text("k.comp", "#version 450\n#include \"gputrace.glsl\"\nlayout(local_size_x = 64) in;\n"
                        "layout(binding = 0) buffer V { uint v[]; };\n"
                        "void main() { uint t = gl_GlobalInvocationID.x;\n"
                        "for (uint i = 0; i < 16; i++) dbg(\"i\", i);\nv[min(t, 254)] = t; }\n");
    succeed("gputrace run k.comp --groups 4 --buffer 0=zeros:1K --watch-races -o t.bin");
    expect_members(report(1, "gputrace check t.bin --json"), "coverage.unchecked=[]; findings.0.kind=race");
}

Test(buffer_races, a_full_access_log_is_reported)
{
    write_kernel("local_size_x = 64", "layout(binding = 0) buffer V { uint v[]; };",
                 "for (uint i = 0; i < 2048; i++) v[t] += i;");
    run_with("--groups 32 --buffer 0=zeros:8K --watch-races");
    expect_in(shell("gputrace check t.bin").out, "did not fit the access log");
    expect_members(report(1, "gputrace check t.bin --strict --json"), "findings=[]");
}
