/* A kernel, as much as it takes to read its recorded steps. gpu/spirv/steps/ makes this from the module, so
 * nothing in this folder knows SPIR-V. Every index in it has been checked, even if the module was damaged.
 *
 * A site is an instruction that is a step each time that it executes. A kernel has no recursion, so an
 * operand's value is always that of the latest step at the site which defines it. */
#pragma once

#include "trace/model/step_log.h"
#include "trace/model/symbols.h"
#include "trace/steps/arithmetic.h"
#include "trace/steps/types.h"

/* In place of any index. */
#define NO_INDEX UINT32_MAX

/* What a site does, and so what its operands are. */
enum site_kind {
    SITE_OPERATION, /* works out its result from its operands */
    SITE_MOVE,      /* puts its result together from parts of them: see struct piece */
    SITE_SELECT,    /* a condition, and the values if it is true and if it is false */
    SITE_PHI,       /* pairs of a value and the block that it comes from */
    SITE_NAMING,    /* debug information says that a variable now has its operand's value */
    SITE_SUBGROUP,  /* a value, which it combines with other threads', and perhaps which lane to read */

    SITE_POINTER, /* a base, and indices */
    SITE_TEXEL,   /* a pointer to a texel, with operands as for an access */

    /* Accesses, whose operands are numbered below. */
    SITE_LOAD,
    SITE_STORE,
    SITE_COPY, /* what it stores is where its second operand points */
    SITE_ATOMIC,

    SITE_PARAMETER,
    SITE_CALL,     /* the arguments */
    SITE_RETURNED, /* the result of the call at the site before */
    SITE_RETURN,   /* the value, if there is one */
    SITE_JUMP,
    SITE_BRANCH, /* the condition, or a switch's selector */
    SITE_BARRIER,
    SITE_SUBGROUP_BARRIER
};

/* The operands of an access. One that it lacks is id 0. */
enum {
    ACCESS_POINTER, /* or the image */
    ACCESS_VALUE,
    ACCESS_WHERE,  /* a texel's coordinates, or a cooperative matrix's stride */
    ACCESS_DETAIL, /* what an atomic compares with, or whether a cooperative matrix lies by columns */
    ACCESS_OPERANDS
};

/* Scalars that a move takes from an operand. A later piece overrides an earlier one. */
struct piece {
    uint32_t id;
    uint32_t from, to, count;
};

struct step_site {
    enum site_kind kind;
    char op[48];                         /* "OpFAdd", or "exp" for a function of GLSL */
    const struct arithmetic *arithmetic; /* never NULL */
    uint32_t segment;

    uint32_t result;       /* its id, or 0 */
    uint32_t type;         /* of its value: its result, or else what it stores, returns or branches on */
    uint32_t word;         /* of its result in the segment's record; 0 if that is not recorded */
    bool is_derived;       /* see SITE_IS_DERIVED */
    bool may_write_shared; /* it writes, and not to memory of its thread's own */

    uint32_t first_operand, operand_count; /* among the program's */
    uint32_t first_piece, piece_count;

    /* For a pointer: the type that its indices start from, and how far the first steps if that one steps over
     * whole values. For an access: the type that its pointer points to. */
    uint32_t pointee;
    uint64_t stride;

    uint32_t number;  /* of a parameter, from 0; or of the function that it calls */
    const char *name; /* of the variable that its result or operand is, in the source; or NULL */

    const char *pointer_name; /* of a parameter that is passed by its address; or NULL */

    uint32_t location;       /* as an entry would have it */
    struct source_line line; /* in the source or, failing that, in a text that was made from the module */
    uint32_t scope;
};

struct step_segment {
    uint32_t first_site, site_count;
    uint32_t slots; /* of each record */
    uint32_t block;
};

struct step_block {
    uint32_t function;
    uint32_t first_segment, last_segment;
    uint32_t header; /* the block that opens the innermost loop or selection around it, or NO_INDEX */
    uint32_t loop;   /* the header of the innermost loop, which may be itself; or NO_INDEX */
    uint32_t merge;  /* of a header: the block that follows its construct. Otherwise NO_INDEX */
};

struct step_function {
    struct brief name;
    uint32_t first_segment;
    uint32_t first_site, end_site;
    uint32_t first_caller, caller_count; /* in the program's `callers` */
    bool runs_once;
};

/* A function or a lexical block of the debug information. Scope 0 is for code that has none. */
struct step_scope {
    const char *function; /* may be NULL */
    uint32_t lexical;     /* an index in the program's `lexical_parents`, or 0 */
    uint32_t caller;      /* the earlier scope that it was inlined into, or 0 */
    uint32_t call_line;   /* in that one */
    uint32_t depth;       /* of inlining */
};

