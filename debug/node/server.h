/* tunan-node: a gdb for some of a job's ranks, on their own node. The node's relay starts it, and
 * carries its messages (wire.h) to and from a proxy (proxy.h) in tunan. It keeps a session of its
 * own, so that a survey's questions are answered and folded here. */
#pragma once

#include "debug/gdb/backend.h"
#include "debug/session.h"

/* As tn_gdb_backend_new(). */
typedef TnBackend *(*TnNodeBackendFunc)(const TnGdbOptions *options, const TnGdbTarget *targets,
                                        int count, const TnBackendListener *listener,
                                        GError **error);

/* Takes over LINK, a socket, and serves until that ends or tunan says so. */
void tn_node_serve(int link, TnNodeBackendFunc new_backend);
