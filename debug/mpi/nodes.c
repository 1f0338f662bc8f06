#include "debug/mpi/nodes.h"

#include "base/home.h"
#include "debug/launch/target.h"

#include <string.h>

enum {
    LEAVE_SECONDS = 10
};

struct TnRelay {
    TnNodes *nodes;
    char *name;
    bool by_srun;
    TnChannel *channel;
    GString *received;
    GString *messages;
    unsigned types_sent; /* a bit for each */
    bool ended;
};

struct TnNodes {
    const char *remote_shell;
    const TnHost *host;
    char *agent;
    TnNodesListener listener;
    GPtrArray *relays;
};

static void free_relay(TnRelay *relay)
{
    tn_channel_free(relay->channel);
    g_string_free(relay->received, TRUE);
    g_string_free(relay->messages, TRUE);
    g_free(relay->name);
    g_free(relay);
}

TnNodes *tn_nodes_new(const char *remote_shell, const TnNodesListener *listener)
{
    TnNodes *nodes = g_new(TnNodes, 1);

    *nodes = (TnNodes){remote_shell, NULL, tn_libexec_path("tunan-rank"), *listener,
                       g_ptr_array_new_with_free_func((GDestroyNotify)free_relay)};
    return nodes;
}

void tn_nodes_go_through(TnNodes *nodes, const TnHost *host, char *agent)
{
    g_free(nodes->agent);
    nodes->host = host;
    nodes->agent = agent;
}

const char *tn_nodes_agent(const TnNodes *nodes)
{
    return nodes->agent;
}

void tn_nodes_free(TnNodes *nodes)
{
    gint64 deadline = tn_deadline(LEAVE_SECONDS);

    for (guint i = 0; i < nodes->relays->len; i++)
        tn_channel_close(((TnRelay *)nodes->relays->pdata[i])->channel);
    for (guint i = 0; i < nodes->relays->len; i++) {
        const TnRelay *relay = nodes->relays->pdata[i];

        while (tn_process_exit(tn_channel_process(relay->channel)) == NULL
               && tn_poll_until(deadline))
            continue;
    }
    g_ptr_array_unref(nodes->relays);
    g_free(nodes->agent);
    g_free(nodes);
}

static void end_relay(TnRelay *relay, const char *cause)
{
    g_autoptr(GError) error = NULL;
    g_autofree char *said = tn_last_lines(relay->messages->str, 5);
    const TnHost *host = relay->nodes->host;
    bool was_ready = (relay->types_sent & (1U << TN_PACKET_READY)) != 0;

    relay->ended = true;
    tn_channel_close(relay->channel);
    tn_fail(&error, was_ready ? N_("lost the connection to %s%s") : N_("cannot reach %s%s"),
            relay->name
                ?: host != NULL ? host->name
                                : _("the ranks on this machine"),
            cause);
    if (*said != '\0')
        tn_error_hint(&error, "%s", said);
    if (!was_ready)
        tn_error_hint(&error,
                      relay->by_srun ? N_("Each node needs %s at that path, and srun must be "
                                          "allowed to add a step to the job.")
                                     : N_("Each node needs %s at that path, and a login with no "
                                          "password (see --remote-shell)."),
                      relay->nodes->agent);
    relay->nodes->listener.ended(relay, error, relay->nodes->listener.data);
}

/* Start-up files may print before the relay does. */
static void skip_to_ready(TnRelay *relay)
{
    const TnPacketHeader ready = {TN_PACKET_READY, 0, sizeof TN_RANK_PROTOCOL - 1};
    const char *start = memmem(relay->received->str, relay->received->len, &ready, sizeof ready);

    if (start == NULL)
        return;
    g_string_erase(relay->received, 0, start - relay->received->str);
    relay->types_sent = 1U << TN_PACKET_READY;
}

static bool take_packet(const TnPacketHeader *header, const char *payload, void *data)
{
    TnRelay *relay = data;
    const TnNodesListener *listener = &relay->nodes->listener;

    relay->types_sent |= 1U << header->type;
    if (header->type == TN_PACKET_READY && strcmp(payload, TN_RANK_PROTOCOL) != 0)
        end_relay(relay, _(": it has another version of tunan"));
    else
        listener->packet(relay, header, payload, listener->data);
    return !relay->ended;
}