enum variable_kind {
    VARIABLE_LOCAL,   /* of a function */
    VARIABLE_PRIVATE, /* a global of each thread's own */
    VARIABLE_SHARED,
    VARIABLE_BUFFER, /* or an image */
    VARIABLE_INPUT   /* a built-in, or push constants */
};

struct step_variable {
    enum variable_kind kind;
    struct brief name;      /* "" for a block whose members go by their own names */
    bool is_temporary;      /* the compiler made it, and the source has no such variable */
    bool is_passed;         /* to a function, which may then write it */
    bool has_unseen_writer; /* an operation that is no store is given its address */
    bool is_array_of_bindings;
    bool tells_subgroups; /* it is a built-in that depends on the size of a subgroup */
    uint32_t type;
    uint32_t function, lexical; /* of a local */
    uint32_t initialiser;       /* an id, or 0 */
    uint32_t set, binding;      /* NO_INDEX if it has none */

    uint32_t memory;                     /* the first variable that has the same bytes; usually itself */
    uint32_t first_writer, writer_count; /* of that one: in the program's `writers` */
};

/* This variable stands for all that lies behind device addresses. */
enum { ADDRESSED_MEMORY = 0 };

enum id_kind { ID_UNKNOWN, ID_RESULT, ID_CONSTANT, ID_UNDEFINED, ID_VARIABLE, ID_BLOCK };

struct step_id {
    enum id_kind kind;
    uint32_t type;
    uint32_t index; /* of its site, variable or block, or of its first scalar in `constants` */
};

typedef LIST(uint32_t) index_list;

struct step_program {
    struct step_types types;
    LIST(struct step_id) ids; /* id 0 is unknown */
    LIST(struct step_site) sites;
    LIST(struct step_segment) segments;
    LIST(struct step_block) blocks;
    LIST(struct step_function) functions;
    LIST(struct step_variable) variables;
    LIST(struct step_scope) scopes;
    LIST(struct piece) pieces;
    LIST(struct scalar) constants;
    index_list operands;          /* ids */
    index_list callers;           /* sites */
    index_list subgroup_barriers; /* likewise */
    index_list lexical_parents;   /* each is an earlier one, or 0 */

    index_list writers;          /* the sites that write each variable, by name */
    index_list indirect_writers; /* those whose pointer is a parameter, or is chosen as the kernel runs */

    struct symbols symbols;  /* has the files of the source */
    struct source_file made; /* the text that stands in for it, if the module has no lines */
    bool has_source;
};

void step_program_free(struct step_program *program);

static inline const struct step_id *program_id(const struct step_program *program, uint32_t id)
{
    return &program->ids.items[id < program->ids.count ? id : 0];
}

/* The id of an operand, or 0 past the last. */
static inline uint32_t site_operand(const struct step_program *program, const struct step_site *site,
                                    uint32_t i)
{
    return i < site->operand_count ? program->operands.items[site->first_operand + i] : 0;
}

static inline const struct step_block *site_block(const struct step_program *program,
                                                  const struct step_site *site)
{
    return &program->blocks.items[program->segments.items[site->segment].block];
}

static inline const struct step_function *site_function(const struct step_program *program,
                                                        const struct step_site *site)
{
    return &program->functions.items[site_block(program, site)->function];
}

static inline uint32_t segment_last_site(const struct step_program *program, uint32_t segment)
{
    return program->segments.items[segment].first_site + program->segments.items[segment].site_count - 1;
}

static inline bool site_writes(const struct step_site *site)
{
    return site->kind == SITE_STORE || site->kind == SITE_COPY || site->kind == SITE_ATOMIC;
}

static inline bool site_accesses(const struct step_site *site)
{
    return site->kind == SITE_LOAD || site_writes(site);
}

static inline bool is_threads_own(const struct step_variable *variable)
{
    return variable->kind == VARIABLE_LOCAL || variable->kind == VARIABLE_PRIVATE;
}

static inline bool same_source_line(struct source_line a, struct source_line b)
{
    return a.file == b.file && a.line == b.line;
}

/* Whether no thread can execute it twice. */
bool site_runs_once(const struct step_program *program, const struct step_site *site);

/* The id whose value a step at the site shows: see `type`. 0 if there is none. */
uint32_t site_value_id(const struct step_program *program, const struct step_site *site);

/* The loop around a loop, or NO_INDEX. */
uint32_t outer_loop(const struct step_program *program, uint32_t loop);
