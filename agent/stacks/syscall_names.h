#pragma once

/* Such as "read"; "system call" for one that is seldom slow. */
const char *tn_syscall_name(long number);