static void on_input(const char *bytes, size_t length, void *data)
{
    TnRelay *relay = data;

    g_string_append_len(relay->received, bytes, (gssize)length);
    if (relay->types_sent == 0)
        skip_to_ready(relay);
    if (relay->types_sent != 0 && !tn_packets_take(relay->received, take_packet, relay))
        end_relay(relay, _(": its stream is garbled"));
    if (length == 0)
        end_relay(relay, "");
}

/* Before Slurm 20.11 steps shared their CPUs unasked, and srun refuses the option. */
static bool srun_knows_overlap(const TnHost *host)
{
    static char *help;

    help = help ?: tn_host_capture(host, (const char *[]){"srun", "--help", NULL}, NULL) ?: "";
    return strstr(help, "--overlap") != NULL;
}

static void add_transport(TnWords *argv, const TnNodes *nodes, const TnNode *node, TnWords *command)
{
    const char *const *words = tn_words_argv(command);
    g_autofree char *line = tn_shell_join(words);
    g_autofree char *shell = g_strconcat("exec ", nodes->remote_shell, " \"$@\"", NULL);

    if (node->name == NULL) {
        tn_words_extend(argv, words);
    } else if (nodes->remote_shell != NULL) {
        tn_words_add(argv, "/bin/sh", "-c", shell, "sh", node->name, line, NULL);
    } else if (node->slurm_job != NULL) {
        tn_words_add(argv, "srun", "--jobid", node->slurm_job, "--nodelist", node->name,
                     "--nodes=1", "--ntasks=1", "--ntasks-per-node=1", "--cpu-bind=none",
                     "--mpi=none", "--unbuffered", "--quiet", "--job-name=" TN_RELAY_STEP,
                     srun_knows_overlap(nodes->host) ? "--overlap" : NULL, NULL);
        tn_words_extend(argv, words);
    } else {
        tn_words_add(argv, "ssh", "-T", "-x", "-oBatchMode=yes", "-oServerAliveInterval=30", "--",
                     node->name, line, NULL);
    }
}

bool tn_nodes_reach(TnNodes *nodes, const TnNode *node, const char *const *arguments,
                    GError **error)
{
    g_autoptr(TnWords) argv = tn_words_new(NULL);
    g_autoptr(TnWords) command = tn_words_new(nodes->agent, NULL);

    for (guint i = 0; i < nodes->relays->len; i++) {
        if (g_strcmp0(((TnRelay *)nodes->relays->pdata[i])->name, node->name) == 0)
            return true;
    }
    if (node->name != NULL && node->name[0] == '-')
        return tn_fail(error, "%s is not the name of a node", node->name);
    tn_words_extend(command, arguments);
    add_transport(argv, nodes, node, command);

    TnRelay *relay = g_new(TnRelay, 1);

    *relay = (TnRelay){nodes, g_strdup(node->name),
                       node->slurm_job != NULL && nodes->remote_shell == NULL,
                       .received = g_string_new(NULL), .messages = g_string_new(NULL)};

    TnSpawn spawn = {.argv = tn_words_argv(argv),
                     .input = {TN_STREAM_FD},
                     .errors = {TN_STREAM_CAPTURE, .buffer = relay->messages},
                     .own_group = true};
    G_GNUC_UNUSED g_auto(GStrv) redirected = tn_host_redirect(nodes->host, NULL, NULL, &spawn);

    relay->channel = tn_channel_spawn(&spawn, on_input, relay, error);
    if (relay->channel == NULL) {
        free_relay(relay);
        return false;
    }
    g_ptr_array_add(nodes->relays, relay);
    return true;
}

bool tn_nodes_all_sent(const TnNodes *nodes, TnPacketType type)
{
    for (guint i = 0; i < nodes->relays->len; i++) {
        const TnRelay *relay = nodes->relays->pdata[i];

        if (!relay->ended && (relay->types_sent & (1U << type)) == 0)
            return false;
    }
    return true;
}

TnChannel *tn_relay_channel(const TnRelay *relay)
{
    return relay->channel;
}

void tn_relay_send(TnRelay *relay, TnPacketType type, int rank, const void *payload, size_t length)
{
    tn_packets_send(relay->channel, type, rank, payload, length);
}
