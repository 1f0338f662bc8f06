#pragma once

/* Running a command on another host through the user's own ssh, so that their configuration,
 * agent, jump hosts and host-key checks all apply. All commands for one host share one
 * connection, which stays open for a minute after its last use. What a host prints at a login
 * is dropped, unless the command has a terminal.
 *
 * Where a function says so, a NULL host is this machine. */

#include "base/process.h"
#include "base/words.h"

typedef struct {
    char *name;
    char *destination;  /* as ssh takes it: an alias, or [USER@]HOST */
    char **ssh_options; /* further arguments of ssh, such as "-p", "2222"; never NULL */
    char *store;        /* the toolchain store there, or NULL for its usual place */
} TnHost;

typedef enum {
    TN_HOST_STREAMS,  /* the standard streams pass through unchanged, binary data included */
    TN_HOST_TERMINAL, /* the command gets a terminal, and is hung up when ssh ends */
} TnHostMode;

TnHost *tn_host_new(const char *name, const char *destination, const char *const *ssh_options,
                    const char *store);
void tn_host_free(TnHost *host);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(TnHost, tn_host_free)

/* The argv of an ssh that runs `argv` on the host. `directory` (NULL: the home folder, which a
 * relative one starts from) must exist. `environment` (may be NULL) holds NAME=VALUE strings
 * that add to the host's own. Every string arrives byte for byte, whatever the login shell.
 * The exit status is the command's; 127 if there is no such program; 255 if ssh failed. */
char **tn_host_command(const TnHost *host, const char *const *argv, const char *directory,
                       const char *const *environment, TnHostMode mode);

/* Makes `spawn` run its argv on the host (NULL: here), with `variables` added, and with a terminal
 * if it is interactive. `directory` is for a host alone. Returns the new argv, which it points to.
 */
char **tn_host_redirect(const TnHost *host, const char *directory, const char *const *variables,
                        TnSpawn *spawn);

/* With no terminal to hang up, the end of ssh leaves a command running. sshd gives each one a
 * process group: `group` is its number, or the absolute path of a file there that holds it.
 * `signal` is a name such as "TERM". It works after an interrupt too. */
void tn_host_signal_group(const TnHost *host, const char *signal, const char *group);

/* The start of an rsync command that reaches the host, and takes paths as text. */
TnWords *tn_host_rsync(const TnHost *host);

/* `path` on the host, as rsync's source or destination argument. */
char *tn_host_rsync_path(const TnHost *host, const char *path);

/* Runs `argv` on the host (NULL: here) to its end, and returns its standard output. Any status but
 * 0 is an error that holds the command's messages, or the explanation of ssh's failure. */
char *tn_host_capture(const TnHost *host, const char *const *argv, GError **error);

/* The same in a temporary copy there of the small local `folder`. It takes tar on both sides.
 * Here, it runs in the folder itself. */
char *tn_host_capture_in_copy(const TnHost *host, const char *const *argv, const char *folder,
                              GError **error);

/* Opens the shared connection, unless `host` is NULL; ssh may ask for a passphrase or about a host
 * key. Call it before starting commands in parallel or in the background, and to fail early with a
 * clear error. */
bool tn_host_connect(const TnHost *host, GError **error);

/* Has the shared connection, if there is one, close as soon as no command uses it. */
void tn_host_disconnect(const TnHost *host);

/* The status with which ssh reports a failure of its own. */
#define TN_HOST_SSH_FAILED 255

/* Sets `error` to the cause and the cure, from what a failed ssh wrote to standard error
 * (`messages` may be NULL). Returns false. */
bool tn_host_explain_failure(const TnHost *host, const char *messages, GError **error);
