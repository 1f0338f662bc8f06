#include "installer/deploy.h"

#include "base/file.h"
#include "installer/cache.h"
#include "installer/jobs.h"
#include "installer/needs.h"
#include "installer/remote.h"
#include "installer/smoke.h"

static const char script[] =
#include "installer/deploy.inc"
    ;

enum {
    STATUS_DAMAGED = 3, /* of deploy.sh */
    STATUS_SMOKE_TEST_FAILED = 4,
};

/* An order on its way. */
typedef struct {
    TnOrder *order;
    const TnSurvey *survey;
    const TnOrder *pack;
    const TnJob *job;
    bool damaged;
} Delivery;

typedef struct {
    const TnInstallRequest *request;
    TnEvents *events;
    GPtrArray *orders, *surveys;
    GArray *deliveries;
    GHashTable *packs; /* of TnOrder, by what makes them differ */
} Deployment;

static void clear_deployment(Deployment *deployment)
{
    g_clear_pointer(&deployment->orders, g_ptr_array_unref);
    g_ptr_array_unref(deployment->surveys);
    g_array_unref(deployment->deliveries);
    g_hash_table_unref(deployment->packs);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Deployment, clear_deployment)

/* The next delivery from `*index` on that has neither arrived nor failed, or NULL. */
static Delivery *next_open(const Deployment *deployment, guint *index)
{
    while (*index < deployment->deliveries->len) {
        Delivery *delivery = &g_array_index(deployment->deliveries, Delivery, (*index)++);

        if (delivery->order->status == NULL && delivery->order->error == NULL)
            return delivery;
    }
    return NULL;
}

static void add_failed_host(Deployment *deployment, const TnHost *host, const GError *cause)
{
    TnOrder *order = tn_order_new(NULL);

    order->host = host;
    order->error = g_error_copy(cause);
    g_ptr_array_add(deployment->orders, order);
}

static bool plan_host(Deployment *deployment, const TnHost *host, const TnJob *job, GError **error)
{
    const char *output = tn_job_output(job, error);
    TnSurvey *survey = output != NULL ? tn_survey_parse(host, output, error) : NULL;

    if (survey == NULL)
        return false;

    /* What the plan has to say is the same for all hosts of one architecture. */
    TnEvents *events = deployment->events;
    for (guint i = 0; i < deployment->surveys->len; i++)
        if (g_str_equal(((TnSurvey *)deployment->surveys->pdata[i])->architecture,
                        survey->architecture))
            events = NULL;
    g_ptr_array_add(deployment->surveys, survey);

    g_autoptr(GPtrArray) orders =
        tn_plan(deployment->request, survey->architecture, survey->installed, events, error);
    while (orders != NULL && orders->len > 0) {
        Delivery delivery = {.order = g_ptr_array_steal_index(orders, 0), .survey = survey};

        delivery.order->host = host;
        g_ptr_array_add(deployment->orders, delivery.order);
        g_array_append_val(deployment->deliveries, delivery);
    }
    return orders != NULL;
}

static bool survey_hosts(Deployment *deployment, const GPtrArray *hosts, GError **error)
{
    g_autoptr(TnStep) step = tn_step_begin(
        deployment->events, "connect",
        ngettext("Connecting to %u host", "Connecting to %u hosts", hosts->len), hosts->len);
    g_autoptr(GPtrArray) jobs = tn_jobs_new();

    for (guint i = 0; i < hosts->len; i++) {
        g_auto(GStrv) command = tn_survey_command(hosts->pdata[i]);

        tn_jobs_add_remote(jobs, hosts->pdata[i], (const char *const *)command, NULL, NULL);
    }
    if (!tn_jobs_run(jobs, deployment->events, error))
        return false;
    for (guint i = 0; i < hosts->len; i++) {
        g_autoptr(GError) cause = NULL;

        if (!plan_host(deployment, hosts->pdata[i], jobs->pdata[i], &cause)) {
            if (g_error_matches(cause, TN_ERROR, TN_ERROR_USAGE))
                return tn_fail_as(error, TN_ERROR_USAGE, "%s", cause->message);
            add_failed_host(deployment, hosts->pdata[i], cause);
        }
    }
    return tn_step_done(step);
}

static const char *shelf_of(const Delivery *delivery)
{
    return delivery->order->shelf ?: delivery->survey->shelf;
}

static void add_job(const Deployment *deployment, Delivery *delivery, GPtrArray *jobs)
{
    TnOrder *order = delivery->order;
    const TnRelease *release = order->release;
    const char *mode = delivery->pack == NULL ? "check" : release->packages ? "place" : "move";
    g_autofree char *unique = g_uuid_string_random();
    g_autofree char *work =
        g_build_filename(delivery->pack != NULL ? shelf_of(delivery) : delivery->survey->shelf,
                         ".incoming", unique, NULL);
    g_autofree char *tree = g_build_filename(work, "tree", NULL);
    g_autofree char *scratch = g_build_filename(work, "smoke", NULL);
    g_autofree char *title =
        g_strdup_printf(delivery->pack ? _("Installing %s %s on %s") : _("Verifying %s %s on %s"),
                        release->name, release->version, order->host->name);

    g_free(order->path);
    order->path = g_build_filename(shelf_of(delivery), release->name, release->version, NULL);

    g_auto(GStrv) smoke =
        tn_smoke_command(release, g_str_equal(mode, "move") ? tree : order->path, scratch);
    const char *const words[] = {"sh", "-c", script, "deploy", mode, order->path, work};
    g_autoptr(GPtrArray) argv = g_ptr_array_new();
    for (size_t i = 0; i < G_N_ELEMENTS(words); i++)
        g_ptr_array_add(argv, (char *)words[i]);
    for (char **word = smoke; !deployment->request->skip_smoke_test && *word != NULL; word++)
        g_ptr_array_add(argv, *word);
    g_ptr_array_add(argv, NULL);
    delivery->job = tn_jobs_add_remote(jobs, order->host, (const char *const *)argv->pdata,
                                       delivery->pack != NULL ? delivery->pack->path : NULL, title);
}

