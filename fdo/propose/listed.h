/* --try: each useful combination of the methods that it names. */
#pragma once

#include "fdo/propose/proposals.h"

void tn_list_next(TnProposer *proposer);
