/* The watches for what is legal but often a bug, and for loops that do not end. */
#include "tests/support/twins.h"

SUITE(watch_suspect);

#define SUSPECT .options = "--watch-suspect", .kind = "suspect"

/* 46,341 squared is the first square above 2^31 - 1. */
Test(watch_suspect, signed_overflow)
{
    TWINS(SUSPECT, .body = "int side = BAD(46278, 46277) + int(l);\nu[l] = side * side; // here",
          .message = "46341 * 46341 overflows", .members = "findings.0.thread=63; findings.0.count=1");
    TWINS(SUSPECT, .body = "u[l] = BAD(-2147483600, -2147483500) - int(l); // here", .message = "overflows");
}

Test(watch_suspect, an_unsigned_hash_may_wrap)
{
    TWINS(.options = "--watch-suspect", .body = "u[l] = (t + 0xFFFFFFF0u) * 0x9E3779B1u - 5u;");
}

/* exp() overflows from 88.73 on, which 63 * 1.4 does not reach. */
Test(watch_suspect, tanh_of_a_large_argument)
{
    TWINS(SUSPECT, .body = "u[l] = uint(tanh(l * BAD(1.5, 1.4)) > 2); // here", .message = "tanh(90.0)");
}

/* A float has 24 bits, so at 2^24 it loses each 1, but not each 2. */
Test(watch_suspect, a_sum_that_has_stopped_growing)
{
    TWINS(SUSPECT,
          .body = "float sum = BAD(16777216, 1000) + v[64];\nfor (uint i = 0; i < 60000 * one; i++)\n"
                  "sum += 1; // here\nv[l] = sum;",
          .message = "stopped at 16777216.0");
}

Test(watch_suspect, a_series_whose_last_terms_vanish_is_fine)
{
    TWINS(.options = "--watch-suspect", .body = "float sum = 0, term = 1; for (uint i = 0; i < 100 * one; "
                                                "i++) { sum += term; term /= 2; } v[l] = sum;");
}

Test(watch_suspect, an_atomic_store_that_may_undo_an_update)
{
    TWINS(SUSPECT, .extensions = "KHR_memory_scope_semantics", .declarations = "shared uint n;",
          .body = "if (l == 0) atomicStore(n, 0u, gl_ScopeWorkgroup, 0, 0); // here\n"
                  "BAD(, barrier()); atomicAdd(n, 1); barrier(); u[l] = n;",
          .message = "the update is lost");
}

Test(watch_suspect, none_of_that_is_in_watch_all)
{
    TWINS(.body = "u[l] = int(one) * 2147483647 + int(l);");
}

Test(watch_suspect, an_endless_loop_is_stopped_and_named)
{
    TWINS(.options = "--watch-loops 1000",
          .body = "uint x = l;\nwhile (x != 100) // here\n  x += BAD(2, 1);\nu[l] = x;", .kind = "loop",
          .message = "after 1000 passes", .members = "findings.0.count=32; findings.0.thread=1");
}

Test(watch_suspect, a_loop_may_make_all_its_passes_each_time_that_it_is_entered)
{
    TWINS(.options = "--watch-loops 20",
          .declarations =
              "uint sum(uint n) { uint s = 0;\nfor (uint i = 0; i < n; i++) // here\ns += i; return s; }",
          .body = "for (uint i = 0; i < 20 * one; i++) u[l] += sum(BAD(21, 20) * one);", .kind = "loop",
          .message = "after 20 passes");
}

Test(watch_suspect, the_limit_must_be_a_count)
{
    write_kernel("local_size_x = 1", "", "");
    refuse("--watch-loops", "gputrace run k.comp --groups 1 -o t.bin --watch-loops 0");
}
