/* Whether a candidate's programs and libraries can stand in for the baseline's, whatever made them:
 * the same exports, no new needs, no weaker hardening, as stripped, and not much larger. */
#pragma once

#include "fdo/lab/lab.h"

/* PERMISSIONS (fdo/permission.h) may let it need libraries, or grow. The error names the file and
 * what it lacks. */
bool tn_contract_check(const TnLab *lab, const TnBuild *baseline, const TnBuild *candidate,
                       unsigned permissions, GError **error);
