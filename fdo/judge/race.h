/* Decides which of several builds is fastest, and whether it beats the baseline.
 *
 * A round measures each entrant once, and only measurements of one round are ever compared, so
 * a machine whose speed drifts treats all alike. Heats pick a leader.
 * The final measures it against the baseline afresh, since the best of many figures is the
 * one most likely to have been lucky. */
#pragma once

#include "base/error.h"
#include "fdo/judge/statistics.h"

enum {
    TN_RACE_BASELINE = 0,
    TN_RACE_FEWEST_ROUNDS = 3, /* of a final that can be won */
};

typedef struct {
    /* Runs a round of those entrants, the baseline first, and gives each one's cost, which is
     * positive; or NAN, to take it out. Without the baseline the race is over. */
    bool (*measure)(const unsigned *entrants, unsigned count, double *costs, void *data,
                    GError **error);
    /* Whether there is time for so many more measurements. */
    bool (*can_afford)(unsigned measurements, void *data);
    void *data;
    bool is_steady; /* rounds vary so little that a few can decide */
    bool screens;   /* the heats are brief, and are run even for one entrant */
    bool is_hasty;  /* a final ends at its proof, however rough its figure */
} TnRaceTrack;

typedef struct TnRace TnRace;

/* The baseline is entered already. */
TnRace *tn_race_new(const TnRaceTrack *track);
void tn_race_free(TnRace *race);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(TnRace, tn_race_free)

/* Returns the new entrant's number. All join before the first round. */
unsigned tn_race_enter(TnRace *race);

/* Names the entrant that is likeliest to be fastest. It leads until another is clearly ahead. */
void tn_race_favour(TnRace *race, unsigned entrant);

/* Runs rounds, dropping entrants that can't be usefully faster than the leader, until one
 * is left, more rounds are unlikely to tell, or there is time only for the final. */
bool tn_race_heats(TnRace *race, GError **error);

/* The fastest entrant still in; the baseline only if all others are clearly slower. */
unsigned tn_race_leader(const TnRace *race);

/* Times FINALIST against the baseline until the interval decides or time runs out. It has won if
 * the whole interval lies above 1, and the gain is at least 0.5%. Each of the EARLIER finals
 * against that baseline halves the risk that this one takes, so however many there are, an entrant
 * that is no faster wins one of them in at most 5% of runs. */
bool tn_race_final(TnRace *race, unsigned finalist, unsigned earlier, bool *won, GError **error);

/* For when the leader has lost its final: the entrant that the heats most surely showed to be
 * faster than the baseline. The baseline, if there is none or no time. */
unsigned tn_race_runner_up(const TnRace *race);

/* An entrant's speed-up over the baseline with its 95% interval: from the final alone if it
 * ran there, else from the heats. */
TnEstimate tn_race_estimate(const TnRace *race, unsigned entrant);

/* The same over another entrant, from all the rounds that both ran. */
TnEstimate tn_race_compare(const TnRace *race, unsigned entrant, unsigned other);
