#pragma once

/* What tunan has a host print on both streams before a command begins. */
#define TN_SSH_MARK "tunan-begins-5c1e77d0"

/* A shell command that does so, with no character that csh or fish would read otherwise in quotes.
 */
#define TN_SSH_PRINT_MARK "echo " TN_SSH_MARK "; echo " TN_SSH_MARK " >&2; "
