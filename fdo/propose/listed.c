#include "fdo/propose/listed.h"

/* In the order of trying: a short budget should still see each kind of profile. */
static const unsigned combinations[] = {
    TN_METHOD_PGO,
    TN_METHOD_GCDA,
    TN_METHOD_AUTOFDO,
    TN_METHOD_PGO | TN_METHOD_LTO | TN_METHOD_TUNE,
    TN_METHOD_GCDA | TN_METHOD_LTO | TN_METHOD_TUNE,
    TN_METHOD_AUTOFDO | TN_METHOD_LTO | TN_METHOD_TUNE,
    TN_METHOD_PGO | TN_METHOD_LTO,
    TN_METHOD_GCDA | TN_METHOD_LTO,
    TN_METHOD_AUTOFDO | TN_METHOD_LTO,
    TN_METHOD_LTO,
};

/* `tune` goes without LTO where that is not to be had. */
static unsigned usable_part(const TnProposer *proposer, unsigned combination)
{
    unsigned methods = proposer->wanted.methods & ~proposer->own->unusable;

    if (combination & TN_METHOD_TUNE)
        combination &= methods | ~(unsigned)TN_METHOD_LTO;
    return (combination & ~methods) == 0 ? combination : 0;
}

/* One may be the one that finds LTO unusable, and is then tried again without. */
static void add_combinations(TnProposer *proposer)
{
    for (size_t i = 0; i < G_N_ELEMENTS(combinations); i++)
        for (unsigned tried = 0, methods;
             (methods = usable_part(proposer, combinations[i])) != tried && methods != 0;
             tried = methods)
            tn_proposer_add(proposer, (TnCombination){proposer->own, methods}, NULL)->is_favoured =
                (methods & ~TN_METHOD_LTO) == (TN_METHOD_PGO | TN_METHOD_TUNE)
                && !proposer->wanted.previous_is_fresh;
}

void tn_list_next(TnProposer *proposer)
{
    bool has_bolt = (proposer->wanted.methods & TN_METHOD_BOLT) != 0;

    if (proposer->proposals->len == 0) {
        tn_proposer_add_previous(proposer);
        add_combinations(proposer);
    }
    proposer->is_done = !has_bolt || proposer->batch->len == 0;
    if (has_bolt && proposer->is_done)
        tn_proposer_add_bolt(proposer);
}
