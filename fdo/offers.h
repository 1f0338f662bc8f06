/* Gains over what is kept that need the user's word. */
#pragma once

#include "fdo/standings.h"

/* Times CONTENDER against the champion. If it proves faster, and no faster one needs the same word,
 * the report offers it under ALLOW. */
bool tn_offer_time(const TnContestSetup *setup, const TnStandings *standings,
                   TnContender *contender, const char *allow, TnFdoReport *report, GError **error);

/* For a new champion, which has GAIN over the last: another compiler would not have that too. */
void tn_offers_discount(TnFdoReport *report, TnEstimate gain);

/* Offers --tolerance, if a candidate without its holds (fdo/propose/holds.h) proves faster: the
 * champion, or else the likeliest of CONTENDERS that has some. */
bool tn_offer_tolerance(const TnContestSetup *setup, const TnStandings *standings,
                        const GPtrArray *contenders, TnFdoReport *report, GError **error);
