/* The command table. */
#include "cli/command.h"

extern const TnCommand tn_command_install;
extern const TnCommand tn_command_list;
extern const TnCommand tn_command_use;
extern const TnCommand tn_command_remove;
extern const TnCommand tn_command_verify;
extern const TnCommand tn_command_env;
extern const TnCommand tn_command_exec;
extern const TnCommand tn_command_host_add;
extern const TnCommand tn_command_host_list;
extern const TnCommand tn_command_host_test;
extern const TnCommand tn_command_host_remove;
extern const TnCommand tn_command_init;
extern const TnCommand tn_command_build;
extern const TnCommand tn_command_run;
extern const TnCommand tn_command_fdo;
extern const TnCommand tn_command_compare;
extern const TnCommand tn_command_profile_record;
extern const TnCommand tn_command_profile_convert;
extern const TnCommand tn_command_profile_info;
extern const TnCommand tn_command_profile_show;
extern const TnCommand tn_command_profile_merge;
extern const TnCommand tn_command_profile_diff;
extern const TnCommand tn_command_debug;
extern const TnCommand tn_command_dap;
extern const TnCommand tn_command_ui;
extern const TnCommand tn_command_history;
extern const TnCommand tn_command_doctor;
extern const TnCommand tn_command_gc;

const TnCommand *const tn_commands[] = {
    &tn_command_install,
    &tn_command_list,
    &tn_command_use,
    &tn_command_remove,
    &tn_command_verify,
    &tn_command_env,
    &tn_command_exec,
    &tn_command_host_add,
    &tn_command_host_list,
    &tn_command_host_test,
    &tn_command_host_remove,
    &tn_command_init,
    &tn_command_build,
    &tn_command_run,
    &tn_command_fdo,
    &tn_command_compare,
    &tn_command_profile_record,
    &tn_command_profile_convert,
    &tn_command_profile_info,
    &tn_command_profile_show,
    &tn_command_profile_merge,
    &tn_command_profile_diff,
    &tn_command_debug,
    &tn_command_dap,
    &tn_command_ui,
    &tn_command_history,
    &tn_command_doctor,
    &tn_command_gc,
};

const size_t tn_command_count = G_N_ELEMENTS(tn_commands);
