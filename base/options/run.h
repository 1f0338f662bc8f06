/* The options of `tunan run`: rows of TnOption (base/option.h). */
// clang-format off
{"host", TN_VALUE_TEXT, TN_INTO(host_name), N_("Run it on this host, in the project's copy there"),
 "H", .in_project = true, .complete = TN_COMPLETE_HOSTS},
{"toolchain", TN_VALUE_TEXT, TN_INTO(toolchain),
 N_("Run it with this toolchain's PATH and libraries, such as a JDK's"), "T",
 .complete = TN_COMPLETE_TOOLCHAINS},
