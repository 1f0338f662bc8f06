#pragma once

/* What a compiler's or an archiver's command line asks for. */

#include "agent/shim/text.h"

typedef struct {
    List arguments; /* with response files opened */
    List sources;
    List inputs;         /* objects and libraries named by their paths */
    List outputs;        /* several only for `-c a.c b.c`, and then in the order of `sources` */
    const char *kind;    /* of the outputs: object, program, shared or archive */
    const char *depfile; /* the dependency file that it writes, or NULL */

    /* With none of these three, it makes nothing that a variant changes: it is a query, a
     * preprocessor run or a configure script's probe. */
    bool compiles, links;
    bool gathers; /* objects into an archive, or into one object */

    bool assembles_only;
    bool precompiles; /* a header or a module */
    bool reads_input_stream;
    bool opaque; /* what it reads or writes is more than the store can hold */
} Command;

/* `arguments` is without the program's name. Both end the program if the response files are past
 * their limits of depth, number or size. */
Command parse_compiler_command(const List *arguments);
Command parse_archiver_command(const List *arguments);

bool has_own_lto(const Command *command);

/* The index among `arguments` of ar's operation, such as "rcs"; their length if there is none. */
size_t archiver_operation(const List *arguments);