static void take_outcome(Delivery *delivery)
{
    const TnJob *job = g_steal_pointer(&delivery->job);
    TnOrder *order = delivery->order;
    g_autoptr(GError) cause = NULL;

    if (job == NULL)
        return;
    if (tn_job_output(job, &cause) != NULL)
        order->status = g_strdup(delivery->pack == NULL  ? "present"
                                     : delivery->damaged ? "repaired"
                                                         : "installed");
    else if (tn_job_status(job) == STATUS_DAMAGED && delivery->pack == NULL)
        delivery->damaged = true;
    else if (tn_job_status(job) == STATUS_SMOKE_TEST_FAILED)
        tn_smoke_explain(cause->message, &order->error);
    else
        order->error = g_steal_pointer(&cause);
}

static bool run_deliveries(Deployment *deployment, GPtrArray *jobs, GError **error)
{
    Delivery *delivery;

    if (!tn_jobs_run(jobs, deployment->events, error))
        return false;
    for (guint i = 0; (delivery = next_open(deployment, &i)) != NULL;)
        take_outcome(delivery);
    return true;
}

static bool check_what_is_there(Deployment *deployment, GError **error)
{
    g_autoptr(GPtrArray) jobs = tn_jobs_new();
    Delivery *delivery;

    for (guint i = 0; (delivery = next_open(deployment, &i)) != NULL;) {
        TnOrder *order = delivery->order;
        const TnInstalled *there = tn_store_choose(delivery->survey->installed,
                                                   order->release->name, order->release->version);

        if (order->shelf != NULL
            && tn_release_adopt(&order->release, there->release, &order->error))
            add_job(deployment, delivery, jobs);
    }
    return run_deliveries(deployment, jobs, error);
}

static bool make_packs(Deployment *deployment, const char *folder, GError **error)
{
    g_autoptr(GPtrArray) jobs = tn_jobs_new();
    Delivery *delivery;

    for (guint i = 0; (delivery = next_open(deployment, &i)) != NULL;) {
        const TnRelease *release = delivery->order->release;

        if (!deployment->request->skip_smoke_test
            && !tn_needs_check(release, delivery->order->host, &delivery->order->error))
            continue;

        /* A conda toolchain is made for the path that it will have. */
        const char *shelf = release->packages != NULL ? shelf_of(delivery) : NULL;
        g_autofree char *text = tn_release_print(release);
        g_autofree char *key = g_strconcat(text, shelf, NULL);
        TnOrder *pack = g_hash_table_lookup(deployment->packs, key);

        if (pack == NULL) {
            g_autofree char *place = g_strdup_printf("%s/%u", folder, jobs->len);

            pack = tn_order_new(tn_release_copy(release));
            g_hash_table_insert(deployment->packs, g_steal_pointer(&key), pack);
            tn_jobs_add_fetcher(jobs, pack, "pack", place, shelf, deployment->request);
        }
        delivery->pack = pack;
    }
    return tn_jobs_run(jobs, deployment->events, error);
}

static bool send_packs(Deployment *deployment, GError **error)
{
    g_autoptr(GPtrArray) jobs = tn_jobs_new();
    Delivery *delivery;

    for (guint i = 0; (delivery = next_open(deployment, &i)) != NULL;) {
        TnOrder *order = delivery->order;

        if (delivery->pack->error != NULL) {
            order->error = g_error_copy(delivery->pack->error);
            continue;
        }
        tn_release_free(order->release);
        order->release = tn_release_copy(delivery->pack->release);
        add_job(deployment, delivery, jobs);
    }
    return run_deliveries(deployment, jobs, error);
}

static bool deliver(Deployment *deployment, GError **error)
{
    g_autofree char *unique = g_uuid_string_random();
    g_autofree char *name = g_strconcat("packs-", unique, NULL);
    g_autofree char *folder = tn_cache_path(name);
    g_autoptr(TnClaim) claim = tn_cache_claim(folder, name, NULL, error);
    bool done =
        claim != NULL && make_packs(deployment, folder, error) && send_packs(deployment, error);

    tn_remove_tree(folder, NULL);
    return done;
}

GPtrArray *tn_deploy(const TnInstallRequest *request, const GPtrArray *hosts, TnEvents *events,
                     GError **error)
{
    g_auto(Deployment) deployment = {
        .request = request,
        .events = events,
        .orders = g_ptr_array_new_with_free_func((GDestroyNotify)tn_order_free),
        .surveys = g_ptr_array_new_with_free_func((GDestroyNotify)tn_survey_free),
        .deliveries = g_array_new(false, false, sizeof(Delivery)),
        .packs =
            g_hash_table_new_full(g_str_hash, g_str_equal, g_free, (GDestroyNotify)tn_order_free),
    };

    if (!survey_hosts(&deployment, hosts, error) || !check_what_is_there(&deployment, error)
        || !deliver(&deployment, error))
        return NULL;
    return g_steal_pointer(&deployment.orders);
}
